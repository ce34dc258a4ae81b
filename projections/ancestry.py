"""Who had seen what.

Events are dealt into lanes, in each of which every event descends from the one
before. What an event had seen is then one clock for each lane, and a campaign
with one writer has one lane.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from operator import attrgetter

from projections.records import FOREVER, Cut, Record, Shelf, Strand, Weight

CLOCK = attrgetter("clock")


def sees(cut: Cut | None, record: Record) -> bool:
    return cut is None or record.clock <= cut.get(record.strand.lane, 0)


def through(records: Iterable[Record]) -> Cut:
    """These events and their ancestors."""
    cut: Cut = {}
    for record in records:
        for lane, clock in (*record.strand.seen.items(), (record.strand.lane, record.clock)):
            if clock > cut.get(lane, 0):
                cut[lane] = clock
    return cut


def before(record: Record) -> Cut:
    """An event's ancestors, without the event."""
    return record.strand.seen | {record.strand.lane: record.clock - 1}


class Ancestry:
    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf
        self.records: dict[str, Record] = {}
        self.tips: list[int] = []
        self.heads: set[str] = set()
        self.strand_count = 0
        # What the shelf does not have yet.
        self.strands: list[Strand] = []
        self.fresh: dict[tuple[int, Weight], list[Record]] = {}

    def find(self, id: str) -> Record | None:
        return self.records.get(id) or self.shelf.record(id)

    def lane(self, lane: int, weight: Weight) -> list[Record]:
        """The lane's new events of at least this weight."""
        return self.fresh.setdefault((lane, weight), [])

    def strand_after(self, cut: Cut) -> Strand:
        """A strand for an event that had seen this cut, in the most recent lane that it had seen whole."""
        whole = [(self.tips[lane], lane) for lane, clock in cut.items() if clock >= self.tips[lane]]
        if not whole:
            self.tips.append(0)
        self.strand_count += 1
        self.strands.append(Strand(self.strand_count, max(whole)[1] if whole else len(self.tips) - 1, cut))
        return self.strands[-1]

    def unseen(self, cut: Cut, weight: Weight, until: int = FOREVER) -> Iterator[Record]:
        for lane, tip in enumerate(self.tips):
            after = cut.get(lane, 0)
            if after < tip and after < until:
                yield from self.shelf.in_lane(lane, after, until, weight)
                if held := self.fresh.get((lane, weight)):
                    yield from held[bisect_right(held, after, key=CLOCK) : bisect_right(held, until, key=CLOCK)]

    def unsaved(self) -> Iterator[Record]:
        for lane in range(len(self.tips)):
            yield from self.fresh.get((lane, Weight.NONE), ())
