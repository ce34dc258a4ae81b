"""The GM's adjustment of a plain character's value, experience or creation points."""

from typing import ClassVar

from msgspec.structs import replace

from ledger.events import adjusting
from ledger.events.changes import require_creating
from ledger.events.counters import counters_of
from ledger.facts import World
from ledger.systems.plain.as_on_paper import rank_named
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import BUDGET, XP, PlainCharacter, earned_xp, xp_of
from ledger.systems.plain.values import rating, validated, values_of, with_ranks


class Adjust(adjusting.Adjust, frozen=True, kw_only=True):
    new_kind: ClassVar[str] = "value"

    def targets(self, rules: Rules, character: PlainCharacter) -> dict[str, str]:
        pools = {XP: "experience"}
        if character.sheet.pool is not None:
            pools[BUDGET] = "pool"
        return pools | dict.fromkeys(values_of(rules, character.sheet), "value")

    def value(self, rules: Rules, character: PlainCharacter) -> int:
        if self.kind == "experience":
            return xp_of(character)
        return (character.sheet.pool or 0) if self.kind == "pool" else rating(rules, character.sheet, self.target)

    def with_target(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        """The character with the target as a number. A new value, or one that was their own expression, starts at 0."""
        sheet, name = character.sheet, self.target
        is_number_already = name in values_of(rules, sheet) and sheet.formulas.get(name, "0") == "0"
        if self.kind != "value" or is_number_already:
            return character
        return self._with_formula(rules, character, "0" if name in rules.derived else None)

    def require_within_limits(self, rules: Rules, character: PlainCharacter) -> None:
        if self.kind == "value":
            with_ranks(rules, character.sheet, self.target, self.amount)  # Refuses to pass the limits.

    def counter_names(self, world: World) -> list[str]:
        """Only the counters that the characters have. A new value called HP is allowed, and becomes a maximum."""
        return counters_of(world, self.who)

    def set(self, rules: Rules, character: PlainCharacter, to: str) -> PlainCharacter:
        rank = rank_named(rules, self.target, to)
        if rank is not None:
            return self._with_rank(rules, character, rank)
        if self.kind != "value" or rules.rule_for(self.target) or to.strip().lstrip("+-").isdigit():
            return super().set(rules, character, to)
        return self._with_formula(rules, character, to)

    def _with_rank(self, rules: Rules, character: PlainCharacter, rank: int) -> PlainCharacter:
        """The character with the target at this rank, and without any number that was typed for it before.

        Where skills are bought, and not typed as whole values, the skill keeps what was bought or trained.
        """
        sheet, name = character.sheet, self.target
        if character.npc or rules.creation.as_on_paper:
            number = rules.skills[name].start
        else:
            number = values_of(rules, sheet).number(name) - character.adjusted.get(name, 0)
        sheet = replace(sheet, numbers=sheet.numbers | {name: number}, ranks=sheet.ranks | {name: rank})
        return replace(character, sheet=validated(rules, sheet), adjusted=character.adjusted | {name: 0})

    def _with_formula(self, rules: Rules, character: PlainCharacter, formula: str | None) -> PlainCharacter:
        """The character with the target started afresh: as this expression, or else at 0."""
        sheet, name = character.sheet, self.target
        formulas = {other: text for other, text in sheet.formulas.items() if other != name}
        if formula:
            formulas[name] = formula
        sheet = validated(rules, replace(sheet, numbers=sheet.numbers | {name: 0}, formulas=formulas))
        return replace(character, sheet=sheet, adjusted=character.adjusted | {name: 0})

    def change(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        sheet = character.sheet
        if self.kind == "experience":
            return replace(character, earned=earned_xp(self.adjusted(xp_of(character))))
        if self.kind == "pool":
            require_creating(character)
            return replace(character, sheet=replace(sheet, pool=self.adjusted(sheet.pool or 0)))
        return replace(character, sheet=with_ranks(rules, sheet, self.target, self.amount, within_limits=False))
