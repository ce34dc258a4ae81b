"""Files that a command makes for its user."""

import os
from hashlib import file_digest
from pathlib import Path

from cli.app import home, identity
from cli.app.campaign import Campaign
from cli.app.drafts import Draft
from ledger.log import files as log_files
from ledger.refusal import Refusal


def outside_own_files(campaign: Campaign, path: Path, typed: str) -> Path:
    """The path in full. Refuse one that leads into the log or to the person's key."""
    path = home.real_path(path)
    if path.is_relative_to(campaign.log_folder) or path.is_relative_to(identity.key_path(campaign.home).parent):
        raise Refusal(f"{typed} is among Rollbook's own files.", "Choose another place.")
    return path


def draft_for(campaign: Campaign, path: Path, force: bool) -> Draft:
    """A draft that takes the file's place once it is whole, unless that would lose someone's work."""
    if not path.parent.is_dir() or (os.path.lexists(path) and not path.is_file()):
        raise Refusal(f"{path} cannot be written as a file.", "Name a file in a folder that exists.")
    # The receipt holds the hashes of what Rollbook may have left there.
    receipt = campaign.private / f"wrote-{home.name_for(path)}"
    ours = receipt.read_text("ascii", "replace").split() if receipt.exists() else []
    present = [_hash(path)] if path.exists() and path.stat().st_size else []
    if present and not force and present[0] not in ours:
        raise Refusal(f"{path} exists, and is not as Rollbook left it.", "Name another file, or add --force.")
    draft = log_files.draft_of(path)

    def put_in_place() -> None:
        # The old hash stays in the receipt, as the replacement fails on Windows while a program has the file open.
        receipt.write_text(" ".join([*(hash for hash in present if hash in ours), _hash(draft)]))
        draft.replace(path)

    return Draft(draft, path, put_in_place, discard=lambda: draft.unlink(missing_ok=True))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
