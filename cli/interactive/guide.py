"""Guided creation, for a terminal. The lock is never held while a question waits."""

from msgspec.structs import replace

from cli import dispatch
from cli.app import characters
from cli.app.characters import Draft
from cli.context import CommandContext
from cli.parsing.script import words_in
from cli.render.changes import points_left_line
from cli.render.reply import Reply, hint, prose
from cli.render.wording import typed_as
from ledger import names
from ledger.refusal import Refusal
from ledger.systems.protocol import Question, system_of
from projections.reports.changes import points_left
from projections.reports.characters import name_with_id

# What may be typed while spending, and what ends it.
COMMANDS = ("buy", "trait", "spend", "sheet", "finish")
STOPS = ("quit", "exit", "done", "stop")


class Guide:
    def __init__(self, context: CommandContext, draft: Draft) -> None:
        self.context = context
        self.environment = context.environment
        self.run_locked = context.campaign.run_locked
        self.draft = draft
        self.rules = self.run_locked(lambda: context.reader.view.rules)
        self.unanswered = [
            question
            for question in system_of(self.rules).questions(self.rules)
            if not names.same(question.key, draft.options if question.option else draft.values)
        ]

    def is_needed(self) -> bool:
        """Whether the draft lacks something that has no default, or has no values at all."""
        if not self.draft.values:
            return bool(self.unanswered)
        return not all(question.default or question.repeats for question in self.unanswered)

    def ask_questions(self) -> Draft:
        """Each answer is checked at once, with a stand-in for those to come."""
        for question in self.unanswered:
            if not question.repeats:
                self.draft = _answered(self.draft, question, question.default or question.sample)
        self._preview(self.draft)
        for question in self.unanswered:
            self._ask(question)
        return self.draft

    def spend(self) -> Reply:
        """Take commands for the new character, until nothing is left to spend or the player stops."""
        name = self.draft.name
        who = self.run_locked(lambda: name_with_id(self.context.reader.character(name)))
        self.environment.show([hint(f"Type TARGET POINTS, or {names.listed(COMMANDS, 'or')} without the name.", 0)])
        while True:
            character = self.run_locked(lambda: self.context.reader.character(who))
            if character.finished:
                return Reply({})
            if not points_left(self.rules, character) or not self._take_command(who):
                return Reply({}, [prose(f"When {name} is ready: {typed_as('finish', name)}")])

    def _preview(self, draft: Draft) -> dict[str, int]:
        return self.run_locked(lambda: characters.preview(self.context.writer, draft))

    def _ask(self, question: Question) -> None:
        """Ask until an answer holds. A question that repeats is asked until it gets none."""
        while True:
            answer = self.environment.ask(question.prompt, question.default)
            if not answer and question.repeats:
                return
            if answer and self._accept(_answered(self.draft, question, answer)) and not question.repeats:
                return

    def _accept(self, draft: Draft) -> bool:
        try:
            self.environment.show([points_left_line(self._preview(draft))])
        except Refusal as refusal:
            self.environment.complain(refusal)
            return False
        self.draft = draft
        return True

    def _take_command(self, who: str) -> bool:
        """Returns False if the player stops."""
        try:
            words = words_in(self.environment.ask("Spend (Enter to stop)"))
        except Refusal as refusal:
            self.environment.complain(refusal)
            return True
        if not words or words[0].lower() in STOPS:
            return False
        is_command = words[0].lower() in COMMANDS
        dispatch.run(self.environment, [words[0], who, *words[1:]] if is_command else ["spend", who, *words])
        return True


def _answered(draft: Draft, question: Question, answer: str) -> Draft:
    if not question.option:
        return replace(draft, values={**draft.values, question.key: answer})
    earlier = draft.options.get(question.key, ())
    value = (*earlier, answer) if question.repeats and isinstance(earlier, tuple) else answer
    return replace(draft, options={**draft.options, question.key: value})
