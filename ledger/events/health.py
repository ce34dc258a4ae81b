"""How near a character is to going down, and what stands between them and a blow."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ledger import limits, names
from ledger.events.counters import ARMOUR, as_spelled_by, fills, has_maximum, moved, passes, reading, room_for
from ledger.events.rolls import Changed, Roll
from ledger.packs.schema import DamageRule, FightRule, Pack
from ledger.refusal import Refusal, action
from ledger.state import Character
from ledger.systems.protocol import system_of


def _no_rules_for(what: str) -> Refusal:
    cure = ("A GM adds them, and keeps any house rules, with: ", action("rules adopt"))
    return Refusal(f"This campaign has no rules for {what} yet.", cure)


def fight_rule(rules: Pack) -> FightRule:
    if rules.fight is None:
        raise _no_rules_for("fights")
    return rules.fight


def damage_rule(rules: Pack) -> DamageRule:
    if rules.damage is None:
        raise _no_rules_for("damage")
    return rules.damage


def health_counter(rules: Pack) -> str:
    """The counter that healing restores, which is the one that decides the worst state."""
    return rules.damage.states[0].counter if rules.damage and rules.damage.states else "HP"


def health(rules: Pack, character: Character[Any]) -> str:
    """The name of the worst state of health that a character is in, or nothing. Anyone who is in one is down."""
    if rules.damage is None or character.sheet is None:
        return ""
    values = system_of(rules).variables(rules, character.sheet)
    for state in rules.damage.states:
        thing = as_spelled_by(rules, character, state.counter)
        if not has_maximum(rules, character, thing):
            continue
        left = room_for(rules, character, thing) if fills(rules, character, thing) else reading(rules, character, thing)
        is_low = state.level is None or left <= rules.value_of(state.level, values)
        if is_low and (not state.when or passes(rules, character, state.when)):
            return state.name
    return ""


def require_gauges(rules: Pack, character: Character[Any], counters: Iterable[str]) -> None:
    """Refuse to wound or heal a character who lacks one of these counters, or its maximum."""
    for counter in counters:
        if not has_maximum(rules, character, as_spelled_by(rules, character, counter)):
            cure = ("Give their present and their most: ", action("track", character.name, f"{counter}=N/N"))
            raise Refusal(f"{character.name} has no maximum {counter}.", cure)


def armour_of(rules: Pack, character: Character[Any]) -> int:
    """The armour from a character's counter, their sheet and what they wear. Several of one item count once."""
    counter = next(filter(None, (names.same(name, character.tracks) for name in ARMOUR)), None)
    values = system_of(rules).variables(rules, character.sheet)
    value = next(filter(None, (names.same(name, values) for name in ARMOUR)), None)
    natural = (reading(rules, character, counter) if counter else 0) + (values[value] if value else 0)
    worn = sum(item.armour for item in character.items.values() if not item.stowed)
    armour = max(0, natural) + worn
    if rules.damage and rules.damage.armour:
        armour = max(0, rules.value_of(rules.damage.armour, {**values, "A": armour}))
    return min(armour, limits.NUMBER)


def losses_from(rules: Pack, formulas: Mapping[str, str], damage: int, armour: int) -> dict[str, int]:
    """What a blow takes from each counter."""
    return {
        counter: max(0, rules.value_of(formula, {"D": damage, "A": armour})) for counter, formula in formulas.items()
    }


def wounded(rules: Pack, character: Character[Any], losses: Mapping[str, int]) -> Character[Any]:
    for counter, loss in losses.items():
        thing = as_spelled_by(rules, character, counter)
        character = moved(rules, character, thing, loss if fills(rules, character, thing) else -loss)
    return character


def damage_fills(rules: Pack) -> bool:
    """Whether damage is something that a character takes, such as harm, and not something that they lose."""
    gauge = rules.gauges.get(health_counter(rules))
    return gauge is not None and gauge.fills


def wound_advice(rules: Pack, roll: Roll, changed: Changed) -> Iterator[str]:
    """What the rules leave to the GM after a roll's damage."""
    advise = system_of(rules).wound_advice
    for _, character in changed:
        if advise and (losses := roll.losses(character.id)):
            yield from advise(rules, character, losses)


def losses_text(losses: Mapping[str, int]) -> str:
    return names.listed(f"{loss} {counter}" for counter, loss in losses.items()) or "nothing"
