"""The parser for dice notation and for the formulas in rule packs."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger import limits
from ledger.refusal import Message, Refusal

# What stands for the number of sides of a Fudge die, which shows -1, 0 or 1.
FUDGE = 0
# How many arguments each function takes.
FUNCTIONS = {"floor": 1, "ceil": 1, "abs": 1, "min": 2, "max": 2}


class Variable(Struct, frozen=True):
    """A name in a formula. Here and in the other nodes, `start` is the node's offset in the text."""

    name: str
    start: int


class Operation(Struct, frozen=True):
    """An operator or a function, with its operands."""

    symbol: str
    operands: tuple["Node", ...]
    start: int


class Pool(Struct, frozen=True):
    """Dice of one kind. They are rerolled, then exploded, then kept, then counted."""

    count: "Node"
    sides: int
    start: int
    # The faces that are rolled again: once, or until another face shows.
    reroll: frozenset[int] = frozenset()
    reroll_once: bool = False
    explode: bool = False
    # "kh", "kl", "dh" or "dl": keep or drop the highest or lowest `keep_count` dice. Empty keeps them all.
    keep: str = ""
    keep_count: int = 0
    # "ge" or "le": count the dice that are at least or at most `threshold`. Empty adds the faces up.
    compare: str = ""
    threshold: "Node" = 0
    # The offset of the comparison in the text.
    compare_start: int = 0


Node: TypeAlias = int | Variable | Operation | Pool

# The F of a Fudge die may be followed by a modifier but by no other letter, so that "dfoo" is a name.
_DIE = r"(?i)d(\d+|%|f(?![a-z])|f(?=[kd][hl]|r[or]|[gl]e))"
_NAMED_DICE = {"%": 100, "f": FUDGE}
_REROLL = r"(?i)r(?P<mode>[or])(?P<comparison><=|<|)"
_EXPLODE = r"(?i)!|e"
_KEEP = r"(?i)[kd][hl]"
_COMPARE = r"(?i)\s*(>=|<=)\s*|(ge|le)"
_NAME = r"[^\W\d]\w*"


@cache
def faces(sides: int) -> range:
    return range(-1, 2) if sides == FUDGE else range(1, sides + 1)


def refusal_at(
    text: str, place: int, cause: str, cure: str | Message = "Dice look like 3d6+2, 4d6kh3 or 5d10ge7."
) -> Refusal:
    """A refusal that quotes the expression, with a caret under the offset `place`."""
    first = max(0, place - 50)
    shown = "".join(mark if mark.isprintable() else " " for mark in text[first : first + 70])
    return Refusal(f"{cause}\n  {shown}\n  {' ' * (place - first)}^", cure)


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


def has_dice(node: Node) -> bool:
    return any(isinstance(part, Pool) for part in walk(node))


def variables(node: Node) -> list[Variable]:
    return sorted((part for part in walk(node) if isinstance(part, Variable)), key=lambda part: part.start)


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    if len(text) > limits.EXPRESSION:
        raise Refusal(f"An expression takes at most {limits.EXPRESSION} characters.", "Shorten it.")
    parser = _Parser(text)
    node = parser.sum()
    if parser.peek():
        raise parser.error(f"'{parser.peek()}' does not belong here.")
    return node


@lru_cache(maxsize=4096)
def names_in(text: str) -> tuple[str, ...]:
    """The names that a formula uses, once each and in order."""
    return tuple(dict.fromkeys(variable.name for variable in variables(parse(text))))


@lru_cache(maxsize=4096)
def rolls_dice(text: str) -> bool:
    return has_dice(parse(text))


class _Parser:
    """Recursive descent, from the loosest binding to the tightest: sum, product, signed, dice, atom."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0
        self.depth = 0

    def error(self, cause: str) -> Refusal:
        return refusal_at(self.text, self.place, cause)

    def next_character(self) -> str:
        """The character that is next to be read, or nothing at the end of the text."""
        return self.text[self.place : self.place + 1]

    def peek(self) -> str:
        """Skip any spaces, and return the next character without reading it."""
        while self.next_character().isspace():
            self.place += 1
        return self.next_character()

    def advance(self) -> int:
        """Read one character, and return its offset."""
        self.place += 1
        return self.place - 1

    def take(self, pattern: str) -> re.Match[str] | None:
        """Read the pattern, if it comes next."""
        match = re.compile(pattern).match(self.text, self.place)
        if match:
            self.place = match.end()
        return match

    def sum(self) -> Node:
        node = self.product()
        while (symbol := self.peek()) in ("+", "-"):
            start = self.advance()
            node = Operation(symbol, (node, self.product()), start)
        return node

    def product(self) -> Node:
        node = self.signed()
        while (symbol := self.peek()) in ("*", "/"):
            start = self.advance()
            node = Operation(symbol, (node, self.signed()), start)
        return node

    def signed(self) -> Node:
        """A leading sign is read as adding to 0, or taking from it."""
        if (symbol := self.peek()) in ("+", "-"):
            start = self.advance()
            self.peek()
            return Operation(symbol, (0, self.dice()), start)
        return self.dice()

    def dice(self) -> Node:
        """A pool such as d6 or 4d6kh3, or an atom that no die follows."""
        start = self.place
        count: Node = 1
        die = self.take(_DIE)
        if not die:
            count = self.atom()
            die = self.take(_DIE)
        if not die:
            if self.next_character() in ("d", "D"):
                raise refusal_at(self.text, self.place + 1, "A die needs its number of sides.")
            return count
        sides = self.sides_of(die)
        if has_dice(count):
            raise refusal_at(self.text, start, "The number of dice cannot itself be rolled.")
        pool = self.modifiers(Pool(count, sides, start))
        self.require_rollable(pool)
        return pool

    def sides_of(self, die: re.Match[str]) -> int:
        written = die[1].lower()
        if written in _NAMED_DICE:
            return _NAMED_DICE[written]
        if not 1 <= int(written) <= limits.SIDES:
            raise refusal_at(self.text, die.start(1), f"A die has 1 to {limits.SIDES:,} sides.")
        return int(written)

    def modifiers(self, pool: Pool) -> Pool:
        """Each modifier may come once and in any order, except that a comparison comes last."""
        while True:
            if not pool.reroll and (reroll := self.take(_REROLL)):
                pool = self.with_reroll(pool, reroll)
            elif not pool.explode and self.take(_EXPLODE):
                pool = replace(pool, explode=True)
            elif not pool.keep and (keep := self.take(_KEEP)):
                keep_count = self.number() if self.next_character().isdigit() else 1
                pool = replace(pool, keep=keep.group().lower(), keep_count=keep_count)
            elif comparison := self.take(_COMPARE):
                return self.with_comparison(pool, comparison)
            else:
                return pool

    def with_reroll(self, pool: Pool, reroll: re.Match[str]) -> Pool:
        number = self.number()
        lowest = faces(pool.sides)[0] if reroll["comparison"] else number
        highest = number - 1 if reroll["comparison"] == "<" else number
        rerolled = frozenset(face for face in faces(pool.sides) if lowest <= face <= highest)
        if not rerolled:
            raise refusal_at(self.text, reroll.start(), "The die has no such face to reroll.")
        return replace(pool, reroll=rerolled, reroll_once=reroll["mode"].lower() == "o")

    def with_comparison(self, pool: Pool, comparison: re.Match[str]) -> Pool:
        threshold = self.atom()
        if has_dice(threshold):
            raise refusal_at(self.text, comparison.start(), "The number to count against cannot be rolled.")
        compare = "ge" if comparison.group().strip().lower() in (">=", "ge") else "le"
        return replace(pool, compare=compare, threshold=threshold, compare_start=comparison.start())

    def require_rollable(self, pool: Pool) -> None:
        final_faces = [face for face in faces(pool.sides) if pool.reroll_once or face not in pool.reroll]
        if not final_faces:
            raise refusal_at(self.text, pool.start, "Every face would be rerolled, for ever.", "Leave one face out.")
        if pool.explode and final_faces == [faces(pool.sides)[-1]]:
            raise refusal_at(self.text, pool.start, "Every roll would explode, for ever.", "Use a larger die.")
        if pool.explode and pool.keep and pool.compare:
            cure = "Leave out one of the three."
            raise refusal_at(self.text, pool.start, "Dice cannot explode, be kept and be counted at once.", cure)

    def number(self) -> int:
        digits = self.take(r"[0-9]+")
        if not digits:
            raise self.error("A number is missing here.")
        number = int(digits.group())
        if number > limits.NUMBER:
            raise refusal_at(self.text, digits.start(), f"A number can be at most {limits.NUMBER:,}.")
        return number

    def atom(self) -> Node:
        """A number, a name, a call of a function, or a sum in brackets."""
        if self.next_character().isdigit():
            return self.number()
        if word := self.take(_NAME):
            function = word.group().lower()
            if function in FUNCTIONS and self.next_character() == "(":
                return Operation(function, self.bracketed(FUNCTIONS[function]), word.start())
            return Variable(word.group(), word.start())
        if self.next_character() != "(":
            raise self.error("A number, a die or a bracket is missing here.")
        (inner,) = self.bracketed(1)
        return inner

    def bracketed(self, count: int) -> tuple[Node, ...]:
        """So many sums, with commas between them and brackets around them."""
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.error(f"Brackets nest at most {limits.NESTING} deep.")
        self.advance()
        sums = []
        for closer in [","] * (count - 1) + [")"]:
            sums.append(self.sum())
            if self.peek() != closer:
                raise self.error(f"'{closer}' is missing here.")
            self.advance()
        self.depth -= 1
        return tuple(sums)
