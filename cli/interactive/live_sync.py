"""Syncing in the background while the prompt is open."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from prompt_toolkit.patch_stdout import StdoutProxy

from cli import dispatch
from cli.app.campaign import Campaign
from cli.app.sync import plan_sync, sync
from cli.environment import Environment
from cli.interactive.toolbar import status_rows
from cli.render.reply import Line, prose
from cli.render.sync import live_lines
from cli.render.terminal import TextRenderer
from cli.render.wording import worded
from ledger.refusal import Message, Refusal

# In seconds: the pause between syncs, and the longest that it grows to while the remote is down.
PAUSE, LONGEST_PAUSE = 3, 30


class LiveSync:
    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        # The prompt's own campaign belongs to its thread. The two take turns through the lock, as two shells would.
        folder = environment.campaign.folder
        self.campaign = Campaign(folder, environment.home, lambda done, total: None, environment.clock, self._tell)
        self.output = StdoutProxy(raw=True)
        self.renderer = TextRenderer(sys.stdout)
        # Called with the toolbar's new text whenever events arrive. The prompt sets it.
        self.show_status: Callable[[str], None] = lambda rows: None
        self.is_down = False  # whether the last sync failed
        self.is_stopping = False
        self._due = threading.Event()
        self._told: set[Message] = set()

    def hurry(self) -> None:
        self._due.set()

    def keep_syncing(self) -> None:
        pause = PAUSE
        while True:
            self._due.wait(pause)
            self._due.clear()
            if self.is_stopping:
                return
            self.sync_once(may_ask=False)
            pause = min(2 * pause, LONGEST_PAUSE) if self.is_down else PAUSE

    def sync_once(self, may_ask: bool) -> None:
        """`may_ask` lets git ask for a password, which it must not do while the prompt has the terminal."""
        try:
            report = sync(self.campaign, may_ask=may_ask)
            if report.synced.arrived:
                self.show_status(self.campaign.run_locked(lambda: status_rows(self.campaign.present)))
        except dispatch.FAILURES as error:
            if not self.is_down:
                cause = worded(dispatch.explained(self.environment, error).cause).split("\n")[0].rstrip(":.")
                self._show([prose((f"{cause}. Play goes on, and is shared later. For the details: sync", "warn"))])
            self.is_down = True
            return
        recovered = [prose(("Syncing again.", "good"))] if self.is_down else []
        self.is_down = False
        self._show([*recovered, *live_lines(report)])

    def _tell(self, news: Message) -> None:
        if news not in self._told:
            self._told.add(news)
            self._show([prose((worded(news), "warn"))])

    def _show(self, lines: Iterable[Line]) -> None:
        if text := "".join(self.renderer.draw(lines)):
            self.output.write(text)


@contextmanager
def live_sync(environment: Environment) -> Iterator[LiveSync]:
    """Sync in the background during the block, and once before it and after it."""
    if plan_sync(environment.campaign).remote is None:
        raise Refusal("There is no remote to play live with.", "Add one: git remote add origin URL")
    live = LiveSync(environment)
    thread = threading.Thread(target=live.keep_syncing, daemon=True)
    with live.output:
        live.sync_once(may_ask=True)
        thread.start()
        try:
            yield live
        finally:
            live.is_stopping = True
            live.hurry()
            thread.join()
            # A failure of the last sync is reported, even if the one before it failed too.
            live.is_down = False
            live.sync_once(may_ask=True)
