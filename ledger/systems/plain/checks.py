"""A plain check: roll the value, or the pack's dice with it, and read the result from the bands."""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import Evaluation, evaluate, kept
from ledger.dice.notation import parse
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.checks import condition_mods
from ledger.events.rolls import Mod, Outcome, Side, added
from ledger.limits import Name
from ledger.packs.schema import band_of
from ledger.refusal import Refusal
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import Hero, count_of, named, value_of, values_of, with_bonus
from ledger.systems.protocol import Flag

# How a side's `formula` and `value` make its total. A value with its own dice is whole already.
OWN, ADDED, UNDER = "own", "", "under"


def graded(rules: Rules, outcome: Outcome, target: int | None, under: bool) -> Outcome:
    total = outcome.total
    known = {"total": total}
    if target is not None:
        known |= {"target": target, "margin": target - total if under else total - target}
        outcome = replace(outcome, target=target, margin=known["margin"])
    if rules.bands and rules.scored_by <= known.keys():
        result = band_of(rules.bands, evaluate(rules.check.score, known))
        return replace(outcome, result=result, success=rules.bands[result].success)
    return outcome if target is None else reached(outcome, known["margin"])


def reached(outcome: Outcome, margin: int) -> Outcome:
    return replace(outcome, result="success" if margin >= 0 else "failure", success=margin >= 0)


class Check(checks.Check, frozen=True, kw_only=True):
    mode: Annotated[Name, Flag("Other dice that the pack names, such as advantage.", "MODE", ("with",))] = ""

    def side(self, rules: Rules, hero: Hero, typed: str, mode: str) -> Side:
        skill = named(rules, hero, typed)
        used = rules.check.uses.get(skill, skill)
        dice, basis = values_of(rules, hero.sheet).dice(used), f"uses {used}" * (used != skill)
        if dice and mode:
            raise Refusal(f"{skill} has dice of its own.", "Leave out --with.")
        measures = OWN if dice else UNDER if rules.check.under else ADDED
        dice = dice or rules.check.dice
        if mode:
            mode = names.match(mode, rules.check.modes, "mode")
            dice, basis = rules.check.modes[mode], f"{basis} with {mode}".strip()
        value = value_of(rules, hero.sheet, used)
        return Side(hero.id, hero.name, skill, value, condition_mods(hero, skill), None, basis, dice, measures)

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        side = self.side(rules, hero, skill, self.mode)
        level = self.vs or ("" if against or count_of(parse(side.formula)) else rules.check.difficulty)
        if not level:
            return side
        if level.lstrip("+-")[:1].isdigit() or not rules.difficulties:
            number = limits.whole_number(level, "--vs")
        else:
            number = rules.difficulties[names.match(level, rules.difficulties, "difficulty")]
        pool = count_of(parse(side.formula))
        if pool and not pool.explode and number > (most := kept(pool, Evaluation(side.formula).size(pool)[0])[0]):
            cause = f"{side.skill} counts dice, and --vs {number} asks for more than its {most}."
            raise Refusal(cause, "Use --mod to move the number that they are counted against.")
        if side.measures == UNDER:
            return replace(side, mods=(*side.mods, Mod(-number, "difficulty")))
        if rules.bands and rules.scored_by <= {"total"}:
            raise Refusal("These rules read the total against fixed bands.", "Use --mod in place of --vs.")
        return replace(side, target=number)

    def opposition(self, rules: Rules, hero: Hero, skill: str) -> Side:
        return replace(self.side(rules, hero, skill, ""), rolls=True)

    def dice_of(self, side: Side, bonus: int) -> str:
        if side.measures == UNDER:
            return side.formula
        return with_bonus(side.formula, bonus + (side.value if side.measures == ADDED else 0))

    def result(self, rules: Rules, side: Side, bonus: int, outcome: Outcome) -> Outcome:
        if count_of(parse(side.formula)):
            target = 1 if side.target is None else side.target
            return reached(replace(outcome, target=target, margin=outcome.total - target), outcome.total - target)
        under = side.measures == UNDER
        return graded(rules, outcome, side.value + bonus if under else side.target, under)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total = evaluate(self.dice_of(side, bonus), dice=dice)
        return self.result(rules, side, bonus, Outcome(*dice.take(), total))

    def spread(self, rules: Rules, side: Side, bonus: int) -> Iterator[tuple[Outcome, Any]]:
        from ledger.dice.distribution import distribution

        for total, chance in distribution(self.dice_of(side, bonus)).items():
            yield self.result(rules, side, bonus, Outcome((), (), total)), chance

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        """With nothing else to reach, the opponent's total is the target. Otherwise the better margin wins."""
        if mine.success is None:
            return graded(rules, mine, theirs.total, under=False)
        better = (mine.total if mine.margin is None else mine.margin) >= (
            theirs.total if theirs.margin is None else theirs.margin
        )
        return replace(mine, success=mine.success and (not theirs.success or better))

    def working(self, index: int) -> str:
        side, outcome = self.everyone()[index], self.rolled[index]
        dice, mods = f"{side.formula} {self.dice_text(index)}", self.modifiers(index)
        if side.measures == UNDER:
            return f"{dice} = {outcome.total} under {side.value}{added(mods)}"
        mods = (Mod(side.value, "skill"), *mods) if side.measures == ADDED else mods
        return f"{dice}{added(mods)} = {outcome.total}" + ("" if outcome.target is None else f" vs {outcome.target}")
