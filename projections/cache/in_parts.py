"""Making a report on the whole log a part at a time, so that several processes can share the work."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path

from msgspec import Struct

from projections.cache.database import Cache, cache_of
from projections.cache.head import load_head
from projections.replay.log_index import LogIndex, StaleCache
from projections.replay.records import VectorClock
from projections.replay.view import View
lazy from projections.replay.fast import switch

# About how many events a part should have. Fewer would mean more messages, and more would take more memory.
EVENTS_PER_PART = 512

# It gives one result for each of some parts. It must be a plain function, so that it can be sent to another process.
type Report[Part, Result] = Callable[[View, Sequence[Part]], Iterator[Result]]


class _SavedView(Struct, frozen=True):
    """What another process needs to open the same view."""

    database: Path
    log_folder: Path
    event_count: int
    seen: VectorClock | None  # None for the present


def in_parts[Part, Result](view: View, parts: Sequence[Part], report: Report[Part, Result]) -> Iterator[Result]:
    """The same as `report(view, parts)`. The caller must not write to the cache until it has all the results."""
    if len(parts) < 2:
        return report(view, parts)
    cache = cache_of(view)
    # A path need not be valid text.
    (database,) = cache.db.execute("select cast(file as blob) from pragma_database_list where name = 'main'").fetchone()
    seen = view.timeline.seen if view.is_past else None
    saved = _SavedView(Path(os.fsdecode(database)), view.graph.index.folder, cache.head.event_count, seen)
    here, elsewhere = partial(report, view), partial(_on_saved_view, saved, report)
    return switch.shared_out(len(parts) * EVENTS_PER_PART, parts, here, elsewhere)


def _on_saved_view[Part, Result](
    saved: _SavedView, report: Report[Part, Result], parts: Sequence[Part]
) -> Iterator[Result]:
    """Runs in another process, which SQLite does not allow to use a connection that it inherited."""
    with closing(sqlite3.connect(f"{saved.database.as_uri()}?mode=ro", uri=True, timeout=0)) as db:
        head = load_head(db)
        # The events of a script that is still running are not in the file yet.
        if head.event_count != saved.event_count:
            raise StaleCache
        # This hides the file's own table of memos, so that a report can keep its memos as usual.
        db.execute("create temp table memos (key primary key, value)")
        present = Cache(db, head, LogIndex(saved.log_folder, head.file_names)).replay.present
        yield from report(present if saved.seen is None else present.at(saved.seen), parts)
