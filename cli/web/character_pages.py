"""A character's sheet, and the pages that say why each of its numbers is what it is."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from cli.web import charts
from cli.web.site import Page, Pager, Row, Site, paged
from cli.web.templating import anchor
from ledger.systems.protocol import Figure, system_of
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import event_view
from projections.reports.sheet import Sheet, explain, sheets_to_show
from projections.reports.why import Step, why

# A number with more steps than this gets pages of its own.
LATEST_STEPS = 12
# The types of event that move a number without its having been earned.
_UNEARNED = ("rules", "adjust")

type StepsByFigure = dict[Figure, list[Step]]


class Rise(NamedTuple):
    """A step by which a skill or an attribute was earned."""

    step: Step
    figure: Figure


class Reason(Struct, frozen=True):
    """One number on a sheet, and the steps that led to it. A step has no row if the GM's screen hides its event."""

    figure: Figure
    value: int
    explanation: str
    steps: list[tuple[Step, Row | None]]
    earlier: Sequence[Step]  # the steps that are left out here
    file: str  # the first page that has them all


def character_pages(site: Site, character: AnyCharacter) -> Iterator[Page]:
    (sheet,) = sheets_to_show(site.view, [character])
    steps = steps_behind(site, sheet, [figure for figure in sheet.numbers if figure.section])
    yield Page(f"sheet-{character.id}.html", partial(sheet_html, site, sheet, steps))
    yield Page(f"why-{character.id}.html", partial(reasons_html, site, sheet, steps))
    for figure, its_steps in steps.items():
        yield from step_pages(site, sheet, figure, its_steps)


def steps_behind(site: Site, sheet: Sheet, figures: list[Figure]) -> StepsByFigure:
    by_path = why(site.view, sheet.character.id, [figure.path for figure in figures])
    return {figure: by_path[figure.path] for figure in figures}


def sheet_html(site: Site, sheet: Sheet, steps: StepsByFigure) -> str:
    view, character = site.view, sheet.character
    rises, climb = _advancement(site, character.id, steps) if steps else ([], None)
    can_advance = character.sheet is not None and not (character.npc or character.retired)
    prospects = list(system_of(view.rules).progress(view.rules, character)) if can_advance else []
    latest = rises[::-1][:LATEST_STEPS]
    return site.render("sheet.html", sheet=sheet, character=character, prospects=prospects, rises=latest, climb=climb)


def reasons_html(site: Site, sheet: Sheet, steps: StepsByFigure) -> str:
    """The latest steps of each of some numbers."""
    reasons = []
    for figure, its_steps in steps.items():
        earlier, latest = its_steps[:-LATEST_STEPS], its_steps[-LATEST_STEPS:]
        reasons.append(_reason(site, sheet, figure, latest, earlier))
    return site.render("reasons.html", character=sheet.character, pager=None, reasons=reasons)


def step_pages(site: Site, sheet: Sheet, figure: Figure, steps: list[Step]) -> Iterator[Page]:
    """All the steps of one number, if it has too many for the page of reasons."""
    if len(steps) > LATEST_STEPS:
        for pager, on_page in paged(_stem(sheet, figure), steps):
            yield Page(pager.file(), partial(_steps_html, site, sheet, figure, pager, on_page))


def _steps_html(site: Site, sheet: Sheet, figure: Figure, pager: Pager, steps: Sequence[Step]) -> str:
    reasons = [_reason(site, sheet, figure, steps, ())]
    return site.render("reasons.html", character=sheet.character, pager=pager, reasons=reasons)


def _stem(sheet: Sheet, figure: Figure) -> str:
    return f"why-{sheet.character.id}-{anchor(figure)}"


def _reason(site: Site, sheet: Sheet, figure: Figure, steps: Sequence[Step], earlier: Sequence[Step]) -> Reason:
    rows = [(step, site.row(event_view(site.view, step.record))) for step in steps]
    explanation = explain(site.view.rules, sheet.character, figure)
    return Reason(figure, sheet.numbers[figure], explanation, rows, earlier, f"{_stem(sheet, figure)}.html")


def _advancement(site: Site, who: str, steps: StepsByFigure) -> tuple[list[Rise], charts.Climb | None]:
    """What skills and attributes have earned since creation was finished, oldest first, and a chart of that."""
    view = site.view
    finish = next((record for record, character in view.history(who) if character and character.finished), None)
    if finish is None:
        return [], None
    rises = []
    for figure in steps:
        if figure.path[0] in ("skills", "attributes"):
            later = (step for step in steps[figure] if step.record.key > finish.key)
            rises += [Rise(step, figure) for step in later if step.record.type not in _UNEARNED]
    rises.sort(key=lambda rise: rise.step.record.key)
    gains: Counter[int] = Counter()
    for step, _ in rises:
        gains[step.record.session] += step.change
    if not gains:
        return [], None
    return rises, charts.climb(gains, min(finish.session, *gains), max(view.table.session, *gains))
