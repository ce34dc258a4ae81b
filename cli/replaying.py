"""A replayed roll, laid out so that someone looking over the GM's shoulder can follow it."""

from collections.abc import Iterator

from cli.reply import BLANK, Block, Cell, Grid, Line, Span, heading, line, prose
from cli.telling import short, summary, when
from ledger.events.checks import Check
from ledger.events.rolls import Roll
from projections.story import SHORT_ID, Story, story
from projections.view import View
from projections.whatif import Source

SOURCES = 8


def _working(roll: Roll, index: int) -> dict[str, Cell]:
    """One hand as labelled rows."""
    if index >= len(roll.rolled):
        return {}
    outcome = roll.rolled[index]
    rows: dict[str, Cell] = {"Roll": roll.heading(index), "Dice": ", ".join(map(str, outcome.dice)) or "none"}
    if isinstance(roll, Check):
        rows |= {"Dice": roll.dice_text(index), "Skill": str(roll.everyone()[index].value)}
        rows["Modifiers"] = ", ".join(f"{mod.amount:+} {mod.reason}".strip() for mod in roll.modifiers(index)) or "none"
    rows["Total"] = str(outcome.total), "strong"
    if outcome.target is not None:
        rows["Against"] = str(outcome.target)
    if verdict := roll.verdict(index):
        rows["Result"] = verdict, "good" if outcome.success else "bad"
    return rows


def _side_by_side(recorded: Roll, replayed: Roll, supposed: bool) -> Grid:
    rows: list[list[Cell]] = []
    for index in range(max(len(recorded.rolled), len(replayed.rolled))):
        old, new = _working(recorded, index), _working(replayed, index)
        rows += [["", "", "", ""]] * bool(index)
        for label in old | new:
            differs: Cell = ("◀ differs", "warn") if old.get(label) != new.get(label) else ""
            rows.append([(label, "id"), old.get(label, ""), new.get(label, ""), differs])
    return Grid(["", "On the record", "What if" if supposed else "Worked out again", ""], rows)


def _source_lines(world: View, sources: list[Source]) -> Iterator[Block]:
    earlier = [one for one in sources[:-SOURCES] if not one.since_undone]
    if earlier:
        yield line(
            (f"  {'':{SHORT_ID}} {sum(one.change for one in earlier):>+3}  from {len(earlier):,} earlier events", "dim")
        )
    for source in (*(one for one in sources[:-SOURCES] if one.since_undone), *sources[-SOURCES:]):
        undone: list[Span] = [("  [since undone]", "bad")] if source.since_undone else []
        told = story(world, source.record)
        yield Line(["  ", short(told.id), f" {source.change:>+3}  ", *summary(told), *undone], SHORT_ID + 8)


def replay_blocks(
    view: View,
    world: View,
    told: Story,
    recorded: Roll,
    replayed: Roll,
    sources: dict[str, list[Source]],
    supposed: bool,
) -> Iterator[Block]:
    dice = "real dice" if recorded.entered else "witnessed dice" if told.record.type == "call" else "generated dice"
    marks: list[Span] = [(f"  [{mark}]", "warn") for mark in told.marks]
    yield Line([short(told.id), f"  rolled by {told.by}, {when(told)}, with {dice}", *marks], SHORT_ID + 2)
    changed = ", which have since changed" * (world.table.rules != view.table.rules)
    yield prose(
        (f"under the {world.rules.name} rules ({world.table.rules[:SHORT_ID]}){changed}", "dim"), indent=SHORT_ID + 2
    )
    yield from (BLANK, _side_by_side(recorded, replayed, supposed))
    for title, held in sources.items():
        yield from (BLANK, heading(title), *_source_lines(world, held))
    yield BLANK
    if len(told.versions) > 1:
        yield prose((f"Before it was amended: {told.versions[0].describe()}", "dim"))
    if any(source.since_undone for held in sources.values() for source in held):
        yield prose(("This roll rests on something that has since been undone.", "warn"))


def conclusion(recorded: Roll, replayed: Roll, supposed: bool, cure: str) -> Iterator[Block]:
    def upshot(roll: Roll) -> list[object]:
        hands = roll.rolled[: max(1, len(roll.actors()))]
        return [(one.result or one.total, one.success, one.effects) for one in hands]

    if not supposed:
        holds = recorded == replayed
        yield prose(("The record holds.", "good") if holds else ("The record does not match the rules.", "bad"))
    elif upshot(recorded) == upshot(replayed):
        yield prose("The result would have been the same.")
    else:
        yield prose(("The result would have been different.", "warn"), " A GM can make it so:" * bool(cure))
        yield from [line(f"  {cure}")] * bool(cure)
