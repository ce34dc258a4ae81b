"""Where commands run: a folder, a person's home, a terminal, and the campaign that is open."""

import os
import sys
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path

import typer

from cli.app import home
from cli.app.campaign import Campaign, now
from cli.app.discovery import find_campaign
from cli.app.drafts import Draft
from cli.render.progress_bar import ProgressBar
from cli.render.reply import Block, Style, prose
from cli.render.terminal import TextRenderer
from cli.render.wording import worded
from ledger.refusal import Message, Refusal
lazy from cli.app.git.roots import Roots


class Environment:
    def __init__(self, directory: Path | None = None, clock: Callable[[], datetime] = now) -> None:
        """`directory` is the one that `-C` named."""
        self.directory = directory
        self.clock = clock
        self.home = home.home_folder()
        self.progress = ProgressBar()
        self.interactive = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
        # Whether anyone sees standard error. A shell throws it away while it completes a word.
        self.shows_stderr = True
        self.in_prompt = False
        self.in_script = False
        # The note for each event of the script that has none of its own.
        self.script_note = ""
        # The files and folders that the script has made. Each is put in its place only if the script is written.
        self.drafts: list[Draft] = []
        # What `tell` has said during this command, so that it says nothing twice.
        self.told: set[Message] = set()
        self._campaign: Campaign | None = None

    def path(self, typed: str) -> Path:
        """A path as typed, which `-C` moves as it does for git."""
        if "\0" in typed:
            raise Refusal("Text with a null character cannot be a file's name.", "Take the character out.")
        return (self.directory or Path()) / os.path.expanduser(typed)

    def require_allowed(self, command: str, options: Iterable[str]) -> None:
        """Allow every command and option. The live table's `Console` overrides this to refuse some."""

    def source(self, typed: str) -> Path:
        """A file to read. Where the script has just written it, that is its draft."""
        path = self.path(typed)
        return next((draft.path for draft in reversed(self.drafts) if draft.target == home.real_path(path)), path)

    def start_folder(self) -> Path:
        """Where the search for a campaign starts."""
        start = self.directory or Path(os.environ.get("ROLLBOOK_CAMPAIGN") or ".")
        if not start.is_dir():
            raise Refusal(f"There is no folder {start}.", "Check -C or ROLLBOOK_CAMPAIGN.")
        return home.real_path(start)

    @property
    def campaign(self) -> Campaign:
        if self._campaign is None:
            start = self.start_folder()
            folder = find_campaign(start)
            if folder is None and self.shows_stderr:
                folder = self._put_back_campaign(start)
            if folder is None:
                raise Refusal(
                    "There is no campaign here, or in any folder above.",
                    "Start one with `rollbook init --system arg`, or name one with -C DIR.",
                )
            self._campaign = self.campaign_at(folder)
        return self._campaign

    def campaign_at(self, folder: Path) -> Campaign:
        return Campaign(folder, self.home, self.progress, self.clock, self.tell if self.shows_stderr else None)

    def _put_back_campaign(self, start: Path) -> Path | None:
        """Restore a campaign from the journal, since `git clean` can erase all of one that was never committed."""
        for folder in (start, *start.parents):
            if Roots(self.home, folder).remembered():
                campaign = self.campaign_at(folder)
                if campaign.run_locked(campaign.safekeeper().put_back).back:
                    return folder
        return None

    def forget_campaign(self) -> None:
        """Have the next command find the campaign, and this person's key, afresh."""
        self._campaign = None

    def system_in_play(self) -> str:
        return self.campaign.run_locked(lambda: self.campaign.cache.head.system)

    def show(self, blocks: Iterable[Block]) -> None:
        sys.stdout.writelines(TextRenderer(sys.stdout).draw(blocks))
        sys.stdout.flush()

    def ask(self, question: str, default: str = "") -> str:
        self.progress.close()
        return str(typer.prompt(question, default=default, show_default=bool(default), value_proc=str)).strip()

    def tell(self, news: Message) -> None:
        """Say something on standard error, because it is no part of the command's result."""
        if news not in self.told:
            self.told.add(news)
            self._show_on_stderr(worded(news), "warn")

    def complain(self, refusal: Refusal) -> None:
        self._show_on_stderr(f"{worded(refusal.cause)}\n{worded(refusal.cure)}", "bad")

    def _show_on_stderr(self, message: str, style: Style) -> None:
        self.progress.close()
        first, *rest = message.split("\n")
        lines = [prose((first, style)), *(prose(text) for text in rest if text)]
        sys.stderr.writelines(TextRenderer(sys.stderr).draw(lines))
        sys.stderr.flush()
