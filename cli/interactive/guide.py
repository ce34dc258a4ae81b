"""Guided creation, for a terminal. The lock is never held while a question waits."""

from contextlib import suppress

import typer
from msgspec.structs import replace

from cli import dispatch
from cli.app import characters
from cli.app.characters import CharacterRequest
from cli.context import CommandContext
from cli.parsing.script import commands_on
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
# What asks for help, and what steps back, at any question.
HELP, BACK = ("?", "help"), ("undo", "back")


class Guide:
    def __init__(self, context: CommandContext, request: CharacterRequest) -> None:
        self.context = context
        self.environment = context.environment
        self.run_locked = context.campaign.run_locked
        self.request = request
        # The ids of the events that were written while spending, and that still stand.
        self.written: list[str] = []
        self.rules = self.run_locked(lambda: context.reader.view.rules)
        self.unanswered = [
            question
            for question in system_of(self.rules).questions(self.rules)
            if not names.same(question.key, request.options if question.option else request.values)
        ]

    def is_needed(self) -> bool:
        """Whether the request lacks something that has no default, or has no values at all."""
        if not self.request.values:
            return bool(self.unanswered)
        return not all(question.default or question.repeats for question in self.unanswered)

    def ask_questions(self) -> CharacterRequest:
        """Ask for what the request lacks. Samples stand in for later answers, so each can be checked at once."""
        for question in self.unanswered:
            if not question.repeats:
                self.request = _answered(self.request, question, question.default or question.sample)
        self._preview(self.request)
        self.environment.show([hint("At any question, ? helps and undo steps back.", 0)])
        # For stepping back: the number of each question that was answered, and the request before that answer.
        steps: list[tuple[int, CharacterRequest]] = []
        number = 0
        while number < len(self.unanswered):
            question, before = self.unanswered[number], self.request
            answer = self.environment.ask(question.prompt, question.default)
            if answer.lower() in HELP:
                self.environment.show([hint(self._help_for(question), 0)])
            elif answer.lower() in BACK:
                if steps:
                    number, self.request = steps.pop()
            elif not answer and question.repeats:
                number += 1
            elif answer and self._accept(_answered(before, question, answer)):
                steps.append((number, before))
                # A question that repeats is asked until it gets no answer.
                if not question.repeats:
                    number += 1
        return self.request

    def spend(self) -> Reply:
        """Take commands for the new character, until nothing is left to spend or the player stops."""
        name = self.request.name
        who = self.run_locked(lambda: name_with_id(self.context.reader.character(name)))
        own_types = system_of(self.rules).events
        commands = [command for command in COMMANDS if command in (*own_types, "sheet")]
        self.environment.show(
            [hint(f"Type TARGET POINTS, or {names.listed(commands, 'or')} without the name. ? lists the skills.", 0)]
        )
        while True:
            character = self.run_locked(lambda: self.context.reader.character(who))
            if character.finished:
                return Reply({})
            if not points_left(self.rules, character) or not self._take_command(who):
                return Reply({}, [prose(f"When {name} is ready: {typed_as('finish', name)}")])

    def _preview(self, request: CharacterRequest) -> dict[str, int]:
        return self.run_locked(lambda: characters.preview(self.context.writer, request))

    def _help_for(self, question: Question) -> str:
        example = question.default or question.sample
        return (f"Type an answer such as {example}" if example else "Press Enter to go on") + ", or undo to step back."

    def _accept(self, request: CharacterRequest) -> bool:
        try:
            self.environment.show([points_left_line(self._preview(request))])
        except Refusal as refusal:
            self.environment.complain(refusal)
            return False
        self.request = request
        return True

    def _take_command(self, who: str) -> bool:
        """Ask for a line and run its commands. Returns False if the player stops."""
        try:
            commands = commands_on(self.environment.ask("Spend (Enter to stop)"))
            for first, *rest in commands:
                if first.lower() in STOPS:
                    return False
                self._run(who, first, rest)
        except Refusal as refusal:
            self.environment.complain(refusal)
            return True
        return bool(commands)

    def _run(self, who: str, first: str, rest: list[str]) -> None:
        if first.lower() in HELP and not rest:
            self.environment.show([hint(", ".join(self.run_locked(lambda: self._skills(who))), 0)])
        elif first.lower() in BACK and not rest:
            if not self.written:
                raise Refusal("Nothing has been spent yet.", "To start again, stop here, then: rollbook undo")
            self._perform(["undo", self.written[-1]])
            self.written.pop()
        elif first.lower() in COMMANDS:
            self.written += self._perform([first, who, *rest])
        else:
            self.written += self._perform(["spend", who, first, *rest])

    def _skills(self, who: str) -> list[str]:
        return sorted(system_of(self.rules).own_skills(self.rules, self.context.reader.character(who).sheet))

    def _perform(self, words: list[str]) -> list[str]:
        """Run a command and show its reply. Returns the ids of any events that it wrote."""

        def show(reply: Reply, context: CommandContext) -> list[str]:
            self.environment.show(reply.blocks)
            return context.ids_written(reply)

        with suppress(typer.Exit):
            return dispatch.perform(self.environment, words, show)
        return []


def _answered(request: CharacterRequest, question: Question, answer: str) -> CharacterRequest:
    if not question.option:
        return replace(request, values={**request.values, question.key: answer})
    earlier = request.options.get(question.key, ())
    value = (*earlier, answer) if question.repeats and isinstance(earlier, tuple) else answer
    return replace(request, options={**request.options, question.key: value})
