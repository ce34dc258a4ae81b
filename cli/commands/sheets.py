"""Sheets, and the reasons for their numbers."""

from collections.abc import Iterator
from typing import Annotated

from cli.call import Call
from cli.declare import argument, command, option
from cli.files import document
from cli.reply import JOINER, Block, Cell, Grid, Line, Reply, Span, heading, line, prose, separated
from cli.telling import short, summary
from cli.typed import One, Output
from ledger import limits
from ledger.events.changes import require_person
from ledger.events.conditions import condition_text
from ledger.refusal import Refusal
from ledger.state import PURSE
from projections import cast, reasons, sheet
from projections.reasons import Step
from projections.sheet import Sheet, sheet_json
from projections.story import SHORT_ID, story
from projections.view import View

STEPS = 20
GAP = "   "


def _kept_whole(text: str) -> str:
    return text.replace(" ", JOINER)


def sheet_blocks(drawn: Sheet) -> Iterator[Block]:
    about = [*drawn.headline, *([f"played by {drawn.owner}"] if drawn.owner and not drawn.character.npc else [])]
    yield heading(drawn.character.name, (f"  {' · '.join(about)}", "dim"), (f"  {', '.join(drawn.states())}", "warn"))
    rows: list[list[Cell]] = []
    for section, figures in drawn.sections().items():
        items: list[list[Span]] = [
            [
                _kept_whole(f"{figure.caption} "),
                (value, "strong"),
                (_kept_whole(f" ({figure.remark})") * bool(figure.remark), "warn"),
            ]
            for figure, value in figures
        ]
        rows.append([(section, "id"), separated(items, GAP)])
    if drawn.conditions:
        rows.append(
            [("Conditions", "id"), separated([[(condition_text(one), "warn")] for one in drawn.conditions], GAP)]
        )
    if rows:
        yield Grid(["", ""], rows)


@command("sheet", "reads", "sheet Ragnar", "sheet Ragnar --at session:2", "sheet Ragnar --toml -o ragnar.toml")
def show_sheet(
    call: Call,
    name: One,
    toml: Annotated[bool, option("As a paper sheet, which `new --from` reads.", "--toml")] = False,
    output: Output = None,
) -> Reply:
    """Show a character's sheet."""
    view = call.view
    character = cast.one(view, name)
    if toml:
        from ledger.packs.loading import to_toml

        require_person(character)
        return document(call, [to_toml(sheet.to_paper(view.rules, character))], output)
    if output:
        raise Refusal("-o saves the paper form of a sheet.", "Add --toml, or see: rollbook export md")
    drawn = sheet.sheet(view, character)
    return Reply(sheet_json(drawn), sheet_blocks(drawn))


@command("party", "reads", "party")
def party(call: Call) -> Reply:
    """Show everyone in play, with counters and conditions."""
    view = call.view
    playing = sorted(cast.in_play(view), key=lambda one: one.npc)
    labels = cast.labels(playing)
    sheets = [sheet.sheet(view, one) for one in playing]
    purse = sheet.sheet(view, view.character(PURSE))

    def blocks() -> Iterator[Block]:
        shown = [*sheets, *[purse] * bool(purse.numbers)]
        width = max((len(labels.get(drawn.character.id, PURSE)) for drawn in shown), default=0)
        for drawn in shown:
            items: list[list[Span]] = [[f"{thing} ", (value, "strong")] for thing, value in drawn.counters().items()]
            items += [[(condition_text(one), "warn")] for one in drawn.conditions]
            items += [[(state, "bad" if state == drawn.health else "dim")] for state in drawn.states()]
            name = labels.get(drawn.character.id, PURSE).ljust(width)
            yield Line(
                [(name, "strong"), "  ", *(separated(items, GAP) or [(" ".join(drawn.headline[:1]), "dim")])], width + 2
            )
        if not sheets:
            yield prose("Nobody is in play. Make someone: rollbook new NAME")

    return Reply({"characters": map(sheet_json, sheets), "purse": sheet_json(purse)["tracks"]}, blocks())


def step_lines(view: View, steps: list[Step], limit: int) -> Iterator[Block]:
    shown = steps[-limit:] if limit else steps
    width = max((len(f"{number:+}") for step in shown for number in (step.change, step.value)), default=0)
    if earlier := steps[: len(steps) - len(shown)]:
        brought = (
            f"{'':{SHORT_ID + width + 5}}= {earlier[-1].value:<{width}} from {len(earlier):,} earlier steps (--limit 0)"
        )
        yield line((brought, "dim"))
    for step in shown:
        told = story(view, step.record)
        sums: list[Span] = [
            (f"  {step.change:>+{width}} ", "good" if step.change >= 0 else "bad"),
            f"= {step.value:<{width}} ",
        ]
        session = f", session {told.record.session}" if told.record.session else ""
        yield Line(
            ["  ", short(told.id), *sums, *summary(told), (f"  {told.by}{session}", "dim")], SHORT_ID + 2 * width + 8
        )


@command("why", "reads", "why Ragnar Swimming", "why Ragnar Athletics EP", "why Gru HP")
def why(
    call: Call,
    name: One,
    target: Annotated[list[str], argument("Any number on the sheet.", "TARGET")],
    limit: Annotated[
        str | None, option(f"Show the last N steps, {STEPS} unless told. 0 is all.", "--limit", value="N")
    ] = None,
) -> Reply:
    """Explain a number on a sheet, event by event."""
    view = call.view
    character = cast.one(view, name)
    figure = sheet.figure_named(view.rules, character, " ".join(target))
    value = sheet.measure(view.rules, character, figure.path)
    explanation = sheet.explain(view.rules, character, figure.path)
    steps = reasons.why(view, character.id, [figure.path])[figure.path]
    most = STEPS if limit is None else max(0, limits.whole_number(limit, "--limit"))

    def blocks() -> Iterator[Block]:
        yield heading(f"{character.name}'s {figure.label} is {value}", (f"  {explanation}", "dim"))
        yield from step_lines(view, steps, most)

    rows = (
        {
            "id": one.record.id,
            "change": one.change,
            "value": one.value,
            "type": one.record.type,
            "text": view.replay.facts(one.record).describe(),
        }
        for one in steps
    )
    data = {"character": character.name, "target": figure.label, "value": value, "explanation": explanation}
    return Reply(data | {"steps": rows}, blocks())


@command("diff", "reads", "diff Ragnar session:1", "diff Ragnar session:1 session:3")
def diff(
    call: Call,
    name: One,
    start: Annotated[str, argument("The earlier point, as a REF.", "FROM")],
    end: Annotated[str | None, argument("The later point. By default, now.", "[TO]")] = None,
) -> Reply:
    """Show how a sheet changed between two points."""
    views = call.view_at(start), call.view_at(end) if end else call.view
    character = cast.lookup(views[1], name) or cast.lookup(views[0], name) or cast.one(call.campaign.present, name)
    old, new = (sheet.sheet(view, held) if (held := view.values[character.id]) else None for view in views)
    changes = sheet.differences(old, new)

    def blocks() -> Iterator[Block]:
        yield heading(character.name, (f"  from {start} to {end or call.at or 'now'}", "dim"))
        width = max((len(label) for label, _, _ in changes), default=0)
        for label, was, now in changes:
            change = (now - was) if isinstance(was, int) and isinstance(now, int) else 0
            moved = f"{'none' if was is None else was} → {'none' if now is None else now}"
            yield Line(
                [
                    "  ",
                    label.ljust(width),
                    "  ",
                    moved,
                    (f"  {change:+}" * bool(change), "good" if change > 0 else "bad"),
                ],
                width + 4,
            )
        if not changes:
            yield prose("Nothing changed.", indent=2)

    rows = [{"name": label, "from": was, "to": now} for label, was, now in changes]
    return Reply({"character": character.name, "changes": rows}, blocks())
