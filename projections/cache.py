"""The SQLite cache, read as the shelf beneath a replay."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from ledger.events import registry
from ledger.facts import Link
from ledger.log.files import Stamp
from ledger.state import TABLE, TALLY, Character, Table
from ledger.systems.protocol import system_named
from projections.records import UNKNOWN, Basis, Cut, Key, Record, Shelf, Status, Strand, Touch, Weight
from projections.replay import Replay
from projections.sources import Sources
from projections.timeline import KEY
from projections.view import View

_COLUMNS = "e.seq, e.id, e.clock, e.strand, e.place, e.day, e.session, e.basis, e.result, e.status, e.problem, f.value"
_MANY = 500
_EVENTS = "events e left join facts f on f.seq = e.seq"
_STATUSES = tuple(Status)


class Seen(Struct, array_like=True):
    """A log file as the cache last saw it. `settled` means that its stamp is old enough to trust."""

    stamp: Stamp
    hash: str
    settled: bool


class Head(Struct):
    """What the cache was built from, and the tips of the graph.

    `files` are those that changed lately. The rest are kept apart, and `quiet` is a hash of their stamps.
    """

    code: str
    root: str
    system: str
    files: dict[str, Seen]
    quiet: str = ""
    names: list[str] = []
    heads: list[str] = []
    tips: list[int] = []
    latest: dict[str, Key] = {}
    count: int = 0
    strands: int = 0
    any_void: bool = False
    orphan_clock: int = 0
    lost: list[str] = []


class _Linked(Struct):
    """After many questions about links with nothing saved between, it is quicker to list the events that have any."""

    count: int
    asked: int = 0
    targets: set[int] = set()


class Cache(Shelf):
    holds_events = True

    def __init__(self, db: sqlite3.Connection, head: Head, sources: Sources) -> None:
        self.db = db
        self.head = head
        self.strands: dict[int, Strand] = {}
        self.bases: dict[int, Basis] = {}
        self.basis_numbers: dict[Basis, int] = {}
        self.linked = _Linked(head.count)
        sheet: Any = system_named(head.system).sheet
        character: Any = Character
        self.decode_character = msgspec.json.Decoder(character[sheet | None] | None).decode
        self.replay = replay = Replay(sources, self, head.system)
        self.records = replay.ancestry.records
        replay.ancestry.tips, replay.ancestry.heads = list(head.tips), set(head.heads)
        replay.ancestry.strand_count, replay.standing.any_void = head.strands, head.any_void

    def select(self, condition: str, *values: object, keep: bool = True) -> Iterator[Record]:
        """The events `e` that meet a condition. Those that are not kept take no memory once passed."""
        for row in self.db.execute(f"select {_COLUMNS} from {_EVENTS} {condition}", values):
            yield self.records.get(row[1]) or self._record(row, keep)

    def _record(self, row: tuple[Any, ...], keep: bool = True) -> Record:
        seq, id, clock, strand, place, day, session, number, result, status, problem, stored = row
        basis = self.bases.get(number) or self.basis(number)
        facts = stored and registry.decoder(self.head.system, basis.type)(stored)
        strand = self.strands.get(strand) or self._strand(strand)
        record = Record(id, clock, strand, place, day, session, basis, result, _STATUSES[status], problem, facts, seq)
        if keep:
            self.records[id] = record
        return record

    def basis(self, number: int) -> Basis:
        (stored,) = self.db.execute("select value from bases where number = ?", (number,)).fetchone()
        basis = self.bases[number] = msgspec.json.decode(stored, type=Basis)
        return basis

    def _strand(self, number: int) -> Strand:
        lane, seen = self.db.execute("select lane, seen from strands where number = ?", (number,)).fetchone()
        strand = self.strands[number] = Strand(number, lane, msgspec.json.decode(seen, type=Cut))
        return strand

    def _value(self, cell: str, stored: bytes) -> Any:
        if cell == TABLE:
            return msgspec.json.decode(stored, type=Table)
        return msgspec.json.decode(stored) if cell.startswith(TALLY) else self.decode_character(stored)

    def record(self, id: str) -> Record | None:
        return next(self.select("where e.id = ?", id), None) if id.isascii() else None

    def cell(self, cell: str) -> Touch:
        row = self.db.execute("select clock, tie, value from cells where cell = ?", (cell,)).fetchone()
        return Touch(row[:2], None, self._value(cell, row[2])) if row else super().cell(cell)

    def touches(self, cell: str, before: Key, upto: Key) -> list[Touch]:
        row = self.db.execute(
            "select clock, tie, value from touches where cell = ? and (clock, tie) < (?, ?) and value is not null "
            "order by clock desc, tie desc limit 1",
            (cell, *before),
        ).fetchone()
        start = Touch(row[:2], None, self._value(cell, row[2])) if row else super().cell(cell)
        rows = self.db.execute(
            f"select t.clock, t.tie, {_COLUMNS} from touches t cross join {_EVENTS} where e.seq = t.seq and cell = ? "
            "and (t.clock, t.tie) > (?, ?) and (t.clock, t.tie) <= (?, ?) order by t.clock, t.tie",
            (cell, *start.key, *upto),
        )
        known = self.records.get
        return [start, *[Touch(row[:2], known(row[3]) or self._record(row[2:]), UNKNOWN) for row in rows]]

    def in_lane(self, lane: int, after: int, until: int, weight: Weight) -> Iterable[Record]:
        weights = ", ".join(str(int(one)) for one in Weight if one >= weight)
        weighty = f"and e.weight > 0 and e.weight in ({weights})" if weight else ""
        return list(self.select(f"where e.lane = ? and e.clock > ? and e.clock <= ? {weighty}", lane, after, until))

    def links_to(self, record: Record) -> Iterable[tuple[Link, Record]]:
        if self.linked.count != self.head.count:
            self.linked = _Linked(self.head.count)
        linked = self.linked
        linked.asked += 1
        if linked.asked == _MANY:
            linked.targets = {seq for (seq,) in self.db.execute("select target from links")}
        if linked.asked >= _MANY and record.seq not in linked.targets:
            return ()
        rows = self.db.execute("select kind, source from links where target = ?", (record.seq,)).fetchall()
        return [(Link(kind), next(self.select("where e.seq = ?", source))) for kind, source in rows]

    def links_from(self, record: Record) -> Iterable[Record]:
        targets = f"select target from links where source = ? and kind not in ({Link.ABOUT}, {Link.NEEDS})"
        needing = f"select source from links where target = ? and kind = {Link.NEEDS}"
        return list(self.select(f"where e.seq in ({targets} union all {needing})", record.seq, record.seq))

    def influences(self, lane: int, after: int, until: int) -> Iterable[Record]:
        sources = f"select source from links where lane = ? and clock > ? and reach <= ? and kind != {Link.ABOUT}"
        return list(self.select(f"where e.seq in ({sources})", lane, after, until))

    def using(self, grant: str) -> Iterable[Record]:
        bases = "select number from bases where instr(value, ?)"
        return [one for one in self.select(f"where e.basis in ({bases})", grant) if grant in one.basis.grants]

    def typed(self, view: View, *types: str) -> list[Record]:
        """The standing events of some types other than plain rolls, in order."""
        found = self.select(f"where f.type in ({', '.join('?' * len(types))}) and f.clock <= ?", *types, view.until)
        return sorted((one for one in found if view.status(one) <= Status.REPLACED), key=KEY)

    def memo(self, key: str) -> bytes | None:
        row = self.db.execute("select value from memos where key = ?", (key,)).fetchone()
        return row[0] if row else None

    def remember(self, key: str, value: bytes) -> None:
        self.db.execute("insert or replace into memos values (?, ?)", (key, value))


def cache_of(view: View) -> Cache:
    shelf = view.replay.ancestry.shelf
    assert isinstance(shelf, Cache)
    return shelf
