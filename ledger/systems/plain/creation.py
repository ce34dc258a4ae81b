"""Making a plain character, within the pack's budget if it has one."""

from collections.abc import Iterator, Mapping
from typing import Self

from msgspec.structs import replace

from ledger import names
from ledger.events import characters, spending
from ledger.events.changes import require_creating
from ledger.events.given_values import with_resolved_keys
from ledger.facts import World
from ledger.refusal import Refusal, counted
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.paper import Paper, from_paper, sheet_as_typed, without_bases
from ledger.systems.plain.sheet import PlainCharacter, Sheet, earned_xp
from ledger.systems.plain.values import match_value, require_within_limits, with_ranks
from ledger.systems.protocol import Question


def questions(rules: Rules) -> Iterator[Question]:
    for name, rule in rules.attributes.items():
        yield Question(name, name, default=str(rule.start))


class New(characters.New, frozen=True, kw_only=True):
    """A number typed for a listed skill is its ranks. For an NPC it is the skill's whole value."""

    paper: Paper | None = None
    sheet: Sheet | None = None

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        sheet = sheet_as_typed(rules, values, by_gm=self.npc)
        return without_bases(rules, sheet, values) if self.npc else _charged_to_budget(rules, sheet)

    def open_balance(self, rules: Rules) -> tuple[Sheet, dict[str, dict[str, int]]]:
        assert self.paper is not None
        return from_paper(rules, self.paper), earned_xp(self.paper.xp)


def _charged_to_budget(rules: Rules, sheet: Sheet) -> Sheet:
    """A new sheet with its numbers held to the pack's limits, and paid for if there is a budget."""
    budget = rules.creation.budget
    paid = {}
    for name, number in sheet.numbers.items():
        if rule := rules.rule_for(name):
            require_within_limits(rules, name, number)
            if number < rule.start and rule.lowest is None and budget is not None:
                raise Refusal(f"{name} starts at {rule.start}, and cannot be sold.", "Give that or more.")
            if points := (number - rule.start) * rule.cost:
                paid[name] = points
    if budget is None:
        return sheet
    spent = sum(paid.values())
    if spent > budget:
        raise Refusal(f"That costs {spent} points, and the budget is {budget}.", "Lower something.")
    return replace(sheet, paid=paid, pool=budget - spent)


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
            if left is None or rule is None or not rule.cost:
                raise Refusal(f"These rules give {name} no price at creation.", "A GM can adjust it.")
            if not points or points % rule.cost:
                raise Refusal(f"{name} costs {rule.cost} a rank.", f"Pay a multiple of {rule.cost}.")
            if points > left:
                raise Refusal(f"That takes {counted(points, 'point')}, and {character.name} has {left}.", "Spend less.")
            paid = sheet.paid.get(name, 0) + points
            # A refund is of what was paid, unless the pack lets the value be sold below its start.
            least_paid = 0 if rule.lowest is None else (rule.lowest - rule.start) * rule.cost
            if paid < least_paid:
                raise Refusal(f"{name} cannot give back {-points} points.", "Take back no more than was paid.")
            sheet = with_ranks(rules, sheet, name, points // rule.cost)
            sheet = replace(sheet, paid=sheet.paid | {name: paid}, pool=left - points)
        return replace(character, sheet=sheet)

    def describe(self) -> str:
        payments = (f"{points} on {name}" for name, points in self.points.items())
        return f"{self.name} spent {names.listed(payments)}"


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        return {"the budget": sheet.pool or 0}

    def with_points_forfeited(self, sheet: Sheet) -> Sheet:
        return replace(sheet, pool=None if sheet.pool is None else 0)
