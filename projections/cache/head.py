"""The one row that says what the cache was built from, and how far it has got."""

import sqlite3

import msgspec
from msgspec import Struct

from ledger.log.files import Stamp
from projections.replay.records import OrderKey, VectorClock


class SeenFile(Struct, array_like=True):
    """A log file as the cache last saw it."""

    stamp: Stamp
    hash: str
    is_at_rest: bool  # whether the stamp was old enough for any later change to alter it


class Head(Struct):
    code: str  # a hash that stands for the version of the code
    root: str  # the id of the campaign's first event
    system: str
    recent_files: dict[str, SeenFile]  # those that changed lately. The rest are kept in a memo
    other_files: str = ""  # a hash of the stamps of the rest
    file_names: list[str] = []  # in the order of their numbers in a `LogIndex`
    heads: list[str] = []
    tips: VectorClock = {}
    latest: dict[str, OrderKey] = {}  # each author's last event, by their public key
    event_count: int = 0
    segment_count: int = 0
    any_void: bool = False
    has_copies: bool = False  # whether any line is in the log twice
    orphan_clock: int = 0  # the highest clock of an event whose parent is lost
    lost: list[str] = []  # the ids of those parents


def load_head(db: sqlite3.Connection) -> Head:
    (stored,) = db.execute("select value from head").fetchone()
    return msgspec.json.decode(stored, type=Head)


def save_head(db: sqlite3.Connection, head: Head) -> None:
    db.execute("insert or replace into head values (1, ?)", (msgspec.json.encode(head),))
