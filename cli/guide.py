"""Guided creation, for a terminal. The lock is never held while a question waits."""

from typing import Any

from cli.aftermath import left_line, points_left
from cli.call import Call
from cli.commands.creation import create, request
from cli.reply import Block, Reply, prose
from cli.script import words_in
from ledger import names
from ledger.refusal import Refusal, command
from ledger.systems import Question, system_of
from projections import cast


def guided(call: Call, name: str, values: dict[str, str]) -> Reply | None:
    """Ask for what `new` was not given, then for the spending. None if it was given enough."""
    shell, attempt = call.shell, call.campaign.attempt
    rules = attempt(lambda: call.view.rules)
    attempt(lambda: request(call, name, values))
    questions = [
        one
        for one in system_of(rules).questions(rules)
        if not (f"--{one.key}" in call.options if one.option else names.same(one.key, values))
    ]
    if all(one.default for one in questions) and (values or not questions):
        return None

    def answer(question: Question, text: str) -> None:
        (call.options if question.option else values)[
            f"--{question.key}" if question.option else question.key
        ] = text

    def preview() -> list[Block]:
        facts: Any = call.decide(request(call, name, values))
        return [left_line(rules, facts.character("", name, ""))]

    # Each answer is checked at once, with a sample standing in for those to come.
    for question in questions:
        answer(question, question.default or question.sample)
    attempt(preview)
    for question in questions:
        while True:
            answer(question, shell.ask(question.prompt, question.default) or "?")
            try:
                shell.show(attempt(preview))
                break
            except Refusal as refusal:
                shell.complain(refusal)
    shell.show(attempt(lambda: create(call, request(call, name, values))).blocks)
    who = attempt(lambda: cast.tagged(cast.one(call.view, name)))
    shell.show(
        [prose(("Spend with TARGET POINTS, or type a command such as buy or trait without the name.", "dim"))]
    )
    while attempt(lambda: points_left(rules, cast.one(call.view, who))) and (
        text := shell.ask("Spend (Enter to stop)")
    ):
        try:
            first, *rest = words_in(text) or [""]
        except Refusal as refusal:
            shell.complain(refusal)
            continue
        is_command = first.lower() in ("buy", "trait", "spend", "sheet")
        shell.run([first, who, *rest] if is_command else ["spend", who, first, *rest])
    return Reply({}, [prose(f"When {name} is ready: {command('finish', name)}")])
