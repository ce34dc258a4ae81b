"""Keeping the cache true to the log: noticing change, catching up, and rebuilding."""

import os
import sqlite3
import time
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec

import ledger
from ledger.log import files as log
from ledger.log.envelope import FORMAT
from ledger.refusal import counted
from projections.cache import Cache, Head, Seen
from projections.records import Progress
from projections.saving import save, save_head
from projections.sources import Damaged, Sources

if TYPE_CHECKING:
    from projections.reading import Reading

# A file changed twice within one tick of its file system's clock keeps its stamp. FAT ticks every 2 s.
SETTLING = 2_500_000_000
LATELY = 32

Stamps = dict[str, log.Stamp]
Ranges = dict[str, tuple[int, int]]


def code_version() -> str:
    """Changes whenever the code that builds the cache does."""
    folders, found = [os.path.dirname(ledger.__file__), os.path.dirname(__file__)], []
    while folders:
        for entry in os.scandir(folders.pop()):
            if entry.name.endswith(".py"):
                found.append((entry.name, entry.stat().st_size, entry.stat().st_mtime_ns))
            elif entry.name != "__pycache__" and entry.is_dir():
                folders.append(entry.path)
    return sha256(repr(sorted(found)).encode()).hexdigest()


def hash_of(path: Path, size: int) -> tuple[str, bool]:
    """The hash of a file's first bytes, and whether they end with a whole line."""
    hash, block = sha256(), b"\n"
    with path.open("rb") as file:
        for start in range(0, size, log.FILE_SIZE):
            hash.update(block := file.read(min(log.FILE_SIZE, size - start)))
    return hash.hexdigest(), block.endswith(b"\n")


def seen(path: Path, stamp: log.Stamp) -> Seen:
    settled = time.time_ns() - max(stamp.modified, stamp.changed) > SETTLING
    return Seen(stamp, hash_of(path, stamp.size)[0] if stamp.regular else "", settled)


def growth(folder: Path, files: dict[str, Seen], stamps: Stamps) -> Ranges | None:
    """The bytes that are new since some files were seen, or None if any old byte has changed. Updates `files`."""
    if not files.keys() <= stamps.keys():
        return None
    ranges = {}
    for name, stamp in stamps.items():
        old = files.get(name)
        if old and old.settled and old.stamp == stamp:
            continue
        new = files[name] = seen(folder / name, stamp)
        if old is None:
            ranges[name] = 0, stamp.size
        elif new.hash != old.hash:
            if not (stamp.regular and old.stamp.regular) or hash_of(folder / name, old.stamp.size) != (old.hash, True):
                return None
            ranges[name] = old.stamp.size, stamp.size
    return ranges


def _quiet(head: Head, stamps: Stamps) -> str:
    others = [item for item in stamps.items() if item[0] not in head.files]
    return sha256(msgspec.msgpack.encode(others)).hexdigest()


def news(db: sqlite3.Connection, folder: Path, head: Head) -> Ranges | None:
    """The growth of the whole log. A command usually reads and writes the entries of a few files, however many."""
    stamps = log.listing(folder)
    if len(head.files) <= LATELY and _quiet(head, stamps) == head.quiet:
        return growth(folder, head.files, {name: stamps[name] for name in head.files if name in stamps})
    row = db.execute("select value from memos where key = 'files'").fetchone()
    files = (msgspec.json.decode(row[0], type=dict[str, Seen]) if row else {}) | head.files
    ranges = growth(folder, files, stamps)
    head.files = {name: one for name, one in files.items() if not one.settled}
    head.quiet = _quiet(head, stamps)
    db.execute("insert or replace into memos values ('files', ?)", (msgspec.json.encode(files),))
    return ranges


def connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)
    db.execute("pragma synchronous = normal")
    return db


def catch_up(db: sqlite3.Connection, folder: Path, code: str, progress: Progress) -> Cache | None:
    """The cache, brought up to date, if the log has only grown by sound lines."""
    (stored,) = db.execute("select value from head").fetchone()
    head = msgspec.json.decode(stored, type=Head)
    db.execute("begin")
    if head.code != code or (spans := news(db, folder, head)) is None:
        return None
    cache = Cache(db, head, Sources(folder, list(head.names)))
    if spans:
        from projections.reading import Reading
        from projections.screening import Screen

        # LoggedEvent this much, starting again is quicker.
        if sum(end - start for start, end in spans.values()) > 2**18 + 40 * head.count:
            return None
        reading = Reading(cache.replay, progress, head.root)
        try:
            ordered = reading.in_order(spans)
            reading.read(ordered, Screen(folder, None).blocks(ordered))
            arrived = list(cache.replay.ancestry.unsaved())
            # An orphan is taken to have seen every earlier event, so one more of those changes its past.
            early = any(one.clock < head.orphan_clock or one.id in head.lost for one in arrived)
            early |= any(one.type == "repair" for one in cache.replay.revised)
            if reading.flaws or early or cache.replay.present.table.format > FORMAT or reading.forgeries():
                return None
        finally:
            reading.sources.close()
        save(db, head, cache.replay, cache.basis_numbers)
    if msgspec.json.encode(head) != stored:
        save_head(db, head)
    db.execute("commit")
    return cache


def require_whole(reading: "Reading") -> None:
    """Refuse a log that is damaged, or that a later Rollbook has taken over."""
    from ledger.events.campaign import Newer

    if reading.replay.system and (version := reading.replay.present.table.format) > FORMAT:
        raise Newer(version)
    if damage := reading.damage():
        file, line = reading.sources.position(damage[0].place)
        more = f" ({counted(len(damage) - 1, 'more problem')} after it.)" if len(damage) > 1 else ""
        cause = f"The log is damaged at {file}, line {line}: {damage[0].problem}.{more}"
        raise Damaged(cause, "Put it right: rollbook repair")
    if not reading.replay.system:
        raise Damaged("The log has no events.", "Bring them back from git: rollbook repair")


def rebuild(path: Path, reading: "Reading", files: dict[str, Seen], code: str) -> None:
    from projections.schema import create_indexes, create_tables

    lost = sorted({flaw.hash for flaw in reading.flaws if flaw.missing})
    head = Head(code, reading.root, reading.replay.system, files, orphan_clock=reading.orphan_clock, lost=lost)
    db = connect(path)
    try:
        # Nothing is trusted until the head is in, so the load itself needs no journal.
        db.executescript("pragma journal_mode = off; pragma synchronous = off; pragma cache_size = -4000")
        create_tables(db)
        db.execute("begin")
        save(db, head, reading.replay, {})
        db.execute("commit")
        create_indexes(db)
        db.executescript("pragma journal_mode = delete; pragma synchronous = normal")
        save_head(db, head)
    finally:
        db.close()
