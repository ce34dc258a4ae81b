"""The exact chance of each total of an expression."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import ceil, comb
from operator import add

from msgspec import Struct

from ledger.dice.evaluate import Evaluation, Exact, kept, operate, score
from ledger.dice.notation import Node, Operation, Pool, faces, parse
from ledger.refusal import Refusal

# A chain of explosions has no end, so it is followed until what is left is this unlikely.
NEGLIGIBLE = 10**12
WORK = 3_000_000


class Spread(Struct, frozen=True):
    """Each total's weight. What the weights lack of `whole` is the tail of exploding dice."""

    weights: dict[Exact, int]
    whole: int


def distribution(text: str) -> dict[int, Fraction]:
    spread = _Odds(text).spread(parse(text))
    totals: Counter[int] = Counter()
    for total, weight in spread.weights.items():
        totals[ceil(total)] += weight
    return {total: Fraction(totals[total], spread.whole) for total in sorted(totals) if totals[total]}


class _Odds:
    def __init__(self, text: str) -> None:
        self.evaluation = Evaluation(text)
        self.work = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > WORK:
            raise Refusal("That has too many outcomes to work out exactly.", "Try fewer or smaller dice.")

    def spread(self, node: Node) -> Spread:
        if isinstance(node, Pool):
            return self.pool(node)
        if not isinstance(node, Operation):
            return Spread({self.evaluation.exact(node): 1}, 1)
        operation = partial(operate, self.evaluation.text, node)
        first, *second = map(self.spread, node.operands)
        if second:
            return self.combine(first, second[0], operation, cost=20)
        return self.combine(first, Spread({0: 1}, 1), lambda total, _: operation(total), cost=20)

    def combine(self, left: Spread, right: Spread, operation: Callable[..., Exact] = add, cost: int = 1) -> Spread:
        whole = left.whole * right.whole
        self.spend(len(left.weights) * len(right.weights) * (cost + whole.bit_length() // 500))
        weights: dict[Exact, int] = {}
        for one, weight in left.weights.items():
            for other, times in right.weights.items():
                total = operation(one, other)
                weights[total] = weights.get(total, 0) + weight * times
        return Spread(weights, whole)

    def pool(self, pool: Pool) -> Spread:
        count, threshold = self.evaluation.size(pool)
        number, highest = kept(pool, count)
        scored = partial(score, pool, threshold)
        if number < count:
            return self.keep(self.die(pool, int), count, number, highest, scored)
        total, power = Spread({0: 1}, 1), self.die(pool, scored)
        while count:
            if count & 1:
                total = self.combine(total, power)
            if count := count >> 1:
                power = self.combine(power, power)
        return total

    def die(self, pool: Pool, scored: Callable[[int], int]) -> Spread:
        sides = faces(pool.sides)
        stands = {face: int(face not in pool.reroll) for face in sides}
        if pool.reroll_once:
            stands = {face: weight * len(sides) + len(pool.reroll) for face, weight in stands.items()}
        whole = sum(stands.values())
        again = stands.pop(sides[-1]) if pool.explode else 0
        depth = 1
        while again**depth * NEGLIGIBLE > whole**depth:
            depth += 1
        self.spend(depth * len(sides))
        weights: Counter[Exact] = Counter()
        for explosions in range(depth):
            reach = again**explosions * whole ** (depth - 1 - explosions)
            for face, weight in stands.items():
                if weight:
                    weights[explosions * scored(sides[-1]) + scored(face)] += reach * weight
        return Spread(dict(weights), whole**depth)

    def keep(self, die: Spread, count: int, number: int, highest: bool, scored: Callable[[int], int]) -> Spread:
        """Deal the dice out to the faces, best first, until the kept ones are all placed."""
        ways: dict[tuple[int, int], int] = {(0, 0): 1}
        done: Counter[Exact] = Counter()
        worse = sum(die.weights.values())
        cost = 2 + count * die.whole.bit_length() // 100
        for face in sorted(die.weights, reverse=highest):
            weight, value = die.weights[face], scored(int(face))
            worse -= weight
            self.spend(len(ways) * count * cost)
            following: Counter[tuple[int, int]] = Counter()
            for (placed, total), way in ways.items():
                left = count - placed
                for more in range(left + 1):
                    ways_here = way * comb(left, more) * weight**more
                    if placed + more < number:
                        following[placed + more, total + more * value] += ways_here
                    else:
                        done[total + (number - placed) * value] += ways_here * worse ** (left - more)
            ways = following
        return Spread(dict(done), die.whole**count)
