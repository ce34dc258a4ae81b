"""The exact chance of each total of an expression."""

from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import ceil, comb
from operator import add

from msgspec import Struct

from ledger.dice.evaluate import Evaluation, Exact, kept, operate, score, worth
from ledger.dice.nodes import Node, Operation, Pool, faces
from ledger.dice.notation import parse
from ledger.refusal import Refusal

# A chain of explosions has no end, so it is followed until the rest has at most one chance in this many.
NEGLIGIBLE = 10**12
# The most steps that one expression may take, which is about a second. A step is one sum of small numbers.
MOST_STEPS = 3_000_000

# The steps that one use of `operate` counts as.
OPERATION_COST = 20


class Spread(Struct, frozen=True):
    """A distribution in whole numbers: a total's chance is its weight over `whole`.

    With exploding dice the weights add up to a little less than `whole`.
    """

    weights: dict[Exact, int]
    whole: int


def too_many_outcomes() -> Refusal:
    return Refusal("That has too many outcomes to work out exactly.", "Try fewer or smaller dice.")


def _certain(total: Exact) -> Spread:
    return Spread({total: 1}, 1)


def distribution(text: str) -> dict[int, Fraction]:
    """The chance of each total that an expression can have, lowest first."""
    spread = _Calculator(text).spread(parse(text))
    totals: Counter[int] = Counter()
    for total, weight in spread.weights.items():
        totals[ceil(total)] += weight
    return {total: Fraction(totals[total], spread.whole) for total in sorted(totals) if totals[total]}


class _Calculator:
    """Works out the spreads of one expression, and gives up once that has taken too much work."""

    def __init__(self, text: str) -> None:
        self.evaluation = Evaluation(text)
        self.work = 0

    def spend(self, work: int) -> None:
        self.work += work
        if self.work > MOST_STEPS:
            raise too_many_outcomes()

    def spread(self, node: Node) -> Spread:
        if isinstance(node, Pool):
            return self.pool(node)
        if not isinstance(node, Operation):
            return _certain(self.evaluation.exact(node))
        operation = partial(operate, self.evaluation.text, node)
        operands = [*map(self.spread, node.operands)]
        if len(operands) == 1:
            return self.combine(operands[0], _certain(0), lambda total, _: operation(total), OPERATION_COST)
        left, right = operands
        return self.combine(left, right, operation, OPERATION_COST)

    def combine(self, left: Spread, right: Spread, operation: Callable[..., Exact] = add, cost: int = 1) -> Spread:
        """The spread of an operation on two independent totals."""
        whole = left.whole * right.whole
        # Longer weights take longer to multiply.
        self.spend(len(left.weights) * len(right.weights) * (cost + whole.bit_length() // 500))
        weights: dict[Exact, int] = {}
        for left_total, left_weight in left.weights.items():
            for right_total, right_weight in right.weights.items():
                total = operation(left_total, right_total)
                weights[total] = weights.get(total, 0) + left_weight * right_weight
        return Spread(weights, whole)

    def pool(self, pool: Pool) -> Spread:
        count, threshold = self.evaluation.size(pool)
        number_kept, highest = kept(pool, count)
        scored = partial(score, pool, threshold)
        if number_kept < count:
            # Dice are kept by their faces, so they are scored only afterwards.
            return self.sum_of_kept(self.die(pool, scored=int), count, number_kept, highest, scored)
        if pool.compound:
            die = self.combine(self.die(pool, scored=int), _certain(0), lambda total, _: scored(total))
            return self.sum_of_all(die, count)
        return self.sum_of_all(self.die(pool, scored), count)

    def die(self, pool: Pool, scored: Callable[[int], int]) -> Spread:
        """The spread of one of a pool's dice, with its rerolls and explosions."""
        face_weights = _weights_after_rerolls(pool)
        whole = sum(face_weights.values())
        exploding_weight = sum(face_weights[face] for face in pool.explode)
        longest_chain = 2 if pool.explode_once else self.longest_chain(exploding_weight, whole)
        # The weight of each total, for the chains that have ended and for those that have just exploded.
        ended: Counter[Exact] = Counter()
        exploded: dict[int, int] = {0: 1}
        for length in range(1, longest_chain + 1):
            self.spend(len(exploded) * len(face_weights) * (1 + length // 20))
            exploding = frozenset() if pool.explode_once and length == 2 else pool.explode
            # A shorter chain is scaled up, so that all have the same denominator.
            scale = whole ** (longest_chain - length)
            exploded_again: Counter[int] = Counter()
            for face, face_weight in face_weights.items():
                if not face_weight:
                    continue
                value = scored(worth(pool, face, is_added=length > 1))
                for total, weight in exploded.items():
                    if face in exploding:
                        exploded_again[total + value] += weight * face_weight
                    else:
                        ended[total + value] += weight * face_weight * scale
            exploded = exploded_again
        return Spread(dict(ended), whole**longest_chain)

    def longest_chain(self, exploding_weight: int, whole: int) -> int:
        """How many dice of a chain of explosions are followed."""
        length, chance_of_more = 1, exploding_weight / whole
        while chance_of_more * NEGLIGIBLE > 1:
            self.spend(OPERATION_COST)
            length, chance_of_more = length + 1, chance_of_more * exploding_weight / whole
        return length

    def sum_of_all(self, die: Spread, count: int) -> Spread:
        """Add up `count` dice by repeated doubling."""
        total, doubled = _certain(0), die
        while count:
            if count % 2:
                total = self.combine(total, doubled)
            count //= 2
            if count:
                doubled = self.combine(doubled, doubled)
        return total

    def sum_of_kept(
        self, die: Spread, count: int, number_kept: int, highest: bool, scored: Callable[[int], int]
    ) -> Spread:
        """Add up the best `number_kept` of `count` dice.

        It takes the faces best first, and tries each number of dice that could show that face. Once enough dice have
        a face, the total is known, and the others may show any worse face.
        """
        # The weight of each case that still lacks dice, by how many have a face and their total so far.
        unfinished: dict[tuple[int, int], int] = {(0, 0): 1}
        finished: Counter[Exact] = Counter()
        worse_weight = sum(die.weights.values())
        cost = 2 + count * die.whole.bit_length() // 100
        for face in sorted(die.weights, reverse=highest):
            face_weight, value = die.weights[face], scored(int(face))
            worse_weight -= face_weight
            self.spend(len(unfinished) * count * cost)
            still_unfinished: Counter[tuple[int, int]] = Counter()
            for (placed, total), weight_so_far in unfinished.items():
                unplaced = count - placed
                for showing in range(unplaced + 1):
                    weight = weight_so_far * comb(unplaced, showing) * face_weight**showing
                    if placed + showing < number_kept:
                        still_unfinished[placed + showing, total + showing * value] += weight
                    else:
                        final_total = total + (number_kept - placed) * value
                        finished[final_total] += weight * worse_weight ** (unplaced - showing)
            unfinished = still_unfinished
        return Spread(dict(finished), die.whole**count)


def _weights_after_rerolls(pool: Pool) -> dict[int, int]:
    """How likely one die is to end on each face, relative to the others."""
    all_faces = faces(pool.sides)
    weights = {face: 0 if face in pool.reroll else 1 for face in all_faces}
    if not pool.reroll_once:
        return weights
    # Of all pairs of rolls, a face wins those where it came first and stood, or came second after a rerolled face.
    return {face: weight * len(all_faces) + len(pool.reroll) for face, weight in weights.items()}
