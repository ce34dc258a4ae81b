"""Which pages of the last report in a folder are still right, and need not be made again.

The record of that report is kept in the cache, so a rebuilt cache means a whole new report.
"""

import os
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

import cli
from cli.web.site import ROWS_PER_PAGE, Site
from projections.cache import queries
from projections.cache.database import cache_of
from projections.cache.invalidation import version_of
from projections.replay.records import FAULT, MEMBERSHIP, STANDS, Record

# The size and time of each file, by its name. Moving a file changes neither.
type Files = dict[str, tuple[int, int]]

# A part is some pages that are made together, as `build.py` lists them. This one has the disputes.
DISPUTES = "disputes"
# The types of event that can change any page: by a name, by who is an NPC, or by the rules. So can membership.
_SITE_WIDE = ("rules", "rename", "reveal", "opening", "repair")
# The types that can change any page when an earlier event of theirs is undone or redone.
# An undone note takes every event about it behind the GM's screen, whatever session that is in.
_SITE_WIDE_IF_REVISED = ("new", "hidden", "note", "session-start")


class LastReport(Struct):
    code: str  # the version of the code that made the pages
    screen_is_up: bool
    # How many events there were, their highest clock, and the session that was reached.
    events: int
    clock: int
    session: int
    parts: dict[str, Files]

    def had(self, record: Record) -> bool:
        """Whether an event was already in the log. The cache numbers its rows in the order that events arrive."""
        return record.row <= self.events


def stamp_of(path: Path | str) -> tuple[int, int]:
    status = os.lstat(path)
    return status.st_size, status.st_mtime_ns


def remember(site: Site, folder: Path, parts: dict[str, Files]) -> None:
    view = site.view
    if not view.is_past:
        last = LastReport(
            code=version_of(*cli.__path__),
            screen_is_up=site.screen.is_up,
            events=queries.event_count(view),
            clock=view.until,
            session=view.table.session,
            parts=parts,
        )
        cache_of(view).remember(_memo_key(folder), msgspec.json.encode(last))


def still_right(site: Site, folder: Path) -> dict[str, Files]:
    """The parts whose files are as they were left, and whose pages no later event can have changed."""
    stored = None if site.view.is_past else cache_of(site.view).memo(_memo_key(folder))
    last = msgspec.json.decode(stored, type=LastReport) if stored else None
    if last is None or (last.code, last.screen_is_up) != (version_of(*cli.__path__), site.screen.is_up):
        return {}
    changed = queries.changed_since(site.view, last.events)
    if any(_can_change_any_page(record, last) for record in changed):
        return {}
    stale = _stale_parts(site, last, changed)
    return {part: files for part, files in last.parts.items() if part not in stale and _are_intact(folder, files)}


def _memo_key(folder: Path) -> str:
    return f"report {os.fsencode(folder).hex()}"


def _can_change_any_page(record: Record, last: LastReport) -> bool:
    if record.metadata.impact is MEMBERSHIP:
        return record.type != "voters"
    return (
        record.status is FAULT
        or record.type in _SITE_WIDE
        or (last.had(record) and record.type in _SITE_WIDE_IF_REVISED)
    )


def _stale_parts(site: Site, last: LastReport, changed: list[Record]) -> set[str]:
    sessions = {record.session for record in changed}
    stale = set()
    for record in changed:
        # A sheet also tells of an event about its character that is not in effect.
        if record.facts or record.is_linked or record.status is not STANDS:
            stale |= {*record.cells, *record.metadata.who}
        if record.is_linked or record.links() or last.had(record):
            stale.add(DISPUTES)
    # An event from another clone can push others onto the next page of a long session, and so change links to them.
    has_moved_rows = any(
        one.clock <= last.clock and site.extents[one.session].events > ROWS_PER_PAGE for one in changed
    )
    starts = {record.session for record in changed if record.type == "session-start"}
    if has_moved_rows or starts or site.view.table.session != last.session:
        session_parts = set(map(str, site.extents))
        stale |= last.parts.keys() - session_parts
    # A session's page links to those on either side.
    for number in starts:
        sessions.update(other for other in site.neighbours_of(number) if other is not None)
    return stale | set(map(str, sessions))


def _are_intact(folder: Path, files: Files) -> bool:
    with suppress(OSError):
        return all(stamp_of(os.path.join(folder, name)) == stamp for name, stamp in files.items())
    return False
