"""Damage that the pack sets for an attack with no weapon, such as a kick."""

from collections.abc import Sequence
from typing import Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate
from ledger.dice.notation import format_for
from ledger.events import damage
from ledger.events.changes import person_in_play
from ledger.events.rolls import AnyMod, Side
from ledger.facts import World
from ledger.refusal import Input, Refusal, action
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.sheet import DAMAGE_MODIFIER, FangsCharacter, characteristics_of


class Damage(damage.Damage, frozen=True, kw_only=True):
    # The attacker, and an attack such as Kick. `amount` is then worked out from the attacker's sheet.
    attack: Side | None = None

    def format_needed(self) -> int:
        return format_for(self.amount)

    def decide(self, world: World) -> Self:
        if self.attack is None:
            return super().decide(world)
        attack = _decide_attack(world, self.attack)
        # `super().decide` would work on `self`, which lacks the amount.
        return damage.Damage.decide(replace(self, amount=str(attack.value), attack=attack), world)

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        return replace(super().modified(mods, clear), attack=None)

    def heading(self, index: int) -> str:
        return f"{self.attack.name}'s {self.attack.skill}" if self.attack else super().heading(index)


def unarmed_damage(rules: Rules, attacker: FangsCharacter, skill: str, modifier: int) -> int:
    return evaluate(rules.damage.attacks[skill], characteristics_of(rules, attacker.sheet) | {"DM": modifier})


def _decide_attack(world: World, requested: Side) -> Side:
    """An attack with its names filled in, and its damage as its value."""
    rules: Rules = world.rules
    attacker: FangsCharacter = person_in_play(world, requested.who)
    skill = names.match(requested.skill, rules.damage.attacks, "attack with set damage called", "Give dice instead.")
    if attacker.sheet.damage_modifier is None:
        enter = action("adjust", attacker.name, DAMAGE_MODIFIER, "+2", Input("note"), "REASON")
        raise Refusal(f"{attacker.name} has no {DAMAGE_MODIFIER} yet.", ("A GM enters it: ", enter))
    amount = unarmed_damage(rules, attacker, skill, attacker.sheet.damage_modifier)
    return Side(attacker.id, attacker.name, skill, max(0, amount))
