"""The filters of `log`, as SQL."""

from collections.abc import Iterator
from functools import cache

import msgspec
from msgspec import Struct

from ledger.facts import Link
from projections.cache.database import cache_of
from projections.cache.queries import NEWEST_FIRST, OLDEST_FIRST, marks_for
from projections.cache.writer import joined
from projections.replay import ancestry
from projections.replay.records import FOREVER, SEPARATOR, Record, VectorClock
from projections.replay.view import View


class Filter(Struct, frozen=True, kw_only=True):
    """What events must be like. A field that is left empty lets all through."""

    who: tuple[str, ...] = ()  # the ids of characters, any one of whom will do
    skill: str = ""
    result: str = ""
    types: tuple[str, ...] = ()
    session: int | None = None
    since: VectorClock | None = None  # only events outside of these
    grep: str = ""


class Selection:
    """The events that a filter lets through.

    Its character, skill and result apply to an event as it now stands. A revealed or amended roll has those of the
    event that revealed or last amended it, so `candidates` includes such rolls, and `fits` settles each.
    """

    def __init__(self, view: View, wanted: Filter) -> None:
        self.view, self.cache, self.wanted = view, cache_of(view), wanted
        conditions = []
        self.subject_values = [joined((name,)) for name in (*wanted.who, wanted.skill) if name]
        if wanted.who:
            any_of_them = " or ".join(["instr(who, ?)"] * len(wanted.who))
            conditions.append(f"+e.metadata in (select number from metadata where {any_of_them})")
        if wanted.skill:
            conditions.append("+e.metadata in (select number from metadata where instr(skills, ?))")
        self.subject = " and ".join(conditions)
        if wanted.result:
            self.cache.db.create_function("has_result", 2, cache(self._has_result))
            # With `and`, SQLite would call the Python function first, and so for every roll.
            quick = " and ".join(["e.result != ''", *conditions])
            self.subject = f"case when {quick} then has_result(e.metadata, e.result) else false end"

    def candidates(self, newest_first: bool, lines: list[str] | None) -> Iterator[Record]:
        """`lines` are the ids of the only lines to look at, with the events that those are about."""
        wanted = self.wanted
        conditions: list[str] = ["e.clock <= ?"]
        values: list[object] = [self.view.until]
        if self.subject:
            conditions.append(_itself_or_about_it(self.subject))
            values += self.subject_values * 2
        if lines is not None:
            conditions.append(_itself_or_about_it("+e.id in (select value from json_each(?))"))
            values += [msgspec.json.encode(lines).decode()] * 2
        if wanted.types:
            conditions.append(f"+e.metadata in (select number from metadata where type in ({marks_for(wanted.types)}))")
            values += wanted.types
        if wanted.session is not None:
            conditions.append("e.session = ?")
            values.append(wanted.session)
        if wanted.since is not None:
            later = ancestry.beyond(wanted.since, self.view.timeline.seen)
            conditions.append("e.clock > ?")
            values.append(min((stretch.after for stretch in later), default=FOREVER))
        order = NEWEST_FIRST if newest_first else OLDEST_FIRST
        for record in self.cache.select(f"where {' and '.join(conditions)} {order}", *values, keep=False):
            if self.view.sees(record) and not ancestry.sees(wanted.since or {}, record):
                yield record

    def fits(self, id: str) -> bool:
        """Whether one event has the wanted character, skill and result."""
        if not self.subject:
            return True
        sql = f"select 1 from events e where e.id = ? and {self.subject}"
        return self.cache.db.execute(sql, (id, *self.subject_values)).fetchone() is not None

    def _has_result(self, metadata_number: int, results: str) -> bool:
        """Whether the wanted result was had by a hand of the wanted character and skill."""
        metadata, wanted = self.cache.metadata(metadata_number), self.wanted
        hands = zip(metadata.who, metadata.skills, results.split(SEPARATOR), strict=False)
        return any(
            result == wanted.result and (not wanted.who or who in wanted.who) and wanted.skill in ("", skill)
            for who, skill, result in hands
        )


def _itself_or_about_it(condition: str) -> str:
    """It holds the condition twice, so its values must be given twice. The inner `e` is the event that is about it."""
    targets = f"select target from links l cross join events e where e.number = l.source and l.kind = {Link.ABOUT}"
    return f"({condition} or +e.number in ({targets} and {condition}))"
