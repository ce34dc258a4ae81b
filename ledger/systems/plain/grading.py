"""From a plain check's dice to its total and its result."""

from collections.abc import Mapping
from functools import lru_cache

from msgspec.structs import replace

from ledger.dice.comparisons import names_in_test
from ledger.dice.evaluate import evaluate
from ledger.dice.face_numbers import face_numbers
from ledger.dice.notation import names_in, parse
from ledger.dice.rewriting import with_numbers
from ledger.dice.sources import Dice
from ledger.events.rolls import Outcome, Side, SideTerms
from ledger.packs.schema import band_of
from ledger.systems.plain.pack import CHECK_KIND, Rules
from ledger.systems.plain.sides import ADD_VALUE, AMOUNT, ROLL_UNDER, SHAPES_DICE, VALUE_HAS_DICE
from ledger.systems.plain.values import counted_pool, with_bonus
lazy from ledger.dice.sums import added_number

USUAL_TERMS = SideTerms()


def own_expression(side: Side, bonus: int) -> str:
    """The side's dice. They take in the modifiers only where those change what is rolled or counted."""
    if side.measures == SHAPES_DICE:
        zero = (side.terms or USUAL_TERMS).zero
        return zero if zero and side.value + bonus <= 0 else _with_mod(side.formula, bonus)
    if side.measures in (VALUE_HAS_DICE, AMOUNT) or (side.measures == ADD_VALUE and counted_pool(parse(side.formula))):
        return with_bonus(side.formula, bonus + side.value if side.measures == ADD_VALUE else bonus)
    return side.formula


@lru_cache(maxsize=256)
def _with_mod(formula: str, bonus: int) -> str:
    return with_numbers(formula, {"mod": bonus})


def added_to_dice(side: Side, bonus: int) -> int:
    """What the total has besides the dice. When rolling under, the modifiers move the target instead."""
    if side.measures == SHAPES_DICE:
        return 0 if "mod" in map(str.lower, names_in(side.formula)) else bonus
    return side.value + bonus if side.measures == ADD_VALUE and not counted_pool(parse(side.formula)) else 0


def roll_own_dice(side: Side, bonus: int, dice: Dice) -> dict[str, int]:
    """What the pack's results can read of the side's own dice. The dice are left for the caller to take."""
    natural = evaluate(own_expression(side, bonus), dice=dice)
    numbers = face_numbers(zip(dice.sides, dice.shown, strict=True))
    reading = (side.terms or USUAL_TERMS).reading
    return numbers | {"natural": evaluate(reading, numbers) if reading else natural}


def with_bare_natural(side: Side, bonus: int, numbers: Mapping[str, int]) -> Mapping[str, int]:
    """What `roll_own_dice` gave, with `natural` less any number that a value's own dice include, as d12+8 does."""
    if side.measures != VALUE_HAS_DICE:
        return numbers
    return {**numbers, "natural": numbers["natural"] - added_number(own_expression(side, bonus))}


def with_result(
    rules: Rules, side: Side, bonus: int, outcome: Outcome, numbers: Mapping[str, int], is_opposed: bool
) -> Outcome:
    """The outcome with its target, margin and result. `numbers` are those that `roll_own_dice` gave.

    Where the result has to wait for an opponent's roll, they go along as the outcome's effects, for `against_total`.
    """
    if side.measures == AMOUNT:
        return outcome
    target = side.value + bonus if side.measures == ROLL_UNDER else side.target
    if rules.results:
        known = {**with_bare_natural(side, bonus, numbers), "value": side.value, "mod": bonus}
        outcome = by_results(rules, _against(outcome, target, side.measures == ROLL_UNDER), known, side.terms)
        if is_opposed and outcome.success is None:
            return replace(outcome, effects={name: known[name] for name in known if name in rules.result_variables})
        return outcome
    # Counted dice ignore the bands, and need one success unless a difficulty asks for more.
    if counted_pool(parse(side.formula)):
        return _pass_or_fail(_against(outcome, 1 if side.target is None else side.target, under=False))
    return by_bands(rules, _against(outcome, target, side.measures == ROLL_UNDER))


def against_total(rules: Rules, outcome: Outcome, target: int, terms: SideTerms | None) -> Outcome:
    """An outcome graded with an opponent's total as its target. See `with_result` for what its effects hold."""
    numbers, outcome = outcome.effects, _against(replace(outcome, effects={}), target, under=False)
    return by_results(rules, outcome, numbers, terms) if rules.results else by_bands(rules, outcome)


def _against(outcome: Outcome, target: int | None, under: bool) -> Outcome:
    if target is None:
        return outcome
    return replace(outcome, target=target, margin=target - outcome.total if under else outcome.total - target)


def _variables(outcome: Outcome) -> dict[str, int]:
    if outcome.target is None or outcome.margin is None:
        return {"total": outcome.total}
    return {"total": outcome.total, "target": outcome.target, "margin": outcome.margin}


def by_results(rules: Rules, outcome: Outcome, numbers: Mapping[str, int], terms: SideTerms | None) -> Outcome:
    """The outcome with the first of the pack's `results` whose test holds.

    If the roll has no target, the search stops at the first test that needs one, and the outcome has no result.
    """
    known, kind = {**numbers, **_variables(outcome)}, terms.kind if terms else CHECK_KIND
    for name, result in rules.results.items():
        if result.on and kind not in result.on:
            continue
        if result.when and any(used.lower() not in known for used in names_in_test(result.when)):
            if outcome.target is None:
                break
        elif not result.when or rules.passes(result.when, known):
            return replace(outcome, result=name, success=result.success)
    return outcome


def by_bands(rules: Rules, outcome: Outcome) -> Outcome:
    """The outcome with its band as its result. With no bands it passes or fails. With no target it may have none."""
    variables = _variables(outcome)
    if rules.bands and rules.score_variables <= variables.keys():
        result = band_of(rules.bands, rules.value_of(rules.check.score, variables))
        return replace(outcome, result=result, success=rules.bands[result].success)
    return outcome if outcome.margin is None else _pass_or_fail(outcome)


def _pass_or_fail(outcome: Outcome) -> Outcome:
    success = (outcome.margin or 0) >= 0
    return replace(outcome, result="success" if success else "failure", success=success)
