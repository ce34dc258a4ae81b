"""The value of a dice expression or a formula. Arithmetic is exact, and is rounded up once, at the end."""

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache
from math import ceil, floor
lazy from fractions import Fraction

from ledger import limits, names
from ledger.dice.nodes import Node, Operation, Pool, Variable, faces, has_dice, walk
from ledger.dice.notation import names_in, parse
from ledger.dice.scanner import refusal_at
from ledger.dice.sources import Dice

type Exact = int | Fraction
NO_VALUES: Mapping[str, int] = {}


def _divide(dividend: Exact, divisor: Exact) -> Exact:
    return Fraction(dividend, divisor)


_OPERATIONS: dict[str, Callable[..., Exact]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": _divide,
    "//": operator.floordiv,
    "%": operator.mod,
    # A half goes up. Python's own `round` would send it to the even number.
    "round": lambda number: (2 * number + 1) // 2,
    "floor": floor,
    "ceil": ceil,
    "abs": abs,
    "min": min,
    "max": max,
}
_DIVISIONS = ("/", "//", "%")
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {"ge": operator.ge, "le": operator.le, "eq": operator.eq}


def operate(text: str, node: Operation, *operands: Exact) -> Exact:
    """Apply an operator or a function. `text` is the whole expression, for a refusal to quote."""
    if node.symbol in _DIVISIONS and operands[1] == 0:
        raise refusal_at(text, node.start, "This divides by zero.", "Divide by something that cannot be 0.")
    result = _OPERATIONS[node.symbol](*operands)
    if not -limits.NUMBER <= result <= limits.NUMBER or result.denominator > limits.NUMBER:
        raise refusal_at(text, node.start, f"This runs past {limits.NUMBER:,}.", "Use smaller numbers.")
    return result


def kept(pool: Pool, count: int) -> tuple[int, bool]:
    """How many of a pool's `count` dice are kept, and whether those are the highest."""
    if not pool.keep:
        return count, True
    number = pool.keep_count if pool.keep in ("kh", "kl") else count - pool.keep_count
    return number, pool.keep in ("kh", "dl")


def worth(pool: Pool, face: int, is_added: bool = False) -> int:
    """What one die is worth. `is_added` says that an explosion added it."""
    if is_added and pool.penetrate:
        face -= 1
    if pool.least is not None:
        face = max(face, pool.least)
    return face if pool.most is None else min(face, pool.most)


def score(pool: Pool, threshold: int, value: int) -> int:
    """What a die's worth adds to its pool: itself or, where dice are counted, 1 for a success and -1 for a failure."""
    if not pool.compare:
        return value
    return int(_COMPARISONS[pool.compare](value, threshold)) - int(value in pool.failures)


class Evaluation:
    """One expression, with the values of its names and the dice to roll."""

    def __init__(self, text: str, values: Mapping[str, int] = NO_VALUES, dice: Dice | None = None) -> None:
        self.text = text
        self.values = values
        self.dice = dice

    def total(self) -> int:
        return ceil(self.exact(parse(self.text)))

    def exact(self, node: Node) -> Exact:
        """A node's value, before any rounding."""
        if isinstance(node, int):
            return node
        if isinstance(node, Variable):
            return self.values[self.spelling(node)]
        if isinstance(node, Operation):
            return operate(self.text, node, *map(self.exact, node.operands))
        return self.pool(node)

    def spelling(self, node: Variable) -> str:
        """The key in `values` that a variable means. Refuses a name that has no value."""
        name = node.name if node.name in self.values else names.same(node.name, self.values)
        if name is None:
            hint = names.unknown(node.name, self.values, "value").cure
            cure = hint if self.values else "Dice look like 3d6+2 or 4d6kh3."
            raise refusal_at(self.text, node.start, f"'{node.name}' is not a number, a die or a known name.", cure)
        return name

    def size(self, pool: Pool) -> tuple[int, int]:
        """A pool's number of dice, and its threshold."""
        count = ceil(self.exact(pool.count))
        if not 1 <= count <= limits.DICE:
            cause = f"A roll takes 1 to {limits.DICE:,} dice, not {count:,}."
            raise refusal_at(self.text, pool.start, cause, "Change the number of dice.")
        if pool.keep:
            number_kept, _ = kept(pool, count)
            if not 1 <= number_kept <= count:
                cause = f"Of {count} dice, from 1 to {count} must be kept."
                raise refusal_at(self.text, pool.start, cause, "Change how many are kept or dropped.")
        return count, ceil(self.exact(pool.threshold))

    def pool(self, pool: Pool) -> int:
        """Roll a pool, and return its total."""
        if self.dice is None:
            raise refusal_at(self.text, pool.start, "Dice cannot be used here.", "Use numbers and names alone.")
        count, threshold = self.size(pool)
        if pool.keep:
            chains = _roll_and_keep(pool, count, self.dice)
        else:
            chains = [_roll_chain(pool, self.dice) for _ in range(count)]
        if pool.compound:
            chains = [[sum(chain)] for chain in chains]
        return sum([score(pool, threshold, value) for chain in chains for value in chain])


def _roll_and_keep(pool: Pool, count: int, dice: Dice) -> list[list[int]]:
    """Roll `count` dice, and return the chains of those that are kept. See `_roll_chain`."""
    rolled = []
    for _ in range(count):
        start, chain = len(dice.shown), _roll_chain(pool, dice)
        rolled.append((chain, range(start, len(dice.shown))))
    rolled.sort(key=lambda one: sum(one[0]))
    number, highest = kept(pool, count)
    counting, dropped = (rolled[-number:], rolled[:-number]) if highest else (rolled[:number], rolled[number:])
    for _, places in dropped:
        dice.drop(places)
    return [chain for chain, _ in counting]


def _roll_chain(pool: Pool, dice: Dice) -> list[int]:
    """Roll one die. Returns its worth after any rerolls, followed by that of each die that its explosions added."""
    chain: list[int] = []
    while True:
        face = dice.roll(pool.sides)
        while face in pool.reroll:
            dice.drop(range(len(dice.shown) - 1, len(dice.shown)))
            face = dice.roll(pool.sides)
            if pool.reroll_once:
                break
        is_added = bool(chain)
        chain.append(worth(pool, face, is_added))
        if face not in pool.explode or (is_added and pool.explode_once):
            return chain


def evaluate(text: str, values: Mapping[str, int] = NO_VALUES, dice: Dice | None = None) -> int:
    """An expression's total. Without `dice`, an expression that rolls any is refused."""
    if dice is None:
        numbers = (*map(values.get, names_in(text)),)
        if None not in numbers:
            return _cached_total(text, numbers)
    return Evaluation(text, values, dice).total()


@lru_cache(maxsize=4096)
def _cached_total(text: str, numbers: tuple[int, ...]) -> int:
    """A formula's total, given a number for each of its names. Replay asks for the same few many times."""
    return Evaluation(text, dict(zip(names_in(text), numbers, strict=True))).total()


@lru_cache(maxsize=1024)
def validate_expression(text: str) -> None:
    """Refuse an expression that would fail whatever its dice showed, before any is rolled."""
    evaluation = Evaluation(text)
    dice_in_all = 0
    for node in walk(parse(text)):
        if isinstance(node, Pool):
            count, _ = evaluation.size(node)
            dice_in_all += count
            if dice_in_all > limits.DICE:
                raise refusal_at(text, node.start, f"A roll takes at most {limits.DICE:,} dice.", "Roll fewer.")
        elif not has_dice(node):
            evaluation.exact(node)
        elif isinstance(node, Operation) and node.symbol in _DIVISIONS:
            _, divisor = node.operands
            if not has_dice(divisor):
                # Any dividend will do to find a division by zero.
                operate(text, node, 0, evaluation.exact(divisor))


class _AtBest(Evaluation):
    """An evaluation that rolls nothing, and takes each die to show its highest face."""

    def pool(self, pool: Pool) -> int:
        count, threshold = self.size(pool)
        number_kept, _ = kept(pool, count)
        return number_kept * score(pool, threshold, worth(pool, faces(pool.sides)[-1]))


def total_at_best(text: str) -> int:
    """An expression's total with every die on its highest face. None of them explodes."""
    return _AtBest(text).total()
