"""Opening the documented tables, which `query` and `export` read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from cli.call import Call


def _fill(call: Call, path: Path | str, done: int = 0) -> sqlite3.Connection:
    from projections.tables import fill

    db = sqlite3.connect(path, isolation_level=None)
    try:
        fill(db, call.view, done, call.shell.progress)
    except BaseException:
        db.close()
        raise
    return db


@contextmanager
def tables_of(call: Call) -> Iterator[sqlite3.Connection]:
    """The documented tables. Today's are kept beside the cache, and only extended."""
    from projections.tables import can_extend

    view, kept = call.view, call.campaign.store.tables
    if view.cut is not None or call.shell.in_script:
        # An empty name is a temporary file, which SQLite deletes on closing.
        with closing(_fill(call, "")) as db:
            yield db
        return
    done = 0
    if kept.is_intact():
        with closing(sqlite3.connect(kept.path)) as db:
            (done,) = db.execute("pragma user_version").fetchone()
    if done != call.campaign.cache.head.count:
        if not can_extend(view, done):
            kept.discard()
            done = 0
        _fill(call, kept.path, done).close()
        kept.reseal()
    with closing(sqlite3.connect(f"{kept.path.as_uri()}?mode=ro", uri=True)) as db:
        yield db
