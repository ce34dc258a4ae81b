"""Sheets, the reasons for their numbers, and the differences between two."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import asdict

from cli.app.sheets import Explanation, Party, SheetChanges
from cli.render.events import id_span, summary
from cli.render.reply import (
    BLANK,
    JOINER,
    Block,
    Grid,
    GridCell,
    Json,
    Line,
    Reply,
    Span,
    heading,
    hint,
    line,
    prose,
    separated,
)
from cli.render.wording import typed_as
from ledger.facts import SHORT_ID
from ledger.refusal import counted
from ledger.state import PURSE
from ledger.systems.protocol import Figure
from projections.reports.changes import Difference
from projections.reports.sheet import ITEMS, MAXIMA, TRACKS, Sheet
from projections.reports.why import Step

GAP = "   "


def sheet_json(sheet: Sheet) -> Json:
    character = sheet.character
    data: dict[str, Any] = {
        "id": character.id,
        "name": character.name,
        "owner": sheet.owner,
        "npc": character.npc,
        "finished": character.finished,
        "retired": character.retired,
        "health": sheet.health or None,
        "conditions": list(map(asdict, character.conditions)),
        "adjusted": {name: amount for name, amount in character.adjusted.items() if amount},
        "not_in_effect": sheet.not_in_effect,
        **{section: {} for section in ("attributes", "skills", "pools", TRACKS, MAXIMA, ITEMS)},
    }
    numbers = [(figure.path, value) for figure, value in sheet.numbers.items()]
    for (*parents, last), value in (*numbers, *sheet.details):
        place = data
        for key in parents:
            place = place.setdefault(key, {})
        place[last] = value
    return data


def sheets_blocks(sheets: list[Sheet]) -> Iterator[Block]:
    for index, sheet in enumerate(sheets):
        if index:
            yield BLANK
        yield from _sheet_blocks(sheet)


def _sheet_blocks(sheet: Sheet) -> Iterator[Block]:
    about = list(sheet.headline)
    if sheet.owner and not sheet.character.npc:
        about.append(f"played by {sheet.owner}")
    yield heading(sheet.character.name, (f"  {' · '.join(about)}", "dim"), (f"  {', '.join(sheet.states())}", "warn"))
    rows = [row for section, figures in sheet.sections().items() for row in _section_rows(section, figures)]
    if sheet.conditions:
        rows.append([("Conditions", "id"), separated(_condition_items(sheet), GAP)])
    if rows:
        yield Grid(["", ""], rows)
    if sheet.left_out:
        yield hint(f"The rest are defaults: {typed_as('sheet', sheet.character.name)} --all", indent=0)
    if sheet.not_in_effect:
        yield prose((f"{sheet.warning()}.", "warn"), (" See why: rollbook status", "dim"))


def _section_rows(section: str, figures: list[tuple[Figure, str]]) -> Iterator[list[GridCell]]:
    """A section is one row, but each item has its own."""
    first_figure, _ = figures[0]
    if first_figure.path[0] != ITEMS:
        yield [(section, "id"), separated((_figure_spans(figure, value) for figure, value in figures), GAP)]
        return
    for place, (figure, count) in enumerate(figures):
        spans: list[Span] = [figure.caption, ("" if count == "1" else f" \xd7{count}", "strong")]
        yield [("" if place else section, "id"), [*spans, (f"  {figure.remark}", "dim")]]


def _figure_spans(figure: Figure, value: str) -> list[Span]:
    spans: list[Span] = [f"{figure.caption} ".replace(" ", JOINER), (value, "strong")]
    if figure.remark:
        spans.append((f" ({figure.remark})".replace(" ", JOINER), "warn"))
    return spans


def _condition_items(sheet: Sheet) -> list[list[Span]]:
    return [[(text, "warn")] for text in sheet.condition_texts()]


def party_reply(party: Party) -> Reply:
    data = {"characters": map(sheet_json, party.sheets), "purse": sheet_json(party.purse)[TRACKS]}
    return Reply(data, _party_lines(party))


def _party_lines(party: Party) -> Iterator[Line]:
    rows = [(party.labels[sheet.character.id], sheet) for sheet in party.sheets]
    if party.purse.numbers:
        rows.append((PURSE, party.purse))
    width = max((len(name) for name, _ in rows), default=0)
    for name, sheet in rows:
        items: list[list[Span]] = [[f"{thing} ", (value, "strong")] for thing, value in sheet.counters().items()]
        items += _condition_items(sheet)
        items += [[(state, "bad" if state == sheet.health else "dim")] for state in sheet.states()]
        if not items and sheet.headline:
            items = [[(sheet.headline[0], "dim")]]
        yield Line([(name.ljust(width), "strong"), "  ", *separated(items, GAP)], width + 2)
    if not party.sheets:
        yield prose("Nobody is in play. Make someone: rollbook new NAME")
    if party.troubles:
        yield prose(
            (f"Not in effect: {counted(party.troubles, 'event')}.", "warn"), (" See why: rollbook status", "dim")
        )


def explanation_reply(found: Explanation) -> Reply:
    data = {"character": found.character, "target": found.label, "value": found.value, "explanation": found.working}
    return Reply(data | {"steps": map(_step_json, found.steps)}, _explanation_lines(found))


def _step_json(step: Step) -> Json:
    record = step.record
    text = record.facts.describe() if record.facts else ""
    return {"id": record.id, "change": step.change, "value": step.value, "type": record.type, "text": text}


def _explanation_lines(found: Explanation) -> Iterator[Line]:
    yield heading(f"{found.character}'s {found.label} is {found.value}", (f"  {found.working}", "dim"))
    skipped = len(found.steps) - len(found.latest)
    shown = found.steps[skipped:]
    width = max((len(f"{number:+}") for step in shown for number in (step.change, step.value)), default=0)
    if skipped:
        margin, value = " " * (SHORT_ID + width + 5), found.steps[skipped - 1].value
        yield line((f"{margin}= {value:<{width}} from {skipped:,} earlier steps (--limit 0)", "dim"))
    for step, event in zip(shown, found.latest, strict=True):
        change: Span = f"  {step.change:>+{width}} ", "good" if step.change >= 0 else "bad"
        origin = f"  {event.author}, session {event.record.session}" if event.record.session else f"  {event.author}"
        spans: list[Span] = ["  ", id_span(event.id), change, f"= {step.value:<{width}} ", *summary(event)]
        yield Line([*spans, (origin, "dim")], SHORT_ID + 2 * width + 8)


def difference_json(difference: Difference) -> Json:
    return {"name": difference.label, "from": difference.was, "to": difference.now}


def changes_reply(changes: SheetChanges, start: str, end: str) -> Reply:
    data: Json = {"character": changes.character, "changes": map(difference_json, changes.differences)}
    title = heading(changes.character, (f"  from {start} to {end}", "dim"))
    return Reply(data, [title, *_difference_lines(changes.differences)])


def _difference_lines(differences: list[Difference]) -> Iterator[Line]:
    width = max((len(difference.label) for difference in differences), default=0)
    for difference in differences:
        was, now = difference.was, difference.now
        moved = " → ".join("none" if value is None else str(value) for value in (was, now))
        spans: list[Span] = ["  ", difference.label.ljust(width), "  ", moved]
        if isinstance(was, int) and isinstance(now, int):
            spans.append((f"  {now - was:+}", "good" if now > was else "bad"))
        yield Line(spans, width + 4)
    if not differences:
        yield prose("Nothing changed.", indent=2)
