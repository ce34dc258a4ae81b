"""Finding the campaign that a folder belongs to."""

from contextlib import suppress
from pathlib import Path

from ledger.log import files as log_files
from ledger.refusal import Refusal


def is_campaign(folder: Path) -> bool:
    """Whether the folder has a Rollbook log, which other programs' `log` folders must not pass for."""
    with suppress(OSError):
        if log_files.ATTRIBUTES.encode() in (folder / ".gitattributes").read_bytes():
            return True
    with suppress(OSError, Refusal):
        log_folder = folder / log_files.FOLDER
        for name, stamp in log_files.listing(log_folder).items():
            if stamp.regular:
                _, first_block = next(log_files.blocks(log_folder / name, 0, stamp.size), (0, b""))
                if b'"parents":[' in first_block and b',"sig":"' in first_block:
                    return True
    return False


def find_campaign(start: Path) -> Path | None:
    return next((folder for folder in (start, *start.parents) if is_campaign(folder)), None)
