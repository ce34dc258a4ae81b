"""Spending creation points: what that has in common in every game system."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.changes import CharacterChange
from ledger.events.given_values import require_once
from ledger.limits import Name, Number
from ledger.refusal import Refusal
from ledger.state import Character


def most_owed(payments: Iterable[int]) -> int:
    """How many points it takes to make some payments in their order. Without refunds, that is their sum."""
    return max(accumulate(payments), default=0)


def _require_one_spelling(targets: Iterable[str]) -> None:
    """Refuse two spellings of one new skill, which would each become a skill. Format 1 logs may hold such a pair."""
    seen: list[str] = []
    for name in targets:
        require_once(names.same(name, seen) or name, seen)
        seen.append(name)


class Spend(CharacterChange, frozen=True, kw_only=True):
    """Spends creation points on a character."""

    type: ClassVar[str] = "spend"

    # The points for each skill or other target. They are paid in this order.
    points: dict[Name, Number]

    def skills_named(self) -> Iterable[str]:
        return self.points


class SpendForRanks(Spend, frozen=True, kw_only=True):
    """Spending in a system where the price of a rank depends on the sheet."""

    # How many ranks each target rose by. If a change to earlier events would alter that, the event is refused.
    gains: dict[Name, int] = {}

    def pay(self, rules: Any, character: Character[Any]) -> tuple[Character[Any], dict[str, int]]:
        """The character after paying `points`, and the ranks that each target gained."""
        raise NotImplementedError

    def is_request(self) -> bool:
        """Whether the gains are still to be filled in. A logged event that pays for any skill has them."""
        return not self.gains

    def with_gains(self, rules: Any, character: Character[Any], points: dict[str, int]) -> Self:
        """The event for these points, with its gains filled in."""
        spend = replace(self, points=points)
        _, gains = spend.pay(rules, character)
        if self.is_request():
            _require_one_spelling(gains)
        return replace(spend, gains=gains)

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        paid, gains = self.pay(rules, character)
        if gains != self.gains:
            raise Refusal(f"Those points would now buy {character.name} a different number of ranks.")
        return paid
