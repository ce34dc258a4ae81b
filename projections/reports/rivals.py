"""Which event a conflict lost to, so that `status` can name it.

A suspect is a change or an undo that the conflict's author had not seen. Its reach is the earliest place in the order
that it affects: its own for a change, and that of what it struck for an undo.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from ledger.refusal import Refusal
from ledger.state import TABLE
from projections.replay import ancestry
from projections.replay.ancestry import Stretch
from projections.replay.folding import CellChange, empty_history
from projections.replay.records import CHANGE, IN_EFFECT, OrderKey, Record, by_key
from projections.replay.view import View

# How many of a cell's changes are searched for the one that a conflict lost to.
LOOKED_BACK = 32


class _Suspect(NamedTuple):
    record: Record
    cells: tuple[str, ...]
    reach: OrderKey


class _Suspects:
    """The suspects of one lane that bear on one cell, each with its reach."""

    def __init__(self) -> None:
        self._entries: list[_Suspect] = []

    def add(self, suspect: _Suspect) -> None:
        """Events come in order. An earlier one that reaches no further back can never be the answer again."""
        while self._entries and self._entries[-1].reach >= suspect.reach:
            self._entries.pop()
        self._entries.append(suspect)

    def latest_reaching(self, key: OrderKey) -> Record | None:
        count = bisect_right(self._entries, key, key=attrgetter("reach"))
        return self._entries[count - 1].record if count else None


def rivals_of(view: View, conflicts: list[Record]) -> dict[Record, Record]:
    """For each conflict, the latest suspect that reaches back to where the conflict ceased to fit."""
    by_cell: dict[str, dict[int, _Suspects]] = defaultdict(lambda: defaultdict(_Suspects))
    for suspect in sorted(_unseen_by_any(view, conflicts), key=attrgetter("record.key")):
        if view.status(suspect.record) in IN_EFFECT:
            for cell in suspect.cells:
                by_cell[cell][suspect.record.segment.lane].add(suspect)

    earliest = min(map(view.timeline.place_of, conflicts), default=(0, ""))
    history_of = cache(lambda cell: _history_around(view, cell, earliest))
    found = {}
    for conflict in conflicts:
        seen, suspects = ancestry.before(conflict), list[Record | None]()
        for cell in view.missed(conflict.id) or conflict.cells:
            if place := _where_it_ceased_to_fit(view, conflict, cell, history_of(cell)):
                suspects += (lane.latest_reaching(place) for lane in by_cell[cell].values())
        if unseen := [one for one in suspects if one and one is not conflict and not ancestry.sees(seen, one)]:
            found[conflict] = max(unseen, key=by_key)
    return found


def _history_around(view: View, cell: str, earliest: OrderKey) -> list[CellChange]:
    """The changes to a cell that took effect, from far enough before a place to look back from there."""
    clocks_back = 8 * LOOKED_BACK
    while True:
        since = max(0, earliest[0] - clocks_back)
        changes = [change for change in view.cells.history(cell, since) if change.took_effect]
        if bisect_left(changes, earliest, key=attrgetter("key")) >= LOOKED_BACK:
            return changes
        if not since:
            # Any cell but the table can be changed while it is still empty.
            return changes if cell == TABLE else [empty_history(), *changes]
        clocks_back *= 8


def _where_it_ceased_to_fit(view: View, conflict: Record, cell: str, history: list[CellChange]) -> OrderKey | None:
    """The place of the change since which a cell refuses a conflict, or None if it does not refuse it."""
    place = view.timeline.place_of(conflict)
    end, since = bisect_left(history, place, key=attrgetter("key")), None
    for change in reversed(history[max(0, end - LOOKED_BACK) : end]):
        try:
            view.cells.folding.fold(cell, change, conflict, place, takes_effect=True)
        except Refusal:
            since = change.key
        else:
            return since
    # It fits nowhere near, as when what it needed has been undone.
    return place


def _unseen_by_any(view: View, conflicts: list[Record]) -> Iterator[_Suspect]:
    """The changes, undos and the like that any of the conflicts had not seen."""
    missed = [
        replace(stretch, until=view.timeline.place_of(conflict)[0])
        for conflict in conflicts
        for stretch in ancestry.beyond(ancestry.before(conflict), view.timeline.seen)
    ]
    for record in view.graph.ancestry.within(_joined(missed), CHANGE):
        # Whom a character is assigned to never stands in the way of a change.
        yield _Suspect(record, (TABLE,) if record.type == "assign" else record.cells, view.timeline.place_of(record))
    last_clock = max((stretch.until for stretch in missed), default=0)
    for lane in {stretch.lane for stretch in missed}:
        after = min(stretch.after for stretch in missed if stretch.lane == lane)
        for record in view.graph.links.influences([Stretch(lane, after, view.until)], last_clock):
            if record.type != "defer" and view.sees(record):
                _, *affected = view.graph.links.affected([record], among=view.timeline.seen)
                yield from (_Suspect(record, one.cells, view.timeline.place_of(one)) for one in affected)


def _joined(stretches: Iterable[Stretch]) -> list[Stretch]:
    """The same events, in stretches that do not overlap."""
    joined: list[Stretch] = []
    for stretch in sorted(stretches):
        if joined and joined[-1].lane == stretch.lane and stretch.after <= joined[-1].until:
            joined[-1] = replace(joined[-1], until=max(joined[-1].until, stretch.until))
        else:
            joined.append(stretch)
    return joined
