"""The variables that a pack's formulas can read from a roll's faces: `highs`, `ones`, and `die1` to `die9`."""

import re
from collections.abc import Iterable

from ledger.dice.nodes import faces

# How many dice show their highest face, and how many show 1.
COUNTS = ("highs", "ones")
# A test can name the faces of this many dice, as die1, die2 and so on. One that was not rolled is 0.
NAMED_DICE = 9
# Every variable, with the value that it has before any die is rolled.
BLANK = dict.fromkeys((*COUNTS, *(f"die{number}" for number in range(1, NAMED_DICE + 1))), 0)


def names_a_die(name: str) -> bool:
    return re.fullmatch(r"(?i)die\d", name) is not None


def face_numbers(fallen: Iterable[tuple[int, int]]) -> dict[str, int]:
    """The value of each variable, given each die's sides and face."""
    numbers = dict(BLANK)
    for number, (sides, face) in enumerate(fallen, 1):
        numbers["highs"] += face == faces(sides)[-1]
        numbers["ones"] += face == 1
        if number <= NAMED_DICE:
            numbers[f"die{number}"] = face
    return numbers
