"""Damage through armour."""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate, rehearse
from ledger.dice.notation import rolls_dice
from ledger.dice.sources import Dice
from ledger.events.changes import evolved, in_play, labelled, require_person
from ledger.events.counters import moved, reading
from ledger.events.rolls import Mod, Outcome, Roll, Side, plus, shown
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Formula, Name
from ledger.refusal import Refusal, command
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.sheet import DAMAGE_MODIFIER, Hero, variables
from ledger.systems.protocol import Flag


class Damage(Roll, frozen=True, kw_only=True):
    """One blow, of `amount` or of an `attack`, on each of `who` through what they are `wearing`.

    The outcome's effects are the losses, as "ID COUNTER".
    """

    type: ClassVar[str] = "damage"

    who: dict[str, Name]
    amount: Formula = "0"
    attack: Side | None = None
    armour: Annotated[Count | None, Flag("Armour; by default the counter of that name.", "N", ("armour", "armor"))] = (
        None
    )
    wearing: tuple[int, ...] = ()

    def is_roll(self) -> bool:
        return rolls_dice(self.amount)

    def actors(self) -> dict[str, str]:
        return self.who

    def rollers(self) -> tuple[str]:
        return ("",)

    def hands(self) -> int:
        return 1

    def decide(self, world: World) -> Self:
        rules: Rules = world.rules
        struck = [in_play(world, who) for who in self.who]
        for hero in struck:
            require_person(hero)
        wearing = tuple(_armour(rules, hero) if self.armour is None else self.armour for hero in struck)
        damage = replace(self, who=labelled(world, self.who), wearing=wearing)
        if self.attack is None:
            rehearse(self.amount)
            return damage
        attacker = in_play(world, self.attack.who)
        require_person(attacker)
        skill = names.match(
            self.attack.skill, rules.damage.attacks, "attack with set damage called", "Give dice instead."
        )
        if attacker.sheet.damage_modifier is None:
            cure = f"A GM enters it: {command('adjust', attacker.name, DAMAGE_MODIFIER, '+2', '-m', 'REASON')}"
            raise Refusal(f"{attacker.name} has no {DAMAGE_MODIFIER} yet.", cure)
        scores = variables(rules, attacker.sheet) | {"DM": attacker.sheet.damage_modifier}
        amount = max(0, evaluate(rules.damage.attacks[skill], scores))
        return replace(damage, amount=str(amount), attack=Side(attacker.id, attacker.name, skill, amount))

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        return replace(self, amount=plus(self.amount, mods, clear), attack=None)

    def resolve(self, rules: Rules, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        total = evaluate(self.amount, dice=hands[0])
        if total < 0 and not self.is_roll():
            raise Refusal(f"Damage cannot be {total}.", "To heal, use: rollbook track NAME HP +N")
        losses = {
            f"{who} {counter}": max(0, evaluate(formula, {"D": total, "A": armour}))
            for who, armour in zip(self.who, self.wearing, strict=True)
            for counter, formula in rules.damage.losses.items()
        }
        return (Outcome(*hands[0].take(), total, effects=losses),)

    def losses(self, who: str) -> dict[str, int]:
        effects = self.rolled[0].effects
        return {key.partition(" ")[2]: loss for key, loss in effects.items() if key.startswith(who)}

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.who)

    def evolve(self, cell: str, value: Any, rules: Rules, event: LoggedEvent) -> Hero:
        hero = evolved(cell, value)
        for counter, loss in self.losses(cell).items():
            hero = moved(rules, hero, counter, -loss)
        return hero

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {"losses": {name: self.losses(who) for who, name in self.who.items()}}

    def heading(self, index: int) -> str:
        return f"{self.attack.name}'s {self.attack.skill}" if self.attack else "Damage"

    def working(self, index: int) -> str:
        outcome = self.rolled[0]
        return f"{self.amount} {shown(outcome.dice)} = {outcome.total}" if outcome.dice else str(outcome.total)

    def verdict(self, index: int) -> str:
        return "; ".join(
            f"{name}{f' (armour {armour})' if armour else ''} loses "
            + names.listed(f"{loss} {counter}" for counter, loss in self.losses(who).items())
            for (who, name), armour in zip(self.who.items(), self.wearing, strict=False)
        )

    def intent(self) -> str:
        return f"{self.amount} damage to {names.listed(self.who.values())}"


def _armour(rules: Rules, hero: Hero) -> int:
    counter = names.same("armour", hero.tracks) or names.same("armor", hero.tracks)
    return max(0, reading(rules, hero, counter)) if counter else 0
