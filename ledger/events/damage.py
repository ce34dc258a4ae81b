"""Damage through armour, where there is no attack to roll."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate, validate_expression
from ledger.dice.notation import parse_start, rolls_dice
from ledger.dice.sources import Dice
from ledger.events.changes import character_in_cell, names_by_id, person_in_play
from ledger.events.health import (
    armour_of,
    damage_fills,
    damage_rule,
    losses_from,
    losses_text,
    require_gauges,
    wound_advice,
    wounded,
)
from ledger.events.rolls import AnyMod, Changed, Outcome, SharedRoll, total_text, with_mods
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Count, Formula
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.state import Character
from ledger.systems.protocol import Flag

_ARMOUR_FLAG = Flag("Armour, in place of what they wear. 0 ignores it.", "N", ("armour", "armor"), in_every_system=True)


@shared_event
class Damage(SharedRoll, frozen=True, kw_only=True):
    """One blow, which strikes each of `who`. Its outcome's effects are their losses, under keys like "ID COUNTER"."""

    type: ClassVar[str] = "damage"

    # A number or dice.
    amount: Formula = "0"
    armour: Annotated[Count | None, _ARMOUR_FLAG] = None
    # The armour that counted for each of `who`, in the same order.
    wearing: tuple[int, ...] = ()
    # Whether the losses fill a counter, such as harm.
    fills: bool = False

    def format_needed(self) -> int:
        return 2

    def is_roll(self) -> bool:
        return rolls_dice(self.amount)

    def decide(self, world: World) -> Self:
        rules = world.rules
        targets = [person_in_play(world, who) for who in self.who]
        for character in targets:
            require_gauges(rules, character, damage_rule(rules).losses)
        wearing = tuple([armour_of(rules, character) if self.armour is None else self.armour for character in targets])
        validate_expression(self.amount)
        return replace(self, who=names_by_id(world, self.who), wearing=wearing, fills=damage_fills(rules))

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        return replace(self, amount=with_mods(self.amount, mods, clear))

    def resolve(self, rules: Pack, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        dice = hands[0]
        total = evaluate(self.amount, dice=dice)
        if total < 0 and not self.is_roll():
            raise Refusal(f"Damage cannot be {total}.", ("To heal, use: ", action("heal", "NAME", -total)))
        formulas = damage_rule(rules).losses
        losses = {
            f"{who} {counter}": loss
            for who, armour in zip(self.who, self.wearing, strict=True)
            for counter, loss in losses_from(rules, formulas, self.reaching(rules, who, total), armour).items()
        }
        return (Outcome(*dice.take(), total, effects=losses),)

    def reaching(self, rules: Any, who: str, total: int) -> int:
        """How much of the damage reaches one character's armour."""
        return total

    def protection(self, who: str, armour: int) -> str:
        """Words for what changed the damage to one character, or nothing if they took it as rolled."""
        return f"armour {armour}" if armour else ""

    def losses(self, who: str) -> dict[str, int]:
        prefix = f"{who} "
        effects = self.rolled[0].effects
        return {key.removeprefix(prefix): loss for key, loss in effects.items() if key.startswith(prefix)}

    def evolve(self, cell: str, value: Character[Any] | None, rules: Pack, event: LoggedEvent) -> Character[Any]:
        return wounded(rules, character_in_cell(cell, value), self.losses(cell))

    def aftermath(self, rules: Pack, changed: Changed) -> Iterable[str]:
        return wound_advice(rules, self, changed)

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {"losses": {name: self.losses(who) for who, name in self.who.items()}}

    def heading(self, index: int) -> str:
        return "Damage"

    def working(self, index: int) -> str:
        return total_text(self.amount, self.rolled[0])

    def verdict(self, index: int) -> str:
        clauses = []
        for (who, name), armour in zip(self.who.items(), self.wearing, strict=False):
            protection = self.protection(who, armour)
            subject = f"{name} ({protection})" if protection else name
            clauses.append(f"{subject} {'takes' if self.fills else 'loses'} {losses_text(self.losses(who))}")
        return "; ".join(clauses)

    def explanations(self) -> Iterable[str]:
        return parse_start(self.amount).readings

    def intent(self) -> str:
        return f"{self.amount} damage to {names.listed(self.who.values())}"
