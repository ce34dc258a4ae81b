"""Spending creation points: what every system's `spend` has in common."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger.events.changes import CharacterChange
from ledger.limits import Name, Number
from ledger.refusal import Refusal
from ledger.state import Character


class Spend(CharacterChange, frozen=True, kw_only=True):
    """`points` are paid in order."""

    type: ClassVar[str] = "spend"

    points: dict[Name, Number]

    def skills_named(self) -> Iterable[str]:
        return self.points


class SpendForRanks(Spend, frozen=True, kw_only=True):
    """Where a rank's price depends on the sheet. `gains` is what each target rose by, which replay holds it to."""

    gains: dict[Name, int] = {}

    def pay(self, rules: Any, character: Character[Any]) -> tuple[Character[Any], dict[str, int]]:
        """The character afterwards, and the gains."""
        raise NotImplementedError

    def priced(self, rules: Any, character: Character[Any], points: dict[str, int]) -> Self:
        spend = replace(self, points=points)
        return replace(spend, gains=spend.pay(rules, character)[1])

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        paid, gains = self.pay(rules, character)
        if gains != self.gains:
            raise Refusal(f"Those points would now buy {character.name} a different number of ranks.")
        return paid
