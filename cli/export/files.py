"""Files that a command makes for its user."""

from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path

from cli.app import home, identity
from cli.app.campaign import Campaign
from ledger.log import files as log_files
from ledger.refusal import Refusal


def outside_own_files(campaign: Campaign, path: Path, typed: str) -> Path:
    """The path in full, unless it leads into the log or to the person's key."""
    path = path.resolve()
    if path.is_relative_to(campaign.log_folder) or path.is_relative_to(identity.key_path(campaign.home).parent):
        raise Refusal(f"{typed} is among Rollbook's own files.", "Choose another place.")
    return path


@contextmanager
def replacing(campaign: Campaign, path: Path, force: bool) -> Iterator[Path]:
    """A draft that takes the file's place once it is whole, unless that would lose someone's work."""
    if not path.parent.is_dir() or (path.exists() and not path.is_file()):
        raise Refusal(f"{path} cannot be written as a file.", "Name a file in a folder that exists.")
    # The receipt holds the hash of what Rollbook last wrote there.
    receipt = campaign.private / f"wrote-{home.name_for(path)}"
    last_written = receipt.read_text("ascii", "replace") if receipt.exists() else ""
    if path.exists() and path.stat().st_size and not force and _hash(path) != last_written:
        raise Refusal(f"{path} exists, and is not as Rollbook left it.", "Name another file, or add --force.")
    draft = log_files.draft_of(path)
    try:
        yield draft
        receipt.write_text(_hash(draft))
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
