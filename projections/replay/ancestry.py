"""Who had seen what.

Events are dealt into lanes, in each of which every event descends from the one before. What an event had seen is
then one clock for each lane. A campaign with one writer has one lane. Lanes are not authors, because one key can be
used on two git branches.
"""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec import Struct

from projections.replay.records import MEMBERSHIP, NO_IMPACT, Impact, LaneSegment, Record, VectorClock, by_clock
from projections.replay.store import ReplayStore


class Stretch(Struct, frozen=True, order=True, gc=False):
    """The part of a lane that is after one clock, up to and including another."""

    lane: int
    after: int
    until: int


def sees(seen: VectorClock, record: Record) -> bool:
    return record.clock <= seen.get(record.segment.lane, 0)


def combined(clocks: Iterable[VectorClock]) -> VectorClock:
    """The events that any of them holds."""
    highest: VectorClock = {}
    for seen in clocks:
        for lane, clock in seen.items():
            if clock > highest.get(lane, 0):
                highest[lane] = clock
    return highest


def through(records: Iterable[Record]) -> VectorClock:
    """These events and their ancestors."""
    return combined([record.segment.seen | {record.segment.lane: record.clock} for record in records])


def before(record: Record) -> VectorClock:
    """An event's ancestors, without the event."""
    return record.segment.seen | {record.segment.lane: record.clock - 1}


def common(first: VectorClock, second: VectorClock) -> VectorClock:
    """The events that both hold."""
    return {lane: min(clock, second[lane]) for lane, clock in first.items() if lane in second}


def beyond(seen: VectorClock, other: VectorClock) -> list[Stretch]:
    """What `other` holds and `seen` does not."""
    stretches = []
    for lane, until in other.items():
        after = seen.get(lane, 0)
        if after < until:
            stretches.append(Stretch(lane, after, until))
    return stretches


def between(records: list[Record], after: int, until: int) -> list[Record]:
    """Those of a lane's records that are between two clocks."""
    if not records or records[-1].clock <= after:
        return []
    start = bisect_right(records, after, key=by_clock)
    return records[start : bisect_right(records, until, start, key=by_clock)]


class Ancestry:
    def __init__(self, store: ReplayStore) -> None:
        self.store = store
        self.records: dict[str, Record] = {}
        # The clock of the last event in each lane.
        self.tips: VectorClock = {}
        self.saved_heads: list[str] = []
        self.segment_count = 0
        self.unsaved_segments: list[LaneSegment] = []
        # For each lane and each impact, the unsaved events that have at least that impact.
        self._unsaved: dict[int, list[list[Record]]] = defaultdict(lambda: [[] for _ in Impact])

    def find(self, id: str) -> Record | None:
        return self.records.get(id) or self.store.record(id)

    def lane_after(self, seen: VectorClock) -> int:
        """The lane for an event that had seen these: the most recent one that it had seen whole, or a new one."""
        chosen, latest = len(self.tips), 0
        for lane, clock in seen.items():
            if clock >= self.tips[lane] > latest:
                chosen, latest = lane, self.tips[lane]
        return chosen

    def start_segment(self, lane: int, seen: VectorClock) -> LaneSegment:
        self.segment_count += 1
        segment = LaneSegment(self.segment_count, lane, seen)
        self.unsaved_segments.append(segment)
        return segment

    def add(self, record: Record) -> None:
        lane = record.segment.lane
        self.records[record.id] = record
        self.tips[lane] = record.clock
        everything, changes, memberships = self._unsaved[lane]
        everything.append(record)
        if record.metadata.impact:
            changes.append(record)
            if record.metadata.impact is MEMBERSHIP:
                memberships.append(record)

    def within(self, stretches: Iterable[Stretch], impact: Impact) -> list[Record]:
        """The events in some stretches that have at least this impact."""
        found: list[Record] = []
        for stretch in stretches:
            if self.store.holds_events:
                found += self.store.in_lane(stretch.lane, stretch.after, stretch.until, impact)
            found += between(self._unsaved[stretch.lane][impact], stretch.after, stretch.until)
        return found

    def heads(self) -> list[Record]:
        """The events that no other descends from, by id."""
        last = [record for id in self.saved_heads if (record := self.find(id))]
        last += [everything[-1] for everything, _, _ in self._unsaved.values() if everything]
        ancestors = combined(map(before, last))
        return sorted((record for record in last if not sees(ancestors, record)), key=lambda record: record.id)

    def unseen_by(self, seen: VectorClock, impact: Impact) -> list[Record]:
        return self.within(beyond(seen, self.tips), impact)

    def unsaved(self) -> Iterator[Record]:
        return chain.from_iterable([self._unsaved[lane][NO_IMPACT] for lane in sorted(self._unsaved)])

    def mark_saved(self) -> None:
        self.saved_heads = [record.id for record in self.heads()]
        self.unsaved_segments = []
        self._unsaved.clear()
