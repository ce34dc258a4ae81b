"""A page for each session, and the list of them."""

from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import chain

from msgspec import Struct

from cli.render.sessions import how_they_fared
from cli.web.site import Page, Pager, Site, paged
from projections.replay.records import Record
from projections.reports.characters import is_npc
from projections.reports.event_view import event_view
from projections.reports.sessions import Recap

# The most characters that a session's page can be filtered by. style.css has a rule for each.
FILTERS = 12


class SessionRow(Struct, frozen=True):
    number: int
    title: str
    date: date | None
    events: int


def _session_row(site: Site, number: int) -> SessionRow:
    session = site.sessions.get(number)
    title = f"Session {number}" if number else "Before the first session"
    if session and session.title:
        title += f": {session.title}"
    return SessionRow(number, title, session.date if session else None, site.extents[number].events)


def session_rows(site: Site) -> list[SessionRow]:
    """Newest first."""
    return [_session_row(site, number) for number in reversed(site.extents)]


def session_list_pages(site: Site) -> Iterator[Page]:
    for pager, rows in paged("sessions", session_rows(site)):
        yield Page(pager.file(), partial(site.render, "sessions.html", pager=pager, sessions=rows))


def session_pages(site: Site, number: int) -> Iterator[Page]:
    records = site.records_of(number, site.extents[number])
    for pager, on_page in paged(f"session-{number}", records):
        yield Page(pager.file(), partial(_session_html, site, number, records, pager, on_page))


def _session_html(site: Site, number: int, records: list[Record], pager: Pager, on_page: Sequence[Record]) -> str:
    view, recap = site.view, Recap(number, site.view.rules)
    events = [event_view(view, record) for record in on_page]
    # Only the first page has a recap, which is of the whole session.
    if pager.number == 1:
        for event in chain(events, (event_view(view, record) for record in records[len(events) :])):
            recap.add(event)
    rows = site.rows(events)
    mentioned = filter(None, map(view.find_character, dict.fromkeys(who for row in rows for who in row.who)))
    players = [one for one in mentioned if not one.npc]
    earlier, later = site.neighbours_of(number)
    extremes = {"Best roll": recap.best, "Worst roll": recap.worst}
    return site.render(
        "session.html",
        session=_session_row(site, number),
        pager=pager,
        rows=rows,
        players={one.id: one.name for one in players[:FILTERS]},
        fared={
            name: how_they_fared(recap, who)
            for who, name in recap.names.items()
            if not (is_npc(view, who) or site.screen.hides(who))
        },
        extremes={label: row for label, extreme in extremes.items() if extreme and (row := site.row(extreme.event))},
        earlier=earlier,
        later=later,
    )
