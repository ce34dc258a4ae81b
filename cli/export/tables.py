"""The documented tables as CSV, as JSON, and as a database of their own."""

import csv
import io
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from cli.app.access import Reader
from cli.app.query import open_tables
from cli.render.reply import Json, as_json
from projections.reports.tables import COLUMNS, VIEWS, named_in

NAMES = [*COLUMNS, *VIEWS]
ROWS_AT_ONCE = 1000
# A place where a spreadsheet may start a cell, followed by a sign that starts a formula, or its full-width form.
# A spreadsheet that splits at semicolons or tabs ignores our quotes, so a cell may also start after those or a newline.
_FORMULA_START = re.compile(r'(?:^|(?<=[;\t\r\n]))(?=[\s"]*[-=+@\uff1d\uff0b\uff0d\uff20])|^(?=[\t\r\n])')
# Text that a spreadsheet would turn into a number or a date, such as 007, 1,000, 3/4 or 1e5.
_NUMBER_LIKE = re.compile(r"[\s$(.]*\d[\d\s,.:/%)-]*(?:[eE][-+]?\d+)?")
# The columns that hold Rollbook's own text, which is meant to be read as the date or the id that it is.
# An imported roll's `at` is the one that may hold anything.
_OWN_TEXT = ("id", "event", "member", "owner", "at", "date")


def as_csv(reader: Reader, table: str) -> Iterator[str]:
    with open_tables(reader, named_in(_select_in_order(table))) as db:
        cursor = db.execute(_select_in_order(table))
        columns = [name for name, *_ in cursor.description]
        yield _csv_text([columns])
        for rows in _batches(reader, cursor):
            yield _csv_text(list(map(_as_cell, columns, row, strict=True)) for row in rows)


def as_one_json(reader: Reader) -> Iterator[str]:
    with open_tables(reader, set(COLUMNS)) as db:
        yield from as_json({table: _json_rows(reader, db, table) for table in COLUMNS})


def copy_to(reader: Reader, path: Path) -> None:
    with open_tables(reader, set(COLUMNS)) as db, closing(sqlite3.connect(path)) as copy:
        db.backup(copy)
        copy.execute("pragma application_id = 0")


def _select_in_order(table: str) -> str:
    """Rows in the order of the log, whatever order they were stored in."""
    if table in ("rolls", "awards", "imports", "throws"):
        return f"select t.* from events e join {table} t on t.event = e.id order by e.clock, e.id, t.rowid"
    if table in ("dice", "roll_log"):
        return f"select * from {table}"
    orders = {"events": "clock, id", "sheet_skills": "1, 2", "experience": "1, 2"}
    return f"select * from {table} order by {orders.get(table, '1, rowid')}"


def _batches(reader: Reader, cursor: sqlite3.Cursor) -> Iterator[list[Sequence[object]]]:
    while rows := cursor.fetchmany(ROWS_AT_ONCE):
        # The number of rows is not known, so this only lets the progress bar appear.
        reader.campaign.progress(0, 0)
        yield rows


def _csv_text(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _as_cell(column: str, value: object) -> object:
    """Text that a spreadsheet would run as a formula, or read as a number, gets an apostrophe to mark it as text."""
    if not isinstance(value, str) or (column in _OWN_TEXT and not _FORMULA_START.search(value)):
        return value
    if column in ("dice", "sides", "dropped"):
        # The space keeps 50,100 from being read as one number. A lone face is one, and only Fudge dice have signs.
        value = value.replace(",", ", ")
        return f"'{value}" if value.startswith("-") else value
    return f"'{value}" if _NUMBER_LIKE.fullmatch(value) else _FORMULA_START.sub("'", value)


def _json_rows(reader: Reader, db: sqlite3.Connection, table: str) -> Iterator[Json]:
    # SQLite holds true and false as numbers.
    booleans = [name for name, kind in COLUMNS[table].items() if kind is bool]
    for rows in _batches(reader, db.execute(_select_in_order(table))):
        for values in rows:
            row = dict(zip(COLUMNS[table], values, strict=True))
            yield row | {name: bool(row[name]) for name in booleans if row[name] is not None}
