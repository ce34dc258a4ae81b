"""How a character differs from before: after one event, or between any two sheets."""

from collections.abc import Iterable

from msgspec import Struct

from ledger.events.counters import fills, readings
from ledger.events.health import health
from ledger.packs.schema import Pack
from ledger.state import Item
from ledger.systems.protocol import Prospect, system_of
from projections.reports.characters import AnyCharacter
lazy from projections.reports.sheet import Sheet, by_label


class Difference(Struct, frozen=True):
    """Something on a sheet that differs. A side that lacks it has None."""

    label: str
    was: object
    now: object


class Effect(Struct, frozen=True):
    """What one event did to one character."""

    figures: list[Difference]
    counters: dict[str, tuple[int, int | None]]  # the value and maximum of each that moved
    filled: list[str]  # those of them that fill, and are now full
    items: list[Difference]  # the counts that moved, and the SP of any item that was nicked
    prospects: list[Prospect]  # for each place that gained experience, the first row of `progress` that it changed
    health: str
    points_left: dict[str, int] | None  # for a change to a sheet that is still being created


def points_left(rules: Pack, character: AnyCharacter) -> dict[str, int]:
    """The creation points in each pool that has any."""
    system, left = system_of(rules), {}
    for figure in system.figures(rules, character):
        if figure.to_spend and (points := system.measure(rules, character, figure.path)):
            left[figure.label.removesuffix(" unspent")] = points
    return left


def effect_on(rules: Pack, old: AnyCharacter | None, new: AnyCharacter) -> Effect:
    before = readings(rules, old) if old else {}
    counters = {thing: reading for thing, reading in readings(rules, new).items() if before.get(thing) != reading}
    figures, prospects, left = [], [], None
    if old and old.sheet is not new.sheet:
        figures = list(_moved_figures(rules, old, new))
        left = None if new.finished else points_left(rules, new)
    if old and old.earned != new.earned:
        progress = system_of(rules).progress
        earlier = list(progress(rules, old))
        changed = [row for row in progress(rules, new) if row not in earlier]
        # Going backwards leaves the first row of each name. An award to one skill shows only the first of all.
        firsts = {row.name: row for row in reversed(changed) if row.name in new.earned}
        prospects = list(reversed(firsts.values())) if len(firsts) > 1 else changed[:1]
    items = list(_moved_items(old.items if old else {}, new.items))
    filled = [thing for thing, (value, most) in counters.items() if value == most and fills(rules, new, thing)]
    return Effect(figures, counters, filled, items, prospects, health(rules, new), left)


def _moved_items(old: dict[str, Item], new: dict[str, Item]) -> Iterable[Difference]:
    for name in old | new:
        was, now = old.get(name), new.get(name)
        old_count, new_count = was.count if was else 0, now.count if now else 0
        if old_count != new_count:
            yield Difference(name, old_count, new_count)
        if was and now and was.sp is not None and was.sp != now.sp:
            yield Difference(f"{name} SP", was.sp, now.sp)


def _moved_figures(rules: Pack, old: AnyCharacter, new: AnyCharacter) -> Iterable[Difference]:
    system, moved = system_of(rules), {}
    for figure in system.figures(rules, new):
        was, now = system.measure(rules, old, figure.path), system.measure(rules, new, figure.path)
        if was != now and not figure.to_spend and (figure.section or not rules.is_as_on_paper()):
            moved[figure.label] = Difference(figure.label, was, now)
    return moved.values()


def differences(old: Sheet | None, new: Sheet | None) -> list[Difference]:
    """All that differs between two sheets. Nothing, 0 and empty text are taken as the same."""
    was, now = _labelled(old), _labelled(new)
    compared = (Difference(label, was.get(label), now.get(label)) for label in was | now)
    return [one for one in compared if one.was != one.now and (one.was or one.now)]


def _labelled(sheet: Sheet | None) -> dict[str, object]:
    if sheet is None:
        return {}
    figures = by_label(sheet.numbers)
    return {
        "name": sheet.character.name,
        "player": sheet.owner,
        "state": ", ".join(sheet.states()) or "in play",
        "about": ", ".join(sheet.headline),
        **{label: sheet.numbers[figure] for label, figure in figures.items()},
        **{f"{label} is": figure.remark for label, figure in figures.items() if figure.remark},
        **{condition.text: f"{condition.mod:+}" for condition in sheet.conditions},
    }
