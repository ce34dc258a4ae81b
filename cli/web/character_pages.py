"""A character's sheet, and the pages that say why each of its numbers is what it is."""

from collections import Counter

from msgspec import Struct
from msgspec.structs import replace

from cli.web import charts
from cli.web.site import Site, anchor, paged
from ledger.systems.protocol import Figure, system_of
from projections.replay.view import View
from projections.reports.sheet import Sheet, explain
from projections.reports.why import Step, why

# A number with more steps than this gets pages of its own.
LATEST_STEPS = 12


class Reason(Struct, frozen=True):
    figure: Figure
    value: int
    explanation: str
    steps: list[Step]
    earlier: list[Step]  # the steps that are left out here
    file: str  # the first page that has them all


def write_character(site: Site, sheet: Sheet) -> None:
    view, character = site.view, sheet.character
    figures = [figure for figure in sheet.numbers if figure.section]
    steps_by_path = why(view, character.id, [figure.path for figure in figures])
    steps = {figure: steps_by_path[figure.path] for figure in figures}
    reasons = [_write_steps(site, sheet, figure, steps[figure]) for figure in figures]
    site.write(f"why-{character.id}.html", "reasons.html", character=character, pager=None, reasons=reasons)
    rises, climb = _advancement(view, character.id, steps)
    site.write(
        f"sheet-{character.id}.html",
        "sheet.html",
        sheet=sheet,
        character=character,
        prospects=[] if character.npc else list(system_of(view.rules).progress(view.rules, character)),
        rises=rises[::-1][:LATEST_STEPS],
        climb=climb,
    )


def _write_steps(site: Site, sheet: Sheet, figure: Figure, steps: list[Step]) -> Reason:
    """Write the pages of one number, if it needs any. Returns its entry for the page of all the reasons."""
    character = sheet.character
    stem, explanation = f"why-{character.id}-{anchor(figure)}", explain(site.view.rules, character, figure)
    latest, earlier = steps[-LATEST_STEPS:], steps[:-LATEST_STEPS]
    reason = Reason(figure, sheet.numbers[figure], explanation, latest, earlier, f"{stem}.html")
    if earlier:
        for pager, page in paged(stem, steps):
            on_page = replace(reason, steps=page, earlier=[])
            site.write(pager.file(), "reasons.html", character=character, pager=pager, reasons=[on_page])
    return reason


def _advancement(
    view: View, who: str, steps: dict[Figure, list[Step]]
) -> tuple[list[tuple[Step, Figure]], charts.Climb | None]:
    """The changes to skills and attributes since creation was finished, oldest first, and a chart of them."""
    finish = next((record for record, character in view.history(who) if character and character.finished), None)
    if finish is None:
        return [], None
    rises = []
    for figure in steps:
        if figure.path[0] in ("skills", "attributes"):
            rises += [(step, figure) for step in steps[figure] if step.record.key > finish.key]
    rises.sort(key=lambda rise: rise[0].record.key)
    gains: Counter[int] = Counter()
    for step, _ in rises:
        gains[step.record.session] += step.change
    if not gains:
        return [], None
    return rises, charts.climb(gains, min(finish.session, *gains), max(view.table.session, *gains))
