"""The audit trail: finding events in the log."""

from collections.abc import Iterator
from itertools import islice

import msgspec
from msgspec import Struct

from ledger import names
from ledger.events.checks import Check
from ledger.log import files as log
from ledger.log.envelope import ID
from ledger.systems.protocol import system_of
from projections import ancestry, cast
from projections.cache import Cache, cache_of
from projections.records import Cut, Progress, Record, Status
from projections.refs import NEWEST_FIRST
from projections.saving import SEPARATOR, joined
from projections.story import Story, story
from projections.timeline import KEY
from projections.view import View

PROGRESS_STEP = 500


class Filter(Struct, frozen=True, kw_only=True):
    who: str = ""
    skill: str = ""
    types: tuple[str, ...] = ()
    session: int | None = None
    since: Cut | None = None
    result: str = ""
    grep: str = ""


def skill_named(view: View, typed: str) -> str:
    """A skill that the log mentions, or that someone in play could roll."""
    rows = cache_of(view).db.execute("select distinct skills from bases")
    known = {skill for (skills,) in rows for skill in skills.split(SEPARATOR) if skill}
    if exact := names.same(typed, known):
        return exact
    listed = system_of(view.rules).skills
    known.update(*(listed(view.rules, one.sheet) for one in cast.in_play(view)))
    return names.match(typed, known, "skill")


def aftermath(view: View, told: Story) -> list[Story]:
    """Every later event that bears on one, or on those in turn."""
    found: dict[Record, Story] = {}
    pending = list(told.later)
    while pending:
        if (record := pending.pop()) not in found:
            found[record] = story(view, record)
            pending += found[record].later
    return [found[record] for record in sorted(found, key=KEY)]


def _conditions(cache: Cache, wanted: Filter) -> tuple[str, list[object]]:
    """SQL for every event that can match. An amendment or a reveal stands for the event that it is about."""
    conditions: dict[str, object] = {}
    for column, value in (("who", wanted.who), ("skills", wanted.skill)):
        if value:
            conditions[f"+e.basis in (select number from bases where instr({column}, ?))"] = joined((value,))
    if wanted.result:
        conditions["instr(e.result, ?)"] = wanted.result
    if wanted.grep:
        conditions["+e.id in (select value from json_each(?))"] = msgspec.json.encode(
            _grep(cache, wanted.grep)
        ).decode()
    sql, values = " and ".join(conditions) or "true", [*conditions.values()]
    if conditions:
        about = f"select target from links l cross join events e where e.seq = l.source and l.kind = 0 and {sql}"
        sql, values = f"({sql} or +e.seq in ({about}))", values * 2
    if wanted.types:
        sql += f" and +e.basis in (select number from bases where type in ({', '.join('?' * len(wanted.types))}))"
        values += wanted.types
    if wanted.session is not None:
        sql, values = f"{sql} and e.session = ?", [*values, wanted.session]
    if wanted.since is not None:
        unseen = [after for _, after in cache.replay.ancestry.gaps(wanted.since)]
        sql, values = f"{sql} and e.clock > ?", [*values, min(unseen, default=2**62)]
    return sql, values


def _grep(cache: Cache, text: str) -> list[str]:
    """The ids of the lines that hold the text as it was recorded."""
    needle, found = msgspec.json.encode(text.lower())[1:-1], []
    folder = cache.replay.sources.folder
    for name, stamp in log.listing(folder).items():
        if stamp.regular:
            for _, block in log.blocks(folder / name, 0, stamp.size):
                lower = block.lower() if text.isascii() else block.decode(errors="replace").lower().encode()
                at = lower.find(needle)
                while at >= 0:
                    start = lower.rfind(b"\n", 0, at) + 1
                    found.append(log.clean(lower[start : start + 64])[ID].decode(errors="replace"))
                    at = lower.find(needle, lower.find(b"\n", at) % (len(lower) + 1))
    return found


def _matches(view: View, told: Story, wanted: Filter) -> bool:
    if wanted.since is not None and ancestry.sees(wanted.since, told.record):
        return False
    roll = told.roll
    who, skills = roll.mentions(view, told.id) if roll else (told.record.basis.who, told.record.basis.skills)
    if not roll and told.facts and told.facts.type != told.record.type:
        who, skills = told.facts.mentions(view, told.id)
    if (wanted.who and wanted.who not in who) or (wanted.skill and wanted.skill not in skills):
        return False
    if wanted.result and not (isinstance(roll, Check) and any(
        outcome.result == wanted.result and wanted.who in ("", side.who) and wanted.skill in ("", side.skill)
        for side, outcome in zip(roll.everyone(), roll.rolled, strict=False)
    )):  # fmt: skip
        return False
    return not wanted.grep or names.fold(wanted.grep) in names.fold(f"{told.text}\n{told.note}")


def search(view: View, wanted: Filter, limit: int = 0, progress: Progress | None = None) -> Iterator[Story]:
    """The matching events, oldest first: the last `limit` of them, or all."""
    cache = cache_of(view)
    sql, values = _conditions(cache, wanted)
    order = NEWEST_FIRST if limit else "order by e.clock, e.id"
    records = cache.select(f"where e.clock <= ? and {sql} {order}", view.until, *values, keep=False)

    def told(record: Record) -> Story:
        if progress and not record.seq % PROGRESS_STEP:
            progress(record.seq, cache.head.count)
        return story(view, record)

    stories = map(told, filter(view.sees, records))
    found = stories if wanted == Filter() else (one for one in stories if _matches(view, one, wanted))
    return reversed(list(islice(found, limit))) if limit else found


def session_spans(view: View) -> dict[int, tuple[int, int]]:
    """The first and last clock of each session's events."""
    sql = "select session, min(clock), max(clock) from events where +clock <= ? group by session"
    return {number: (first, last) for number, first, last in cache_of(view).db.execute(sql, (view.until,))}


def of_session(view: View, number: int, span: tuple[int, int] | None = None) -> Iterator[Story]:
    """The events whose authors had seen a session start, and not the next."""
    cache = cache_of(view)
    if span is None:
        starts = "select min(clock) from facts where type = 'session-start'"
        numbered = "json_extract(cast(value as text), '$.number') = ?"
        span = cache.db.execute(f"{starts} and {numbered}", (number,)).fetchone()[0] or 0, view.until
    condition = "where e.clock between ? and ? and e.session = ? order by e.clock, e.id"
    return (story(view, one) for one in cache.select(condition, *span, number, keep=False) if view.sees(one))


def last_by(view: View, key: str, condition: str = "true") -> Iterator[Record]:
    """A member's standing events, newest first."""
    mine = f'+e.basis in (select number from bases where "by" = ? and {condition})'
    return cache_of(view).select(f"where {mine} and +e.status <= 1 {NEWEST_FIRST}", key)


def last_roll(view: View) -> Record | None:
    """The newest standing roll, even if its dice are hidden or yet to fall."""
    newest = cache_of(view).select(f"where +e.status <= 1 {NEWEST_FIRST}", keep=False)
    return next((view.event(record.id) for record in newest if view.replay.facts(record).is_roll()), None)


def changes_after(view: View, start: Record, characters: set[str], but: Record) -> list[str]:
    """The ids of the standing changes to some characters that came after an event."""
    marks = ", ".join("?" * len(characters))
    rows = cache_of(view).db.execute(
        f"select distinct e.id, e.clock from touches t cross join events e where e.seq = t.seq and cell in ({marks}) "
        "and t.clock > ? and e.status = 0 and e.id != ? order by e.clock, e.id",
        (*characters, start.clock, but.id),
    )
    known = view.replay.ancestry.records
    return [id for id, _ in rows if id not in known or known[id].status is Status.STANDS]
