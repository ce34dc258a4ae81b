"""Bringing in rolls from another tool."""

from typing import Annotated

from cli.app.importing import spreadsheet
from cli.app.importing.importer import ImportRequest, import_rolls
from cli.app.importing.repeats import Overlap
from cli.context import CommandContext
from cli.parsing.declare import argument, command, option
from cli.render.imports import import_blocks, import_json
from cli.render.reply import Reply
from ledger import limits, names
from ledger.refusal import Refusal

_OVERLAPS: dict[str, Overlap] = {"same": "same", "new": "new"}


@command(
    "import",
    "writes",
    "import worlds/our-game --dry-run",
    'import "Chat Log.html" --as "Ann W.=Ragnar"',
    "import rolls.csv --column face=Rolled --die d20",
    in_scripts=False,
)
def import_file(
    context: CommandContext,
    path: Annotated[str, argument("A Foundry world, a saved Roll20 archive, or a CSV file.", "PATH")],
    cast: Annotated[
        list[str] | None, option("Whose rolls a speaker's are. Repeat it for more.", "--as", value="SPEAKER=CHARACTER")
    ] = None,
    private: Annotated[bool, option("Bring whispered and blind rolls too, for all to read.", "--private")] = False,
    columns: Annotated[
        list[str] | None,
        option(f"CSV: the column for {names.listed(spreadsheet.HEADINGS, 'or')}.", "--column", value="FIELD=HEADING"),
    ] = None,
    die: Annotated[
        str | None, option("CSV: the die that the faces are of, d20 unless told.", "--die", value="DIE")
    ] = None,
    overlap: Annotated[
        str | None, option("CSV: what rows are that an earlier file had too.", "--overlap", value="same|new")
    ] = None,
) -> Reply:
    """Bring in old rolls from Foundry, Roll20 or a spreadsheet (GM)."""
    fields = [_pair(word, word.partition("="), "--column", "face=Natural") for word in columns or ()]
    request = ImportRequest(
        path=context.environment.path(path),
        cast=dict(_pair(word, word.rpartition("="), "--as", '"Ann W.=Ragnar"') for word in cast or ()),
        with_private=private,
        columns={names.match(field, spreadsheet.HEADINGS, "field"): heading for field, heading in fields},
        die=None if die is None else spreadsheet.sides_of(die),
        overlap=None if overlap is None else _OVERLAPS[names.match(overlap, _OVERLAPS, "answer")],
    )
    result = import_rolls(context.writer, request)
    return context.written(import_json(result), import_blocks(result, context.dry_run))


def _pair(word: str, parts: tuple[str, str, str], option_name: str, example: str) -> tuple[str, str]:
    left, _, right = (part.strip() for part in parts)
    if not (left and right):
        raise Refusal(f"{option_name} needs two names, not '{word[: limits.NAME]}'.", f"Write it like {example}.")
    return left, right
