"""Telling which tool a file came from, by what is in it."""

import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path

from cli.app.importing import foundry, spreadsheet
from cli.app.importing.found import Contents
from ledger import limits
from ledger.refusal import Input, Refusal, leave_out
from projections.replay.records import Progress
lazy from cli.app.importing import roll20

_WHAT_TO_GIVE = "Give a Foundry world's folder, a saved Roll20 archive, or a CSV file."


def read(path: Path, columns: Mapping[str, str], die: int | None, progress: Progress) -> Contents:
    """`columns` and `die` are for a spreadsheet."""
    database = foundry.database_in(path) if path.is_dir() else path
    if database is None or not (database.is_dir() or database.is_file()):
        cause = f"{path} has no chat database in it." if path.is_dir() else f"There is no file {path}."
        raise Refusal(cause, _WHAT_TO_GIVE)
    if database.stat().st_size > limits.ARCHIVE:
        raise Refusal(f"{path} is over the limit of {limits.ARCHIVE:,} bytes.", "Import it in parts.")
    source = foundry.SOURCE if path.is_dir() else _source_of(path)
    if source == spreadsheet.SOURCE:
        return spreadsheet.read(path, columns, die, progress)
    if columns or die is not None:
        option = "column" if columns else "die"
        raise Refusal((Input(option), f" is for a spreadsheet, and this is from {source}."), leave_out(option))
    if source == foundry.SOURCE:
        read_database = foundry.read_leveldb if database.is_dir() else foundry.read_lines
        return Contents(source, read_database(database, progress))
    return Contents(source, roll20.read(path, progress))


def _source_of(path: Path) -> str:
    with path.open("rb") as file:
        start = file.read(4096).removeprefix(BOM_UTF8).lstrip()
    if re.match(rb'\{\s*"', start):
        return foundry.SOURCE
    return roll20.SOURCE if re.match(rb"<[!a-zA-Z]", start) else spreadsheet.SOURCE
