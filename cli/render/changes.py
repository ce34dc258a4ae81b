"""What to say after a change: the numbers that it moved, and what is left to spend."""

from collections.abc import Iterable

from cli.app.access import Recorded
from cli.render.reply import Json, Line, Span, prose, separated
from projections.reports.changes import Effect, effect_on
lazy from projections.reports.sheet import reading_text

# The most numbers that are shown for an event that does not name its own.
SHOWN = 6


def effect_blocks(recorded: Recorded) -> tuple[Json, list[Line]]:
    data: Json = {}
    lines = []
    for old, new in recorded.changed:
        effect = effect_on(recorded.rules, old, new)
        if spans := _effect_spans(effect, recorded.event.record.metadata.skills):
            lines.append(prose((f"{new.name}: ", "dim"), *separated(([span] for span in spans), ", "), indent=2))
        if effect.filled:
            data["full"] = effect.filled
        if effect.points_left is not None:
            data["left"] = effect.points_left
            lines.append(points_left_line(effect.points_left))
    return data, lines


def points_left_line(left: dict[str, int]) -> Line:
    text = ", ".join(f"{pool} {points}" for pool, points in left.items()) or "nothing"
    is_overspent = min(left.values(), default=0) < 0
    return prose((f"Left to spend: {text}", "warn" if is_overspent else "dim"), indent=2)


def _effect_spans(effect: Effect, named: Iterable[str]) -> list[Span]:
    """Of the numbers that moved, those that the event named, or else the first few. Then counters and the rest."""
    moved = {figure.label: f"{figure.label} {figure.was} → {figure.now}" for figure in effect.figures}
    labels = [label for label in named if label in moved] or list(moved)[:SHOWN]
    spans: list[Span] = [moved[label] for label in labels]
    spans += (f"{thing} {reading_text(*reading)}" for thing, reading in effect.counters.items())
    spans += (f"{item.label} {item.was} → {item.now}" for item in effect.items)
    spans += (f"{prospect.name}: {prospect.summary()}" for prospect in effect.prospects)
    spans += ((f"{thing} is full", "warn") for thing in effect.filled)
    if effect.health:
        spans.append((effect.health, "bad"))
    return spans
