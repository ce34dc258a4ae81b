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
from cli.render.progress_bar import ProgressBar
from cli.render.reply import Block, prose
from cli.render.terminal import Screen
from cli.render.wording import worded
from ledger.refusal import Refusal


class Environment:
    def __init__(self, directory: Path | None = None, clock: Callable[[], datetime] = now) -> None:
        """`directory` is the one that `-C` named."""
        self.directory = directory
        self.clock = clock
        self.home = home.home_folder()
        self.progress = ProgressBar()
        self.interactive = sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()
        self.in_prompt = False
        self.in_script = False
        # The note for each event of the script that has none of its own.
        self.script_note = ""
        self._campaign: Campaign | None = None

    def path(self, typed: str) -> Path:
        """A path as typed, which `-C` moves as it does for git."""
        return (self.directory or Path()) / os.path.expanduser(typed)

    def start_folder(self) -> Path:
        """Where the search for a campaign starts."""
        start = self.directory or Path(os.environ.get("ROLLBOOK_CAMPAIGN") or ".")
        if not start.is_dir():
            raise Refusal(f"There is no folder {start}.", "Check -C or ROLLBOOK_CAMPAIGN.")
        return start.resolve()

    @property
    def campaign(self) -> Campaign:
        if self._campaign is None:
            folder = find_campaign(self.start_folder())
            if folder is None:
                raise Refusal(
                    "There is no campaign here, or in any folder above.",
                    "Start one with `rollbook init --system arg`, or name one with -C DIR.",
                )
            self._campaign = self.campaign_at(folder)
        return self._campaign

    def campaign_at(self, folder: Path) -> Campaign:
        return Campaign(folder, self.home, self.progress, self.clock)

    def forget_campaign(self) -> None:
        """Have the next command find the campaign, and this person's key, afresh."""
        self._campaign = None

    def system_in_play(self) -> str:
        return self.campaign.run_locked(lambda: self.campaign.cache.head.system)

    def show(self, blocks: Iterable[Block]) -> None:
        sys.stdout.writelines(Screen(sys.stdout).draw(blocks))
        sys.stdout.flush()

    def ask(self, question: str, default: str = "") -> str:
        self.progress.close()
        return str(typer.prompt(question, default=default, show_default=bool(default))).strip()

    def complain(self, refusal: Refusal) -> None:
        self.progress.close()
        first, *rest = f"{worded(refusal.cause)}\n{worded(refusal.cure)}".split("\n")
        lines = [prose((first, "bad")), *(prose(text) for text in rest if text)]
        sys.stderr.writelines(Screen(sys.stderr).draw(lines))
        sys.stderr.flush()
