"""Exact chances, found by running the rule code over every way that the dice can fall."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import accumulate
from math import prod
from operator import truediv
from typing import Any, TypeVar

from msgspec import Struct

from ledger.dice.notation import Pool, faces, parse, walk
from ledger.dice.sources import Dice
from ledger.events.checks import Check
from ledger.events.rolls import Outcome, Side
from ledger.refusal import Refusal

N = TypeVar("N")
Spread = list[tuple[Outcome, Fraction]]
PAIRS = 500_000


class Odds(Struct, frozen=True):
    """`needs` is the least first die that can succeed, where one die and no opponent decides."""

    success: Fraction | None
    needs: int | None
    results: dict[str, Fraction]


class _Odometer(Dice):
    """Dice that show every sequence of faces in turn."""

    def __init__(self) -> None:
        super().__init__()
        self.wheels: list[list[int]] = []

    def face(self, sides: int) -> int:
        place = len(self.shown)
        if place == len(self.wheels):
            self.wheels.append(list(reversed(faces(sides))))
        return self.wheels[place][-1]

    def turn(self) -> bool:
        while self.wheels:
            self.wheels[-1].pop()
            if self.wheels[-1]:
                return True
            self.wheels.pop()
        return False


def every_fall(throw: Callable[[Dice], Outcome]) -> Iterator[tuple[Outcome, int]]:
    """Each outcome, and the N of its chance of 1 in N."""
    dice = _Odometer()
    while True:
        outcome = throw(dice)
        yield outcome, prod([len(faces(sides)) for sides, _ in outcome.faces()])
        if not dice.turn():
            return


def _spread(rules: Any, check: Check, side: Side, ratio: Callable[[int, int], N]) -> list[tuple[Outcome, N]]:
    """Each outcome with its chance, which `ratio` makes exact or a float."""
    bonus = check.bonus(side)
    if (known := check.spread(rules, side, bonus)) is not None:
        return [(one, ratio(*chance.as_integer_ratio())) for one, chance in known]
    return [(one, ratio(1, ways)) for one, ways in every_fall(lambda dice: check.throw(rules, side, bonus, dice))]


def _merged(spread: Spread) -> Spread:
    """Outcomes that differ only in their faces, as one."""
    found: dict[tuple[object, ...], tuple[Outcome, Fraction]] = {}
    for outcome, chance in spread:
        key = outcome.total, outcome.result, outcome.success
        found[key] = outcome, chance + found[key][1] if key in found else chance
    return list(found.values())


def _needs(rules: Any, check: Check, side: Side, spread: Spread) -> int | None:
    if side.formula:
        pools = [node for node in walk(parse(side.formula)) if isinstance(node, Pool)]
        if len(pools) != 1 or pools[0].count != 1 or pools[0].explode or pools[0].reroll:
            return None
        spread = [
            (one, Fraction()) for one, _ in every_fall(lambda dice: check.throw(rules, side, check.bonus(side), dice))
        ]
    return min((outcome.dice[0] for outcome, _ in spread if outcome.success and outcome.dice), default=None)


def odds(rules: Any, check: Check, side: Side) -> Odds:
    spread, needs = _spread(rules, check, side, Fraction), None
    if check.against and check.against.rolls:
        mine, theirs = _merged(spread), _merged(_spread(rules, check, check.against, Fraction))
        if len(mine) * len(theirs) > PAIRS:
            raise Refusal("That has too many outcomes to work out exactly.", "Try fewer or smaller dice.")
        spread = [(check.contest(rules, one, other), p * q) for one, p in mine for other, q in theirs]
    else:
        needs = _needs(rules, check, side, spread)
    results: dict[str, Fraction] = {}
    for outcome, chance in sorted(_merged(spread), key=lambda item: _merit(item[0])):
        label = outcome.result or str(outcome.total)
        results[label] = results.get(label, 0) + chance
    graded = any(outcome.success is not None for outcome, _ in spread)
    success = sum((chance for outcome, chance in _merged(spread) if outcome.success), Fraction())
    return Odds(success if graded else None, needs, results)


def _merit(outcome: Outcome) -> tuple[bool, int]:
    return bool(outcome.success), outcome.total if outcome.margin is None else outcome.margin


def chance_of_success(rules: Any, check: Check, side: Side) -> float:
    """The same as `odds(...).success`, found quickly enough to ask of every roll in a log."""
    spread = _spread(rules, check, side, truediv)
    if not (check.against and check.against.rolls):
        return sum(chance for outcome, chance in spread if outcome.success)
    # A better roll of the opponent's never helps, so each of mine beats a first stretch of theirs.
    theirs = sorted(_spread(rules, check, check.against, truediv), key=lambda item: _merit(item[0]))
    beaten = [0.0, *accumulate(chance for _, chance in theirs)]
    return sum(
        chance * beaten[bisect_left(theirs, True, key=lambda other: not check.contest(rules, mine, other[0]).success)]
        for mine, chance in spread
    )
