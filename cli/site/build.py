"""The site's pages. They hold only what is in the log for all to read, and no page grows with the campaign."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined
from msgspec import Struct

from cli.reply import plain, spans_of
from cli.site import charts
from cli.site.publish import publishing
from cli.telling import summary
from ledger.dice.sources import die_name
from ledger.events.conditions import condition_text
from ledger.log.envelope import digest
from ledger.systems.protocol import Figure, system_of
from projections import attention, audit, cast, sheet, statistics
from projections.cache import cache_of
from projections.fairness import fairness, histogram
from projections.reasons import Step, why
from projections.records import Progress
from projections.sessions import Recap, sessions
from projections.sheet import Sheet
from projections.story import SHORT_ID, Story, story
from projections.view import View

T = TypeVar("T")
ROWS = 400
# A number with more reasons than this gets pages of its own.
REASONS = 12
RECENT = 6


class Pager(Struct, frozen=True):
    stem: str
    number: int
    count: int

    def file(self, number: int) -> str:
        return f"{self.stem}.html" if number == 1 else f"{self.stem}-{number}.html"


def paged(stem: str, rows: Sequence[T], size: int = ROWS) -> Iterator[tuple[Pager, Sequence[T]]]:
    count = max(1, -(-len(rows) // size))
    for index in range(count):
        yield Pager(stem, index + 1, count), rows[index * size : (index + 1) * size]


def anchor(figure: Figure) -> str:
    return "n" + digest("\n".join(figure.path).encode())[:8]


class Site:
    def __init__(self, view: View, folder: Path, progress: Progress) -> None:
        self.view, self.folder, self.progress = view, folder, progress
        self.pages = 0
        # The page that each change or disputed event is on.
        self.places: dict[str, str] = {}
        self.templates = Environment(
            loader=PackageLoader("cli.site"),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            finalize=lambda value: plain(value) if type(value) is str else value,
        )
        self.templates.globals.update(
            campaign=view.table.name,
            rules=view.rules.name,
            anchor=anchor,
            condition_text=condition_text,
            spans=lambda told: spans_of(summary(told)),
            place=lambda id: f"{self.places[id]}#e{id[:12]}" if id in self.places else "",
            told=lambda record: story(view, record),
            short=SHORT_ID,
            chart=charts,
        )

    def write(self, file: str, template: str, **values: Any) -> None:
        (self.folder / file).write_bytes(self.templates.get_template(template).render(**values).encode())
        self.pages += file.endswith(".html")

    def session_pages(self) -> list[dict[str, Any]]:
        view, listing = self.view, []
        known = {one.number: one for one in sessions(view)}
        spans = audit.session_spans(view)
        numbers = sorted(number for number, span in spans.items() if next(audit.of_session(view, number, span), None))
        done = 0
        for index, number in enumerate(numbers):
            recap, held = Recap(number), known.get(number)
            title = (f"Session {number}" if number else "Before the first session") + (
                f": {held.title}" if held and held.title else ""
            )
            records, first = [], list[Story]()
            for told in audit.of_session(view, number, spans[number]):
                recap.add(told)
                records.append(told.record)
                first += [told] * (len(first) < ROWS)
            around = [numbers[at] if 0 <= at < len(numbers) else None for at in (index - 1, index + 1)]
            for pager, page in paged(f"session-{number}", records):
                stories = first if pager.number == 1 else [story(view, record) for record in page]
                file = pager.file(pager.number)
                self.places |= {
                    one.id: file for one in stories if one.record.basis.weight or one.later or one.record.facts
                }
                self.write(
                    file,
                    "session.html",
                    title=title,
                    held=held,
                    recap=recap,
                    pager=pager,
                    stories=stories,
                    around=around,
                )
            listing.append({"number": number, "title": title, "date": held.date if held else "", "rolls": recap.rolls})
            self.progress(done := done + len(records), cache_of(view).head.count)
        for pager, rows in paged("sessions", listing[::-1]):
            self.write(pager.file(pager.number), "sessions.html", pager=pager, sessions=rows)
        return listing[::-1]

    def character_pages(self, drawn: Sheet) -> None:
        view, one = self.view, drawn.character
        shown = [figure for figures in drawn.sections().values() for figure, _ in figures]
        steps = why(view, one.id, [figure.path for figure in shown])
        reasons = []
        for figure in shown:
            held, stem = steps[figure.path], f"why-{one.id}-{anchor(figure)}"
            about = {
                "figure": figure,
                "value": drawn.numbers[figure],
                "explanation": sheet.explain(view.rules, one, figure.path),
            }
            reasons.append(about | {"steps": held[-REASONS:], "earlier": held[:-REASONS], "file": f"{stem}.html"})
            for pager, rows in paged(stem, held) if len(held) > REASONS else ():
                self.write(
                    pager.file(pager.number),
                    "reasons.html",
                    one=one,
                    pager=pager,
                    reasons=[about | {"steps": rows, "earlier": []}],
                )
        self.write(f"why-{one.id}.html", "reasons.html", one=one, pager=None, reasons=reasons)
        grown = [figure for figure in shown if figure.path[0] in ("skills", "attributes")]
        self.write(
            f"sheet-{one.id}.html",
            "sheet.html",
            sheet=drawn,
            one=one,
            prospects=list(system_of(view.rules).progress(view.rules, one)) if not one.npc else [],
            **self.advancement(one.id, {figure: steps[figure.path] for figure in grown}),
        )

    def advancement(self, who: str, steps: dict[Figure, list[Step]]) -> dict[str, Any]:
        """What has risen since creation was finished."""
        born = next((record for record, one in self.view.history(who) if one and one.finished), None)
        risen = sorted(
            ((step, figure) for figure, held in steps.items() for step in held if born and step.record.key > born.key),
            key=lambda pair: pair[0].record.key,
        )
        gains: Counter[int] = Counter()
        for step, _ in risen:
            gains[step.record.session] += step.change
        last = max([self.view.table.session, *gains])
        return {
            "risen": risen[::-1][:REASONS],
            "climb": charts.climb(gains, min(born.session, *gains), last) if born and gains else None,
        }

    def dice_page(self) -> None:
        view = self.view
        found = statistics.tallies(view, self.progress)

        def dice(tally: statistics.Tally) -> Iterator[dict[str, Any]]:
            for sides, counts in sorted(tally.dice.items(), key=lambda item: -sum(item[1].values()))[:3]:
                chart = charts.histogram(histogram(sides, counts))
                yield {"name": die_name(sides), "chart": chart, "test": fairness(sides, counts)}

        groups = {"By character": statistics.by_character(view), "By member": statistics.by_member(view)}
        self.write(
            "dice.html",
            "dice.html",
            groups={title: statistics.grouped(found, label) for title, label in groups.items()},
            dice=dice,
        )

    def dispute_pages(self) -> int:
        view = self.view
        raised: Any = cache_of(view).typed(view, "dispute", "amend")
        still_open: Any = attention.disputes(view)
        unsettled = {record.facts.about for record in still_open}
        subjects = sorted(
            dict.fromkeys(record.facts.about for record in reversed(raised)), key=lambda id: id not in unsettled
        )
        for pager, page in paged("disputes", subjects, 50):
            stories: list[Story] = [story(view, view.event(id)) for id in page]
            cases = [(told, audit.aftermath(view, told), told.id in unsettled) for told in stories]
            self.write(pager.file(pager.number), "disputes.html", pager=pager, cases=cases)
        return len(unsettled)


def build(view: View, folder: Path, progress: Progress) -> int:
    """Write the site, and say how many pages it has."""
    with publishing(folder) as draft:
        site = Site(view, draft, progress)
        listing = site.session_pages()
        playing = cast.in_play(view)
        retired = cast.retired_players(view)
        sheets = [sheet.sheet(view, one) for one in chain(playing, retired)]
        for drawn in sheets:
            site.character_pages(drawn)
        site.dice_page()
        unsettled = site.dispute_pages()
        site.write(
            "index.html",
            "index.html",
            sheets=sheets,
            sessions=listing[:RECENT],
            count=len(listing),
            unsettled=unsettled,
        )
        site.write("style.css", "style.css")
    return site.pages
