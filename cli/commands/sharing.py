"""The campaign for other programs: exports and the site."""

import csv
import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from typing import Annotated, Any

from cli.call import Call
from cli.declare import argument, command, option
from cli.files import destination, document, replacing, written
from cli.reply import Reply, plain, prose
from cli.tabulating import tables_of
from cli.terminal import as_json
from cli.typed import Output
from ledger import names
from ledger.refusal import Refusal, counted

FORMATS = ("md", "csv", "json", "sqlite")
FORMULA_MARKS = tuple("=+-@\uff1d\uff0b\uff0d\uff20")


def _inert(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets the apostrophe that marks it as text."""
    runs = isinstance(value, str) and (value.lstrip().startswith(FORMULA_MARKS) or value.startswith(("\t", "\r", "\n")))
    return f"'{value}" if runs else value


def _in_order(table: str) -> str:
    """Rows in the order of the log, whatever order they were stored in."""
    if table in ("rolls", "awards"):
        return f"select t.* from events e join {table} t on t.event = e.id order by e.clock, e.id, t.rowid"
    orders = {"events": "clock, id", "roll_log": "", "sheet_skills": "1, 2", "experience": "1, 2"}
    order = orders.get(table, "1, rowid")
    return f"select * from {table}" + f" order by {order}" * bool(order)


def _csv(call: Call, table: str) -> Iterator[str]:
    with tables_of(call) as db:
        rows = db.execute(_in_order(table))
        batch: list[Any] = [[column[0] for column in rows.description]]
        while batch:
            text = io.StringIO()
            csv.writer(text).writerows([_inert(value) for value in row] for row in batch)
            yield text.getvalue()
            call.shell.progress(0, 0)
            batch = rows.fetchmany(1000)


def _json(call: Call) -> Iterator[str]:
    from projections.tables import COLUMNS

    with tables_of(call) as db:

        def rows(table: str) -> Iterator[dict[str, Any]]:
            kinds = COLUMNS[table]
            for count, row in enumerate(db.execute(_in_order(table))):
                if not count % 1000:
                    call.shell.progress(0, 0)
                cells = zip(kinds.items(), row, strict=True)
                yield {
                    name: bool(value) if kind is bool and value is not None else value for (name, kind), value in cells
                }

        yield from as_json(Reply({table: rows(table) for table in COLUMNS}))


@command(
    "export",
    "reads",
    "export md -o campaign.md",
    "export csv --table rolls -o rolls.csv",
    "export sqlite -o campaign.db",
)
def export(
    call: Call,
    format: Annotated[str, argument("The format.", "md|csv|json|sqlite")],
    table: Annotated[
        str | None, option("For csv: the table or view. By default, events.", "--table", value="NAME")
    ] = None,
    output: Output = None,
) -> Reply:
    """Export the campaign for a wiki, a spreadsheet or Datasette."""
    from projections.tables import COLUMNS, VIEWS

    format = "md" if format.lower() == "markdown" else names.match(format, FORMATS, "format")
    if table and format != "csv":
        raise Refusal("--table goes with csv. The other formats hold everything.", "Leave it out.")
    if format == "md":
        from cli.markdown import campaign_markdown

        return document(call, campaign_markdown(call.view, call.shell.progress), output)
    if format == "csv":
        chunks = _csv(call, names.match(table or "events", [*COLUMNS, *VIEWS], "table"))
        # Excel reads a file with no byte-order mark in the local code page.
        return document(call, chunks, output, encoding="utf-8-sig")
    if format == "json":
        call.json = call.json and output is not None
        return document(call, _json(call), output)
    if output is None:
        raise Refusal("A database cannot be printed.", "Name a file: -o campaign.db")
    path = destination(call, output)
    with replacing(call, path) as draft, tables_of(call) as db, closing(sqlite3.connect(draft)) as copy:
        db.backup(copy)
    return written(path)


@command("report", "reads", "report site", "report site --at session:12")
def report(call: Call, folder: Annotated[str, argument("Where to put the site.", "DIR")]) -> Reply:
    """Build a static site of sheets, sessions, dice and disputes."""
    from cli.site.build import build

    path = destination(call, folder)
    pages = build(call.view, path, call.shell.progress)
    index = path / "index.html"
    return Reply(
        {"folder": str(path), "index": str(index), "pages": pages},
        [prose(f"Wrote {counted(pages, 'page')}. Open {plain(str(index))}")],
    )
