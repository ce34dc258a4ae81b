"""Reading the log."""

from collections import deque
from collections.abc import Iterator
from heapq import merge

from msgspec import Struct

from cli.app.access import Reader
from ledger import names
from ledger.events.changes import require_cast
from ledger.events.registry import types_of
from ledger.refusal import Input, Refusal
from ledger.systems.protocol import unalias
from projections.cache import queries
from projections.cache.filters import Filter
from projections.reports import search
from projections.reports.event_view import EventView, event_view, follow_ups
lazy from cli.app.secrets import opened_if_own

# Words that stand for several types of event.
_TYPE_FAMILIES = {"session": ("session-start", "session-end"), "track": ("track", "tracks", "track-dice")}


class Search(Struct, frozen=True, kw_only=True):
    """What to look for, by name. A field that is left empty lets all through."""

    name: str | None = None
    skill: str = ""
    types: tuple[str, ...] = ()
    session: int | None = None
    since: str | None = None  # a REF
    result: str = ""
    grep: str = ""
    limit: int = 0  # only the last so many


class Events(Struct, frozen=True):
    """The events are read as they are asked for, which must be while the campaign is still locked."""

    events: Iterator[EventView]
    has_several_authors: bool


class EventInFull(Struct, frozen=True):
    event: EventView
    follow_ups: list[EventView]
    file: str
    line: int


def find_events(reader: Reader, wanted: Search) -> Events:
    if wanted.limit < 0:
        raise Refusal((Input("limit"), " cannot be negative."), "Give 0 for everything.")
    view = reader.view
    who = tuple(reader.who(wanted.name)) if wanted.name else ()
    if who:
        require_cast(len(who))
    resolved = Filter(
        who=who,
        skill=search.skill_named(view, unalias(view.rules, wanted.skill)) if wanted.skill else "",
        types=tuple(type for typed in wanted.types for type in _types_named(view.graph.system, typed)),
        session=wanted.session,
        since=None if wanted.since is None else reader.seen_at(wanted.since),
        result=names.match(wanted.result, view.rules.result_names(), "result") if wanted.result else "",
        grep=wanted.grep,
    )
    found = search.search(view, resolved, wanted.limit, reader.campaign.progress)
    events: Iterator[EventView] = (_as_its_reader_may_see(reader, event) for event in found)
    if who or resolved.skill or resolved.result or resolved.grep:
        events = merge(events, _matching_secrets(reader, resolved), key=lambda event: event.record.key)
        events = iter(deque(events, wanted.limit)) if wanted.limit else events
    return Events(events, has_several_authors=queries.author_count(view) > 1)


def show_event(reader: Reader, ref: str) -> EventInFull:
    view, record = reader.view, reader.event(ref)
    event = _as_its_reader_may_see(reader, event_view(view, record))
    return EventInFull(event, follow_ups(view, record), *view.graph.index.position(record.place))


def _matching_secrets(reader: Reader, wanted: Filter) -> Iterator[EventView]:
    """The cache knows nothing of what is hidden, so each secret that this person can open is read."""
    if wanted.types and "hidden" not in wanted.types:
        return
    for sealed in search.search(reader.view, Filter(types=("hidden",), session=wanted.session, since=wanted.since)):
        event = opened_if_own(reader, sealed)
        if event.is_own_secret and search.fits(reader.view, event, wanted):
            yield event


def _types_named(system: str, typed: str) -> tuple[str, ...]:
    return _TYPE_FAMILIES.get(typed.lower()) or (names.match(typed, types_of(system), "event type"),)


def _as_its_reader_may_see(reader: Reader, event: EventView) -> EventView:
    # `opened_if_own` checks this too, but calling it loads PyNaCl, which most logs never need.
    if event.record.type != "hidden":
        return event
    return opened_if_own(reader, event)
