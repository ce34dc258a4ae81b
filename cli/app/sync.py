"""Bringing a clone and its remote to the same log. It takes the lock itself, between its waits on the network."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from msgspec import Struct

from cli.app import home
from cli.app.access import Writer
from cli.app.campaign import Campaign
from cli.app.git import history
from cli.app.git.branch import SAFE, Branch, fast_forward
from cli.app.git.client import LOG_FILES, Git
from cli.app.git.commit_message import commit_message
from cli.app.status import Waiting, explain_troubles
from ledger.events.witness import next_turn
from ledger.log import files as log_files
from ledger.log.envelope import ID
from ledger.refusal import ActionName, Refusal, action, counted
from projections.cache.file import Damaged
from projections.replay import ancestry
from projections.replay.records import NO_IMPACT, by_key
from projections.reports import pending
from projections.reports.event_view import EventView, event_view, event_with_id

T = TypeVar("T")

# How often a push is tried when others keep pushing first.
TRIES = 6
# How many of the events that arrived, or that were displaced, are given in full.
LISTED = 15


class Synced(Struct):
    remote: str | None
    branch: str
    other_branches: list[str] = []  # those that the remote had, where it lacked ours
    committed: int = 0
    arrived: list[str] = []
    displaced: list[str] = []  # the events that are newly not in effect
    ids: list[str] = []  # the events that this sync wrote, which are its turns in witnessed rolls
    pushed: bool = False
    clones_empty: bool = False  # whether the remote's default branch does not exist


class SyncReport(Struct, frozen=True):
    synced: Synced
    last_arrived: list[EventView]
    first_displaced: list[Waiting]
    witnessed: list[EventView]  # the rolls in which this sync took a turn


class SyncPlan(Struct, frozen=True):
    remote: str | None
    uncommitted: int


class BetweenSyncs(Struct, Generic[T], frozen=True):
    before: SyncReport
    result: T
    after: SyncReport | Refusal  # the work is recorded, even if it could not be shared


def plan_sync(campaign: Campaign) -> SyncPlan:
    job = _Sync(campaign)
    return SyncPlan(job.branch.remote, len(campaign.run_locked(job.uncommitted)))


def sync(campaign: Campaign, note: str = "") -> SyncReport:
    """Commit, fetch, merge, check and push. `note` is the subject of the commit."""
    synced = _Sync(campaign, note).run()
    return campaign.run_locked(lambda: _report(campaign, synced))


def between_syncs(campaign: Campaign, work: Callable[[], T]) -> BetweenSyncs[T]:
    """Sync, do some work under the lock, and sync again."""
    before = sync(campaign)
    result = campaign.run_locked(work)
    try:
        return BetweenSyncs(before, result, sync(campaign))
    except Refusal as refusal:
        return BetweenSyncs(before, result, refusal)


def _report(campaign: Campaign, synced: Synced) -> SyncReport:
    if not (synced.arrived or synced.displaced or synced.ids):
        return SyncReport(synced, [], [], [])
    view = campaign.present
    calls = filter(None, (view.graph.subject(view.event(id)) for id in synced.ids))
    return SyncReport(
        synced,
        [event_with_id(view, id) for id in synced.arrived[-LISTED:]],
        explain_troubles(view, [view.event(id) for id in synced.displaced[:LISTED]]),
        [event_view(view, call) for call in calls],
    )


class _Sync:
    def __init__(self, campaign: Campaign, note: str = "") -> None:
        self.campaign = campaign
        self.note = note
        self.branch = Branch(campaign.folder)
        self.git = self.branch.git
        self.synced = Synced(self.branch.remote, self.branch.remote_name)

    def run(self) -> Synced:
        campaign = self.campaign
        if os.environ.get(home.LOCK_HELD) == campaign.private.name:
            cure = ("Take ", ActionName("sync"), " out of the hook.")
            raise Refusal("A git hook cannot sync, because a sync is what ran it.", cure)
        self.branch.guard_log_bytes()
        with home.lock(campaign.home, f"{campaign.private.name}-sync"):
            campaign.run_locked(self._commit)
            if self.branch.remote is None:
                return self.synced
            for attempt in range(TRIES):
                if self._exchange():
                    return self.synced
                # A random pause keeps two clones from racing each other again.
                time.sleep(attempt * os.urandom(1)[0] / 2000)
        raise Refusal(f"Others pushed first {TRIES} times in a row.", f"{SAFE} Sync again.")

    def uncommitted(self) -> list[str]:
        """The ids of the lines past the end of each file's committed version."""
        committed = self.git.log_files("HEAD") if self.git.commit_named("HEAD") else {}
        folder, ids = self.campaign.log_folder, list[str]()
        for name, stamp in log_files.listing(folder).items():
            if stamp.regular:
                start = committed[name].size if name in committed else 0
                for texts, _ in log_files.batches(folder / name, start, stamp.size):
                    ids += (log_files.clean(text)[ID].decode(errors="replace") for text in texts)
        return ids

    def _exchange(self) -> bool:
        """Take in the remote's commits, and give it ours. Returns False if someone else pushed in between."""
        theirs = self.branch.fetch()
        if theirs is None:
            self.synced.other_branches = self.branch.remote_branches()
        self.campaign.run_locked(lambda: self._receive(theirs))
        if self.branch.is_level_with(theirs):
            return True
        self.synced.pushed = self.branch.push()
        if self.synced.pushed and theirs is None:
            self.synced.clones_empty = self.branch.remote_clones_empty()
        return self.synced.pushed

    def _commit(self) -> bool:
        """Commit what is new, and say whether the log is whole.

        Damage that is committed already does not stop this, since the fetch may bring its repair.
        """
        folder, is_whole = self.campaign.folder, True
        try:
            self._require_nothing_lost()
        except Damaged:
            may_be_repaired = self.branch.remote and self.git.commit_named("HEAD")
            if not may_be_repaired or history.departed_versions(folder, since="HEAD"):
                raise
            is_whole = False
        paths = [LOG_FILES]
        is_declared = log_files.ATTRIBUTES in (self.git.ask("show", "HEAD:./.gitattributes") or "")
        if not is_declared and not (folder / ".gitattributes").is_symlink():
            log_files.declare_attributes(folder)
            paths.append(".gitattributes")
        self.git.run("add", "--force", "--", *paths)
        if self.git.run("diff", "--cached", "--name-only", "--no-ext-diff", "--", *paths):
            ids = self.uncommitted()
            message = "Rollbook: play that awaits a repair"
            if is_whole:
                message = commit_message(self.campaign.present, ids, self.note)
            self._git_with_hooks().run("commit", "--quiet", "--only", "--file=-", "--", *paths, given=message.encode())
            self.synced.committed += len(ids)
        return is_whole

    def _require_nothing_lost(self) -> None:
        """Refuse a log that lacks an event of its own history. Commits that were checked before are passed over."""
        campaign, last_checked = self.campaign, self.campaign.private / "checked"
        find, since = campaign.present.graph.ancestry.find, ""
        with suppress(OSError):
            since = last_checked.read_text("ascii", "replace")
        if not since.isalnum() or not self.git.is_ancestor(since, "HEAD"):
            since = ""
        if lost := history.lost_lines(campaign.folder, history.departed_versions(campaign.folder, since), find):
            first = next(iter(lost.values()))
            place = f"{log_files.FOLDER}/{first.file}, line {first.number}"
            cause = f"The log lacks {counted(len(lost), 'committed event')}, first at {place}."
            raise Damaged(cause, ("Bring back what was removed, then sync again: ", action("repair")))
        last_checked.write_text(self.git.commit_named("HEAD") or "")

    def _receive(self, theirs: str | None) -> None:
        if theirs and not self.git.is_ancestor(theirs, "HEAD"):
            self._merge(theirs)
        self._require_nothing_lost()
        if self._take_turns():
            self._commit()

    def _merge(self, theirs: str) -> None:
        """Bring in the remote's commits, and note what they brought and what they displaced."""
        campaign = self.campaign
        # Another shell may have written since the first commit.
        was_whole = self._commit()
        old_heads = campaign.cache.head.heads if was_whole else []
        old_troubles = {record.id for record in pending.troubles(campaign.present)} if was_whole else set()
        if self.git.ask("merge-base", "HEAD", theirs) is None and not self._is_same_campaign(theirs):
            cure = f"{SAFE} Give this one a remote of its own."
            raise Refusal(f"'{self.branch.remote}' holds a different campaign.", cure)
        merged = self.branch.merge_commit(theirs)
        fast_forward(self._git_with_hooks(), merged)
        view = campaign.present
        if was_whole:
            had = ancestry.through(filter(None, map(view.graph.ancestry.find, old_heads)))
            arrived = view.graph.ancestry.unseen_by(had, NO_IMPACT)
            self.synced.arrived += [record.id for record in sorted(arrived, key=by_key)]
        self.synced.displaced += [record.id for record in pending.troubles(view) if record.id not in old_troubles]

    def _is_same_campaign(self, theirs: str) -> bool:
        """Whether an unrelated history has our first event, or no log at all."""
        root = self.campaign.cache.head.root
        lines = history.lines_of_commit(self.campaign.folder, theirs)
        return not self.git.log_files(theirs) or any(line.envelope.id == root for line in lines)

    def _take_turns(self) -> bool:
        """Write what this person owes to witnessed rolls. Returns whether there was anything."""
        campaign, written_before = self.campaign, len(self.synced.ids)
        for id in [record.id for record in pending.unopened(campaign.present)]:
            if turn := next_turn(campaign.present, campaign.key, id):
                self.synced.ids.append(Writer(campaign).record(turn).event.id)
        return len(self.synced.ids) > written_before

    def _git_with_hooks(self) -> Git:
        """Git for a step that runs the user's hooks, which may run Rollbook while we hold its lock."""
        self.campaign.close_cache()
        return Git(self.campaign.folder, {home.LOCK_HELD: self.campaign.private.name})
