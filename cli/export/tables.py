"""The documented tables as CSV, as JSON, and as a database of their own."""

import csv
import io
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from cli.app.access import Reader
from cli.app.query import open_tables
from cli.render.reply import Json
from cli.render.terminal import as_json
from projections.reports.tables import COLUMNS, VIEWS

NAMES = [*COLUMNS, *VIEWS]
ROWS_AT_ONCE = 1000
# What a spreadsheet takes for the start of a formula, with the full-width forms of each.
FORMULA_MARKS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def as_csv(reader: Reader, table: str) -> Iterator[str]:
    with open_tables(reader) as db:
        cursor = db.execute(_select_in_order(table))
        yield _csv_text([[name for name, *_ in cursor.description]])
        yield from map(_csv_text, _batches(reader, cursor))


def as_one_json(reader: Reader) -> Iterator[str]:
    with open_tables(reader) as db:
        yield from as_json({table: _json_rows(reader, db, table) for table in COLUMNS})


def copy_to(reader: Reader, path: Path) -> None:
    with open_tables(reader) as db, closing(sqlite3.connect(path)) as copy:
        db.backup(copy)


def _select_in_order(table: str) -> str:
    """Rows in the order of the log, whatever order they were stored in."""
    if table in ("rolls", "awards"):
        return f"select t.* from events e join {table} t on t.event = e.id order by e.clock, e.id, t.rowid"
    if table == "roll_log":
        return "select * from roll_log"
    orders = {"events": "clock, id", "sheet_skills": "1, 2", "experience": "1, 2"}
    return f"select * from {table} order by {orders.get(table, '1, rowid')}"


def _batches(reader: Reader, cursor: sqlite3.Cursor) -> Iterator[list[Sequence[object]]]:
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        reader.campaign.progress(0, 0)
        yield rows


def _csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _inert(value: object) -> object:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_MARKS) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return value


def _json_rows(reader: Reader, db: sqlite3.Connection, table: str) -> Iterator[Json]:
    # SQLite holds true and false as numbers.
    booleans = [name for name, kind in COLUMNS[table].items() if kind is bool]
    for rows in _batches(reader, db.execute(_select_in_order(table))):
        for values in rows:
            row = dict(zip(COLUMNS[table], values, strict=True))
            yield row | {name: bool(row[name]) for name in booleans if row[name] is not None}
