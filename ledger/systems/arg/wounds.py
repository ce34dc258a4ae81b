"""What wounds do in ARG."""

from collections.abc import Iterator, Mapping

from ledger.events.counters import as_spelled_by, maximum, reading
from ledger.events.health import health_counter
from ledger.events.rolls import Mod
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import ArgCharacter


def _hit_points(rules: Rules, character: ArgCharacter) -> tuple[int, int | None]:
    thing = as_spelled_by(rules, character, health_counter(rules))
    return reading(rules, character, thing), maximum(rules, character, thing)


def wound_mods(rules: Rules, character: ArgCharacter) -> tuple[Mod, ...]:
    """The modifier to a character's attacks and defences, if their wounds give one."""
    left, most = _hit_points(rules, character)
    levels = rules.fight.wounds if rules.fight else ()
    if most is None or not levels:
        return ()
    level = next((level for level in levels if 100 * (most - left) <= level.up_to * most), levels[-1])
    return (Mod(level.mod, "wounds"),) if level.mod else ()


def advice(rules: Rules, character: ArgCharacter, losses: Mapping[str, int]) -> Iterator[str]:
    """Call for a check to stay conscious when a blow leaves a character below 0."""
    left, _ = _hit_points(rules, character)
    if rules.fight and rules.fight.consciousness and left < 0 and any(losses.values()):
        penalty = left * rules.fight.consciousness_penalty
        yield f"To stay conscious, {character.name} must roll {rules.fight.consciousness} at {penalty}."
