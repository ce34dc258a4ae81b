"""The parser for dice notation and for the formulas in rule packs."""

import re
from functools import lru_cache, reduce

from msgspec import Struct
from msgspec.structs import replace

from ledger import limits
from ledger.dice.modifiers import ModifierParser
from ledger.dice.nodes import FUDGE, Node, Operation, Pool, Variable, has_dice, variables
from ledger.dice.scanner import Scanner, refusal_at
from ledger.refusal import Refusal

# The functions that take one argument, and those that take two or more.
_ROUNDING = ("floor", "ceil", "round")
_OF_ONE, _OF_SEVERAL = (*_ROUNDING, "abs"), ("min", "max")

# The F of a Fudge die may be followed by a modifier but by no other letter, so that "dfoo" is a name.
_DIE = r"d(\d+|%|f(?![a-z])|f(?=[kd][hl]|r[or]|[gl]e))"
_NAMED_DICE = {"%": 100, "f": FUDGE}
_NAME = r"[^\W\d]\w*"
_CLOSERS = {"(": ")", "{": "}"}


class Expression(Struct, frozen=True):
    node: Node
    # The offset in the text at which the expression ends, after any spaces.
    end: int
    # The earliest log format that has its notation.
    format: int
    # In words, how each piece was read that another dice roller would read differently.
    readings: tuple[str, ...]


@lru_cache(maxsize=4096)
def parse_start(text: str) -> Expression:
    """The longest expression that some text starts with."""
    if len(text) > limits.EXPRESSION:
        raise Refusal(f"An expression takes at most {limits.EXPRESSION} characters.", "Shorten it.")
    parser = _Parser(text)
    node = parser.sum()
    if _may_be_fraction(node):
        parser.readings.append("A fraction in the total is rounded up. floor() rounds down.")
    return Expression(node, parser.place, parser.format, tuple(dict.fromkeys(parser.readings)))


@lru_cache(maxsize=4096)
def parse(text: str) -> Node:
    expression = parse_start(text)
    if expression.end < len(text):
        raise refusal_at(text, expression.end, f"'{text[expression.end]}' does not belong here.")
    return expression.node


def has_die(text: str) -> bool:
    """Whether some text, which need not be an expression, has anything like a die in it."""
    return re.search(r"(?i)(?<![a-z])d(\d|%|f\b)", text) is not None


def format_for(text: str) -> int:
    """The earliest log format that has an expression's notation."""
    return parse_start(text).format


@lru_cache(maxsize=4096)
def names_in(text: str) -> tuple[str, ...]:
    """The names that a formula uses, once each and in order."""
    return tuple(dict.fromkeys(variable.name for variable in variables(parse(text))))


@lru_cache(maxsize=4096)
def rolls_dice(text: str) -> bool:
    return has_dice(parse(text))


def _may_be_fraction(node: Node) -> bool:
    if not isinstance(node, Operation) or node.symbol in (*_ROUNDING, "//"):
        return False
    return node.symbol == "/" or any(map(_may_be_fraction, node.operands))


class _Parser(Scanner):
    """Recursive descent, from the loosest binding to the tightest: sum, product, signed, dice, atom."""

    depth = 0

    def sum(self) -> Node:
        node = self.product()
        while (symbol := self.peek()) in ("+", "-"):
            start = self.advance()
            node = Operation(symbol, (node, self.product()), start)
        return node

    def product(self) -> Node:
        node = self.signed()
        while (symbol := self.peek()) in ("*", "/", "%"):
            start = self.advance()
            if symbol == "/" and self.take("/"):
                symbol = "//"
            if symbol in ("//", "%"):
                self.needs_format_2()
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
            return self.with_decimals(count) if self.text[start].isdigit() else count
        sides = self.sides_of(die)
        if has_dice(count):
            raise refusal_at(self.text, start, "The number of dice cannot itself be rolled.")
        pool = ModifierParser(self, Pool(count, sides, start), self.atom).parse()
        return replace(pool, end=self.place)

    def with_decimals(self, whole: Node) -> Node:
        """Read any decimals that follow a whole number. They become a division, so that 1.5 stays exact."""
        point = self.take(r"\.([0-9]{1,6})(?![0-9d])")
        if point is None:
            return whole
        self.needs_format_2()
        fraction = Operation("/", (int(point[1]), 10 ** len(point[1])), point.start())
        return Operation("+", (whole, fraction), point.start())

    def sides_of(self, die: re.Match[str]) -> int:
        written = die[1].lower()
        if written in _NAMED_DICE:
            return _NAMED_DICE[written]
        if not 1 <= int(written) <= limits.SIDES:
            raise refusal_at(self.text, die.start(1), f"A die has 1 to {limits.SIDES:,} sides.")
        return int(written)

    def atom(self) -> Node:
        """A number, a name, a call of a function, a sum in brackets, or a group of sums."""
        if self.next_character().isdigit():
            return self.number()
        if word := self.take(_NAME):
            function = word.group().lower()
            if function in (*_OF_ONE, *_OF_SEVERAL) and self.next_character() == "(":
                return self.call(function, word.start())
            return Variable(word.group(), word.start())
        if self.next_character() not in _CLOSERS:
            raise self.error("A number, a die or a bracket is missing here.")
        start = self.place
        sums = self.bracketed()
        return sums[0] if len(sums) == 1 and self.text[start] == "(" else self.one_of_group(sums, start)

    def call(self, function: str, start: int) -> Node:
        arguments = self.bracketed()
        if (len(arguments) == 1) != (function in _OF_ONE):
            wanted = "one number" if function in _OF_ONE else "two numbers or more"
            raise refusal_at(self.text, start, f"{function}() takes {wanted}.")
        if function == "round" or len(arguments) > 2:
            self.needs_format_2()
        if len(arguments) == 1:
            return Operation(function, (arguments[0],), start)
        return _pairwise_calls(function, arguments, start)

    def one_of_group(self, sums: list[Node], start: int) -> Node:
        """The highest or the lowest of several rolls, as in {d8!,d6!}kh1."""
        keep = self.take(r"k([hl]?)1?(?![0-9])")
        if keep is None or len(sums) == 1:
            cure = "Keep the highest or the lowest, as in {d8,d6}kh1. For a sum, use round brackets and no commas."
            raise refusal_at(self.text, start, "A group must have several rolls, and keep one of them.", cure)
        self.needs_format_2()
        return _pairwise_calls("min" if keep[1].lower() == "l" else "max", sums, start)

    def bracketed(self) -> list[Node]:
        """Sums with commas between them and brackets around them."""
        self.depth += 1
        if self.depth > limits.NESTING:
            raise self.error(f"Brackets nest at most {limits.NESTING} deep.")
        closer = _CLOSERS[self.text[self.advance()]]
        sums = [self.sum()]
        while self.peek() == ",":
            self.advance()
            sums.append(self.sum())
        if self.peek() != closer:
            raise self.error(f"'{closer}' is missing here.")
        self.advance()
        self.depth -= 1
        return sums


def _pairwise_calls(function: str, operands: list[Node], start: int) -> Node:
    """An `Operation` has at most two operands, so max(a, b, c) becomes max(max(a, b), c)."""
    return reduce(lambda left, right: Operation(function, (left, right), start), operands)
