"""The tests in rule packs, such as `natural = 20 or total <= value // 5`. `and` binds more tightly than `or`."""

import operator
import re
from collections.abc import Callable
from functools import lru_cache

from msgspec import Struct

from ledger.dice.notation import names_in
from ledger.refusal import Refusal

_SIGNS: dict[str, Callable[[int, int], bool]] = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}


class Comparison(Struct, frozen=True):
    """Two formulas, and the sign between them."""

    left: str
    sign: str
    right: str

    def holds(self, value_of: Callable[[str], int]) -> bool:
        return _SIGNS[self.sign](value_of(self.left), value_of(self.right))


@lru_cache(maxsize=1024)
def parse_test(text: str) -> tuple[tuple[Comparison, ...], ...]:
    """The alternatives of a test. Each holds if all of its comparisons do."""
    alternatives = re.split(r"(?i)\s+or\s+", text)
    return tuple(tuple(map(_comparison, re.split(r"(?i)\s+and\s+", one))) for one in alternatives)


def _comparison(text: str) -> Comparison:
    parts = [part.strip() for part in re.split(f"({'|'.join(_SIGNS)})", text)]
    if len(parts) != 3 or not all(parts):
        cure = "Write it like total >= 10. Join several with `and` or `or`, and put no brackets around them."
        raise Refusal(f"'{text}' is not one comparison.", cure)
    return Comparison(*parts)


def holds(text: str, value_of: Callable[[str], int]) -> bool:
    """Whether a test is true. `value_of` works out each of its formulas."""
    return any(all(one.holds(value_of) for one in alternative) for alternative in parse_test(text))


def formulas_in(text: str) -> list[str]:
    return [side for alternative in parse_test(text) for one in alternative for side in (one.left, one.right)]


@lru_cache(maxsize=1024)
def names_in_test(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for formula in formulas_in(text) for name in names_in(formula)))
