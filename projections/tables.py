"""The documented tables that `query` reads and `export` writes. docs/sharing.md lists their columns."""

import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any

from sqlite_utils import Database

from ledger.events.rolls import Roll
from ledger.state import PURSE
from projections import cast, sheet
from projections.bulk import insert
from projections.cache import cache_of
from projections.records import Progress, Record
from projections.sessions import sessions
from projections.story import Story, story
from projections.view import View

Row = tuple[Any, ...]
BATCH = 512

_PERSON = {"character": str}
COLUMNS: dict[str, dict[str, type]] = {
    "members": {"id": str, "name": str, "role": str},
    "sessions": {"number": int, "title": str, "date": str},
    "characters": {"id": str, "name": str, "owner": str, "npc": bool, "finished": bool, "retired": bool},
    "attributes": _PERSON | {"name": str, "value": int},
    "skills": _PERSON | {"name": str, "value": int},
    "counters": _PERSON | {"name": str, "value": int, "maximum": int},
    "events": {"id": str, "clock": int, "type": str, "member": str, "at": str, "session": int}
    | {"status": str, "text": str, "note": str},
    "rolls": {"event": str, "character": str, "skill": str, "value": int, "dice": str, "entered": bool, "total": int}
    | {"target": int, "margin": int, "result": str, "success": bool, "amended": bool, "counts": bool},
    "awards": {"event": str, "character": str, "skill": str, "amount": int, "session": int, "counts": bool},
}
_KEYS = {"members": "id", "sessions": "number", "characters": "id", "events": "id"}
_REFERENCES = {
    "character": "characters",
    "event": "events",
    "member": "members",
    "owner": "members",
    "session": "sessions",
}
VIEWS = {
    "sheet_skills": "select c.name as character, s.name as skill, s.value from skills s "
    "join characters c on c.id = s.character where not c.retired",
    "roll_log": "select e.at, e.session, c.name as character, r.skill, r.dice, r.total, r.target, r.result, r.event "
    "from rolls r join events e on e.id = r.event left join characters c on c.id = r.character "
    "where r.counts order by e.clock, e.id",
    "experience": "select c.name as character, a.skill, sum(a.amount) as earned from awards a "
    "join characters c on c.id = a.character where a.counts group by a.character, a.skill",
}


def _create(db: Database) -> None:
    for table, columns in COLUMNS.items():
        keys = [(column, other, _KEYS[other]) for column in columns if (other := _REFERENCES.get(column))]
        db.create_table(table, dict(columns), pk=_KEYS.get(table), foreign_keys=keys)
    for name, sql in VIEWS.items():
        db.create_view(name, sql)


def _load(db: Database, table: str, rows: Iterable[Row]) -> None:
    insert(db.conn, f"insert into {table}", rows)


class _Rows:
    def __init__(self, view: View) -> None:
        self.view = view
        self.people = view.table.former | view.table.members
        # Events keep the number of a session whose start was undone, so it needs a row too.
        undone = cache_of(view).select("where f.type = 'session-start' and e.status != 0")
        starts: Any = filter(view.sees, undone)
        self.sessions = {one.facts.number: (one.facts.number, "", "") for one in starts}
        self.sessions |= {one.number: (one.number, one.title, one.date.isoformat()) for one in sessions(view)}

    def person(self, who: str) -> str | None:
        """A reference to a character, unless there is none or their making was undone."""
        return who if who and self.view.values[who] else None

    def session(self, number: int | None) -> int | None:
        return number if number in self.sessions else None

    def members(self) -> Iterable[Row]:
        active = self.view.table.members
        return {
            one.id: (one.id, one.name, "former" if key not in active else "gm" if one.rank else "player")
            for key, one in self.people.items()
        }.values()

    def characters(self, characters: Iterable[cast.Anyone]) -> Iterator[tuple[str, Row]]:
        owners = {one.id for one in self.people.values()}
        for one in characters:
            yield (
                "characters",
                (one.id, one.name, one.owner if one.owner in owners else None, one.npc, one.finished, one.retired),
            )
            numbers = {figure.path: value for figure, value in sheet.sheet(self.view, one).numbers.items()}
            for path, value in numbers.items():
                if path[0] in ("attributes", "skills"):
                    yield path[0], (one.id, path[1], value)
                elif path[0] == sheet.TRACKS:
                    yield "counters", (one.id, path[1], value, numbers.get((sheet.MAXIMA, path[1])))

    def event(self, told: Story) -> Iterator[tuple[str, Row]]:
        record, member = told.record, self.people.get(told.record.by)
        about = record.id, record.clock, record.type, member and member.id, told.line.at.isoformat()
        yield "events", (*about, self.session(record.session), told.standing, told.text, told.note)
        facts: Any = told.facts
        if isinstance(roll := told.roll, Roll):
            for index, (who, outcome) in enumerate(zip(roll.rollers(), roll.rolled, strict=False)):
                hand, dice = roll.facts_of_hand(index), ",".join(map(str, outcome.dice))
                yield "rolls", (
                    record.id, self.person(who), hand.get("skill") or hand.get("expression"), hand.get("value"), dice,
                    roll.entered, outcome.total, outcome.target, outcome.margin, outcome.result or None,
                    outcome.success, len(told.versions) > 1, told.counts,
                )  # fmt: skip
        elif record.basis.weight and (earned := facts.experience()):
            session = self.session(record.session if earned[2] is None else earned[2])
            for who in facts.who:
                yield ("awards", (record.id, self.person(who), earned[0] or None, earned[1], session, told.counts))


def _pour(db: Database, rows: Iterator[tuple[str, Row]]) -> None:
    batches: dict[str, list[Row]] = {table: [] for table in COLUMNS}
    for table, row in rows:
        batches[table].append(row)
        if len(batches[table]) == BATCH:
            _load(db, table, batches[table])
            batches[table].clear()
    for table, batch in batches.items():
        _load(db, table, batch)


def fill(connection: sqlite3.Connection, view: View, done: int, progress: Progress) -> None:
    """Bring the tables up to the view, given that they hold the first `done` events of the cache."""
    db, cache, rows = Database(connection, execute_plugins=False), cache_of(view), _Rows(view)
    records: Iterable[Record]
    if not done:
        _create(db)
        records = filter(view.sees, cache.select("order by e.clock, e.id", keep=False))
        characters = cast.everyone(view)
    else:
        moved = "select seq from revisions where count > ?"
        amended = f"select target from links where source in ({moved})"
        revised = cache.select(f"where e.seq in ({moved} union {amended})", done, done)
        records = list(dict.fromkeys((*revised, *cache.select("where e.seq > ?", done))))
        changed = {who for record in records if record.basis.weight for who in record.basis.who} - {PURSE}
        characters = list(filter(None, (view.values[who] for who in changed)))
    connection.execute("begin")
    if done:
        for table, column in (("rolls", "event"), ("awards", "event"), ("events", "id")):
            connection.executemany(f"delete from {table} where {column} = ?", [(one.id,) for one in records])
        for table in ("attributes", "skills", "counters", "characters"):
            column = "id" if table == "characters" else "character"
            connection.executemany(f"delete from {table} where {column} = ?", [(one,) for one in (*changed, PURSE)])
        connection.execute("delete from members")
        connection.execute("delete from sessions")
    _load(db, "members", rows.members())
    _load(db, "sessions", rows.sessions.values())
    _pour(db, rows.characters([*characters, *filter(None, [view.values[PURSE]])]))

    def events() -> Iterator[tuple[str, Row]]:
        for count, record in enumerate(records):
            yield from rows.event(story(view, record))
            if not count % BATCH:
                progress(count, cache.head.count)

    _pour(db, events())
    connection.execute(f"pragma user_version = {cache.head.count}")
    connection.execute("commit")
    if not done:
        db.index_foreign_keys()


def can_extend(view: View, done: int) -> bool:
    """Whether nothing since has changed what the old rows refer to: rules, members, sessions or who exists."""
    cache = cache_of(view)
    wide = "('rules', 'admit', 'join', 'remove')"
    struck = "('new', 'session-start', 'rules', 'join', 'admit', 'remove')"
    sql = (
        f"select 1 from facts where seq > ? and +type in {wide} "
        "union all select 1 from revisions r cross join facts f "
        f"where r.count > ? and f.seq = r.seq and f.type in {struck}"
    )
    return 0 < done <= cache.head.count and cache.db.execute(sql, (done, done)).fetchone() is None
