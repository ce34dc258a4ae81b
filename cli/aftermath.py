"""What to say after a change: the numbers that it moved, and what is left to spend."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from cli.reply import Block, Line, Span, prose, separated
from ledger.events.counters import readings
from ledger.facts import Facts
from ledger.packs.schema import Pack
from ledger.state import TABLE, TALLY
from ledger.systems.protocol import system_of
from projections.cast import Anyone
from projections.story import Json
from projections.view import View

# More to say about an event, given the campaign as it leaves it.
Sequel: TypeAlias = Callable[[View], tuple[Json, Iterable[Block]]]
SHOWN = 6


def points_left(rules: Pack, character: Anyone) -> dict[str, int]:
    system = system_of(rules)
    return {
        figure.label.removesuffix(" unspent"): points
        for figure in system.figures(rules, character)
        if figure.to_spend and (points := system.measure(rules, character, figure.path))
    }


def left_line(rules: Pack, character: Anyone) -> Line:
    left = points_left(rules, character)
    text = ", ".join(f"{label} {points}" for label, points in left.items()) or "nothing"
    return prose((f"Left to spend: {text}", "warn" if min(left.values(), default=0) < 0 else "dim"), indent=2)


def _changes(rules: Pack, old: Anyone | None, new: Anyone, named: Iterable[str]) -> Iterator[Span]:
    system = system_of(rules)
    if old and old.sheet is not new.sheet:
        moved = {
            figure.label: f"{figure.label} {was} → {now}"
            for figure in system.figures(rules, new)
            if not figure.to_spend
            and (was := system.measure(rules, old, figure.path)) != (now := system.measure(rules, new, figure.path))
        }
        yield from [moved[label] for label in named if label in moved] or list(moved.values())[:SHOWN]
    before = readings(rules, old) if old else {}
    for thing, (value, most) in readings(rules, new).items():
        if before.get(thing) != (value, most):
            yield f"{thing} {value}" + ("" if most is None else f"/{most}")
    if old and old.earned != new.earned:
        earlier = list(system.progress(rules, old))
        yield from [f"{one.name}: {one.summary()}" for one in system.progress(rules, new) if one not in earlier][:1]
    if system.health and new.sheet is not None and (state := system.health(rules, new)):
        yield state, "bad"


def aftermath(before: View, facts: Facts) -> Sequel | None:
    cells = [cell for cell in facts.cells("") if cell != TABLE and not cell.startswith(TALLY)]
    if not cells or facts.type == "new":
        return None
    old = {cell: before.values[cell] for cell in cells}

    def sequel(view: View) -> tuple[Json, list[Block]]:
        rules, data, lines = view.rules, Json(), list[Block]()
        named = list(facts.mentions(view, "")[1])
        for cell, was in old.items():
            new = view.character(cell)
            if changes := separated(([change] for change in _changes(rules, was, new, named)), ", "):
                lines.append(prose((f"{new.name}: ", "dim"), *changes, indent=2))
            if was and was.sheet is not new.sheet and not new.finished:
                data["left"] = points_left(rules, new)
                lines.append(left_line(rules, new))
        return data, lines

    return sequel
