"""The `play` prompt. It holds the campaign only while a command runs, so it sees what others write."""

import gc
import shlex
from collections.abc import Iterator
from shutil import get_terminal_size

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from cli.completion import candidates, split_last
from cli.reply import plain, prose
from cli.script import words_in
from cli.shell import Shell
from cli.store import SPOILED
from ledger.events.counters import readings
from ledger.refusal import Refusal
from projections import cast
from projections.sheet import health
from projections.view import View

STATUS_ROWS = 4
LEAVING = ("quit", "exit", "q")


class _Names(Completer):
    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        words, partial, width = split_last(document.text_before_cursor)
        for found in candidates(self.shell, words, partial):
            needs_quotes = any(mark in found for mark in " '\"\\")
            yield Completion(shlex.quote(found) if needs_quotes else found, -width, found)


class _History(FileHistory):
    """What a hidden event says is kept in no file, so its line is remembered for this evening only."""

    def store_string(self, string: str) -> None:
        if "--hidden" not in string:
            super().store_string(string)


def status_line(view: View) -> str:
    table, rules = view.table, view.rules
    parts = [f"Session {table.session}" if table.playing else "Between sessions"]
    for one in cast.in_play(view, npcs=False):
        gauges = [
            f"{thing} {value}/{most}" for thing, (value, most) in readings(rules, one).items() if most is not None
        ]
        parts.append(" ".join(filter(None, [one.name, *gauges, *(c.text for c in one.conditions), health(rules, one)])))
    rows, width = [plain(parts[0])], get_terminal_size().columns
    for part in map(plain, parts[1:]):
        rows[-1:] = [f"{rows[-1]} │ {part}"] if len(rows[-1]) + len(part) + 3 < width else [rows[-1], part]
    return "\n".join(rows[:STATUS_ROWS] + ["and more: party"] * (len(rows) > STATUS_ROWS))


def prompt_loop(shell: Shell) -> None:
    campaign = shell.campaign
    name = campaign.attempt(lambda: campaign.present.table.name)
    shell.show(
        [prose((name, "strong"), ". Type commands without `rollbook`. Tab completes, `help` lists, `quit` leaves.")]
    )
    history = _History(str(campaign.private / "history"))
    session: PromptSession[str] = PromptSession(history=history, completer=_Names(shell), complete_while_typing=False)
    shell.in_prompt = True
    gc.enable()
    while True:
        try:
            status = shell.campaign.attempt(lambda: status_line(shell.campaign.present))
        except (Refusal, OSError, *SPOILED) as error:
            status = plain(str(error))
        try:
            words = words_in(session.prompt("rollbook> ", bottom_toolbar=status))
            if len(words) == 1 and words[0].lower() in LEAVING:
                return
            if words:
                shell.run(words)
        except Refusal as refusal:
            shell.complain(refusal)
        except (KeyboardInterrupt, typer.Abort):
            continue
        except EOFError:
            return
