"""One campaign's cache file: opening it, catching it up with the log, and rebuilding it when it cannot be trusted."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from ledger.log import files as log_files
from ledger.refusal import Refusal, action, counted
from projections.cache.database import Cache
from projections.cache.head import Head, load_head, save_head
from projections.cache.invalidation import Appended, appended_ranges, code_version, look_at
from projections.cache.sealed import SealedFile
from projections.cache.writer import save
from projections.replay.log_index import LogIndex, StaleCache
from projections.replay.records import Progress
lazy from projections.cache.schema import create_indexes, create_tables
lazy from projections.replay.lines import read_batches
lazy from projections.replay.reader import LogReader

# What a cache that has gone bad can raise.
CACHE_ERRORS = (sqlite3.DatabaseError, msgspec.DecodeError, StaleCache)
# Catching up is quicker than starting again for this many new bytes, and this many more for each saved event.
CATCH_UP_BYTES, CATCH_UP_BYTES_PER_EVENT = 256 * 1024, 40


class Damaged(Refusal):
    """The log has a bad line or a missing event, so nothing is shown from it."""


class CacheFile:
    def __init__(
        self, private: Path, log_folder: Path, replay_all: Callable[[dict[str, log_files.Stamp]], LogReader]
    ) -> None:
        """`replay_all` replays these log files from their bytes."""
        self.database = SealedFile(private / "cache.db")
        # The tables that `query` reads, which are filled from the cache and go when it does.
        self.tables = SealedFile(private / "tables.db")
        self.log_folder = log_folder
        self.replay_all = replay_all

    def open(self, progress: Progress) -> Cache:
        if self.database.is_intact() and (cache := self._caught_up(progress)):
            return cache
        # A plain `git pull` in another shell can change the files while they are being read.
        for _ in range(3):
            self.rebuild()
            if cache := self._caught_up(progress):
                return cache
        raise StaleCache

    def discard(self) -> None:
        self.database.discard()
        self.tables.discard()

    def rebuild(self) -> None:
        stamps = log_files.listing(self.log_folder)
        files = {name: look_at(self.log_folder / name, stamp) for name, stamp in stamps.items()}
        reader = self.replay_all(stamps)
        self.discard()
        lost = sorted({flaw.hash for flaw in reader.flaws if flaw.is_missing})
        head = Head(
            code_version(), reader.root, reader.graph.system, files, orphan_clock=reader.orphan_clock, lost=lost
        )
        head.has_copies = reader.has_copies
        with closing(self._connect()) as db:
            # Nothing is trusted until the head is in, so the load itself needs no journal.
            db.executescript("pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -4000")
            create_tables(db)
            db.execute("begin")
            save(db, head, reader.replay, (), {})
            db.execute("commit")
            create_indexes(db)
            db.executescript("pragma journal_mode = delete; pragma synchronous = normal")
            save_head(db, head)

    def _connect(self) -> sqlite3.Connection:
        db = sqlite3.connect(self.database.path, isolation_level=None)
        db.execute("pragma synchronous = normal")
        return db

    def _caught_up(self, progress: Progress) -> Cache | None:
        db, cache = self._connect(), None
        try:
            with suppress(*CACHE_ERRORS):
                cache = _catch_up(db, self.log_folder, progress)
            return cache
        finally:
            if cache is None:
                db.close()


def require_undamaged(reader: LogReader) -> None:
    """Refuse a log that is damaged, or that a later Rollbook has taken over."""
    reader.require_readable()
    if damage := reader.damage():
        file, line = reader.graph.index.position(damage[0].place)
        more = f" ({counted(len(damage) - 1, 'more problem')} after it.)" if len(damage) > 1 else ""
        cause = (f"The log is damaged at {file}, line {line}: ", *damage[0].problem, f".{more}")
        raise Damaged(cause, ("Put it right: ", action("repair")))
    if not reader.graph.system:
        raise Damaged("The log has no events.", ("Bring them back from git: ", action("repair")))


def _catch_up(db: sqlite3.Connection, folder: Path, progress: Progress) -> Cache | None:
    """The cache, brought up to date, if the log has only grown by sound lines."""
    head = load_head(db)
    stored = msgspec.json.encode(head)
    db.execute("begin")
    appended = appended_ranges(db, folder, head) if head.code == code_version() else None
    if appended is None:
        return None
    cache = Cache(db, head, LogIndex(folder, list(head.file_names)))
    if appended and not _take_in(cache, appended, progress):
        return None
    if msgspec.json.encode(head) != stored:
        save_head(db, head)
    db.execute("commit")
    return cache


def _take_in(cache: Cache, appended: Appended, progress: Progress) -> bool:
    """Replay and save the new lines. Returns False, with nothing saved, where only a rebuild will do."""
    head, replay, index = cache.head, cache.replay, cache.graph.index
    new_bytes = sum(end - start for start, end in appended.values())
    if new_bytes > CATCH_UP_BYTES + CATCH_UP_BYTES_PER_EVENT * head.event_count:
        return False
    reader = LogReader(replay, head.root)
    with closing(index):
        ranges = reader.in_order(appended)
        reader.read(ranges, read_batches(index.folder, ranges), progress)
        revised = replay.settle()
        if reader.flaws or reader.forgeries() or replay.present.table.too_new:
            return False
    # An orphan is taken to have seen every earlier event, so one more of those changes its past.
    if any(record.clock < head.orphan_clock or record.id in head.lost for record in cache.graph.ancestry.unsaved()):
        return False
    # Whether a repair stands decides what is damage, which only a full reading knows.
    if any(record.type == "repair" for record in revised):
        return False
    head.has_copies |= reader.has_copies
    save(cache.db, head, replay, revised, cache.metadata_numbers)
    return True
