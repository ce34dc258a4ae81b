"""The site's pages as the live table serves them: one at a time, for one seat."""

import re
from collections.abc import Iterable

from cli.app.access import Reader
from cli.app.seats import Seat
from cli.app.secrets import opened_if_own
from cli.render.gm_screen import GmScreen
from cli.web.campaign_pages import dice_page, dispute_pages, index_page
from cli.web.character_pages import reasons_html, sheet_html, step_pages, steps_behind
from cli.web.session_pages import session_list_pages, session_pages
from cli.web.site import Page, Row, Site
from cli.web.templating import anchor
from ledger.state import is_character_cell
from ledger.systems.protocol import Figure
from projections.cache import queries
from projections.replay.records import Record
from projections.reports.event_view import EventView, event_with_id, follow_ups
from projections.reports.sheet import sheets_to_show


class LiveSite(Site):
    """The site as one seat sees it. Use it inside `Campaign.signing_with`, as the seat's key opens its secrets."""

    is_live = True

    def __init__(self, reader: Reader, seat: Seat) -> None:
        super().__init__(reader, GmScreen(reader.view, is_up=not seat.is_gm, member=seat.id))
        self.seat = seat

    def row(self, event: EventView) -> Row | None:
        return super().row(opened_if_own(self.reader, event))

    def visible_event(self, id: str) -> EventView | None:
        """None if there is no event with this whole id, or if it is behind the GM's screen."""
        if not queries.with_ids(self.view, [id]):
            return None
        event = event_with_id(self.view, id)
        return event if self.row(event) else None

    def may_undo(self, event: EventView) -> bool:
        """A guest can take back a slip of their own, but never dice, which would let them try again."""
        facts = event.facts
        if facts is None or not facts.undoable or event.undone:
            return False
        return self.seat.is_gm or (event.record.by == self.seat.key.public and not facts.is_roll())

    def link_to(self, record: Record) -> str:
        return f"event-{record.id}.html"

    def link_to_reasons(self, who: str, figure: Figure) -> str:
        return f"reason-{who}-{anchor(figure)}.html"


def page_named(site: LiveSite, file: str) -> str | None:
    """None if there is no such page, or if it is behind the GM's screen."""
    if found := re.fullmatch(r"event-([0-9a-f]{32})\.html", file):
        return _event_html(site, found[1])
    if found := re.fullmatch(r"(sheet|reason|why)-(\w+)(?:-(n\w+))?(?:-\d+)?\.html", file):
        return _character_html(site, file, *found.groups())
    if found := re.fullmatch(r"session-([0-9]{1,9})(-\d+)?\.html", file):
        number = int(found[1])
        return _html_of(session_pages(site, number), file) if number in site.extents else None
    if file.startswith("sessions"):
        return _html_of(session_list_pages(site), file)
    if file.startswith("disputes"):
        return _html_of(dispute_pages(site), file)
    return _html_of((index_page(site), dice_page(site)), file)


def _html_of(pages: Iterable[Page], file: str) -> str | None:
    return next((page.html() for page in pages if page.file == file), None)


def _event_html(site: LiveSite, id: str) -> str | None:
    event = site.visible_event(id)
    if event is None:
        return None
    return site.render(
        "event.html",
        row=site.row(event),
        later=site.rows(follow_ups(site.view, event.record)),
        can_be_disputed=not event.undone,
        can_be_undone=site.may_undo(event),
    )


def _character_html(site: LiveSite, file: str, kind: str, who: str, figure_anchor: str | None) -> str | None:
    """A sheet has no chart of advancement here, since that takes the history of every number."""
    character = site.view.find_character(who) if is_character_cell(who) else None
    if character is None or site.screen.hides(who):
        return None
    (sheet,) = sheets_to_show(site.view, [character])
    if kind == "sheet":
        return sheet_html(site, sheet, {})
    for figure in sheet.numbers:
        if anchor(figure) == figure_anchor:
            steps = steps_behind(site, sheet, [figure])
            if kind == "reason":
                return reasons_html(site, sheet, steps)
            return _html_of(step_pages(site, sheet, figure, steps[figure]), file)
    return None
