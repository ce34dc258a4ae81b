"""Guided creation, for a terminal. The lock is never held while a question waits."""

from typing import Any

from cli.aftermath import left_line, points_left
from cli.call import Call
from cli.commands.creation import create, request
from cli.reply import Block, Reply, prose
from cli.script import words_in
from ledger import names
from ledger.refusal import Refusal, command
from ledger.systems.protocol import Question, system_of
from projections import cast

COMMANDS = ("buy", "trait", "spend", "sheet", "finish")
STOPS = ("quit", "exit", "done", "stop")


class Guide:
    def __init__(self, call: Call, name: str, values: dict[str, str]) -> None:
        self.call, self.name, self.values = call, name, values
        self.shell, self.attempt = call.shell, call.campaign.attempt
        self.rules = self.attempt(lambda: call.view.rules)

    def slot(self, question: Question) -> tuple[dict[str, Any], str]:
        """Where a question's answer goes."""
        return (self.call.options, f"--{question.key}") if question.option else (self.values, question.key)

    def preview(self) -> list[Block]:
        facts: Any = self.call.decide(request(self.call, self.name, self.values))
        return [left_line(self.rules, facts.character("", self.name, ""))]

    def ask(self, question: Question) -> None:
        answers, key = self.slot(question)
        while (text := self.shell.ask(question.prompt, question.default)) or not question.repeats:
            if not text:
                continue
            before = answers[key]
            answers[key] = (*before, text) if question.repeats else text
            try:
                self.shell.show(self.attempt(self.preview))
            except Refusal as refusal:
                answers[key] = before
                self.shell.complain(refusal)
            else:
                if not question.repeats:
                    return

    def spend(self) -> bool:
        """Take commands until nothing is left or the player stops. True if they finished the character."""
        who = self.attempt(lambda: cast.tagged(cast.one(self.call.view, self.name)))
        self.shell.show([prose((f"Type TARGET POINTS, or {names.listed(COMMANDS, 'or')} without the name.", "dim"))])
        while True:
            character = self.attempt(lambda: cast.one(self.call.view, who))
            if character.finished or not points_left(self.rules, character):
                return character.finished
            try:
                first, *rest = words_in(self.shell.ask("Spend (Enter to stop)")) or [STOPS[0]]
            except Refusal as refusal:
                self.shell.complain(refusal)
                continue
            if first.lower() in STOPS:
                return False
            self.shell.run([first, who, *rest] if first.lower() in COMMANDS else ["spend", who, first, *rest])


def guided(call: Call, name: str, values: dict[str, str]) -> Reply | None:
    """Ask for what `new` was not given, then for the spending. None if it was given enough."""
    guide = Guide(call, name, values)
    slots = {one: guide.slot(one) for one in system_of(guide.rules).questions(guide.rules)}
    questions = [one for one, (answers, key) in slots.items() if not names.same(key, answers)]
    if all(one.default or one.repeats for one in questions) and (values or not questions):
        return None
    # Each answer is checked at once, with a stand-in for those to come.
    for question in questions:
        answers, key = slots[question]
        answers[key] = () if question.repeats else question.default or question.sample
    guide.attempt(guide.preview)
    for question in questions:
        guide.ask(question)
    call.shell.show(guide.attempt(lambda: create(call, request(call, name, values))).blocks)
    return Reply({}, [] if guide.spend() else [prose(f"When {name} is ready: {command('finish', name)}")])
