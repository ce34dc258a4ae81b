"""Exact chances, found by running the rule code over every way that the dice can fall."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import accumulate
from math import lcm, prod

from msgspec import Struct

from ledger.dice.distribution import distribution, too_many_outcomes
from ledger.dice.nodes import faces, pools
from ledger.dice.notation import parse
from ledger.dice.sources import Dice
from ledger.events.checks import Check
from ledger.events.rolls import Outcome, Side
from ledger.packs.schema import Pack

# The most pairs of outcomes for which an opposed check's results are worked out.
PAIRS = 500_000
# The most sums of rolled modifiers for which a check is worked out.
BONUSES = 500


class Odds(Struct, frozen=True):
    success: Fraction | None  # None for a roll that has no target
    needs: int | None  # the least first die that can succeed, where one die and no opponent decides
    results: dict[str, Fraction]  # from the worst to the best


class Chances(Struct, frozen=True):
    """Outcomes, each with its number of ways out of `whole`."""

    ways: list[tuple[Outcome, int]]
    whole: int

    def of_success(self) -> Fraction:
        return Fraction(sum(ways for outcome, ways in self.ways if outcome.success), self.whole)

    def merged(self) -> Chances:
        """With the outcomes that differ only in their faces made one."""
        merged: dict[tuple[object, ...], tuple[Outcome, int]] = {}
        for outcome, ways in self.ways:
            key = outcome.total, outcome.result, outcome.success, *outcome.effects.values()
            merged[key] = outcome, ways + (merged[key][1] if key in merged else 0)
        return Chances(list(merged.values()), self.whole)

    def worst_first(self, rules: Pack) -> list[tuple[Outcome, int]]:
        return sorted(self.merged().ways, key=lambda item: _merit(rules, item[0]))


def _merit(rules: Pack, outcome: Outcome) -> tuple[bool, int, int]:
    return (
        bool(outcome.success),
        rules.severity(outcome.result) if rules.is_ranked() else 0,
        outcome.total if outcome.margin is None else outcome.margin,
    )


class _Odometer(Dice):
    """Dice that show every sequence of faces in turn, as the wheels of an odometer do."""

    def __init__(self) -> None:
        super().__init__()
        # For each die of the throw, the faces that it has yet to show. It shows the last.
        self.wheels: list[list[int]] = []
        # How many faces each of those dice has.
        self.sizes: list[int] = []

    def face(self, sides: int) -> int:
        place = len(self.shown)
        if place == len(self.wheels):
            self.wheels.append(list(reversed(faces(sides))))
            self.sizes.append(len(faces(sides)))
        return self.wheels[place][-1]

    def turn(self) -> bool:
        """Move to the next sequence, if there is one."""
        while self.wheels:
            self.wheels[-1].pop()
            if self.wheels[-1]:
                return True
            self.wheels.pop()
            self.sizes.pop()
        return False


def every_fall(throw: Callable[[Dice], Outcome]) -> Iterator[tuple[Outcome, int]]:
    """Each outcome, and the N of its chance of 1 in N."""
    dice = _Odometer()
    while True:
        outcome = throw(dice)
        yield outcome, prod(dice.sizes)
        if not dice.turn():
            return


def odds(rules: Pack, check: Check, side: Side) -> Odds:
    found = chances(rules, check, side)
    results: dict[str, Fraction] = {}
    for outcome, ways in found.worst_first(rules):
        label = outcome.result or str(outcome.total)
        results[label] = results.get(label, 0) + Fraction(ways, found.whole)
    has_target = any(outcome.success is not None for outcome, _ in found.ways)
    needs = None if check.opponent_rolls() or check.rolled_mods else _least_first_die(rules, check, side)
    return Odds(found.of_success() if has_target else None, needs, results)


def chances(rules: Pack, check: Check, side: Side, only_success: bool = False) -> Chances:
    """How one side's check can come out. With `only_success` it is much quicker, and only that much is right."""
    mine = throws_of(rules, check, side)
    if not (check.against and check.against.rolls):
        return mine
    mine, theirs = mine.merged(), throws_of(rules, check, check.against)
    opposing = theirs.worst_first(rules)
    if not only_success and len(mine.ways) * len(opposing) > PAIRS:
        raise too_many_outcomes()
    ways_before = [0, *accumulate(ways for _, ways in opposing)]
    contested = []
    for outcome, ways in mine.ways:
        start = 0
        while start < len(opposing):
            result = check.contest(rules, outcome, opposing[start][0])
            end = _end_of_run(rules, check, outcome, result, opposing, start) if only_success else start + 1
            contested.append((result, ways * (ways_before[end] - ways_before[start])))
            start = end
    return Chances(contested, mine.whole * theirs.whole)


def _end_of_run(
    rules: Pack, check: Check, mine: Outcome, result: Outcome, opposing: list[tuple[Outcome, int]], start: int
) -> int:
    """Where the opposing outcomes stop giving the same success. A better roll of the opponent's never helps."""
    if not result.success:
        return len(opposing)
    return bisect_left(opposing, True, start + 1, key=lambda theirs: not check.contest(rules, mine, theirs[0]).success)


def throws_of(rules: Pack, check: Check, side: Side) -> Chances:
    """One side's outcomes before any contest."""
    ratios: list[tuple[Outcome, int, int]] = []
    for more, share in _rolled_bonuses(check, side).items():
        bonus = check.bonus(side) + more
        known = check.outcome_chances(rules, side, bonus)
        if known is None:
            thrown = [(outcome, 1, falls) for outcome, falls in _every_throw(rules, check, side, bonus)]
        else:
            thrown = [(outcome, chance.numerator, chance.denominator) for outcome, chance in known]
        above, below = share.as_integer_ratio()
        ratios += [(outcome, ways * above, falls * below) for outcome, ways, falls in thrown]
        if len(ratios) > PAIRS:
            raise too_many_outcomes()
    whole = lcm(*{denominator for _, _, denominator in ratios})
    return Chances([(outcome, numerator * whole // denominator) for outcome, numerator, denominator in ratios], whole)


def _rolled_bonuses(check: Check, side: Side) -> dict[int, Fraction]:
    """The chance of each sum of a side's rolled modifiers. Each one is rounded by itself."""
    if not check.rolled_mods or side is check.against:
        return {0: Fraction(1)}
    sums = distribution("+".join(f"ceil({mod.dice})" for mod in check.rolled_mods))
    if len(sums) > BONUSES:
        raise too_many_outcomes()
    return sums


def _every_throw(rules: Pack, check: Check, side: Side, bonus: int) -> Iterator[tuple[Outcome, int]]:
    return every_fall(partial(check.throw, rules, side, bonus))


def _least_first_die(rules: Pack, check: Check, side: Side) -> int | None:
    if side.terms and (side.terms.extra or side.terms.reading):
        return None
    if side.formula:
        rolled = pools(parse(side.formula))
        if len(rolled) != 1 or rolled[0].count != 1 or rolled[0].explode or rolled[0].reroll:
            return None
    outcomes = (outcome for outcome, _ in _every_throw(rules, check, side, check.bonus(side)))
    return min((outcome.dice[0] for outcome in outcomes if outcome.success and outcome.dice), default=None)
