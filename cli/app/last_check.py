"""What git looked like when the log was last checked against it. Every command reads this, so it runs no git."""

from collections.abc import Iterable
from pathlib import Path

import msgspec
from msgspec import Struct

from ledger.log.files import Stamp, stamp
from projections.cache.database import Cache

# It is kept in the cache, and so is forgotten whenever the log's files do anything but grow.
_MEMO = "git"


class Checked(Struct):
    # The files by which git knows its HEAD, each with its stamp if it exists.
    stamps: dict[bytes, Stamp | None]
    # A commit whose history has no event that the log lacks, and whether a partial clone could read all of it.
    commit: str = ""
    is_thorough: bool = True
    # Whether the log lacks events that this clone wrote, as on another branch, and a hash of the refs at that time.
    has_absent: bool = False
    refs: str = ""

    def is_current(self) -> bool:
        return not self.has_absent and all(_stamp_if_there(path) == was for path, was in self.stamps.items())


def stamps_of(paths: Iterable[Path]) -> dict[bytes, Stamp | None]:
    return {bytes(path): _stamp_if_there(bytes(path)) for path in paths}


def _stamp_if_there(path: bytes) -> Stamp | None:
    try:
        return stamp(path)
    except OSError:
        return None


def last_checked(cache: Cache) -> Checked | None:
    stored = cache.memo(_MEMO)
    return msgspec.msgpack.decode(stored, type=Checked) if stored else None


def remember_checked(cache: Cache, checked: Checked) -> None:
    cache.remember(_MEMO, msgspec.msgpack.encode(checked))
