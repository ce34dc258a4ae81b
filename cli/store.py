"""One campaign's cache file: opening it when it can be trusted, and rebuilding it when not."""

import sqlite3
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

from ledger.log import files as log
from projections import freshness
from projections.cache import Cache
from projections.records import Progress
from projections.sources import Stale

if TYPE_CHECKING:
    from cli.roots import Roots
    from projections.reading import Reading

# What a cache that has gone bad can raise.
SPOILED = (sqlite3.DatabaseError, msgspec.DecodeError, Stale)

code_version = cache(freshness.code_version)


class Sealed:
    """A database that is trusted only while its stamp is the one that it had when we last closed it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.seal = path.with_suffix(".seal")
        self.stamp = b""

    def is_intact(self) -> bool:
        try:
            self.stamp = self.seal.read_bytes()
            return self.stamp == msgspec.json.encode(log.stamp(self.path))
        except FileNotFoundError:
            return False

    def reseal(self) -> None:
        # Without a seal the file is rebuilt, which is all that a failure here can cost.
        with suppress(OSError):
            if (stamp := msgspec.json.encode(log.stamp(self.path))) != self.stamp:
                self.seal.write_bytes(stamp)
                self.stamp = stamp

    def discard(self) -> None:
        self.stamp = b""
        for path in (self.seal, self.path, self.path.with_name(f"{self.path.name}-journal")):
            path.unlink(missing_ok=True)


class Store:
    def __init__(self, home: Path, private: Path, folder: Path, progress: Progress) -> None:
        self.file = Sealed(private / "cache.db")
        self.tables = Sealed(private / "tables.db")
        self.home = home
        self.folder = folder
        self.progress = progress

    @cached_property
    def roots(self) -> "Roots":
        from cli.roots import Roots

        return Roots(self.home, self.folder.parent)

    def read_whole(self, stamps: dict[str, log.Stamp]) -> "Reading":
        from projections.whole import read_whole

        return read_whole(self.folder, stamps, self.roots.choose, self.progress)

    def open(self) -> Cache:
        if self.file.is_intact() and (found := self.catch_up()):
            return found
        # A plain `git pull` in another shell can change the files while they are being read.
        for _ in range(3):
            self.rebuild()
            if found := self.catch_up():
                return found
        raise Stale

    def catch_up(self) -> Cache | None:
        db, found = freshness.connect(self.file.path), None
        try:
            with suppress(*SPOILED):
                found = freshness.catch_up(db, self.folder, code_version(), self.progress)
            return found
        finally:
            if found is None:
                db.close()

    def rebuild(self) -> None:
        stamps = log.listing(self.folder)
        files = {name: freshness.seen(self.folder / name, stamp) for name, stamp in stamps.items()}
        reading = self.read_whole(stamps)
        freshness.require_whole(reading)
        self.roots.remember(reading.root)
        self.discard()
        freshness.rebuild(self.file.path, reading, files, code_version())

    def discard(self) -> None:
        self.file.discard()
        self.tables.discard()
