"""A plain attack is a check against the target's defence, which is a fixed number or a roll of their own."""

from collections.abc import Iterable
from typing import Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.notation import parse
from ledger.dice.rewriting import with_dice_multiplied
from ledger.events import attacks
from ledger.events.attacks import ATTACK, DEFENCE, Blow
from ledger.events.health import health
from ledger.events.rolls import Changed, Outcome, Side
from ledger.facts import LoggedEvent
from ledger.limits import Formula, Name
from ledger.refusal import Input, Refusal, action
from ledger.state import Item
from ledger.systems.plain.checks import Check
from ledger.systems.plain.damage import scaled, scalings_of
from ledger.systems.plain.pack import ARMOUR_CLASSES, ATTACK_KIND, Result, Rules
from ledger.systems.plain.sheet import PlainCharacter
from ledger.systems.plain.sides import ROLL_UNDER, meant_for_target, modes_and_conditions, side_of
from ledger.systems.plain.values import counted_pool, values_of


class Attack(attacks.Attack, frozen=True, kw_only=True):
    check: Check
    # The damage for each result that rolls more dice, and the conditions that scale it for the target.
    criticals: dict[Name, Formula] = {}
    scalings: tuple[Name, ...] = ()

    def opposed(self, rules: Rules, attacker: PlainCharacter, target: PlainCharacter, skill: str, weapon: Item) -> Self:
        defence = self._defence(rules, target)
        side = side_of(rules, attacker, skill, self.check.mode, ATTACK_KIND, target)
        side = self.check.with_difficulty(rules, attacker, side, defence)
        if defence is None and not _can_succeed_alone(rules, side):
            if self.defend:
                raise Refusal("With no defence there is no number to reach.", ("Give one with ", Input("vs"), "."))
            enter = action("adjust", target.name, "AC=N", Input("note"), "REASON")
            cure = ("Add ", Input("vs"), " N or ", Input("defend"), " SKILL, or have a GM give one: ", enter)
            raise Refusal(f"There is no number to reach, since {target.name} has no defence.", cure)
        criticals = {
            name: _damage_with(result, self.damage)
            for name, result in rules.results.items()
            if result.dice_times > 1 or result.extra_damage
        }
        _, asked = modes_and_conditions(rules, self.check.mode)
        scalings = scalings_of(rules, target, meant_for_target(asked, side.skill) if asked else {})
        attack = replace(self, criticals=criticals, scalings=scalings)
        return attack.with_sides(side, defence or Side(target.id, target.name))

    def losses_from(self, rules: Rules, blow: Blow, total: int) -> dict[str, int]:
        return super().losses_from(rules, blow, scaled(rules, self.scalings, total))

    def damage_text(self, blow: Blow) -> str:
        return ", ".join((super().damage_text(blow), *self.scalings))

    def evolve(self, cell: str, value: PlainCharacter | None, rules: Rules, event: LoggedEvent) -> PlainCharacter:
        character = super().evolve(cell, value, rules, event)
        return self.rolled_check().evolve(cell, character, rules, event) if self.attacker.marks else character

    def aftermath(self, rules: Rules, changed: Changed) -> Iterable[str]:
        return self.rolled_check().aftermath(rules, changed)

    def is_defended(self, attack: Outcome) -> bool:
        """An attack that has failed by itself needs no defence."""
        return self.target.rolls and attack.success is not False

    def blow(self, attack: Outcome, defence: Outcome) -> Blow | None:
        if not attack.success:
            return None
        dice = self.criticals.get(attack.result, self.damage)
        if defence.success:
            return Blow(dice, "does better, and hits")
        return Blow(dice, "hits" if attack.result == "success" else f"hits ({attack.result})")

    def miss_text(self) -> str:
        attack = self.rolled[ATTACK]
        is_ordinary = attack.result in ("failure", "") or self.was_rolled(DEFENCE)
        return "misses" if is_ordinary else f"misses ({attack.result})"

    def defence_verb(self) -> str:
        return f"fails to use {self.target.skill}" if self.rolled[DEFENCE].success is False else super().defence_verb()

    def _defence(self, rules: Rules, target: PlainCharacter) -> Side | None:
        """The target's side, or None if they have no defence. One who is down keeps a fixed number such as AC."""
        if self.declines_defence():
            return None
        if self.defend:
            return self.check.opposition(rules, target, self.defend)
        values = values_of(rules, target.sheet)
        for name in (rules.fight.defence if rules.fight else "", *ARMOUR_CLASSES):
            if own := names.same(name, values):
                side = self.check.opposition(rules, target, own)
                return None if side.rolls and health(rules, target) and (rules.bands or rules.results) else side
        return None


def _damage_with(result: Result, damage: str) -> str:
    """A weapon's damage on a hit with this result, such as a critical."""
    damage = with_dice_multiplied(damage, result.dice_times) if result.dice_times > 1 else damage
    return f"{damage}+{result.extra_damage}" if result.extra_damage else damage


def _can_succeed_alone(rules: Rules, side: Side) -> bool:
    has_own_target = side.measures == ROLL_UNDER or counted_pool(parse(side.formula)) is not None
    return side.target is not None or rules.ignores_targets or has_own_target
