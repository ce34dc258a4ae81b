"""The cache's tables. Only a rebuild loads this, since sqlite-utils is slow to import."""

import sqlite3

from sqlite_utils import Database

_NUMBERS = ("seq", "clock", "lane", "strand", "place", "day", "session", "basis", "weight")


def create_tables(connection: sqlite3.Connection) -> None:
    db = Database(connection, execute_plugins=False)
    events = dict.fromkeys(_NUMBERS, int) | {"id": str, "result": str, "status": int, "problem": str}
    db.create_table("head", {"only": int, "value": bytes}, pk="only")
    db.create_table("events", events, pk="seq")
    db.create_table("facts", {"seq": int, "type": str, "clock": int, "value": bytes}, pk="seq")
    db.create_table("strands", {"number": int, "lane": int, "seen": bytes}, pk="number")
    db.create_table(
        "bases", {"number": int, "value": str, "type": str, "by": str, "who": str, "skills": str}, pk="number"
    )
    db.create_table("cells", {"cell": str, "clock": int, "tie": str, "value": bytes}, pk="cell")
    db.create_table("touches", {"cell": str, "clock": int, "tie": str, "seq": int, "value": bytes})
    db.create_table("links", {"kind": int, "target": int, "source": int, "reach": int, "lane": int, "clock": int})
    db.create_table("cast", {"id": str, "key": str, "npc": int, "born": int, "gone": int}, pk="id")
    db.create_table("revisions", {"count": int, "seq": int})
    db.create_table("memos", {"key": str, "value": bytes}, pk="key")


def create_indexes(connection: sqlite3.Connection) -> None:
    """Built after the rows are in, which is quicker than keeping them up row by row."""
    db = Database(connection, execute_plugins=False)
    for table, *columns in (
        ("events", "id"),
        ("events", "clock"),
        ("facts", "type", "clock"),
        ("bases", "value"),
        ("links", "target"),
        ("links", "source"),
        ("links", "lane", "clock"),
        ("cast", "key"),
        ("cast", "gone"),
        ("revisions", "count"),
    ):
        db.table(table).create_index(columns)
    db.table("touches").create_index(["cell", "clock", "tie"], unique=True)
    db.execute("create index troubles on events (status) where status between 2 and 4")
    db.execute("create index weighty on events (weight, lane, clock) where weight > 0")
