"""Putting a built site in place, without touching a file that an earlier report did not make."""

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from shutil import rmtree

import msgspec

from cli.app.drafts import Draft
from ledger import names
from ledger.log import files as log_files
from ledger.log.envelope import digest
from ledger.refusal import Refusal

# By the name of each file that a report made, its hash. While a report is replacing it, it has both old and new.
type Manifest = dict[str, list[str]]

MANIFEST = ".rollbook-site.json"
_CURE = "Move it away, or name another folder. Nothing was written."


def draft_of_site(folder: Path, kept: set[str]) -> Draft:
    """A draft folder to build in. Its files go into place only if none is in the way.

    The caller fills `kept`, before then, with the names of the files in `folder` that are to stay as they are.
    """
    if os.path.lexists(folder) and not folder.is_dir():
        raise Refusal(f"{folder} is not a folder.", "Name a folder.")
    # Refuse a manifest that no report wrote now, and not after all the pages have been built.
    _read_manifest(folder / MANIFEST)
    nearest = next(existing for existing in (folder, *folder.parents) if existing.is_dir())
    # On Windows, pages would keep the owner-only permissions of a folder that `mkdtemp` made.
    draft = nearest / f".draft-{os.urandom(8).hex()}"
    draft.mkdir()
    discard = partial(rmtree, draft, ignore_errors=True)
    return Draft(draft, folder, partial(_put_in_place, draft, folder, kept), discard)


def _put_in_place(draft: Path, folder: Path, kept: set[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    old = _read_manifest(folder / MANIFEST)

    def is_ours(name: str) -> bool:
        return log_files.stamp(folder / name).regular and _hash(folder / name) in old.get(name, ())

    new = {path.name: [_hash(path)] for path in sorted(draft.iterdir())}
    if foreign := [name for name in new if os.path.lexists(folder / name) and not is_ours(name)]:
        raise Refusal(f"{folder} has {names.listed(foreign)}, which a report did not make as it now is.", _CURE)
    stale = [name for name in old.keys() - new.keys() - kept if os.path.lexists(folder / name) and is_ours(name)]
    # Listing both versions first lets a report that was cut short be run again.
    both = old | {name: old.get(name, []) + hashes for name, hashes in new.items()}
    log_files.create(folder / MANIFEST, msgspec.json.encode(both))
    for name in new:
        (draft / name).replace(folder / name)
    for name in stale:
        (folder / name).unlink()
    new |= {name: old[name] if name in old else [_hash(folder / name)] for name in kept}
    log_files.create(folder / MANIFEST, msgspec.json.encode(new, order="sorted"))


def _read_manifest(path: Path) -> Manifest:
    if not os.path.lexists(path):
        return {}
    if not path.is_symlink():
        with suppress(msgspec.DecodeError):
            listed = msgspec.json.decode(path.read_bytes(), type=Manifest)
            return {name: hashes for name, hashes in listed.items() if re.fullmatch(r"[a-z0-9-]+\.(html|css)", name)}
    raise Refusal(f"{path} is not the list of files that a report leaves.", _CURE)


def _hash(path: Path) -> str:
    # Git may have turned the line ends of a published site to CRLF.
    return digest(path.read_bytes().replace(b"\r\n", b"\n"))
