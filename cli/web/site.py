"""What every page is made with. No page grows with the campaign: a long list is split over several."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader
from cli.render.events import when
from cli.render.gm_screen import GmScreen
from cli.render.reply import Span
from cli.render.wording import in_plain_words
from cli.web.templating import anchor, render
from ledger.events.rulings import open_disputes
from ledger.events.versions import version_history
from ledger.systems.protocol import Figure
from projections.cache import queries
from projections.replay.records import Record
from projections.reports.event_view import HOSTED, EventView
from projections.reports.sessions import Session, sessions

ROWS_PER_PAGE = 400


class Page(NamedTuple):
    """A page's file name, and a function that makes its HTML, so that only the pages that are wanted are made."""

    file: str
    html: Callable[[], str]


class Pager(Struct, frozen=True):
    """One of `count` pages, whose files all start with `stem`."""

    stem: str
    number: int
    count: int

    def file(self, number: int | None = None) -> str:
        return _page_file(self.stem, number or self.number)


def _page_file(stem: str, number: int) -> str:
    return f"{stem}.html" if number == 1 else f"{stem}-{number}.html"


def paged[T](stem: str, rows: Sequence[T], size: int | None = None) -> Iterator[tuple[Pager, Sequence[T]]]:
    size = size or ROWS_PER_PAGE
    count = max(1, ceil(len(rows) / size))
    for index in range(count):
        yield Pager(stem, index + 1, count), rows[index * size : (index + 1) * size]


class Row(Struct, frozen=True):
    """An event, as this site's readers may see it."""

    id: str
    spans: list[Span]
    remarks: list[str]  # what else `show` says of it
    by: str
    when: str
    link: str
    is_disputed: bool
    who: tuple[str, ...]  # the ids of the characters that it mentions


class Site:
    """The static site, as one audience sees it."""

    is_live = False

    def __init__(self, reader: Reader, screen: GmScreen) -> None:
        self.reader, self.view, self.screen = reader, reader.view, screen
        self._places_in_session: dict[int, dict[str, int]] = {}

    def render(self, template: str, **values: object) -> str:
        return render(template, site=self, **values)

    def row(self, event: EventView) -> Row | None:
        """None for an event that is behind the GM's screen."""
        shown = self.screen.shown(event)
        if shown is None:
            return None
        record = event.record
        # A page shows this mark beside the author's name, and not in the text.
        spans = [span for span in shown.spans if span != (f" [{HOSTED}]", "warn")]
        by = f"{event.author} ({HOSTED})" if event.is_hosted else event.author
        is_disputed = record.is_linked and bool(open_disputes(self.view, event.id))
        remarks = list(self._remarks(event)) if shown.is_whole else []
        return Row(event.id, spans, remarks, by, when(event), self.link_to(record), is_disputed, record.metadata.who)

    def rows(self, events: Iterable[EventView]) -> list[Row]:
        """A row for each event that is not behind the GM's screen."""
        return [row for row in map(self.row, events) if row]

    def shows_whole(self, event: EventView) -> bool:
        """Whether the GM's screen hides no part of an event."""
        shown = self.screen.shown(event)
        return shown is not None and shown.is_whole

    def as_first_written(self, event: EventView) -> EventView:
        """An event without its amendments. The screen learns who is involved from `latest_source`."""
        if len(event.versions) <= 1:
            return event
        first = version_history(self.view, event.id)[0]
        return replace(event, versions=(first.facts,), latest_source=first.source_id)

    def link_to(self, record: Record) -> str:
        file = _page_file(f"session-{record.session}", self._page_number_of(record))
        return f"{file}#e{record.id[:12]}"

    def link_to_reasons(self, who: str, figure: Figure) -> str:
        return f"why-{who}.html#{anchor(figure)}"

    @cached_property
    def extents(self) -> dict[int, queries.Extent]:
        """By number, the extent of each session that has events in view. Number 0 is the time before the first."""
        found = sorted(queries.session_extents(self.view).items())
        if not self.view.is_past:
            return dict(found)
        sizes = {number: len(self.records_of(number, extent)) for number, extent in found}
        return {number: extent._replace(events=sizes[number]) for number, extent in found if sizes[number]}

    @cached_property
    def sessions(self) -> dict[int, Session]:
        return {session.number: session for session in sessions(self.view)}

    def neighbours_of(self, session: int) -> tuple[int | None, int | None]:
        """The numbers of the nearest earlier and later sessions that have pages."""
        earlier = max((other for other in self.extents if other < session), default=None)
        later = min((other for other in self.extents if other > session), default=None)
        return earlier, later

    def records_of(self, session: int, extent: queries.Extent) -> list[Record]:
        return list(queries.of_session(self.view, session, (extent.first, extent.last)))

    def _page_number_of(self, record: Record) -> int:
        extent = self.extents[record.session]
        if extent.events <= ROWS_PER_PAGE:
            return 1
        if record.session not in self._places_in_session:
            records = self.records_of(record.session, extent)
            self._places_in_session[record.session] = {one.id: place for place, one in enumerate(records)}
        return self._places_in_session[record.session][record.id] // ROWS_PER_PAGE + 1

    def _remarks(self, event: EventView) -> Iterator[str]:
        if event.roll:
            yield from dict.fromkeys(event.roll.explanations())
        if event.problem:
            yield in_plain_words(event.problem)
        # An amendment may have taken an NPC out of the roll, whose first version still has that NPC's numbers.
        if event.original_roll and self.shows_whole(self.as_first_written(event)):
            yield f"As first rolled: {event.original_roll.describe()}"
