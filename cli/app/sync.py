"""Bringing a clone and its remote to the same log. It takes the lock itself, between its waits on the network."""

import os
import time
from collections.abc import Callable
from functools import partial

from msgspec import Struct

from cli.app import home, identity
from cli.app.access import Reader, Writer
from cli.app.campaign import Campaign
from cli.app.committing import commit_log, uncommitted_events
from cli.app.git import history, setup
from cli.app.git.branch import SAFE, Branch
from cli.app.git.upstream import Upstream
from cli.app.merging import defer_own_changes, merge
from cli.app.secrets import opened_if_own
from cli.app.status import PendingItem, explain_troubles
from cli.app.voters import stage_voters
from ledger.events.witness import next_witness_step
from ledger.log import files as log_files
from ledger.refusal import ActionName, Refusal
from ledger.rights import is_gm
from projections.cache.file import Damaged
from projections.replay import ancestry
from projections.replay.records import NO_IMPACT, by_key
from projections.reports import pending
from projections.reports.event_view import EventView, event_view, event_with_id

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
    ids: list[str] = []  # the events that this sync wrote, to defer changes, to list voters and in witnessed rolls
    pushed: bool = False
    clones_empty: bool = False  # whether the remote's default branch does not exist


class SyncReport(Struct, frozen=True):
    synced: Synced
    last_arrived: list[EventView]
    first_displaced: list[PendingItem]
    witnessed: list[EventView]  # the rolls in which this sync took a step, or whose dice it brought


class SyncPlan(Struct, frozen=True):
    remote: str | None
    uncommitted: int


class BetweenSyncs[T](Struct, frozen=True):
    before: SyncReport
    result: T
    after: SyncReport | Refusal  # the work is recorded, even if it could not be shared


def plan_sync(campaign: Campaign) -> SyncPlan:
    job = _Sync(campaign)
    return SyncPlan(job.synced.remote, len(campaign.run_locked(job.uncommitted)))


def sync(campaign: Campaign, note: str = "", may_ask: bool = True) -> SyncReport:
    """Commit, fetch, merge, check and push. `note` is the subject of the commit. Git `may_ask` for a password."""
    synced = _Sync(campaign, note, may_ask).run()
    return campaign.run_locked(lambda: _report(campaign, synced))


def between_syncs[T](campaign: Campaign, work: Callable[[], T]) -> BetweenSyncs[T]:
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
    arrived = [event_with_id(view, id) for id in synced.arrived[-LISTED:]]
    steps = [*map(view.event, synced.ids), *(event.record for event in arrived if event.record.type == "opening")]
    calls = dict.fromkeys(filter(None, map(view.graph.subject, steps)))
    return SyncReport(
        synced,
        [opened_if_own(Reader(campaign), event) for event in arrived],
        explain_troubles(view, [view.event(id) for id in synced.displaced[:LISTED]]),
        [event_view(view, call) for call in calls],
    )


class _Sync:
    def __init__(self, campaign: Campaign, note: str = "", may_ask: bool = True) -> None:
        self.campaign = campaign
        self.note = note
        self.branch = Branch(campaign.folder, may_ask)
        self.git = self.branch.git
        upstream = self.branch.upstream
        self.synced = Synced(upstream.remote, upstream.name) if upstream else Synced(None, self.branch.name)
        # The log's files, and HEAD, when they were last checked and committed. While both stay so, that still holds.
        self._committed: tuple[dict[str, log_files.Stamp], str | None] | None = None

    def run(self) -> Synced:
        campaign, upstream = self.campaign, self.branch.upstream
        if os.environ.get(home.LOCK_HELD) == campaign.private.name:
            cure = ("Take ", ActionName("sync"), " out of the hook.")
            raise Refusal("A git hook cannot sync, because a sync is what ran it.", cure)
        setup.guard_log_bytes(self.git)
        with home.lock(campaign.home, f"{campaign.private.name}-sync", campaign.tell_of_wait):
            campaign.run_locked(self._commit_unless_damaged)
            if upstream:
                self._exchange(upstream)
        return self.synced

    def uncommitted(self) -> list[str]:
        return uncommitted_events(self.campaign, self.git)

    def _exchange(self, upstream: Upstream) -> None:
        """Take in the remote's commits and give it ours, again if someone else pushes in between."""
        failure, pushed_onto = None, None
        for attempt in range(TRIES):
            # A random pause keeps two clones from racing each other again.
            time.sleep(attempt * (0.05 + os.urandom(1)[0] / 2000))
            theirs = self.branch.fetch(upstream)
            if failure and theirs == pushed_onto and attempt > 1:
                # Nobody pushed first, so it failed for a reason of its own.
                break
            if theirs is None:
                self.synced.other_branches = self.branch.remote_branches(upstream)
            self.campaign.run_locked(partial(self._receive, theirs))
            if self.branch.is_level_with(upstream, theirs):
                return
            failure, pushed_onto = self.branch.push(upstream), theirs
            if failure is None:
                self.synced.pushed = True
                self.synced.clones_empty = theirs is None and self.branch.remote_clones_empty(upstream)
                return
        assert failure
        raise failure

    def _commit_unless_damaged(self) -> Damaged | None:
        """A damaged log is not committed. It is no reason to stop yet, since the remote may have its repair."""
        try:
            self._commit()
        except Damaged as damage:
            if not self.branch.upstream or not self.git.head():
                raise
            return damage
        return None

    def _commit(self) -> None:
        # Opening the cache may put back events, or find damage.
        self.campaign.catch_up()
        files = log_files.listing(self.campaign.log_folder)
        if self._committed is None or self._committed != (files, self.git.head()):
            self.synced.committed += commit_log(self.campaign, self.git, self.note)
            self._committed = files, self.git.head()

    def _receive(self, theirs: str | None) -> None:
        """Bring in the remote's commits, and note what they brought and what is no longer in effect."""
        campaign = self.campaign
        # Another shell may have written since the first commit.
        damage = self._commit_unless_damaged()
        old_heads = [] if damage else campaign.cache.head.heads
        old_troubles = set() if damage else {record.id for record in pending.troubles(campaign.present)}
        incoming = theirs if theirs and not self.git.is_ancestor(theirs, "HEAD") else None
        if incoming:
            self._merge(incoming, damage)
        # A log that has just been committed has been checked.
        if incoming or damage:
            campaign.require_nothing_lost(thorough=True)
        if not damage:
            graph = campaign.present.graph
            had = ancestry.through(filter(None, map(graph.ancestry.find, old_heads)))
            self.synced.arrived += [
                record.id for record in sorted(graph.ancestry.unseen_by(had, NO_IMPACT), key=by_key)
            ]
        if theirs:
            self.synced.ids += defer_own_changes(campaign, self.git, theirs)
        self._note_voters()
        self._take_witness_steps()
        self.synced.displaced += [one.id for one in pending.troubles(campaign.present) if one.id not in old_troubles]
        self._commit()

    def _merge(self, theirs: str, damage: Damaged | None) -> None:
        if self.git.ask("merge-base", "HEAD", theirs) is None and not self._is_same_campaign(theirs):
            cure = f"{SAFE} Give this one a remote of its own."
            raise Refusal(f"'{self.synced.remote}' holds a different campaign.", cure)
        try:
            merge(self.campaign, self.branch, theirs)
        except Refusal as refusal:
            # The files that could not be committed may be what is in the way.
            raise damage or refusal from None

    def _is_same_campaign(self, theirs: str) -> bool:
        """Whether an unrelated history has our first event, or no log at all."""
        root = self.campaign.cache.head.root
        lines = history.lines_of_commit(self.campaign.folder, theirs)
        return not self.git.log_files(theirs) or any(line.envelope.id == root for line in lines)

    def _note_voters(self) -> None:
        """Whoever a GM has just seen join may have a vote from now on."""
        campaign = self.campaign
        table, key = campaign.present.table, identity.stored_key(campaign.home)
        if key and table.format > 1 and is_gm(table, key.public) and (id := stage_voters(campaign)):
            campaign.write()
            self.synced.ids.append(id)

    def _take_witness_steps(self) -> None:
        """Write what this person owes to witnessed rolls."""
        campaign = self.campaign
        for id in [record.id for record in pending.unopened(campaign.present)]:
            if step := next_witness_step(campaign.present, campaign.key, id):
                self.synced.ids.append(Writer(campaign).record(step).event.id)
