"""The questions that reports ask of the cache's events. Each answers for one view, which may be of the past."""

from collections.abc import Collection, Iterable, Iterator
from itertools import pairwise, starmap
from typing import NamedTuple

import msgspec

from ledger.facts import Facts, Link
from projections.cache.database import IS_IN_EFFECT, IS_TROUBLED, cache_of
from projections.cache.writer import joined
from projections.replay.records import IN_EFFECT, PARTIAL, SEPARATOR, STANDS, TROUBLED, Record, by_key
from projections.replay.view import View

OLDEST_FIRST = "order by e.clock, e.id"
NEWEST_FIRST = "order by e.clock desc, e.id desc"


def marks_for(values: Collection[object]) -> str:
    return ", ".join("?" * len(values))


def event_count(view: View) -> int:
    """How many events the whole log has, which is the total for a progress bar."""
    return cache_of(view).head.event_count


def with_facts[F: Facts](records: Iterable[Record], kind: type[F]) -> list[tuple[Record, F]]:
    return [(record, record.facts) for record in records if isinstance(record.facts, kind)]


def in_effect(view: View, *types: str) -> list[Record]:
    """The events of some types that count, in order. It does not find plain rolls."""
    found = cache_of(view).select(f"where f.type in ({marks_for(types)}) and f.clock <= ?", *types, view.until)
    return sorted((record for record in found if view.status(record) in IN_EFFECT), key=by_key)


def each_of_type(view: View, type: str) -> Iterator[Record]:
    """The same for a type that has many events, whether or not they count."""
    return filter(view.sees, cache_of(view).select("where f.type = ? order by f.clock", type, keep=False))


def out_of_effect_now(view: View, type: str) -> list[Record]:
    """The events of a type that are in view, and that do not stand in the present."""
    return list(filter(view.sees, cache_of(view).select("where f.type = ? and e.status != ?", type, STANDS)))


def troubled(view: View) -> list[Record]:
    """The faults, conflicts and void events, in order."""
    candidates = {*cache_of(view).select(f"where e.{IS_TROUBLED}"), *view.differences()[1]}
    return sorted((record for record in candidates if view.status(record) in TROUBLED), key=by_key)


def maybe_open_disputes(view: View) -> list[Record]:
    """The disputes that count. In the present, those that a standing ruling lists are left out."""
    ruling = "l.target = (select target from links where source = e.number) and c.type != 'dispute'"
    return _unanswered(view, "dispute", f"{ruling} and instr(c.value, e.id)")


def maybe_unopened_calls(view: View) -> list[Record]:
    """The witnessed rolls that count. In the present, those that have been opened are left out."""
    return _unanswered(view, "call", "l.target = e.number and c.type = 'opening'")


def _unanswered(view: View, type: str, answers: str) -> list[Record]:
    """`answers` is a condition on a link `l` and the facts `c` of its source, which must count too."""
    if view.is_past:
        return in_effect(view, type)
    answered = (
        f"select 1 from links l cross join facts c cross join events s where l.kind = {Link.ABOUT} "
        f"and c.event = l.source and s.number = l.source and s.{IS_IN_EFFECT} and {answers}"
    )
    found = cache_of(view).select(f"where f.type = ? and e.status = ? and not exists ({answered})", type, STANDS)
    return sorted(found, key=by_key)


def newest(view: View, about: str = "", on_or_before: int | None = None, but: Collection[str] = ()) -> Record | None:
    """The last event, or the last that mentions a character, or the last as of a day. `but` are types to pass over."""
    condition: str = "true"
    values: list[object] = []
    if about:
        condition, values = "+e.metadata in (select number from metadata where instr(who, ?))", [joined((about,))]
    elif on_or_before is not None:
        condition, values = "e.day <= ?", [on_or_before]
    found = cache_of(view).select(f"where e.clock <= ? and {condition} {NEWEST_FIRST}", view.until, *values, keep=False)
    record = next((one for one in found if view.sees(one) and one.type not in but), None)
    return view.event(record.id) if record else None


def newest_in_effect(view: View) -> Iterator[Record]:
    """Every event that counts in the present, newest first."""
    return cache_of(view).select(f"where +e.{IS_IN_EFFECT} {NEWEST_FIRST}", keep=False)


def latest(view: View, count: int) -> Iterator[Record]:
    """The last few events of the present, newest first."""
    return cache_of(view).select(f"{NEWEST_FIRST} limit ?", count, keep=False)


def last_by(view: View, key: str, but: Collection[str] = (), only: str | None = None) -> Iterator[Record]:
    """An author's events that count in the present, newest first: those of one type, or of all but some."""
    types, values = (f"type not in ({marks_for(but)})", but) if only is None else ("type = ?", [only])
    theirs = f'+e.metadata in (select number from metadata where "by" = ? and {types})'
    return cache_of(view).select(f"where {theirs} and +e.{IS_IN_EFFECT} {NEWEST_FIRST}", key, *values)


def with_id_prefix(view: View, prefix: str) -> Iterator[Record]:
    """The events whose ids start with some hex digits."""
    clauses = "where e.id >= ? and e.id < ? and +e.clock <= ?"
    return filter(view.sees, cache_of(view).select(clauses, prefix, prefix + "g", view.until))


def skills_mentioned(view: View) -> set[str]:
    rows = cache_of(view).db.execute("select distinct skills from metadata")
    return {skill for (skills,) in rows for skill in skills.split(SEPARATOR) if skill}


class Extent(NamedTuple):
    """The first and last clock of a session's events, and how many there are. In the past, some may be out of view."""

    first: int
    last: int
    events: int


def session_extents(view: View) -> dict[int, Extent]:
    sql = "select session, min(clock), max(clock), count(*) from events where +clock <= ? group by session"
    return {number: Extent(*extent) for number, *extent in cache_of(view).db.execute(sql, (view.until,))}


def of_session(view: View, number: int, clocks: tuple[int, int] | None = None) -> Iterator[Record]:
    """The events whose authors had seen a session start, and not the next. `clocks` saves looking for its start."""
    cache = cache_of(view)
    if clocks is None:
        starts = "select min(clock) from facts where type = 'session-start'"
        (first,) = cache.db.execute(
            f"{starts} and json_extract(cast(value as text), '$.number') = ?", (number,)
        ).fetchone()
        clocks = first or 0, view.until
    found = cache.select(f"where e.clock between ? and ? and e.session = ? {OLDEST_FIRST}", *clocks, number, keep=False)
    return filter(view.sees, found)


def changes_after(view: View, start: Record, characters: Collection[str]) -> list[Record]:
    """The changes to some characters that came after an event and still stand, in order."""
    changed = f"select event from changes where cell in ({marks_for(characters)}) and clock > ?"
    found = cache_of(view).select(f"where e.number in ({changed}) {OLDEST_FIRST}", *characters, start.clock)
    return [record for record in found if record.status in (STANDS, PARTIAL)]


def latest_changes(view: View, cell: str, type: str) -> Iterator[Record]:
    """The events of one type that changed a cell, newest first."""
    changed = "select event from changes c cross join facts f using (event) where cell = ? and f.type = ?"
    for (row,) in cache_of(view).db.execute(f"{changed} order by c.clock desc, c.tie desc", (cell, type)):
        yield from (record for record in in_rows(view, row, row) if view.status(record) in IN_EFFECT)


def after(view: View, start: Record) -> Iterator[Record]:
    """The events with a later clock than one, in order."""
    return filter(view.sees, cache_of(view).select(f"where e.clock > ? {OLDEST_FIRST}", start.clock, keep=False))


def clock_ranges(view: View, events_each: int) -> list[range]:
    """Ranges of clocks that cover the view, in order, each with about this many events."""
    sql = "select clock from events where number % ? = 0 and +clock <= ?"
    bounds = {clock for (clock,) in cache_of(view).db.execute(sql, (events_each, view.until))}
    return list(starmap(range, pairwise(sorted({0, *bounds, view.until + 1}))))


def in_clock_range(view: View, clocks: range) -> Iterator[Record]:
    clauses = f"where e.clock >= ? and e.clock < ? {OLDEST_FIRST}"
    return filter(view.sees, cache_of(view).select(clauses, clocks.start, clocks.stop, keep=False))


def in_rows(view: View, first: int, last: int) -> Iterator[Record]:
    return filter(view.sees, cache_of(view).select("where e.number between ? and ?", first, last, keep=False))


def lanes_in_rows(view: View, first: int, last: int) -> list[tuple[int, int, int]]:
    """Each lane that has events in these rows, with its first and last clock there."""
    cache, key = cache_of(view), f"lanes {first} {last}"
    if stored := cache.memo(key):
        return msgspec.json.decode(stored, type=list[tuple[int, int, int]])
    sql = "select lane, min(clock), max(clock) from events where number between ? and ? group by lane"
    lanes = cache.db.execute(sql, (first, last)).fetchall()
    if last <= cache.head.event_count:
        cache.remember(key, msgspec.json.encode(lanes))
    return lanes


def changed_since(view: View, count: int) -> list[Record]:
    """The events that are new, or revised, or amended by a revised one, since there were this many."""
    cache = cache_of(view)
    revised = "select event from revisions where event_count > ?"
    amended = f"select target from links where source in ({revised})"
    older = cache.select(f"where e.number in ({revised} union {amended})", count, count)
    return list(dict.fromkeys((*older, *cache.select("where e.number > ?", count))))


def any_since(view: View, count: int, new_types: Collection[str], revised_types: Collection[str]) -> bool:
    """Whether an event of some types has been added, or one of others revised, since there were this many."""
    sql = (
        f"select 1 from facts where event > ? and +type in ({marks_for(new_types)}) "
        "union all select 1 from revisions r cross join facts f "
        f"where r.event_count > ? and f.event = r.event and f.type in ({marks_for(revised_types)})"
    )
    return cache_of(view).db.execute(sql, (count, *new_types, count, *revised_types)).fetchone() is not None


def with_ids(view: View, ids: Iterable[str]) -> list[Record]:
    """Those of some ids that are events in view."""
    listed = msgspec.json.encode(list(ids)).decode()
    return list(filter(view.sees, cache_of(view).select("where e.id in (select value from json_each(?))", listed)))


def count_in_view(view: View) -> int:
    sql = "select count(*) from events where lane = ? and clock <= ?"
    if not view.is_past:
        return event_count(view)
    return sum(cache_of(view).db.execute(sql, tip).fetchone()[0] for tip in view.timeline.seen.items())


def author_count(view: View) -> int:
    """How many keys have written to the whole log."""
    return len(cache_of(view).head.latest)
