"""Who had seen what.

Events are dealt into lanes, in each of which every event descends from the one
before. What an event had seen is then one clock for each lane, and a campaign
with one writer has one lane.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from typing import TypeAlias

from projections.records import FOREVER, WEIGHTLESS, Cut, Record, Shelf, Strand, Weight

CLOCK = attrgetter("clock")
# The lanes that a cut does not hold whole, each with the clock that it gets to.
Gaps: TypeAlias = list[tuple[int, int]]


def sees(cut: Cut | None, record: Record) -> bool:
    return cut is None or record.clock <= cut.get(record.strand.lane, 0)


def through(records: Iterable[Record]) -> Cut:
    """These events and their ancestors."""
    cut: Cut = {}
    for record in records:
        seen = record.strand.seen | {record.strand.lane: record.clock}
        for lane, clock in cut.items():
            if clock > seen.get(lane, 0):
                seen[lane] = clock
        cut = seen
    return cut


def before(record: Record) -> Cut:
    """An event's ancestors, without the event."""
    return record.strand.seen | {record.strand.lane: record.clock - 1}


def later(lane: list[Record], after: int, until: int = FOREVER) -> list[Record]:
    """The events of a lane between two clocks."""
    if lane[-1].clock <= after:
        return []
    start = bisect_right(lane, after, key=CLOCK)
    return lane[start : bisect_right(lane, until, start, key=CLOCK)]


class Ancestry:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.records: dict[str, Record] = {}
        self.tips: list[int] = []
        self.heads: set[str] = set()
        self.strand_count = 0
        # What the shelf does not have yet.
        self.strands: list[Strand] = []
        # For each lane and weight, the events of at least that weight.
        self.fresh: dict[int, list[list[Record]]] = defaultdict(lambda: [[] for _ in Weight])

    def find(self, id: str) -> Record | None:
        return self.records.get(id) or self.shelf.record(id)

    def strand_after(self, cut: Cut) -> Strand:
        """A strand for an event that had seen this cut, in the most recent lane that it had seen whole."""
        tips, chosen, latest = self.tips, len(self.tips), -1
        for lane, clock in cut.items():
            if clock >= tips[lane] > latest:
                chosen, latest = lane, tips[lane]
        if chosen == len(tips):
            tips.append(0)
        self.strand_count += 1
        self.strands.append(strand := Strand(self.strand_count, chosen, cut))
        return strand

    def gaps(self, cut: Cut) -> Gaps:
        return [(lane, after) for lane, tip in enumerate(self.tips) if (after := cut.get(lane, 0)) < tip]

    def unseen(self, gaps: Gaps, weight: Weight, until: int = FOREVER) -> list[Record]:
        found: list[Record] = []
        for lane, after in gaps:
            if self.shelf.holds_events and after < until:
                found += self.shelf.in_lane(lane, after, until, weight)
            if held := self.fresh[lane][weight]:
                found += later(held, after, until)
        return found

    def unsaved(self) -> Iterator[Record]:
        return chain.from_iterable([self.fresh[lane][WEIGHTLESS] for lane in sorted(self.fresh)])
