"""What replay remembers of each event, and where it looks for what it does not hold in memory."""

from collections.abc import Callable, Iterable
from enum import IntEnum
from typing import Any, TypeAlias

from msgspec import Struct

from ledger.facts import Facts, Link

# A set of events that holds all its own ancestors, as the highest clock in each lane.
Cut: TypeAlias = dict[int, int]
# A place in the order of the log.
Key: TypeAlias = tuple[int, str]

# Told how much of a long job is done, and of how much.
Progress: TypeAlias = Callable[[int, int], None]

FOREVER = 2**62


class Status(IntEnum):
    STANDS = 0
    REPLACED = 1  # an amendment changes the sheet in its place
    CONFLICT = 2  # illegal in merged order
    VOID = 3  # its author's right was being taken away at the time
    FAULT = 4  # illegal given its own ancestors
    STRUCK = 5
    UNSEEN = 6


class Weight(IntEnum):
    """How much an event can matter to someone who has not seen it."""

    NONE = 0
    CHANGE = 1
    MEMBERSHIP = 2


# In Python 3.11 an enum's attribute is slow to look up, and replay wants these for every event.
STANDS, UNSEEN = Status.STANDS, Status.UNSEEN
WEIGHTLESS, CHANGE, MEMBERSHIP = Weight


class Basis(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """What many events have in common: their kind, author, rules, rights and subjects."""

    type: str
    by: str
    rules: str
    grants: tuple[str, ...] = ()
    who: tuple[str, ...] = ()
    skills: tuple[str, ...] = ()
    weight: Weight = Weight.NONE


class Strand(Struct, gc=False):
    """A run of events in one lane, between merges, and what they had seen of the other lanes."""

    number: int
    lane: int
    seen: Cut


class Record(Struct, gc=False, eq=False):
    """`facts` is held for changes. `seq` is its row in the cache, once it has one."""

    id: str
    clock: int
    strand: Strand
    place: int
    day: int
    session: int
    basis: Basis
    result: str = ""
    status: Status = STANDS
    problem: str = ""
    facts: Facts | None = None
    seq: int = 0
    vouched: bool = False

    @property
    def by(self) -> str:
        return self.basis.by

    @property
    def type(self) -> str:
        return self.basis.type

    @property
    def key(self) -> Key:
        return self.clock, self.id


UNKNOWN: Any = object()


class Touch(Struct, gc=False):
    """An event in a cell's history, and the cell's value after it. With no record it is a starting point."""

    key: Key
    record: Record | None
    value: Any = UNKNOWN


class Shelf:
    """What was replayed before. This one is empty; the cache is the other."""

    holds_events = False

    def record(self, id: str) -> Record | None:
        return None

    def cell(self, cell: str) -> Touch:
        """A cell's present value, as a starting point."""
        return Touch((0, ""), None, None)

    def touches(self, cell: str, before: Key, upto: Key) -> list[Touch]:
        """A starting point earlier than `before`, then every touch as far as `upto`."""
        return [self.cell(cell)]

    def in_lane(self, lane: int, after: int, until: int, weight: Weight) -> Iterable[Record]:
        return ()

    def links_to(self, record: Record) -> Iterable[tuple[Link, Record]]:
        return ()

    def links_from(self, record: Record) -> Iterable[Record]:
        """The events whose standing depends on this one."""
        return ()

    def influences(self, lane: int, after: int, until: int) -> Iterable[Record]:
        """The events after a point in a lane that bear on the standing of one at or before `until`."""
        return ()

    def using(self, grant: str) -> Iterable[Record]:
        return ()
