"""What an import brought in, and what it left out."""

from collections.abc import Iterator

import msgspec

from cli.app.importing.importer import Imported
from cli.render.events import id_span
from cli.render.reply import Block, Grid, Json, Span, hint, line, prose
from ledger.facts import short_id
from ledger.refusal import counted
from projections.reports.statistics import UNNAMED

# How many speakers, and how many rolls that cannot be read, are listed outside a dry run.
LISTED = 15


def import_json(result: Imported) -> Json:
    return {
        "id": result.id,
        "source": result.source,
        "imported": _count(result),
        "already": result.already,
        "private": result.private,
        "unreadable": len(result.unreadable),
        "speakers": msgspec.to_builtins(result.speakers),
        "problems": msgspec.to_builtins(result.unreadable),
    }


def _count(result: Imported) -> int:
    return sum(speaker.rolls for speaker in result.speakers)


def import_blocks(result: Imported, is_dry_run: bool) -> Iterator[Block]:
    most = None if is_dry_run else LISTED
    id: list[Span] = ["  ", id_span(result.id)] if result.id else []
    yield line((f"Imported {counted(_count(result), 'roll')}", "strong"), f" from {result.source}", *id)
    if result.speakers:
        rows = [[one.name or UNNAMED, one.character or "", f"{one.rolls:,}"] for one in result.speakers[:most]]
        yield Grid(["Speaker", "Character here", ">Rolls"], rows)
        yield from _more(len(result.speakers) - len(rows))
    if result.already:
        yield prose(f"Already here: {counted(result.already, 'roll')}. To read those differently, undo their import.")
    if result.private:
        yield prose(f"Left out: {counted(result.private, 'private roll')}. With --private, all could read them.")
    if result.unreadable:
        yield prose((f"Could not be read: {counted(len(result.unreadable), 'roll')}", "warn"))
        yield from (prose(f"{one.place}: {one.problem}", indent=2) for one in result.unreadable[:most])
        yield from _more(len(result.unreadable) - len(result.unreadable[:most]))
    if result.reading:
        yield hint(f"It read {result.reading}. To change that, see --column and --die.", indent=0)
    if result.id:
        yield hint("See how the dice fell: rollbook stats", indent=0)
        yield hint(f"Take it all back: rollbook undo {short_id(result.id)}", indent=0)
    elif is_dry_run and any(not speaker.character for speaker in result.speakers):
        yield hint('To give a speaker\'s rolls to a character: --as "SPEAKER=CHARACTER"', indent=0)


def _more(count: int) -> Iterator[Block]:
    if count:
        yield hint(f"and {count:,} more, which --dry-run and --json list")
