"""Each cell's history in the order of the log, and the one way in which history is revised.

An undo, a late arrival, `--at`, a what-if and an author's partial view all come
to the same thing: some changes are switched on or off, and the cells that they
touch are folded again from there. A change that no longer fits drops out whole.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from heapq import heappop, heappush
from itertools import islice
from operator import attrgetter
from typing import Any

from msgspec import Struct

from ledger.events.validation import INVALID_EVENT_ERRORS, as_refusal
from ledger.facts import Facts
from ledger.packs.schema import Pack
from projections.records import FOREVER, STANDS, UNKNOWN, Key, Record, Shelf, Status, Touch

KEY = attrgetter("key")
# The value after a touch is kept if it is recent, or if the event's id sorts below this: about one in 32.
CHECKPOINT = "08"
RECENT = 12


class Lazy(dict[str, Any]):
    """A dictionary that fetches what it lacks."""

    def __init__(self, fetch: Callable[[str], Any]) -> None:
        self.fetch = fetch

    def __missing__(self, key: str) -> Any:
        value = self[key] = self.fetch(key)
        return value


class Revision(Struct):
    """For each cell that differs, its touches from the first difference on, with their new values."""

    trails: dict[str, list[tuple[Touch, Any]]] = {}
    statuses: dict[Record, tuple[Status, str]] = {}


class Timeline:
    def __init__(self, shelf: Shelf, packs: Mapping[str, Pack], key_of: Callable[[Record], Key]) -> None:
        self.shelf = shelf
        self.packs = packs
        self.key_of = key_of
        self.streams: dict[str, list[Touch]] = Lazy(lambda cell: [shelf.cell(cell)])
        self.now: dict[str, Any] = Lazy(lambda cell: self.streams[cell][-1].value)
        # The earliest touch of each cell that the shelf does not have right.
        self.unsaved: dict[str, Key] = {}

    def evolve(self, record: Record, values: Mapping[str, Any]) -> dict[str, Any]:
        facts, rules = facts_held(record), self.packs[record.basis.rules]
        return {cell: facts.evolve(cell, value, rules, record) for cell, value in values.items()}

    def reach(self, cell: str, key: Key) -> list[Touch]:
        """The cell's touches, from a starting point earlier than the key."""
        stream = self.streams[cell]
        if stream[0].key >= key:
            earlier = self.shelf.touches(cell, key, stream[0].key)
            earlier[-1].value = stream[0].value
            stream[:1] = earlier
        return stream

    def value(self, cell: str, stream: list[Touch], index: int) -> Any:
        known = index
        while stream[known].value is UNKNOWN:
            known -= 1
        value = stream[known].value
        for touch in stream[known + 1 : index + 1]:
            if (record := touch.record) and record.status is STANDS:
                value = facts_held(record).evolve(cell, value, self.packs[record.basis.rules], record)
            touch.value = value
        return value

    def before(self, cell: str, key: Key) -> Any:
        stream = self.streams[cell]
        if stream[-1].key < key:
            return stream[-1].value
        if stream[0].key >= key:
            stream = self.shelf.touches(cell, key, key)
        return self.value(cell, stream, bisect_left(stream, key, key=KEY) - 1)

    def history(self, cell: str, until: Key) -> Iterator[tuple[Touch, Any]]:
        stream = self.reach(cell, (1, ""))
        end = bisect_left(stream, until, key=KEY)
        for index in range(1, end):
            yield stream[index], self.value(cell, stream, index)

    def is_current(self, key: Key, cells: Iterable[str], values: Mapping[str, Any]) -> bool:
        """Whether some cells' values are the present ones, and a change with this key would be their latest."""
        return all((last := self.streams[cell][-1]).value is values[cell] and last.key < key for cell in cells)

    def refolded(self, cell: str, value: Any, touches: Iterable[Touch]) -> list[Any] | None:
        """The value after each of some touches in turn, unless one might not keep its status."""
        found = []
        try:
            for touch in touches:
                record: Any = touch.record
                if record.status is STANDS:
                    value = record.facts.evolve(cell, value, self.packs[record.basis.rules], record)
                elif record.status is Status.CONFLICT:
                    return None
                found.append(value)
        except INVALID_EVENT_ERRORS:
            return None
        return found

    def fit(self, record: Record, key: Key, cells: Iterable[str]) -> bool:
        """Put a late change in its place, if that needs no revision because every status stays as it is."""
        plans = []
        for cell in cells:
            stream = self.reach(cell, key)
            index = bisect_left(stream, key, key=KEY)
            tail = [Touch(key, record), *stream[index:]]
            if (values := self.refolded(cell, self.value(cell, stream, index - 1), tail)) is None:
                return False
            plans.append((cell, stream, index, tail, values))
        for cell, stream, index, tail, values in plans:
            stream[index:] = tail
            self.commit(cell, zip(tail, values, strict=True), key)
        return True

    def append(self, record: Record, key: Key, values: Mapping[str, Any]) -> None:
        for cell, value in values.items():
            stream = self.streams[cell]
            stream.append(Touch(key, record, value))
            # Older values are worked out again from the last checkpoint if they are ever wanted.
            if len(stream) > RECENT and (old := stream[-RECENT]).key[1] >= CHECKPOINT:
                old.value = UNKNOWN
            self.now[cell] = value
            self.unsaved.setdefault(cell, key)

    def insert(self, record: Record) -> None:
        """Put a change in its place, with no effect until a revision switches it on."""
        key = self.key_of(record)
        for cell in facts_held(record).cells(record.id):
            stream = self.reach(cell, key)
            index = bisect_left(stream, key, key=KEY)
            stream.insert(index, Touch(key, record, self.value(cell, stream, index - 1)))
            self.unsaved[cell] = min(key, self.unsaved.get(cell, key))

    def revise(self, switched: Mapping[Record, Status], until: int = FOREVER) -> Revision:
        """What follows, up to a clock, if these changes had these statuses."""
        revision = Revision()
        trails = revision.trails
        due: list[Key] = []
        waiting: dict[Key, tuple[Record, dict[str, Touch]]] = {}
        following: dict[str, Iterator[Touch]] = {}

        def schedule(key: Key, record: Record) -> dict[str, Touch]:
            if key not in waiting:
                waiting[key] = record, {}
                heappush(due, key)
            return waiting[key][1]

        for record in switched:
            schedule(self.key_of(record), record)
        while due and due[0][0] <= until:
            key = heappop(due)
            record, touches = waiting.pop(key)
            values = {cell: trails[cell][-1][1] for cell in touches}
            status, problem, values = self.refit(record, key, switched.get(record), values)
            if status is not record.status or problem != record.problem:
                revision.statuses[record] = status, problem
            for cell, value in values.items():
                if cell not in following:
                    stream = self.reach(cell, key)
                    following[cell] = islice(stream, bisect_right(stream, key, key=KEY) - 1, None)
                    touches[cell], trails[cell] = next(following[cell]), []
                trails[cell].append((touches[cell], value))
                if (touch := next(following[cell], None)) and touch.record:
                    schedule(touch.key, touch.record)[cell] = touch
        return revision

    def refit(
        self, record: Record, key: Key, switch: Status | None, changed: dict[str, Any]
    ) -> tuple[Status, str, dict[str, Any]]:
        """A change's status, and the cells that may differ after it, given those that differ before."""
        was = record.status
        if switch is None and was is STANDS:
            try:
                return STANDS, "", self.evolve(record, changed)
            except INVALID_EVENT_ERRORS:
                pass
        status = switch if switch is not None else STANDS if was is Status.CONFLICT else was
        if status is not STANDS and was is not STANDS:
            return status, "", changed
        cells = facts_held(record).cells(record.id)
        values = {cell: changed[cell] if cell in changed else self.before(cell, key) for cell in cells}
        if status is not STANDS:
            return status, "", values
        try:
            return STANDS, "", self.evolve(record, values)
        except INVALID_EVENT_ERRORS as error:
            return Status.CONFLICT, "".join(map(str, as_refusal(error).cause)), values if was is STANDS else changed

    def commit(self, cell: str, trail: Iterable[tuple[Touch, Any]], first: Key) -> None:
        for touch, value in trail:
            touch.value = value
        self.now[cell] = self.streams[cell][-1].value
        self.unsaved[cell] = min(first, self.unsaved.get(cell, first))


def facts_held(record: Record) -> Facts:
    assert record.facts is not None
    return record.facts
