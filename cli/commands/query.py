"""SQL over the documented tables."""

import sqlite3
import time
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from cli.call import Call
from cli.declare import argument, command
from cli.reply import BLANK, Block, Grid, Line, Reply, line, prose
from cli.tabulating import tables_of
from ledger.refusal import Refusal

QUERY_SECONDS = 10
QUERY_ROWS = 1_000_000
QUERY_BYTES = 1024 * 1024
GRID_ROWS, GRID_COLUMNS = 200, 6
# sqlite-utils wraps each query in a savepoint.
_READING = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_SAVEPOINT,
)


def _rows(db: sqlite3.Connection, sql: str) -> Iterator[dict[str, Any]]:
    from sqlite_utils import Database

    from projections.tables import COLUMNS, VIEWS

    tables, deadline = Database(db, execute_plugins=False), time.monotonic() + QUERY_SECONDS
    db.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in _READING else sqlite3.SQLITE_DENY)
    db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
    db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, QUERY_BYTES)
    try:
        for count, row in enumerate(tables.query(sql)):
            if count == QUERY_ROWS:
                raise Refusal(f"A query gives at most {QUERY_ROWS:,} rows.", "Add a `limit`.")
            yield {name: value.hex() if isinstance(value, bytes) else value for name, value in row.items()}
    except (sqlite3.Error, ValueError) as error:
        if time.monotonic() > deadline:
            raise Refusal(
                f"The query ran for over {QUERY_SECONDS} seconds.", "Narrow it, or use `export sqlite`."
            ) from None
        cause = "`query` only reads." if "authoriz" in str(error) else f"The query failed: {error}."
        raise Refusal(cause, f"Write one select over {', '.join([*COLUMNS, *VIEWS])}.") from None


@command("query", "reads", 'query "select character, skill, count(*) as n from roll_log group by 1, 2"')
def query(call: Call, sql: Annotated[str, argument("One select.", "SQL")]) -> Reply:
    """Ask the campaign's tables a question, in SQL."""

    def rows() -> Iterator[dict[str, Any]]:
        with tables_of(call) as db:
            yield from _rows(db, sql)

    def blocks() -> Iterator[Block]:
        found = rows()
        first = list(islice(found, GRID_ROWS + 1))
        if not first:
            yield prose("No rows.")
        elif len(first) <= GRID_ROWS and len(first[0]) > GRID_COLUMNS:
            width = max(map(len, first[0]))
            for row in first:
                cells = ((name.ljust(width), "" if value is None else value) for name, value in row.items())
                yield from (*(Line([(name, "dim"), f"  {value}"], width + 2) for name, value in cells), BLANK)
        elif len(first) <= GRID_ROWS:
            headings = [f"{'>' * isinstance(value, int | float)}{name}" for name, value in first[0].items()]
            yield Grid(headings, [["" if value is None else str(value) for value in row.values()] for row in first])
        else:
            yield line((" | ".join(first[0]), "dim"))
            for batch in (first, found):
                yield from (
                    line(" | ".join("" if value is None else str(value) for value in row.values())) for row in batch
                )

    return Reply({"rows": rows()}, blocks())
