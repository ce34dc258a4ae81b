"""Importing a file's rolls, whole or not at all."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Writer
from cli.app.importing import formats, repeats, spreadsheet
from cli.app.importing.found import Found, Unreadable
from ledger import limits, names
from ledger.events.imports import Import
from ledger.facts import Facts
from ledger.refusal import Refusal
from ledger.rights import require_gm
from projections.reports import characters
from projections.reports.characters import AnyCharacter


class ImportRequest(Struct, frozen=True, kw_only=True):
    path: Path
    cast: Mapping[str, str] = {}  # the name of the character that each of some speakers is
    with_private: bool = False
    # For a spreadsheet: the heading of each of some fields, the sides of its die, and what its repeated rows are.
    columns: Mapping[str, str] = {}
    die: int | None = None
    overlap: repeats.Overlap | None = None


class Speaker(Struct, frozen=True):
    name: str
    character: str | None
    rolls: int


class Imported(Struct, kw_only=True):
    """The counts are of rolls."""

    source: str
    id: str | None = None  # of the event to undo, if one was written
    speakers: list[Speaker] = []  # of the new rolls, those with the most first
    already: int = 0
    private: int = 0
    unreadable: list[Unreadable] = []
    reading: str = ""  # how a spreadsheet's columns were taken


def import_rolls(writer: Writer, request: ImportRequest) -> Imported:
    require_gm(writer.view.table, writer.author, "import rolls")
    result, rolls = _read(writer, request)
    cast = _cast(writer, {found.roll.speaker for found in rolls}, request.cast)
    rolls = _only_new(writer, request, result, rolls)
    for name, count in Counter(found.roll.speaker for found in rolls).most_common():
        result.speakers.append(Speaker(name, cast[name].name if name in cast else None, count))
    if rolls and not writer.dry_run:
        file = request.path.resolve().name.encode(errors="replace").decode()[: limits.NAME]
        result.id = _write(writer, Import(source=result.source, file=file, count=len(rolls)), rolls, cast)
    return result


def _read(writer: Writer, request: ImportRequest) -> tuple[Imported, list[Found]]:
    source, contents, reading = formats.read(request.path, request.columns, request.die, writer.campaign.progress)
    result, rolls = Imported(source=source, reading=reading), []
    for found in contents:
        if isinstance(found, Unreadable):
            result.unreadable.append(found)
        else:
            rolls.append(found)
        if len(rolls) + len(result.unreadable) > limits.IMPORTED:
            raise Refusal(f"One import takes at most {limits.IMPORTED:,} rolls.", "Import the file in parts.")
    if result.unreadable and not rolls:
        first = result.unreadable[0]
        cure = "Check that it is a Foundry world's chat, a saved Roll20 archive, or a CSV file with a roll in each row."
        raise Refusal(f"No roll in {request.path.name} can be read. At {first.place}: {first.problem}", cure)
    return result, rolls


def _only_new(writer: Writer, request: ImportRequest, result: Imported, rolls: list[Found]) -> list[Found]:
    """The rolls that are to come in. Those left out, as private or as here already, are counted in `result`."""
    allowed = rolls if request.with_private else [found for found in rolls if not found.is_private]
    earlier = repeats.earlier_imports(writer.view, result.source).values()
    if result.source == spreadsheet.SOURCE:
        new = repeats.new_rows(allowed, earlier, request.overlap)
    else:
        new = repeats.new_messages(allowed, earlier)
    result.private, result.already = len(rolls) - len(allowed), len(allowed) - len(new)
    return new


def _cast(writer: Writer, speakers: set[str], given: Mapping[str, str]) -> dict[str, AnyCharacter]:
    """The character that each speaker is: as given, or else the one with just that name, in play if there is one."""
    everyone = sorted(characters.everyone(writer.view), key=lambda character: not character.retired)
    by_name = {names.loose(character.name): character for character in everyone}
    for typed, name in given.items():
        if not any(names.alike(typed, speaker) for speaker in speakers):
            raise names.unknown(typed, sorted(filter(None, speakers)), "speaker")
        by_name[names.loose(typed)] = writer.character(name)
    return {speaker: by_name[names.loose(speaker)] for speaker in speakers if names.loose(speaker) in by_name}


def _write(writer: Writer, request: Import, rolls: list[Found], cast: dict[str, AnyCharacter]) -> str:
    """Write the import and its rolls, and return its id. `rolls` is emptied on the way, to save memory."""
    campaign = writer.campaign

    def events(batch: str) -> Iterator[tuple[Facts, str]]:
        rolls.reverse()
        while rolls:
            campaign.progress(request.count - len(rolls), request.count)
            found = rolls.pop()
            who = cast[found.roll.speaker].id if found.roll.speaker in cast else ""
            yield replace(found.roll, batch=batch, source=request.source, who=who), found.note

    with campaign.batch():
        header = writer.record(request).event.record
        campaign.follow(header, events(header.id))
    # The next command would otherwise have all these to replay.
    campaign.catch_up()
    return header.id
