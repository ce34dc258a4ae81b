"""Making a plain character, within the pack's budget if it has one."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec.structs import replace

from ledger import limits, names
from ledger.events import characters
from ledger.facts import LoggedEvent
from ledger.limits import Name
from ledger.refusal import Refusal
from ledger.systems.plain.as_on_paper import split_off_ranks, with_ranks_found
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.paper import Paper, from_paper, sheet_as_typed, without_bases
from ledger.systems.plain.sheet import XP, PlainCharacter, Purchase, Sheet, earned_xp
from ledger.systems.plain.values import require_within_limits
from ledger.systems.protocol import Flag, Question


def questions(rules: Rules) -> Iterator[Question]:
    for name, rule in rules.attributes.items():
        if rule.base == "0" or not rules.creation.as_on_paper:
            yield Question(name, name, default=str(rule.start))


class New(characters.New, frozen=True, kw_only=True):
    """A number typed for a listed skill is its ranks. For an NPC, or as on paper, it is the whole value."""

    paper: Paper | None = None
    sheet: Sheet | None = None
    about: Annotated[Name, Flag("A few words to follow the name, such as a class.", "TEXT")] = ""

    def format_needed(self) -> int:
        return 2 if self.about or (self.paper and self.paper.about) else super().format_needed()

    def is_maximum_on_sheet(self, rules: Rules, thing: str) -> bool:
        return rules.maximum_value(thing) is not None

    def split_off_experience(
        self, rules: Rules, values: dict[str, str]
    ) -> tuple[dict[str, str], characters.Experience]:
        typed = names.same(XP, values) if rules.creation.as_on_paper else None
        if typed is None:
            return values, {}
        others = {name: value for name, value in values.items() if name != typed}
        xp = limits.whole_number(values[typed], XP)
        if xp < 0:
            raise Refusal(f"{XP} cannot be below 0.", "Give 0 or more.")
        return others, earned_xp(xp)

    def keeps_dice(self, rules: Rules, typed: str) -> bool:
        return not rules.rule_for(names.same(typed, rules.listed_values()) or typed)

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        if not (self.npc or rules.creation.as_on_paper):
            return replace(_charged_to_budget(rules, sheet_as_typed(rules, values, by_gm=False)), about=self.about)
        values, ranks = split_off_ranks(rules, values)
        sheet = replace(sheet_as_typed(rules, values, by_gm=True), ranks=ranks, about=self.about)
        if self.npc:
            return without_bases(rules, sheet, values)
        for name, number in sheet.numbers.items():
            require_within_limits(rules, name, number)
        return with_ranks_found(rules, without_bases(rules, sheet, values))

    def open_balance(self, rules: Rules) -> tuple[Sheet, characters.Experience]:
        assert self.paper is not None
        return from_paper(rules, self.paper), earned_xp(self.paper.xp)

    def evolve(self, cell: str, value: None, rules: Rules, event: LoggedEvent) -> PlainCharacter:
        """The new character, with `purchases` filled in.

        The event records only what each value cost in all. The price of a rank is in the pack that its author saw.
        """
        character: PlainCharacter = super().evolve(cell, value, rules, event)
        purchases: dict[str, tuple[Purchase, ...]] = {}
        for name, points in character.sheet.paid.items():
            if rule := rules.rule_for(name):
                purchases[name] = (Purchase(points // rule.cost, rule.cost),)
        return replace(character, sheet=replace(character.sheet, purchases=purchases))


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


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        return {"the budget": sheet.pool or 0}

    def with_points_forfeited(self, sheet: Sheet) -> Sheet:
        return replace(sheet, pool=None if sheet.pool is None else 0)
