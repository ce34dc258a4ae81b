"""The `play` prompt. It holds the campaign only while a command runs, so it sees what others write."""

import gc
import re
import shlex
from collections.abc import Iterator
from functools import partial

import typer
from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory

from cli import dispatch
from cli.app.home import PROMPT_HISTORY
from cli.environment import Environment
from cli.interactive.completion import candidates, split_last
from cli.interactive.toolbar import status_rows
from cli.parsing.script import commands_on
from cli.render.reply import prose
from cli.render.wording import worded
from ledger.refusal import Refusal
from ledger.text import plain
lazy from cli.interactive.live_sync import LiveSync

LEAVING = ("quit", "exit", "q")
# A line that may hide or whisper something, however that is spelled, or that searches for what may be a secret.
_MAY_BE_SECRET = r"(?i)hid+e?n|\W(hide|secret|private|whisper|gm|grep)|[^\w\s]to\b|\|\|"


class _Completer(Completer):
    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        if unfinished := split_last(document.text_before_cursor):
            for found in candidates(self.environment, unfinished.words, unfinished.partial):
                needs_quotes = any(mark in found for mark in " '\"\\")
                yield Completion(shlex.quote(found) if needs_quotes else found, -unfinished.width, found)


class _History(FileHistory):
    """The prompt's history, which keeps secrets out of its file.

    A line that may be secret is remembered only until the prompt closes. So is any line that was refused, since that
    may have been a secret with a slip in it.
    """

    def store_string(self, string: str) -> None:
        """A line is stored by `keep`, once it has run."""

    def keep(self, line: str) -> None:
        if line.strip() and not re.search(_MAY_BE_SECRET, line):
            super().store_string(line)


def prompt_loop(environment: Environment, live: LiveSync | None = None) -> None:
    campaign = environment.campaign
    name = campaign.run_locked(lambda: campaign.present.table.name)
    welcome = ". Type commands without `rollbook`. Tab completes, `help` lists, `quit` leaves."
    environment.show([prose((name, "strong"), welcome)])
    history = _History(str(campaign.private / PROMPT_HISTORY))
    session: PromptSession[str] = PromptSession(
        history=history, completer=_Completer(environment), complete_while_typing=False
    )
    if live:
        live.show_status = partial(_show_status, session)
    environment.in_prompt = True
    # One command runs with no garbage collector, but a whole evening needs it.
    gc.enable()
    while True:
        try:
            session.bottom_toolbar = _toolbar(environment)
            if not _run_line(environment, session.prompt("rollbook> "), history):
                return
            if live:
                live.hurry()
        except Refusal as refusal:
            environment.complain(refusal)
        except KeyboardInterrupt, typer.Abort:
            continue
        except EOFError:
            return


def _run_line(environment: Environment, text: str, history: _History) -> bool:
    """Run a line's commands until one is refused. Returns False if one of them is to leave."""
    commands = [words for line in text.splitlines() for words in commands_on(line)]
    for done, words in enumerate(commands, 1):
        if len(words) == 1 and words[0].lower() in LEAVING:
            return False
        if dispatch.run(environment, words):
            if done < len(commands):
                environment.tell(("The rest of the line did not run.",))
            return True
    history.keep(text)
    return True


def _toolbar(environment: Environment) -> str:
    try:
        return environment.campaign.run_locked(lambda: status_rows(environment.campaign.present))
    except dispatch.FAILURES as error:
        return plain(worded(dispatch.explained(environment, error).cause))


def _show_status(session: PromptSession[str], rows: str) -> None:
    session.bottom_toolbar = rows
    session.app.invalidate()
