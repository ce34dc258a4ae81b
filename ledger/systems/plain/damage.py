"""Damage in a plain game, which a condition such as resistance may scale."""

from collections.abc import Iterable
from typing import Annotated, Self

from msgspec.structs import replace

from ledger import names
from ledger.events import damage
from ledger.facts import World
from ledger.limits import Name
from ledger.refusal import Refusal, leave_out
from ledger.systems.plain.checks import WITH_FLAG
from ledger.systems.plain.pack import ConditionRule, Rules
from ledger.systems.plain.sheet import PlainCharacter
from ledger.systems.plain.sides import conditions_of, modes_and_conditions


def scalings_of(rules: Rules, target: PlainCharacter, asked: dict[str, ConditionRule]) -> tuple[str, ...]:
    """The conditions that change damage to a target, in the pack's order. Two that do the same count once."""
    held = conditions_of(rules, target) | asked
    by_formula = {rule.damage: name for name, rule in rules.conditions.items() if rule.damage and name in held}
    return tuple(by_formula.values())


def scaled(rules: Rules, conditions: Iterable[str], total: int) -> int:
    for name in conditions:
        total = rules.value_of(rules.conditions[name].damage or "D", {"D": total})
    return total


class Damage(damage.Damage, frozen=True, kw_only=True):
    mode: Annotated[Name, WITH_FLAG] = ""
    # The conditions that scale the damage for each of `who`, by id. Those who have none are left out.
    scalings: dict[str, tuple[Name, ...]] = {}

    def decide(self, world: World) -> Self:
        rules, decided = world.rules, super().decide(world)
        modes, conditions = modes_and_conditions(rules, self.mode)
        if modes or not all(rule.damage for rule in conditions.values()):
            raise Refusal(f"'{self.mode}' does nothing to damage.", leave_out("with"))
        scalings = {who: scalings_of(rules, world.character(who), conditions) for who in self.who}
        return replace(decided, scalings={who: found for who, found in scalings.items() if found})

    def reaching(self, rules: Rules, who: str, total: int) -> int:
        return scaled(rules, self.scalings.get(who, ()), total)

    def protection(self, who: str, armour: int) -> str:
        return names.listed(filter(None, (*self.scalings.get(who, ()), super().protection(who, armour))))
