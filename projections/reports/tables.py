"""The documented tables that `query` reads and `export` writes. docs/sharing.md lists their columns.

Each is filled only once something asks for it.
"""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import batched

from sqlite_utils import Database

from ledger.state import PURSE
from projections.cache import queries
from projections.cache.bulk import insert
from projections.cache.in_parts import EVENTS_PER_PART, in_parts
from projections.replay.records import Progress
from projections.replay.view import View
from projections.reports import characters
from projections.reports.table_rows import Batch, TableRows

_PERSON = {"character": str}
COLUMNS: dict[str, dict[str, type]] = {
    "members": {"id": str, "name": str, "role": str},
    "sessions": {"number": int, "title": str, "date": str},
    "characters": {"id": str, "name": str, "owner": str, "npc": bool, "finished": bool, "retired": bool},
    "attributes": _PERSON | {"name": str, "value": int},
    "skills": _PERSON | {"name": str, "value": int},
    "counters": _PERSON | {"name": str, "value": int, "maximum": int},
    "items": _PERSON | {"name": str, "count": int, "skill": str, "damage": str, "armour": int, "note": str},
    "events": {"id": str, "clock": int, "type": str, "member": str, "at": str, "session": int}
    | {"status": str, "text": str, "note": str},
    "rolls": {"event": str, "character": str, "skill": str, "value": int, "dice": str, "entered": bool, "total": int}
    | {"target": int, "margin": int, "result": str, "success": bool, "amended": bool, "counts": bool},
    "attacks": {"event": str, "attacker": str, "defender": str, "weapon": str, "hit": bool, "damage": int}
    | {"armour": int, "lost": str, "counts": bool},
    "awards": {"event": str, "character": str, "skill": str, "amount": int, "session": int, "counts": bool},
    "imports": {"event": str, "character": str, "speaker": str, "label": str, "formula": str, "dice": str}
    | {"total": int, "at": str, "source": str, "counts": bool},
    "throws": {"event": str, "character": str, "speaker": str, "dice": str, "sides": str, "dropped": str},
}
# The tables whose rows each come from one event, with the column that holds its id.
_EVENT_COLUMNS = {table: "event" for table, columns in COLUMNS.items() if "event" in columns} | {"events": "id"}
_PRIMARY_KEYS = {"members": "id", "sessions": "number", "characters": "id", "events": "id"}
# The table that each of these columns refers to, wherever it appears.
_REFERENCES = {
    "character": "characters",
    "attacker": "characters",
    "defender": "characters",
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
    "dice": "select t.event, coalesce(c.name, t.speaker) as character, "
    "json_extract('[' || t.sides || ']', '$[' || d.key || ']') as sides, d.value as face, "
    "not instr(',' || t.dropped || ',', ',' || d.key || ',') as kept "
    "from throws t left join characters c on c.id = t.character, json_each('[' || t.dice || ']') d",
}


def _create(db: Database) -> None:
    for table, columns in COLUMNS.items():
        keys = [(column, other, _PRIMARY_KEYS[other]) for column in columns if (other := _REFERENCES.get(column))]
        db.create_table(table, dict(columns), pk=_PRIMARY_KEYS.get(table), foreign_keys=keys)
    for name, sql in VIEWS.items():
        db.create_view(name, sql)


def named_in(sql: str) -> set[str]:
    """The tables that some SQL may read, by themselves or through a view."""
    words = set(re.findall(r"\w+", sql.lower()))
    for view in words & VIEWS.keys():
        words.update(re.findall(r"\w+", VIEWS[view]))
    return words & COLUMNS.keys()


def fill(connection: sqlite3.Connection, view: View, wanted: set[str], progress: Progress) -> None:
    """Fill some tables that are empty. Any others must be level with the view."""
    db = Database(connection, execute_plugins=False)
    if not db.table_names():
        _create(db)
    # Ids come in no order, so adding to their index is quick only while it fits in memory. The size is in KiB.
    connection.execute("pragma cache_size = -16000")
    connection.execute("begin")
    if wanted - _EVENT_COLUMNS.keys():
        _add_people(connection, TableRows(view, wanted), characters.everyone(view))
    ranges = queries.clock_ranges(view, EVENTS_PER_PART) if wanted & _EVENT_COLUMNS.keys() else []
    for done, batch in enumerate(in_parts(view, ranges, partial(_rows_in_ranges, wanted))):
        _insert_all(connection, batch)
        progress(done, len(ranges))
    _mark_level(connection, view)
    for table in sorted(wanted):
        for column in sorted(COLUMNS[table].keys() & _REFERENCES.keys()):
            connection.execute(f"create index idx_{table}_{column} on {table} ({column})")
    # SQLite's application id has a bit for each table that is filled.
    filled = tables_held(connection) | wanted
    connection.execute(f"pragma application_id = {sum(1 << bit for bit, one in enumerate(COLUMNS) if one in filled)}")
    connection.execute("commit")


def tables_held(connection: sqlite3.Connection) -> set[str]:
    (bits,) = connection.execute("pragma application_id").fetchone()
    return {table for bit, table in enumerate(COLUMNS) if bits >> bit & 1}


def events_held(connection: sqlite3.Connection) -> int:
    """How many events the cache had when the tables were last brought up to it."""
    count: int = connection.execute("pragma user_version").fetchone()[0]
    return count


def can_extend(view: View, held: int) -> bool:
    """Whether nothing since has changed what the old rows refer to: rules, members, sessions or who exists."""
    wide = ("rules", "admit", "join", "invite", "remove", "claim", "vote", "format")
    is_earlier = 0 < held <= queries.event_count(view)
    return is_earlier and not queries.any_since(view, held, wide, (*wide, "new", "reveal", "session-start"))


def extend(connection: sqlite3.Connection, view: View, held: int, progress: Progress) -> None:
    """Bring tables that hold the cache's first events up to the present."""
    records = queries.changed_since(view, held)
    changes = [record for record in records if record.metadata.impact]
    changed = {who for record in changes for who in (*record.metadata.who, *record.cells)} - {PURSE}
    connection.execute("begin")
    for table, column in _EVENT_COLUMNS.items():
        connection.executemany(f"delete from {table} where {column} = ?", [(record.id,) for record in records])
    for table in ("attributes", "skills", "counters", "items", "characters"):
        column = "id" if table == "characters" else "character"
        connection.executemany(f"delete from {table} where {column} = ?", [(who,) for who in (*changed, PURSE)])
    connection.execute("delete from members")
    connection.execute("delete from sessions")
    rows = TableRows(view, tables_held(connection))
    _add_people(connection, rows, list(filter(None, map(view.find_character, changed))))
    for done, some in enumerate(batched(records, EVENTS_PER_PART, strict=False)):
        _insert_all(connection, rows.by_table(rows.of_events(some)))
        progress(done * EVENTS_PER_PART, len(records))
    _mark_level(connection, view)
    connection.execute("commit")


def _add_people(connection: sqlite3.Connection, rows: TableRows, people: list[characters.AnyCharacter]) -> None:
    """Add the rows of the members, the sessions, the purse and some characters."""
    purse = rows.view.find_character(PURSE)
    _insert_all(connection, rows.by_table(rows.of_table()))
    for some in batched([*people, purse] if purse else people, EVENTS_PER_PART, strict=False):
        _insert_all(connection, rows.by_table(rows.of_characters(some)))


def _rows_in_ranges(wanted: set[str], view: View, ranges: Sequence[range]) -> Iterator[Batch]:
    rows = TableRows(view, wanted)
    for clocks in ranges:
        yield rows.by_table(rows.of_events(queries.in_clock_range(view, clocks)))


def _insert_all(connection: sqlite3.Connection, batch: Batch) -> None:
    for table, rows in batch.items():
        insert(connection, f"insert into {table}", rows)


def _mark_level(connection: sqlite3.Connection, view: View) -> None:
    connection.execute(f"pragma user_version = {queries.event_count(view)}")
