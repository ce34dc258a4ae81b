"""Spending a plain character's budget, and taking points back."""

from typing import Self

from msgspec.structs import replace

from ledger.events import spending
from ledger.events.changes import require_creating
from ledger.events.given_values import with_resolved_keys
from ledger.facts import World
from ledger.names import listed
from ledger.refusal import Refusal, counted
from ledger.systems.plain.pack import Rules, ValueRule
from ledger.systems.plain.sheet import PlainCharacter, Purchase
from ledger.systems.plain.values import match_value, with_ranks

type Purchases = tuple[Purchase, ...]


class Spend(spending.Spend, frozen=True, kw_only=True):
    """Pays points from the budget into values. Negative points are taken back."""

    def complete(self, world: World, character: PlainCharacter) -> Self:
        return replace(
            self, points=with_resolved_keys(self.points, lambda typed: match_value(world.rules, character, typed))
        )

    def change(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        require_creating(character)
        sheet = character.sheet
        for name, points in self.points.items():
            rule, left = rules.rule_for(name), sheet.pool
            if left is None or rule is None:
                raise _no_price(name)
            paid, purchases = sheet.paid.get(name, 0) + points, sheet.purchases.get(name, ())
            if points < 0 and rules.revision >= 2:
                ranks = -_ranks_refunded(name, rule, purchases, -points)
            else:
                ranks = _ranks_at_present_price(name, rule, points)
                if points > left:
                    owed = counted(spending.most_owed(self.points.values()), "point")
                    raise Refusal(f"That takes {owed}, and {character.name} has {character.sheet.pool}.", "Spend less.")
                if rules.revision < 2 and paid < -_sellable_ranks(rule) * rule.cost:
                    raise _more_than_was_paid(name, -points)
            sheet = replace(
                with_ranks(rules, sheet, name, ranks),
                paid=sheet.paid | {name: paid},
                purchases=sheet.purchases | {name: _after_trade(purchases, ranks, rule.cost)},
                pool=left - points,
            )
        return replace(character, sheet=sheet)

    def describe(self) -> str:
        payments = (f"{points} on {name}" for name, points in self.points.items())
        return f"{self.name} spent {listed(payments)}"


def _ranks_at_present_price(name: str, rule: ValueRule, points: int) -> int:
    if not rule.cost:
        raise _no_price(name)
    if not points or points % rule.cost:
        raise Refusal(f"{name} costs {rule.cost} a rank.", f"Pay a multiple of {rule.cost}.")
    return points // rule.cost


def _ranks_refunded(name: str, rule: ValueRule, purchases: Purchases, points: int) -> int:
    """The latest ranks go back at what was paid for them. Any more are sold at today's price, if they may be."""
    ranks, owed = 0, points
    for purchase in reversed(purchases):
        if purchase.ranks < 0:
            break
        if owed <= purchase.ranks * purchase.price:
            if owed % purchase.price:
                cure = "Take back the price of whole ranks."
                raise Refusal(f"{name} was bought at {purchase.price} a rank.", cure)
            return ranks + owed // purchase.price
        ranks, owed = ranks + purchase.ranks, owed - purchase.ranks * purchase.price
    ranks += _ranks_at_present_price(name, rule, owed)
    if ranks - sum(purchase.ranks for purchase in purchases) > _sellable_ranks(rule):
        raise _more_than_was_paid(name, points)
    return ranks


def _sellable_ranks(rule: ValueRule) -> int:
    """How far below its start a value may be sold."""
    return 0 if rule.lowest is None else rule.start - rule.lowest


def _after_trade(purchases: Purchases, ranks: int, price: int) -> Purchases:
    """A value's purchases, with some ranks bought, or given back if they are negative. The latest go back first."""
    kept = list(purchases)
    while ranks < 0 and kept and kept[-1].ranks > 0:
        last = kept.pop()
        ranks += last.ranks
        if ranks > 0:
            price = last.price
    return (*kept, Purchase(ranks, price)) if ranks else tuple(kept)


def _no_price(name: str) -> Refusal:
    return Refusal(f"These rules give {name} no price at creation.", "A GM can adjust it.")


def _more_than_was_paid(name: str, points: int) -> Refusal:
    return Refusal(f"{name} cannot give back {points} points.", "Take back no more than was paid.")
