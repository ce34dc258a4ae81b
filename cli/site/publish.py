"""Putting a built site in place, without touching a file that an earlier report did not make."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from ledger import names
from ledger.log import files as log
from ledger.log.envelope import digest
from ledger.refusal import Refusal

MANIFEST = ".rollbook-site.json"
ELSEWHERE = "Move it away, or name another folder. Nothing was written."


def _hash(path: Path) -> str:
    # Git may have turned the line ends of a published site to CRLF.
    return digest(path.read_bytes().replace(b"\r\n", b"\n"))


def _made(folder: Path) -> dict[str, list[str]]:
    """The hashes that each file of ours may have."""
    path = folder / MANIFEST
    if not os.path.lexists(path):
        return {}
    try:
        if not path.is_symlink():
            listed = msgspec.json.decode(path.read_bytes(), type=dict[str, list[str]])
            return {name: hashes for name, hashes in listed.items() if re.fullmatch(r"[a-z0-9-]+\.(html|css)", name)}
    except msgspec.DecodeError:
        pass
    raise Refusal(f"{path} is not the list of files that a report leaves.", ELSEWHERE)


@contextmanager
def publishing(folder: Path) -> Iterator[Path]:
    """A draft folder to build in. Its files go into place only if none is in the way."""
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file.", "Name a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    made = _made(folder)

    def is_ours(name: str) -> bool:
        return log.stamp(folder / name).regular and _hash(folder / name) in made.get(name, ())

    with TemporaryDirectory(prefix=".draft-", dir=folder) as temporary:
        yield Path(temporary)
        new = {path.name: [_hash(path)] for path in sorted(Path(temporary).iterdir())}
        if foreign := [name for name in new if os.path.lexists(folder / name) and not is_ours(name)]:
            raise Refusal(f"{folder} has {names.listed(foreign)}, which a report did not make as it now is.", ELSEWHERE)
        stale = [name for name in made.keys() - new.keys() if os.path.lexists(folder / name) and is_ours(name)]
        # Listing both versions first lets a report that was cut short be run again.
        log.create(
            folder / MANIFEST, msgspec.json.encode(made | {name: [*made.get(name, ()), *new[name]] for name in new})
        )
        for name in new:
            Path(temporary, name).replace(folder / name)
        for name in stale:
            (folder / name).unlink()
        log.create(folder / MANIFEST, msgspec.json.encode(new))
