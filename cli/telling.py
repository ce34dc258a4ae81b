"""Events as lines of text."""

from collections.abc import Iterator

from cli.reply import Line, Span, Style, prose, separated
from ledger.events.checks import Check
from ledger.events.rolls import Roll
from projections.story import SHORT_ID, Story


def short(id: str) -> Span:
    return id[:SHORT_ID], "id"


def hand_spans(roll: Roll, index: int) -> list[Span]:
    """One hand of a roll, with its arithmetic."""
    success, verdict = roll.rolled[index].success, roll.verdict(index)
    style: Style = "strong" if success is None else "good" if success else "bad"
    spans: list[Span] = [(roll.heading(index), "strong"), f": {roll.working(index)}"]
    return [*spans, " → ", (verdict, style)] if verdict else spans


def roll_spans(roll: Roll) -> list[list[Span]]:
    return [hand_spans(roll, index) for index in roll.order()]


def roll_lines(roll: Roll, tail: list[Span]) -> Iterator[Line]:
    for index, spans in enumerate(roll_spans(roll)):
        yield Line([*spans, *(() if index else tail)], 2)
    if isinstance(roll, Check):
        for basis in dict.fromkeys(side.basis for side in roll.sides if side.basis):
            yield prose((basis, "dim"), indent=2)


def event_lines(told: Story, with_id: bool = True) -> Iterator[Line]:
    """An event that has just happened."""
    tail: list[Span] = ["  ", short(told.id)] if with_id else []
    if told.roll:
        yield from roll_lines(told.roll, tail)
    else:
        yield Line([told.text, *tail], 2)


def summary(told: Story) -> list[Span]:
    """An event in a list, with its note and whatever has befallen it."""
    spans: list[Span]
    if (roll := told.roll) and told.counts:
        spans = separated(roll_spans(roll), "; ")
    else:
        spans = [(told.text, "" if told.counts else "struck")]
    if told.note:
        spans.append((f" ({told.note})", "dim"))
    return [*spans, *((f" [{mark}]", "warn") for mark in told.marks)]


def listed(told: Story, indent: int = 0, with_author: bool = False) -> Line:
    by: list[Span] = [(f"{told.by}  ", "dim")] if with_author else []
    return Line([" " * indent, short(told.id), "  ", *by, *summary(told)], indent + SHORT_ID + 2)


def when(told: Story) -> str:
    session = f"session {told.record.session}, " if told.record.session else ""
    return f"{session}{told.line.at:%Y-%m-%d %H:%M}"
