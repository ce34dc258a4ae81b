"""Writing what a replay has learned to the cache. A rebuild and a single roll both go through here."""

import sqlite3
from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec

from ledger import names
from ledger.state import PURSE, TABLE, TALLY
from projections.ancestry import CLOCK
from projections.bulk import insert
from projections.cache import Head
from projections.records import Basis, Record
from projections.replay import Replay
from projections.timeline import CHECKPOINT, KEY

SEPARATOR = "\x1f"

_BASIS, _BY = attrgetter("basis"), attrgetter("basis.by")
_encode = msgspec.json.Encoder().encode


def joined(items: tuple[str, ...]) -> str:
    """Items in a form in which SQL's `instr` finds a whole one."""
    return SEPARATOR + SEPARATOR.join(items) + SEPARATOR


def save(db: sqlite3.Connection, head: Head, replay: Replay, numbers: dict[Basis, int]) -> None:
    """`numbers` remembers the row of each basis. The head is updated in place, and stored by `save_head`."""
    family, standing = replay.ancestry, replay.standing
    saved = head.count
    _save_events(db, head, list(family.unsaved()), numbers)
    insert(db, "insert into strands", ((s.number, s.lane, _encode(s.seen)) for s in family.strands))
    _save_cells(db, replay, saved)
    targets = [family.records[id] for id in standing.to]
    if targets or replay.revised:
        links = (
            (kind, target.seq, source.seq, target.clock, source.strand.lane, source.clock)
            for target in targets
            for kind, source in standing.to[target.id]
        )
        insert(db, "insert into links", links)
        statuses = [(record.status, record.problem, record.seq) for record in replay.revised]
        db.executemany("update events set status = ?, problem = ? where seq = ?", statuses)
        insert(db, "insert into revisions", ((head.count, r.seq) for r in (*targets, *replay.revised)))
    head.heads, head.tips, head.strands = sorted(family.heads), list(family.tips), family.strand_count
    head.any_void, head.names = standing.any_void, list(replay.sources.names)
    for lane in chain.from_iterable(family.fresh.values()):
        lane.clear()
    family.strands, standing.to, standing.of, standing.influential, replay.revised = [], {}, {}, {}, {}


def save_head(db: sqlite3.Connection, head: Head) -> None:
    db.execute("insert or replace into head values (1, ?)", (_encode(head),))


def _save_events(db: sqlite3.Connection, head: Head, records: list[Record], numbers: dict[Basis, int]) -> None:
    records.sort(key=CLOCK)
    _number_bases(db, [basis for basis in dict.fromkeys(map(_BASIS, records)) if basis not in numbers], numbers)
    for seq, record in enumerate(records, head.count + 1):
        record.seq = seq
    head.count += len(records)
    for by, record in dict(zip(map(_BY, records), records, strict=True)).items():
        head.latest[by] = max(record.key, head.latest.get(by, record.key))
    rows = (
        (r.seq, r.clock, r.strand.lane, r.strand.number, r.place, r.day, r.session, numbers[r.basis],
         +r.basis.weight, r.id, r.result, +r.status, r.problem)
        for r in records
    )  # fmt: skip
    insert(db, "insert into events", rows)
    insert(db, "insert into facts", ((r.seq, r.basis.type, r.clock, _encode(r.facts)) for r in records if r.facts))


def _number_bases(db: sqlite3.Connection, bases: list[Basis], numbers: dict[Basis, int]) -> None:
    if not bases:
        return
    (stored,) = db.execute("select coalesce(max(number), 0) from bases").fetchone()

    def new() -> Iterator[tuple[Any, ...]]:
        number = stored
        for basis in bases:
            value = _encode(basis).decode()
            if stored and (row := db.execute("select number from bases where value = ?", (value,)).fetchone()):
                numbers[basis] = row[0]
            else:
                numbers[basis] = number = number + 1
                yield number, value, basis.type, basis.by, joined(basis.who), joined(basis.skills)

    insert(db, "insert into bases", new())


def _save_cells(db: sqlite3.Connection, replay: Replay, saved: int) -> None:
    timeline = replay.timeline
    if not timeline.unsaved:
        return

    def touches() -> Iterator[tuple[Any, ...]]:
        for cell, first in timeline.unsaved.items():
            stream = timeline.streams[cell]
            start = bisect_left(stream, first, key=KEY)
            for index, touch in enumerate(stream[start:], start):
                if record := touch.record:
                    clock, tie = touch.key
                    if tie < CHECKPOINT:
                        yield cell, clock, tie, record.seq, _encode(timeline.value(cell, stream, index))
                    elif record.seq > saved:
                        yield cell, clock, tie, record.seq, None

    insert(db, "insert or replace into touches", touches())
    last = {cell: timeline.streams[cell][-1] for cell in timeline.unsaved}
    cells = ((cell, *touch.key, _encode(touch.value)) for cell, touch in last.items())
    insert(db, "insert or replace into cells", cells)
    cast = [
        (cell, names.fold(one.name) if one else "", bool(one and one.npc), timeline.unsaved[cell][0],
         None if one and not one.retired else touch.key[0])
        for cell, touch in last.items()
        if cell not in (TABLE, PURSE) and not cell.startswith(TALLY)
        for one in [touch.value]
    ]  # fmt: skip
    db.executemany(
        'insert into "cast" values (?, ?, ?, ?, ?) on conflict (id) '
        "do update set key = excluded.key, npc = excluded.npc, gone = excluded.gone",
        cast,
    )
    timeline.unsaved.clear()
