"""Reading the text of an expression, a piece at a time."""

import re

from ledger import limits
from ledger.refusal import Message, Refusal


def refusal_at(
    text: str, place: int, cause: str, cure: str | Message = "Dice look like 3d6+2, 4d6kh3 or 5d10ge7."
) -> Refusal:
    """A refusal that quotes the expression, with a caret under the offset `place`."""
    first = max(0, place - 50)
    shown = "".join(mark if mark.isprintable() else " " for mark in text[first : first + 70])
    return Refusal(f"{cause}\n  {shown}\n  {' ' * (place - first)}^", cure)


def choose_between(meanings: dict[str, str]) -> str:
    """The cure for ambiguous text. `meanings` maps each thing that it could mean to the way to write that."""
    return "\n".join(f"To {meaning}, write '{text}'." for meaning, text in meanings.items())


class Scanner:
    """A place in some text, and what has been noted about the text before it. The parsers share one."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.place = 0
        # The earliest log format that has all the notation read so far.
        self.format = 1
        # In words, how each piece was read that another dice roller would read differently.
        self.readings: list[str] = []

    def error(self, cause: str) -> Refusal:
        return refusal_at(self.text, self.place, cause)

    def needs_format_2(self) -> None:
        self.format = 2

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
        """Read the pattern, in any letter case, if it comes next."""
        match = re.compile(pattern, re.IGNORECASE).match(self.text, self.place)
        if match:
            self.place = match.end()
        return match

    def since(self, start: int) -> str:
        """The text that has been read from an offset on."""
        return self.text[start : self.place].strip()

    def with_replaced(self, start: int, replacement: str) -> str:
        """The whole text, with something else in place of what has been read from an offset on."""
        return self.text[:start] + replacement + self.text[self.place :]

    def number(self) -> int:
        digits = self.take(r"[0-9]+")
        if not digits:
            raise self.error("A number is missing here.")
        number = int(digits.group())
        if number > limits.NUMBER:
            raise refusal_at(self.text, digits.start(), f"A number can be at most {limits.NUMBER:,}.")
        return number
