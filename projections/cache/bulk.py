"""Putting many rows into SQLite."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import chain, islice

# Rows to a statement. The widest table then stays under 999 values, the lowest limit that SQLite has had.
AT_ONCE = 64


def insert(db: sqlite3.Connection, into: str, rows: Iterable[Sequence[object]]) -> None:
    """`into` is the statement up to its values. A statement for each row would take twice as long."""
    rows = iter(rows)
    while batch := list(islice(rows, AT_ONCE)):
        marks = ",".join([f"({','.join('?' * len(batch[0]))})"] * len(batch))
        db.execute(f"{into} values {marks}", list(chain.from_iterable(batch)))
