"""The one evaluator. Arithmetic is exact, and is rounded up once, at the end."""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import ceil, floor
from typing import TYPE_CHECKING, TypeAlias

from ledger import limits, names
from ledger.dice.notation import Node, Operation, Pool, Variable, faces, has_dice, names_in, parse, pointing, walk
from ledger.dice.sources import Dice

if TYPE_CHECKING:
    from fractions import Fraction

Exact: TypeAlias = "int | Fraction"
NO_VALUES: Mapping[str, int] = {}


def _divide(dividend: Exact, divisor: Exact) -> Exact:
    from fractions import Fraction

    return Fraction(dividend, divisor)


_OPERATIONS: dict[str, Callable[..., Exact]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "floor": floor,
    "ceil": ceil,
    "abs": abs,
    "min": min,
    "max": max,
}


def operate(text: str, node: Operation, *operands: Exact) -> Exact:
    if node.symbol == "/" and operands[1] == 0:
        raise pointing(text, node.start, "This divides by zero.", "Divide by something that cannot be 0.")
    result = _OPERATIONS[node.symbol](*operands)
    if not -limits.NUMBER <= result <= limits.NUMBER or result.denominator > limits.NUMBER:
        raise pointing(text, node.start, f"This runs past {limits.NUMBER:,}.", "Use smaller numbers.")
    return result


def kept(pool: Pool, count: int) -> tuple[int, bool]:
    """How many of a pool's dice count, and whether they are the highest."""
    if not pool.keep:
        return count, True
    number = pool.keep_count if pool.keep[0] == "k" else count - pool.keep_count
    return number, pool.keep in ("kh", "dl")


def score(pool: Pool, threshold: int, face: int) -> int:
    """What a face adds: itself, or in a count 1 or 0."""
    if not pool.compare:
        return face
    return int(face >= threshold if pool.compare == "ge" else face <= threshold)


class Evaluation:
    """One expression, with the values of its names and the dice to roll."""

    def __init__(self, text: str, values: Mapping[str, int] = NO_VALUES, dice: Dice | None = None) -> None:
        self.text = text
        self.values = values
        self.dice = dice

    def total(self) -> int:
        return ceil(self.exact(parse(self.text)))

    def exact(self, node: Node) -> Exact:
        if isinstance(node, int):
            return node
        if isinstance(node, Variable):
            return self.values[self.spelling(node)]
        if isinstance(node, Operation):
            return operate(self.text, node, *map(self.exact, node.operands))
        return self.pool(node)

    def spelling(self, node: Variable) -> str:
        name = node.name if node.name in self.values else names.same(node.name, self.values)
        if name is None:
            hint = names.unknown(node.name, self.values, "value").cure
            cure = hint if self.values else "Dice look like 3d6+2 or 4d6kh3."
            raise pointing(self.text, node.start, f"'{node.name}' is not a number, a die or a known name.", cure)
        return name

    def size(self, pool: Pool) -> tuple[int, int]:
        """A pool's number of dice, and its threshold."""
        count = ceil(self.exact(pool.count))
        if not 1 <= count <= limits.DICE:
            cause = f"A roll takes 1 to {limits.DICE:,} dice, not {count:,}."
            raise pointing(self.text, pool.start, cause, "Change the number of dice.")
        if pool.keep and not 1 <= kept(pool, count)[0] <= count:
            cause = f"Of {count} dice, from 1 to {count} must be kept."
            raise pointing(self.text, pool.start, cause, "Change how many are kept or dropped.")
        return count, ceil(self.exact(pool.threshold))

    def pool(self, pool: Pool) -> int:
        if self.dice is None:
            raise pointing(self.text, pool.start, "Dice cannot be used here.", "Use numbers and names alone.")
        count, threshold = self.size(pool)
        chains = [_chain(pool, self.dice) for _ in range(count)]
        if pool.keep:
            chains.sort(key=sum)
            number, highest = kept(pool, count)
            chains = chains[-number:] if highest else chains[:number]
        return sum([score(pool, threshold, face) for chain in chains for face in chain])


def _chain(pool: Pool, dice: Dice) -> list[int]:
    """One die's final face, followed by those of its explosions."""
    chain: list[int] = []
    while not chain or (pool.explode and chain[-1] == faces(pool.sides)[-1]):
        face = dice.roll(pool.sides)
        while face in pool.reroll:
            face = dice.roll(pool.sides)
            if pool.reroll_once:
                break
        chain.append(face)
    return chain


def evaluate(text: str, values: Mapping[str, int] = NO_VALUES, dice: Dice | None = None) -> int:
    if dice is None and None not in (numbers := (*map(values.get, names_in(text)),)):
        return _calculated(text, numbers)
    return Evaluation(text, values, dice).total()


@lru_cache(maxsize=4096)
def _calculated(text: str, numbers: tuple[int, ...]) -> int:
    """A pack's few formulas meet the same few numbers again and again."""
    return Evaluation(text, dict(zip(names_in(text), numbers, strict=True))).total()


@lru_cache(maxsize=1024)
def rehearse(text: str) -> None:
    """Refuse what no fall of the dice could make sense of, before any is rolled."""
    evaluation, count = Evaluation(text), 0
    for node in walk(parse(text)):
        if isinstance(node, Pool):
            count += evaluation.size(node)[0]
            if count > limits.DICE:
                raise pointing(text, node.start, f"A roll takes at most {limits.DICE:,} dice.", "Roll fewer.")
        elif not has_dice(node):
            evaluation.exact(node)
        elif isinstance(node, Operation) and node.symbol == "/" and not has_dice(node.operands[1]):
            operate(text, node, 0, evaluation.exact(node.operands[1]))
