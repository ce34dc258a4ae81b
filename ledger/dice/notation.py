"""The parser for dice notation and for the formulas in rule packs."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger import limits
from ledger.refusal import Message, Refusal

FUDGE = 0
FUNCTIONS = {"floor": 1, "ceil": 1, "abs": 1, "min": 2, "max": 2}


class Variable(Struct, frozen=True):
    name: str
    start: int


class Operation(Struct, frozen=True):
    """An operator or a function, with what it applies to."""

    symbol: str
    operands: tuple["Node", ...]
    start: int


class Pool(Struct, frozen=True):
    """Dice of one kind. They are rerolled, then exploded, then kept, then counted."""

    count: "Node"
    sides: int
    start: int
    reroll: frozenset[int] = frozenset()
    reroll_once: bool = False
    explode: bool = False
    keep: str = ""
    keep_count: int = 0
    compare: str = ""
    threshold: "Node" = 0
    compare_start: int = 0


Node: TypeAlias = int | Variable | Operation | Pool

_DIE = r"(?i)d(\d+|%|f(?![a-z])|f(?=[kd][hl]|r[or]|[gl]e))"


@cache
def faces(sides: int) -> range:
    return range(-1, 2) if sides == FUDGE else range(1, sides + 1)


def pointing(
    text: str, place: int, cause: str, cure: str | Message = "Dice look like 3d6+2, 4d6kh3 or 5d10ge7."
) -> Refusal:
    first = max(0, place - 50)
    shown = "".join(mark if mark.isprintable() else " " for mark in text[first : first + 70])
    return Refusal(f"{cause}\n  {shown}\n  {' ' * (place - first)}^", cure)


def walk(node: Node) -> Iterator[Node]:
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
    return tuple(dict.fromkeys(variable.name for variable in variables(parse(text))))


@lru_cache(maxsize=4096)
def rolls_dice(text: str) -> bool:
    return has_dice(parse(text))


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0
        self.depth = 0

    def error(self, cause: str) -> Refusal:
        return pointing(self.text, self.place, cause)

    def peek(self) -> str:
        while self.text[self.place : self.place + 1].isspace():
            self.place += 1
        return self.text[self.place : self.place + 1]

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(pattern).match(self.text, self.place)
        if found:
            self.place = found.end()
        return found

    def sum(self) -> Node:
        node = self.product()
        while (symbol := self.peek()) in ("+", "-"):
            start, self.place = self.place, self.place + 1
            node = Operation(symbol, (node, self.product()), start)
        return node

    def product(self) -> Node:
        node = self.signed()
        while (symbol := self.peek()) in ("*", "/"):
            start, self.place = self.place, self.place + 1
            node = Operation(symbol, (node, self.signed()), start)
        return node

    def signed(self) -> Node:
        if (symbol := self.peek()) in ("+", "-"):
            start, self.place = self.place, self.place + 1
            self.peek()
            return Operation(symbol, (0, self.dice()), start)
        return self.dice()

    def dice(self) -> Node:
        start = self.place
        count: Node = 1
        if not (die := self.take(_DIE)):
            count = self.atom()
            if not (die := self.take(_DIE)):
                if self.text[self.place : self.place + 1] in ("d", "D"):
                    raise pointing(self.text, self.place + 1, "A die needs its number of sides.")
                return count
        named = {"%": 100, "f": FUDGE}.get(die[1].lower())
        sides = int(die[1]) if named is None else named
        if named is None and not 1 <= sides <= limits.SIDES:
            raise pointing(self.text, die.start(1), f"A die has 1 to {limits.SIDES:,} sides.")
        if has_dice(count):
            raise pointing(self.text, start, "The number of dice cannot itself be rolled.")
        return self.modifiers(Pool(count, sides, start))

    def modifiers(self, pool: Pool) -> Pool:
        while True:
            start = self.place
            if not pool.reroll and (found := self.take(r"(?i)r([or])(<=|<|)")):
                face = self.number()
                low = faces(pool.sides)[0] if found[2] else face
                hit = frozenset(one for one in faces(pool.sides) if low <= one <= face - (found[2] == "<"))
                if not hit:
                    raise pointing(self.text, start, "The die has no such face to reroll.")
                pool = replace(pool, reroll=hit, reroll_once=found[1].lower() == "o")
            elif not pool.explode and self.take(r"(?i)!|e"):
                pool = replace(pool, explode=True)
            elif not pool.keep and (found := self.take(r"(?i)[kd][hl]")):
                given = self.text[self.place : self.place + 1].isdigit()
                pool = replace(pool, keep=found[0].lower(), keep_count=self.number() if given else 1)
            elif found := self.take(r"(?i)\s*(>=|<=)\s*|(ge|le)"):
                threshold = self.atom()
                if has_dice(threshold):
                    raise pointing(self.text, start, "The number to count against cannot be rolled.")
                compare = "ge" if found[0].strip().lower() in (">=", "ge") else "le"
                return self.checked(replace(pool, compare=compare, threshold=threshold, compare_start=start))
            else:
                return self.checked(pool)

    def checked(self, pool: Pool) -> Pool:
        final = [face for face in faces(pool.sides) if pool.reroll_once or face not in pool.reroll]
        if not final:
            raise pointing(self.text, pool.start, "Every face would be rerolled, for ever.", "Leave one face out.")
        if pool.explode and final == [faces(pool.sides)[-1]]:
            raise pointing(self.text, pool.start, "Every roll would explode, for ever.", "Use a larger die.")
        if pool.explode and pool.keep and pool.compare:
            cure = "Leave out one of the three."
            raise pointing(self.text, pool.start, "Dice cannot explode, be kept and be counted at once.", cure)
        return pool

    def number(self) -> int:
        found = self.take(r"[0-9]+")
        if not found:
            raise self.error("A number is missing here.")
        if int(found[0]) > limits.NUMBER:
            raise pointing(self.text, found.start(), f"A number can be at most {limits.NUMBER:,}.")
        return int(found[0])

    def atom(self) -> Node:
        start = self.place
        if self.text[start : start + 1].isdigit():
            return self.number()
        word = self.take(r"[^\W\d]\w*")
        name = word[0].lower() if word else ""
        if self.text[self.place : self.place + 1] != "(" or (word and name not in FUNCTIONS):
            if word:
                return Variable(word[0], start)
            raise self.error("A number, a die or a bracket is missing here.")
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.error(f"Brackets nest at most {limits.NESTING} deep.")
        operands = []
        for closer in [","] * (FUNCTIONS.get(name, 1) - 1) + [")"]:
            self.place += 1
            operands.append(self.sum())
            if self.peek() != closer:
                raise self.error(f"'{closer}' is missing here.")
        self.place += 1
        self.depth -= 1
        return Operation(name, tuple(operands), start) if word else operands[0]
