"""Counters: hit points, gold, arrows, and anything else that goes up and down.

Throughout, `thing` is a counter's name, as it is in the log. `Character` says how the values are stored.
"""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.comparisons import names_in_test
from ledger.dice.notation import names_in
from ledger.facts import World
from ledger.packs.schema import ANY_GAUGE, GAUGES, Gauge, Pack
from ledger.refusal import Refusal, action
from ledger.state import Character
from ledger.systems.protocol import system_of

# A counter or a value by one of these names is armour, on top of any that is worn as an item.
ARMOUR = ("armour", "armor")
# How far along a runner is in a race.
LEAD = "lead"


def formulas(rules: Pack, character: Character[Any]) -> dict[str, str]:
    """The formula for the maximum of each counter that gets its maximum from the sheet."""
    if character.sheet is None:
        return {}
    values = system_of(rules).variables(rules, character.sheet)
    return {thing: thing for thing in GAUGES if thing in values} | rules.counters


def has_maximum(rules: Pack, character: Character[Any], thing: str) -> bool:
    if thing in character.maxima or (thing in rules.counters and character.sheet is not None):
        return True
    return thing in GAUGES and thing in formulas(rules, character)


def maximum(rules: Pack, character: Character[Any], thing: str) -> int | None:
    """The maximum that was set for the character, or else the one from their sheet, or else None."""
    if thing in character.maxima or not has_maximum(rules, character, thing):
        return character.maxima.get(thing)
    values = system_of(rules).variables(rules, character.sheet)
    return rules.looked_up(thing, rules.value_of(rules.counters.get(thing, thing), values))


def gauge_of(rules: Pack, character: Character[Any], thing: str) -> Gauge | None:
    """What the pack says of a counter, if anything."""
    if not rules.gauges:
        return None
    return rules.gauges.get(thing) or (rules.gauges.get(ANY_GAUGE) if thing in character.maxima else None)


def fills(rules: Pack, character: Character[Any], thing: str) -> bool:
    gauge = gauge_of(rules, character, thing)
    return gauge is not None and gauge.fills


def start_of(rules: Pack, character: Character[Any], gauge: Gauge) -> int:
    """Where a gauge that does not start full starts."""
    if gauge.start is None or character.sheet is None:
        return 0
    return rules.value_of(gauge.start, system_of(rules).variables(rules, character.sheet))


def with_starts_fixed(rules: Pack, character: Character[Any]) -> Character[Any]:
    """The character with the present value stored for each gauge whose `start` reads the sheet.

    Sanity may start from willpower, and must not follow later changes to willpower.
    """
    following = (thing for thing, gauge in rules.gauges.items() if gauge.start and names_in(gauge.start))
    starts = {thing: reading(rules, character, thing) for thing in following if thing != ANY_GAUGE}
    return replace(character, tracks=character.tracks | starts)


def reading(rules: Pack, character: Character[Any], thing: str) -> int:
    """A counter's present value. One that was never touched is at its maximum, or at 0 if it has none."""
    most, gauge = maximum(rules, character, thing), gauge_of(rules, character, thing)
    if thing in character.tracks:
        value = character.tracks[thing]
    elif gauge and not gauge.starts_full():
        value = start_of(rules, character, gauge)
    else:
        value = 0 if most is None else most + character.wear.get(thing, 0)
    return _between(gauge.floor() if gauge else None, value, most)


def _between(least: int | None, value: int, most: int | None) -> int:
    value = value if least is None else max(least, value)
    return value if most is None else min(most, value)


def counter_names(rules: Pack, character: Character[Any]) -> list[str]:
    listed = (thing for thing in rules.gauges if thing != ANY_GAUGE and character.sheet is not None)
    return list(dict.fromkeys((*formulas(rules, character), *listed, *character.maxima, *character.tracks)))


def numbers_named(rules: Pack, character: Character[Any], wanted: Iterable[str]) -> dict[str, int]:
    """The number for each wanted name that is a counter, a maximum such as "HP max", or a value on the sheet."""
    known = counter_names(rules, character)
    values = system_of(rules).variables(rules, character.sheet)
    found = {}
    for name in wanted:
        if thing := names.same(name, known):
            found[name] = reading(rules, character, thing)
        elif names.fold(name).endswith(" max") and (thing := names.same(name[: -len(" max")], known)):
            found[name] = maximum(rules, character, thing) or 0
        elif value := names.same(name, values):
            found[name] = values[value]
    return found


def passes(rules: Pack, character: Character[Any], test: str) -> bool:
    """Whether one of the pack's tests holds for a character. A name that they lack counts as 0."""
    wanted = names_in_test(test)
    return rules.passes(test, dict.fromkeys(wanted, 0) | numbers_named(rules, character, wanted))


def readings(rules: Pack, character: Character[Any]) -> dict[str, tuple[int, int | None]]:
    """Each counter's value and maximum."""
    return {
        thing: (reading(rules, character, thing), maximum(rules, character, thing))
        for thing in counter_names(rules, character)
    }


def room_for(rules: Pack, character: Character[Any], thing: str) -> int:
    """How much more a counter can take."""
    most = maximum(rules, character, thing)
    return limits.NUMBER if most is None else most - reading(rules, character, thing)


def _with_wear(character: Character[Any], thing: str, wear: int) -> Character[Any]:
    """The character with a counter stored as its distance from its maximum. It cannot go above that."""
    tracks = character.tracks
    if thing in tracks:
        tracks = {other: value for other, value in tracks.items() if other != thing}
    return replace(character, tracks=tracks, wear=character.wear | {thing: limits.bounded(min(0, wear), thing)})


def with_value(rules: Pack, character: Character[Any], thing: str, value: int) -> Character[Any]:
    """The character with a counter set, as near to a value as its limits allow."""
    most, gauge = maximum(rules, character, thing), gauge_of(rules, character, thing)
    value = limits.bounded(_between(gauge.floor() if gauge else None, value, most), thing)
    if most is None or (gauge and not gauge.starts_full()):
        character = replace(character, tracks=character.tracks | {thing: value})
    else:
        character = _with_wear(character, thing, value - most)
    return _without_lapsed(rules, character) if rules.gauges else character


def _without_lapsed(rules: Pack, character: Character[Any]) -> Character[Any]:
    """The character with each gauge whose `while` has stopped holding back at its start."""
    for thing, gauge in rules.gauges.items():
        is_moved = thing in character.tracks or thing in character.wear
        if not (gauge.lasts_while and is_moved) or character.sheet is None:
            continue
        if not passes(rules, character, gauge.lasts_while):
            character = without_value(character, thing)
    return character


def without_value(character: Character[Any], thing: str) -> Character[Any]:
    """The character with no value stored for a counter, which then reads as if it had never been touched."""
    tracks = {other: value for other, value in character.tracks.items() if other != thing}
    return replace(character, tracks=tracks, wear={other: by for other, by in character.wear.items() if other != thing})


def _moved_gauge(rules: Pack, character: Character[Any], thing: str, amount: int, gauge: Gauge) -> Character[Any]:
    value = reading(rules, character, thing)
    if amount < 0 and gauge.first:
        buffer = reading(rules, character, gauge.first)
        taken = min(-amount, max(0, buffer))
        if taken:
            character, amount = with_value(rules, character, gauge.first, buffer - taken), amount + taken
    is_added = gauge.stacks or amount <= 0
    return with_value(rules, character, thing, value + amount if is_added else max(value, amount))


def is_stock(rules: Pack, character: Character[Any], thing: str) -> bool:
    """Whether a counter refuses a loss that would take it below 0."""
    gauge = gauge_of(rules, character, thing)
    if gauge and (gauge.spent or gauge.lowest is not None):
        return gauge.spent
    # A counter may go below 0 if it has a maximum, as hit points do, or if it is a debt already.
    return character.tracks.get(thing, 0) >= 0 and not has_maximum(rules, character, thing)


def changed_by(rules: Pack, character: Character[Any], thing: str, amount: int) -> Character[Any]:
    """The same as `moved`, but it refuses what a stock cannot pay."""
    if amount < 0 and is_stock(rules, character, thing):
        require_stock(character, thing, reading(rules, character, thing), -amount)
    return moved(rules, character, thing, amount)


def moved(rules: Pack, character: Character[Any], thing: str, amount: int) -> Character[Any]:
    """The character with a counter moved, as far as its maximum allows."""
    if gauge := gauge_of(rules, character, thing):
        return _moved_gauge(rules, character, thing, amount, gauge)
    if not has_maximum(rules, character, thing):
        value = limits.bounded(character.tracks.get(thing, 0) + amount, thing)
        return replace(character, tracks=character.tracks | {thing: value})
    wear = character.wear.get(thing, 0)
    if thing in character.tracks:
        wear = reading(rules, character, thing) - (maximum(rules, character, thing) or 0)
    return _with_wear(character, thing, wear + amount)


def require_stock(character: Character[Any], thing: str, stock: int, amount: int) -> None:
    if stock < amount:
        cure = f"Take at most {stock}." if stock > 0 else ("See what they have: ", action("sheet", character.name))
        raise Refusal(f"{character.name} has {stock} {thing}, not {amount}.", cure)


def as_spelled_by(rules: Pack, character: Character[Any], thing: str) -> str:
    """This character's spelling of a counter's name. One character may have `gold` where another has `Gold`."""
    if thing in character.tracks or thing in character.wear or thing in character.maxima:
        return thing
    return names.same(thing, counter_names(rules, character)) or thing


def counters_of(world: World, who: Iterable[str]) -> list[str]:
    return [thing for id in who for thing in counter_names(world.rules, world.character(id))]
