"""Every stated limit, and the field types that hold a log line to them."""

from typing import Annotated

from msgspec import Meta

from ledger.refusal import Refusal

NUMBER = 1_000_000_000
NAME = 80
TEXT = 10_000
LINE = 4 * 1024 * 1024
DEPTH = 400
PACK = 256 * 1024
SCRIPT = 64 * 1024 * 1024
DICE = 1_000
SIDES = 10_000
EXPRESSION = 500
NESTING = 20
CAST = 100
RANKS = 1_000

Number = Annotated[int, Meta(ge=-NUMBER, le=NUMBER)]
Count = Annotated[int, Meta(ge=0, le=NUMBER)]
Positive = Annotated[int, Meta(ge=1, le=NUMBER)]
Name = Annotated[str, Meta(max_length=NAME)]
Text = Annotated[str, Meta(max_length=TEXT)]
Formula = Annotated[str, Meta(min_length=1, max_length=EXPRESSION)]


def bounded(number: int, what: str) -> int:
    if abs(number) > NUMBER:
        raise Refusal(f"{what} is past the limit of {NUMBER:,} either way.", "Use a smaller number.")
    return number


def whole_number(typed: str, what: str) -> int:
    digits = typed.strip().removeprefix("+") if "+-" not in typed else typed
    if not (digits.isascii() and digits.removeprefix("-").isdigit()):
        raise Refusal(f"{what} must be a whole number, not '{typed[:NAME]}'.", "Write it like 3, +2 or -1.")
    return bounded(int(digits) if len(digits) < NAME else NUMBER + 1, what)
