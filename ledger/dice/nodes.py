"""A dice expression or a formula, as the parser gives it."""

from collections.abc import Iterator
from functools import cache

from msgspec import Struct

# What stands for the number of sides of a Fudge die, which shows -1, 0 or 1.
FUDGE = 0


class Variable(Struct, frozen=True):
    """A name in a formula. Here and in the other nodes, `start` is the node's offset in the text."""

    name: str
    start: int


class Operation(Struct, frozen=True):
    """An operator or a function, with its operands."""

    symbol: str
    operands: tuple[Node, ...]
    start: int


class Pool(Struct, frozen=True):
    """Dice of one kind. They are rerolled, then exploded, then held within their limits, then kept, then counted."""

    count: Node
    sides: int
    start: int
    # The offset in the text just after its last modifier.
    end: int = 0
    # The faces that are rolled again: once, or until another face shows.
    reroll: frozenset[int] = frozenset()
    reroll_once: bool = False
    # The faces that add another die. That die may explode in turn, unless `explode_once`.
    explode: frozenset[int] = frozenset()
    explode_once: bool = False
    # Whether each added die is worth 1 less than it shows.
    penetrate: bool = False
    # Whether a die and those that it added are counted as one, by their sum.
    compound: bool = False
    # The least and the most that a die is worth.
    least: int | None = None
    most: int | None = None
    # "kh", "kl", "dh" or "dl": keep or drop the highest or lowest `keep_count` dice. Empty keeps them all.
    keep: str = ""
    keep_count: int = 0
    # "ge", "le" or "eq": count the dice that are at least, at most or exactly `threshold`. Empty adds the faces up.
    compare: str = ""
    threshold: Node = 0
    # The offsets in the text at which the comparison starts and ends.
    compare_start: int = 0
    compare_end: int = 0
    # The faces that each take 1 off the count.
    failures: frozenset[int] = frozenset()


type Node = int | Variable | Operation | Pool


@cache
def faces(sides: int) -> range:
    return range(-1, 2) if sides == FUDGE else range(1, sides + 1)


def walk(node: Node) -> Iterator[Node]:
    """The node and every node inside it."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Operation):
            pending += reversed(node.operands)
        elif isinstance(node, Pool):
            pending += (node.count, node.threshold)


def pools(node: Node) -> list[Pool]:
    return [part for part in walk(node) if isinstance(part, Pool)]


def has_dice(node: Node) -> bool:
    return any(isinstance(part, Pool) for part in walk(node))


def counts_successes(node: Node) -> bool:
    """Whether there are dice, and every pool counts successes instead of adding up its faces."""
    return bool(pools(node)) and all(pool.compare for pool in pools(node))


def variables(node: Node) -> list[Variable]:
    return sorted((part for part in walk(node) if isinstance(part, Variable)), key=lambda part: part.start)
