"""What a command answers: one value, from which come both its JSON and its text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

type Style = Literal["", "strong", "dim", "good", "bad", "warn", "id", "struck"]
# Some text, with or without a style.
type Span = str | tuple[str, Style]
type GridCell = Span | list[Span]
type Json = dict[str, object]

# Stands in a grid's cell for a space that a line must not break at. Rich breaks at a no-break space.
JOINER = "\u2800"
# JSON lets these characters through, and a terminal would act on them.
_UNSAFE_IN_JSON = "[\x80-\x9f\u202a-\u202e]"


class Line(Struct, frozen=True):
    """`hangs` is the indent of the rows that a long line wraps to on a terminal. With None, it is never wrapped."""

    spans: Sequence[Span] = ()
    hangs: int | None = None


class Grid(Struct, frozen=True):
    """A heading that starts with '>' aligns its column to the right. Empty headings draw no header."""

    headings: Sequence[str]
    rows: Sequence[Sequence[GridCell]]


class Verbatim(Struct, frozen=True):
    """Text that is printed as it is, such as TOML or CSV.

    On a terminal its control characters are escaped, unless it was `drawn` by Rollbook and so has its own colours.
    """

    chunks: Iterable[str]
    drawn: bool = False


type Block = Line | Grid | Verbatim
BLANK = Line()


class Reply(Struct, frozen=True):
    """`blocks` may be a generator, and so may a value of `data`: only what is shown gets worked out."""

    data: Json
    blocks: Iterable[Block] = ()
    code: int = 0  # to exit with


def line(*spans: Span) -> Line:
    return Line(spans)


def prose(*spans: Span, indent: int = 0) -> Line:
    return Line((" " * indent, *spans), indent)


def heading(text: str, *rest: Span) -> Line:
    return Line(((text, "strong"), *rest), 0)


def hint(text: str, indent: int = 2) -> Line:
    return prose((text, "dim"), indent=indent)


def separated(items: Iterable[Iterable[Span]], separator: str) -> list[Span]:
    spans: list[Span] = []
    for item in items:
        spans += (separator, *item)
    return spans[1:]


def spans_of(cell: GridCell) -> list[tuple[str, Style]]:
    spans = cell if isinstance(cell, list) else [cell]
    return [(span, "") if isinstance(span, str) else span for span in spans]


def as_json(data: Json) -> Iterator[str]:
    """One object, written piece by piece so that a long list is never all in memory."""
    yield "{"
    for index, (key, value) in enumerate(data.items()):
        yield f",{_encoded(key)}:" if index else f"{_encoded(key)}:"
        if isinstance(value, Iterator):
            yield "["
            for count, item in enumerate(value):
                yield f",{_encoded(item)}" if count else _encoded(item)
            yield "]"
        else:
            yield _encoded(value)
    yield "}\n"


def _encoded(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    return text if text.isascii() else re.sub(_UNSAFE_IN_JSON, lambda found: f"\\u{ord(found[0]):04x}", text)
