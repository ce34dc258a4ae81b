"""Sheets, and the reasons for their numbers."""

from typing import Annotated

from cli.app import sheets
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Characters, OneCharacter, Output
from cli.render.reply import Json, Reply
from cli.render.sheets import changes_reply, explanation_reply, party_reply, sheet_json, sheets_blocks
from ledger import limits
from ledger.refusal import Refusal
lazy from ledger.packs.loading import to_toml

DEFAULT_LIMIT = "20"


@command("sheet", "reads", "sheet Ragnar", "sheet Ragnar --at session:2", "sheet Ragnar --toml -o ragnar.toml")
def sheet(
    context: CommandContext,
    name: Characters,
    in_full: Annotated[bool, option("Also show the numbers that an NPC has by default.", "--all")] = False,
    toml: Annotated[bool, option("As a paper sheet, which `new --from` reads.", "--toml")] = False,
    output: Output = None,
) -> Reply:
    """Show a character's sheet."""
    if toml:
        return context.document([to_toml(sheets.paper_sheet(context.reader, name))], output)
    found = sheets.character_sheets(context.reader, name, in_full)
    if output:
        raise Refusal("-o saves the paper form of a sheet.", "Add --toml, or see: rollbook export md")
    data: Json = sheet_json(found[0]) if len(found) == 1 else {"characters": map(sheet_json, found)}
    return Reply(data, sheets_blocks(found))


@command("party", "reads", "party")
def party(context: CommandContext) -> Reply:
    """Show everyone in play, with counters and conditions."""
    return party_reply(sheets.party(context.reader))


@command("why", "reads", "why Ragnar Swimming", "why Ragnar Athletics EP", "why Gru HP")
def why(
    context: CommandContext,
    name: OneCharacter,
    target: Annotated[list[str], argument("Any number on the sheet.", "TARGET", completers.figures)],
    limit: Annotated[
        str, option(f"Show the last N steps, {DEFAULT_LIMIT} unless told. 0 is all.", "--limit", value="N")
    ] = DEFAULT_LIMIT,
) -> Reply:
    """Explain a number on a sheet, event by event."""
    latest = limits.whole_number(limit, "--limit")
    return explanation_reply(sheets.explain(context.reader, name, " ".join(target), latest if latest > 0 else None))


@command("diff", "reads", "diff Ragnar session:1", "diff Ragnar session:1 session:3")
def diff(
    context: CommandContext,
    name: OneCharacter,
    start: Annotated[str, argument("The earlier point, as a REF.", "FROM", completers.refs)],
    end: Annotated[str | None, argument("The later point. By default, now.", "[TO]", completers.refs)] = None,
) -> Reply:
    """Show how a sheet changed between two points."""
    return changes_reply(sheets.compare(context.reader, name, start, end), start, end or context.at or "now")
