"""A plain check: roll a value's own dice or else the pack's, and read the result as the pack says."""

from collections.abc import Iterator
from typing import Annotated, Self
lazy from fractions import Fraction

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import Evaluation, evaluate, kept
from ledger.dice.notation import parse
from ledger.dice.sources import Dice, Given
from ledger.events import checks
from ledger.events.changes import character_in_cell
from ledger.events.rolls import Changed, Mod, Outcome, Side, mods_text
from ledger.facts import LoggedEvent
from ledger.limits import Name
from ledger.refusal import Input, Refusal
from ledger.systems.plain import grading, sides
from ledger.systems.plain.pack import ARMOUR_CLASSES, ATTACK_KIND, Rules
from ledger.systems.plain.sheet import PlainCharacter
from ledger.systems.plain.sides import ADD_VALUE, ROLL_UNDER, SHAPES_DICE
from ledger.systems.plain.values import counted_pool, with_bonus
from ledger.systems.protocol import Flag
lazy from ledger.systems.plain.chances import outcome_chances

WITH_FLAG = Flag("A mode such as advantage, or a condition for this roll alone.", "MODE", ("with",), for_attacks=True)


class Check(checks.Check, frozen=True, kw_only=True):
    mode: Annotated[Name, WITH_FLAG] = ""
    # Whether a success is to leave its skill unmarked, as a hidden roll must.
    unmarked: bool = False

    def format_needed(self) -> int:
        return 2 if self.unmarked else super().format_needed()

    def without_changes(self, rules: Rules) -> Self:
        return replace(self, unmarked=rules.check.marks)

    def side_for(self, rules: Rules, character: PlainCharacter, skill: str, against: Side | None) -> Side:
        side = sides.side_of(rules, character, skill, self.mode)
        if not (against or self.vs) and sides.is_amount(rules, character, side):
            mods = sides.mods_that_name(character, side.skill)
            return Side(side.who, side.name, side.skill, side.value, mods, formula=side.formula, measures=sides.AMOUNT)
        return self.with_difficulty(rules, character, side, against)

    def side_against(
        self, rules: Rules, character: PlainCharacter, skill: str, against: Side, opponent: PlainCharacter
    ) -> Side:
        """A check against an armour class is an attack, though it does no damage."""
        if against.rolls or not names.same(against.skill, ARMOUR_CLASSES):
            return self.side_for(rules, character, skill, against)
        side = sides.side_of(rules, character, skill, self.mode, ATTACK_KIND, opponent)
        return self.with_difficulty(rules, character, side, against)

    def with_difficulty(self, rules: Rules, character: PlainCharacter, side: Side, against: Side | None) -> Side:
        """A side with its difficulty, and with whether a success will mark its skill.

        The difficulty becomes the side's target or, where the dice are rolled under the value, a modifier.
        """
        if rules.check.marks and not (self.unmarked or character.npc):
            is_skill = side.skill not in (*rules.attributes, *rules.derived, *rules.rolled_counters)
            side = replace(side, marks=is_skill)
        if against and against.rolls:
            return side
        pool = counted_pool(parse(side.formula)) if side.measures != SHAPES_DICE else None
        asked = str(against.resistance()) if against else self.vs
        difficulty = asked or ("" if pool else rules.check.difficulty)
        if not difficulty:
            return side
        if difficulty.lstrip("+-")[:1].isdigit() or not rules.difficulties:
            number = limits.whole_number(difficulty, (Input("vs"),))
        else:
            difficulty = names.match(difficulty, rules.difficulties, "difficulty")
            level = rules.difficulties[difficulty]
            number = level if isinstance(level, int) else rules.value_of(level, {"value": side.value})
            if isinstance(level, str) and side.measures == ROLL_UNDER:
                return replace(side, mods=(*side.mods, Mod(number - side.value, difficulty)))
        if pool and not pool.explode:
            dice_rolled, _ = Evaluation(side.formula).size(pool)
            dice_kept, _ = kept(pool, dice_rolled)
            if number > dice_kept:
                raise _beyond_the_dice(side.skill, number, dice_kept)
        if side.measures == ROLL_UNDER:
            return replace(side, mods=(*side.mods, Mod(-number, "difficulty")))
        if rules.ignores_targets:
            cure = ("Use ", Input("mod"), " in place of ", Input("vs"), ".")
            raise Refusal("These rules read the total against fixed bands.", cure)
        return replace(side, target=number)

    def opposition(self, rules: Rules, character: PlainCharacter, skill: str) -> Side:
        side = sides.side_of(rules, character, skill)
        if rules.kind_of(side.skill) == ATTACK_KIND:
            fixed = names.near(side.skill, rules.check.fixed, 0.5) or rules.check.fixed
            cure = f"For a number to reach, name {names.listed(fixed, 'or')}." if fixed else "Name another value."
            raise Refusal(f"{side.skill} is an attack, and opposes nothing.", cure)
        if sides.is_fixed_target(rules, side):
            return Side(side.who, side.name, side.skill, side.value, sides.mods_that_name(character, side.skill))
        return replace(side, rolls=True)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        numbers = grading.roll_own_dice(side, bonus, dice)
        extra = evaluate(side.terms.extra, dice=dice) if side.terms and side.terms.extra else 0
        total = limits.bounded(numbers["natural"] + grading.added_to_dice(side, bonus) + extra, "The total")
        outcome = Outcome(*dice.take(), total)
        return grading.with_result(rules, side, bonus, outcome, numbers, self._awaits_opponent(side))

    def may_hold_opponent_in_mods(self, side: Side) -> bool:
        return side.measures == ROLL_UNDER and super().may_hold_opponent_in_mods(side)

    def _awaits_opponent(self, side: Side) -> bool:
        return self.opponent_rolls() and side is not self.against

    def numbers_of(self, side: Side, outcome: Outcome) -> dict[str, int]:
        bonus = self.bonus(side)
        own = grading.roll_own_dice(side, bonus, Given(outcome.dice))
        return {**super().numbers_of(side, outcome), **grading.with_bare_natural(side, bonus, own)}

    def outcome_chances(self, rules: Rules, side: Side, bonus: int) -> Iterator[tuple[Outcome, Fraction]]:
        return outcome_chances(rules, side, bonus, self._awaits_opponent(side))

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        """A roll that has no result by itself takes the opponent's total as its target.

        Any other must succeed, and the opponent must fail or do no better.
        """
        if mine.success is None:
            return grading.against_total(rules, mine, theirs.total, self.sides[0].terms)
        is_no_worse = _merit(rules, mine) >= _merit(rules, theirs)
        return replace(mine, success=mine.success and (not theirs.success or is_no_worse))

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(side.who for side in self.sides if side.marks))

    def evolve(self, cell: str, value: PlainCharacter | None, rules: Rules, event: LoggedEvent) -> PlainCharacter:
        character = character_in_cell(cell, value)
        marked = (side.skill for side in self._marking() if side.who == cell)
        return replace(character, marks=tuple(dict.fromkeys((*character.marks, *marked))))

    def _marking(self) -> list[Side]:
        return [side for side, outcome in zip(self.sides, self.rolled, strict=False) if side.marks and outcome.success]

    def aftermath(self, rules: Rules, changed: Changed) -> list[str]:
        were_marked = {(old.id, skill) for old, _ in changed if old for skill in old.marks}
        fresh = (side for side in self._marking() if (side.who, side.skill) not in were_marked)
        return list(dict.fromkeys(f"{side.name}'s {side.skill} is marked." for side in fresh))

    def working(self, index: int) -> str:
        side, outcome, mods = self.everyone()[index], self.rolled[index], self.modifiers(index)
        terms = side.terms or grading.USUAL_TERMS
        target = "" if outcome.target is None else f" vs {outcome.target}"
        if side.measures == SHAPES_DICE:
            dice = grading.own_expression(side, sum(mod.amount for mod in mods))
            made_of = f" ({side.value} skill{mods_text(mods)})" if mods else ""
            return f"{dice}{terms.extra} {self.dice_text(index)}{made_of} = {outcome.total}{target}"
        # Where a formula reads the faces, as for a bonus die, they are not added up.
        formula = side.formula.replace("+", " and ") if terms.reading else side.formula
        dice = f"{formula}{terms.extra} {self.dice_text(index)}"
        if side.measures == ROLL_UNDER:
            return f"{dice} = {outcome.total} under {side.value}{mods_text(mods)}"
        if side.measures == ADD_VALUE:
            mods = (Mod(side.value, "skill"), *mods)
        if mods and counted_pool(parse(side.formula)):
            # Nothing is added to a count. The modifiers move the number that the dice are counted against.
            rolled = with_bonus(side.formula, sum(mod.amount for mod in mods))
            made_of = f"({side.formula}{mods_text(mods)})"
            return f"{rolled}{terms.extra} {self.dice_text(index)} {made_of} = {outcome.total}{target}"
        return f"{dice}{mods_text(mods)} = {outcome.total}{target}"


def _merit(rules: Rules, outcome: Outcome) -> tuple[int, int]:
    """The key by which the greater of two successes wins a contest, as the pack's `check.contest` says."""
    if rules.check.contest == "result":
        return rules.severity(outcome.result), outcome.total if outcome.target is None else outcome.target
    return 0, outcome.total if outcome.margin is None else outcome.margin


def _beyond_the_dice(skill: str, successes: int, dice_kept: int) -> Refusal:
    return Refusal(
        (f"{skill} counts dice, and ", Input("vs"), f" {successes} asks for more than its {dice_kept}."),
        ("Use ", Input("mod"), " to move the number that they are counted against."),
    )
