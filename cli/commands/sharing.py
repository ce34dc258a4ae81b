"""The campaign for other programs: exports and the site."""

from typing import Annotated

from cli.context import CommandContext
from cli.export.files import draft_for
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Output
from cli.render.reply import Reply, prose
from ledger import names
from ledger.refusal import Refusal, counted
lazy from cli.export import markdown, tables
lazy from cli.web.build import build_site
lazy from cli.web.publish import draft_of_site

FORMATS = ("md", "csv", "json", "sqlite")


@command(
    "export",
    "reads",
    "export md -o campaign.md",
    "export csv --table rolls -o rolls.csv",
    "export sqlite -o campaign.db",
)
def export(
    context: CommandContext,
    format: Annotated[str, argument("The format.", "md|csv|json|sqlite")],
    table: Annotated[
        str | None, option("For csv: the table or view. By default, events.", "--table", value="NAME")
    ] = None,
    output: Output = None,
) -> Reply:
    """Export the campaign for a wiki, a spreadsheet or Datasette."""
    format = "md" if format.lower() == "markdown" else names.match(format, FORMATS, "format")
    if table and format != "csv":
        raise Refusal("--table goes with csv. The other formats hold everything.", "Leave it out.")
    if format == "md":
        return context.document(markdown.campaign_markdown(context.reader), output)
    if format == "csv":
        chunks = tables.as_csv(context.reader, names.match(table or "events", tables.NAMES, "table"))
        # Excel reads a file with no byte-order mark in the local code page.
        return context.document(chunks, output, encoding="utf-8-sig")
    if format == "json":
        if output is None:
            # The document is itself one JSON object, so --json has nothing to add.
            context.json = False
        return context.document(tables.as_one_json(context.reader), output)
    if output is None:
        raise Refusal("A database cannot be printed.", "Name a file: -o campaign.db")
    path = context.destination(output)
    with context.drafting(draft_for(context.campaign, path, context.force)) as draft:
        tables.copy_to(context.reader, draft)
    return context.saved(path)


@command("report", "reads", "report site", "report gm-site --npcs", "report site --at session:12")
def report(
    context: CommandContext,
    folder: Annotated[str, argument("Where to put the site.", "DIR")],
    npcs: Annotated[bool, option("Include the NPCs' sheets, numbers and notes.", "--npcs")] = False,
) -> Reply:
    """Build a static site of sheets, sessions, dice and disputes."""
    path, kept = context.destination(folder), set[str]()
    with context.drafting(draft_of_site(path, kept)) as draft:
        pages = build_site(context.reader, draft, path, npcs, kept)
    index = path / "index.html"
    data = {"folder": str(path), "index": str(index), "pages": pages}
    return Reply(data, [prose(f"Wrote {counted(pages, 'page')}. Open {index}")])
