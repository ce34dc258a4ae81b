"""Taking a sum such as 5+d20+1d4 apart, into its dice and the number that is added to them."""

from collections.abc import Iterator
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from ledger.dice.evaluate import Evaluation, Exact
from ledger.dice.nodes import Node, Operation, Pool, has_dice
from ledger.dice.notation import parse
from ledger.dice.rewriting import with_pools_rewritten

# Dice give whole numbers, so rounding a sum changes only the number that is added to them.
_KEEPS_A_SUM = ("+", "-", "floor", "ceil", "round")


class SplitSum(Struct, frozen=True):
    """The parts of a sum that rolls a check's kind of die."""

    # The dice of that kind, and whether they are just those of the check, unlike 2d20kh1 beside d20.
    main: str
    is_usual: bool
    # The other dice, each with its sign.
    extra: str


class _WithoutDice(Evaluation):
    """An evaluation in which each term that has dice is 0."""

    def exact(self, node: Node) -> Exact:
        is_sum = isinstance(node, Operation) and node.symbol in _KEEPS_A_SUM
        return 0 if has_dice(node) and not is_sum else super().exact(node)


@lru_cache(maxsize=1024)
def added_number(text: str) -> int:
    """What an expression with no names adds to its dice."""
    return _WithoutDice(text).total()


@lru_cache(maxsize=1024)
def split_sum(text: str, usual: str) -> SplitSum | None:
    """A sum's dice, sorted by whether they stand for the `usual` dice of a check. Neither text may have names.

    The sum is its `main` dice, its `extra` and its `added_number`. It is None if it does not simply add such dice.
    """
    terms, wanted = list(_terms_with_dice(parse(text), 1)), _added_pools(usual)
    others = _added_pools(text)
    if not wanted or len(wanted) < len(list(_terms_with_dice(parse(usual), 1))):
        return None
    main = []
    is_usual = added_number(usual) == 0
    for sign, pool in wanted:
        alike = [own for own_sign, own in others if own_sign == sign and own.sides == pool.sides]
        if not alike:
            return None
        same = [own for own in alike if _is_same_roll(own, pool)]
        chosen = (sign, same[0] if same else alike[0])
        is_usual = is_usual and bool(same)
        others.remove(chosen)
        main.append(chosen)
    has_only_pools = len(main) + len(others) == len(terms)
    extra = _written(text, others) if has_only_pools else _all_but(text, [pool for _, pool in main])
    return SplitSum(_written(text, main).removeprefix("+"), is_usual, extra)


def _added_pools(text: str) -> list[tuple[int, Pool]]:
    """Each pool whose faces a sum takes as they are, with 1 if they are added or -1 if they are taken away."""
    terms = _terms_with_dice(parse(text), 1)
    return [(sign, term) for sign, term in terms if isinstance(term, Pool) and not term.compare]


def _all_but(text: str, pools: list[Pool]) -> str:
    """A sum such as d20+1d6*2, less some of its pools and less its `added_number`. It starts with its sign."""
    number = added_number(text)
    rest = with_pools_rewritten(text, lambda pool: "0" if pool in pools else text[pool.start : pool.end])
    return f"+({rest.removeprefix('0+')})" + (f"{-number:+}" if number else "")


def _terms_with_dice(node: Node, sign: int) -> Iterator[tuple[int, Node]]:
    if isinstance(node, Operation) and node.symbol in _KEEPS_A_SUM:
        first, *rest = node.operands
        yield from _terms_with_dice(first, sign)
        for operand in rest:
            yield from _terms_with_dice(operand, -sign if node.symbol == "-" else sign)
    elif has_dice(node):
        yield sign, node


def _is_same_roll(one: Pool, other: Pool) -> bool:
    return replace(one, start=other.start, end=other.end) == other


def _written(text: str, terms: list[tuple[int, Pool]]) -> str:
    return "".join(("+" if sign > 0 else "-") + text[pool.start : pool.end] for sign, pool in terms)
