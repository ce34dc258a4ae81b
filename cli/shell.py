"""Running one command line, whether it comes from the shell, from `play` or from a script."""

import os
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import TypeVar

import typer

from cli import home
from cli.call import Call
from cli.campaign import Campaign, find_campaign, now
from cli.catalogue import ALIASES, FAMILIES, MODULES
from cli.declare import Command, built
from cli.progress import ProgressBar
from cli.render.wording import worded
from cli.reply import Block, Reply, prose
from cli.spool import held
from cli.store import SPOILED
from cli.terminal import Screen, as_json
from ledger import limits, names
from ledger.refusal import Refusal, Unanswered

T = TypeVar("T")
HELP = ("--help", "-h", "help")


class Usage(Refusal):
    """A command line that does not parse. It exits with 2."""


class Shell:
    def __init__(self, directory: Path | None = None, clock: Callable[[], datetime] = now) -> None:
        self.directory = directory
        self.clock = clock
        self.home = home.home_folder()
        self.progress = ProgressBar()
        self.interactive = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
        self.in_prompt = self.in_script = False
        self.script_note = ""
        self._campaign: Campaign | None = None

    def path(self, typed: str) -> Path:
        """A path as typed, which `-C` moves as it does for git."""
        return (self.directory or Path()) / os.path.expanduser(typed)

    def start(self) -> Path:
        start = self.directory or Path(os.environ.get("ROLLBOOK_CAMPAIGN") or ".")
        if not start.is_dir():
            raise Refusal(f"There is no folder {start}.", "Check -C or ROLLBOOK_CAMPAIGN.")
        return start.resolve()

    def campaign_folder(self) -> Path | None:
        return find_campaign(self.start())

    def use(self, folder: Path) -> Campaign:
        self._campaign = Campaign(folder, self.home, self.progress, self.clock)
        return self._campaign

    @property
    def campaign(self) -> Campaign:
        if self._campaign is None:
            folder = self.campaign_folder()
            if folder is None:
                raise Refusal(
                    "There is no campaign here, or in any folder above.",
                    "Start one with `rollbook init --system arg`, or name one with -C DIR.",
                )
            return self.use(folder)
        return self._campaign

    def forget_campaign(self) -> None:
        self._campaign = None

    def show(self, blocks: Iterable[Block]) -> None:
        sys.stdout.writelines(Screen(sys.stdout).draw(blocks))
        sys.stdout.flush()

    def ask(self, question: str, default: str = "") -> str:
        self.progress.close()
        return str(typer.prompt(question, default=default, show_default=bool(default))).strip()

    def command_in(self, words: list[str]) -> tuple[Command, list[str]]:
        first = ALIASES.get(words[0].lower(), words[0].lower())
        name, rest = (" ".join([first, *words[1:2]]).lower(), words[2:]) if first in FAMILIES else (first, words[1:])
        if name not in MODULES:
            family = [one for one in MODULES if one.startswith(f"{first} ")]
            close = family or names.near(name, MODULES, 0.6)
            cure = f"Did you mean {names.listed(close, 'or')}?" if close else "See them all: rollbook --help"
            raise Usage(f"No such command '{name[: limits.NAME]}'.", cure)
        command = built(name)
        if command.declared.events and command.unknown_options(rest):
            with suppress(Refusal):
                command.learn_options([self.campaign.attempt(lambda: self.campaign.cache.head.system)])
            if command.unknown_options(rest):
                command.learn_options()
        return command, rest

    def perform(self, words: list[str], use: Callable[[Reply, Call], T]) -> T:
        """Run a command, and hand its reply to `use` while the campaign is still held."""
        for word in words:
            _require_text(word)
        command, rest = self.command_in(words)
        while True:
            try:
                return self.invoke(command, rest, use)
            except Unanswered as gap:
                if not self.interactive or self.in_script or "--json" in rest or not (answer := self.ask(gap.question)):
                    raise
                rest = [*rest, *filter(None, [f"--{gap.answers.name}" if gap.answers else ""]), answer]

    def invoke(self, command: Command, words: list[str], use: Callable[[Reply, Call], T]) -> T:
        spec, name = command.declared, command.name or ""
        if self.in_script and not spec.in_scripts:
            raise Refusal(f"`{name}` cannot be part of a script, which is written all at once.", "Run it on its own.")
        try:
            params = command.make_context(f"rollbook {name}", list(words)).params
        except typer.TyperException as error:
            raise self.misuse(command, error) from None
        call = Call(self, command, words, params)

        def work() -> T:
            return use(spec.function(call, **call.arguments), call)

        # A sync takes the lock only between its waits on the network.
        return self.campaign.attempt(work) if spec.locked and not call.arguments.get("sync") else work()

    def misuse(self, command: Command, error: typer.TyperException) -> Refusal:
        cure = f"For example: rollbook {command.declared.examples[0]}"
        missing = getattr(error, "param", None) if type(error).__name__ == "MissingParameter" else None
        if missing is not None and self.interactive:
            return Unanswered(error.format_message(), cure, str(missing.help).removesuffix("."))
        return Usage(error.format_message(), cure)

    def run(self, words: list[str]) -> int:
        """Run a command line, print what it says, and return the exit code."""
        wants_json = "--json" in words[: words.index("--") if "--" in words else None]
        try:
            if not words or words[0] in HELP or (words[0] in FAMILIES and set(words[1:]) <= {*HELP} and words[1:]):
                return self.help(words)
            chunks, code = self.perform(words, self._printed if self.in_prompt else _rendered)
        except typer.Exit as done:
            return done.exit_code
        except (Refusal, OSError, *SPOILED) as error:
            if isinstance(error, BrokenPipeError):
                raise
            refusal = _explained(error, self.home)
            self.progress.close()
            self.complain(refusal)
            chunks = (
                as_json(Reply({"error": worded(refusal.cause), "cure": worded(refusal.cure)})) if wants_json else ()
            )
            code = 2 if isinstance(refusal, Usage) else 1
        finally:
            self.progress.close()
        sys.stdout.writelines(chunks)
        sys.stdout.flush()
        return code

    def _printed(self, reply: Reply, call: Call) -> tuple[Iterable[str], int]:
        """The prompt has no pager, so its answer need not wait for the cache to reach the disk."""
        chunks, code = _rendered(reply, call)
        self.progress.close()
        sys.stdout.writelines(chunks)
        sys.stdout.flush()
        return (), code

    def help(self, words: list[str]) -> int:
        from cli.overview import overview

        if words[1:] and words[0] in HELP:
            return self.run([*words[1:], "--help"])
        self.show(overview(words[0] if words and words[0] in FAMILIES else ""))
        return 0

    def complain(self, refusal: Refusal) -> None:
        first, *rest = worded(refusal.cause).split("\n")
        lines = [prose((first, "bad")), *(prose(one) for one in (*rest, *worded(refusal.cure).split("\n")) if one)]
        sys.stderr.writelines(Screen(sys.stderr).draw(lines))
        sys.stderr.flush()


def _require_text(word: str) -> None:
    if len(word) > limits.TEXT:
        raise Refusal(f"One argument is {len(word):,} characters, and the limit is {limits.TEXT:,}.", "Shorten it.")
    if not word.isascii() and word.encode(errors="replace").decode() != word:
        raise Refusal("The command line holds bytes that are not text.", "Set your terminal to UTF-8.")


def _explained(error: Exception, home_folder: Path) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return Refusal(f"{error.strerror or error}{where}.", "Check the path, its permissions and the free space.")
    cause = f"The cache cannot be used: {error or 'the log keeps changing'}."
    return Refusal(cause, f"Check the permissions and the free space of {home_folder}.")


def _rendered(reply: Reply, call: Call) -> tuple[Iterable[str], int]:
    """A reply's text, ready to print after the lock is let go, so that a pager holds nobody up."""
    return held(call.render(reply)), reply.code
