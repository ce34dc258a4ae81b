"""What is waiting for someone: conflicts, faults, disputes and witnessed rolls."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from operator import itemgetter

from msgspec.structs import replace

from projections.cache import queries
from projections.replay import ancestry
from projections.replay.ancestry import Stretch
from projections.replay.records import CHANGE, STANDS, OrderKey, Record, by_key
from projections.replay.view import View


def troubles(view: View) -> list[Record]:
    """The faults, conflicts and void events that nobody has undone."""
    return [record for record in queries.troubled(view) if not view.undone(record.id)]


def disputes(view: View) -> list[Record]:
    """The disputes that are open."""
    candidates = queries.maybe_open_disputes(view)
    if not candidates:
        return []
    from ledger.events.rulings import Dispute, open_disputes

    raised = queries.with_facts(candidates, Dispute)
    still_open = {id for about in {dispute.about for _, dispute in raised} for id in open_disputes(view, about)}
    return [record for record in candidates if record.id in still_open]


def unopened(view: View) -> list[Record]:
    """The witnessed rolls that have no dice yet."""
    calls = queries.maybe_unopened_calls(view)
    return [call for call in calls if all(view.event(turn.id).type != "opening" for turn in view.about(call.id))]


class _Suspects:
    """The standing events of one lane that bear on one cell, each with the earliest point that it affects."""

    def __init__(self) -> None:
        self._entries: list[tuple[OrderKey, Record]] = []

    def add(self, record: Record, reach: OrderKey) -> None:
        """Events come in order. An earlier one that reaches no further back can never be the answer again."""
        while self._entries and self._entries[-1][0] >= reach:
            self._entries.pop()
        self._entries.append((reach, record))

    def latest_reaching(self, key: OrderKey) -> Record | None:
        count = bisect_right(self._entries, key, key=itemgetter(0))
        return self._entries[count - 1][1] if count else None


def rivals(view: View, conflicts: list[Record]) -> dict[Record, Record]:
    """For each conflict, the latest undo, or earlier change of the same thing, that its author had not seen."""
    by_cell: dict[str, dict[int, _Suspects]] = defaultdict(lambda: defaultdict(_Suspects))
    for record, cells, reach in sorted(_unseen_by_any(view, conflicts), key=lambda suspect: suspect[0].key):
        if view.status(record) is STANDS:
            for cell in cells:
                by_cell[cell][record.segment.lane].add(record, reach)
    found = {}
    for conflict in conflicts:
        seen = ancestry.before(conflict)
        lanes = (suspects for cell in conflict.cells for suspects in by_cell[cell].values())
        latest = filter(None, (suspects.latest_reaching(conflict.key) for suspects in lanes))
        if unseen := [record for record in latest if not ancestry.sees(seen, record)]:
            found[conflict] = max(unseen, key=by_key)
    return found


def _unseen_by_any(view: View, conflicts: list[Record]) -> Iterator[tuple[Record, tuple[str, ...], OrderKey]]:
    """The changes and influences that some of the conflicts had not seen, with their cells and their reach."""
    missed = [
        replace(stretch, until=conflict.clock)
        for conflict in conflicts
        for stretch in ancestry.beyond(ancestry.before(conflict), view.timeline.seen)
    ]
    for record in view.graph.ancestry.within(_joined(missed), CHANGE):
        yield record, record.cells, record.key
    last_clock = max((conflict.clock for conflict in conflicts), default=0)
    for lane in {stretch.lane for stretch in missed}:
        after = min(stretch.after for stretch in missed if stretch.lane == lane)
        for record, reach in queries.influences_with_reach(view, lane, after, last_clock):
            yield record, record.metadata.who, (reach, "")


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    """The same events, in stretches that do not overlap."""
    joined: list[Stretch] = []
    for stretch in sorted(stretches):
        if joined and joined[-1].lane == stretch.lane and stretch.after <= joined[-1].until:
            joined[-1] = replace(joined[-1], until=max(joined[-1].until, stretch.until))
        else:
            joined.append(stretch)
    return joined
