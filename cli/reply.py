"""What a command answers: one value, from which come both its JSON and its text."""

from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias

from msgspec import Struct

Style: TypeAlias = Literal["", "strong", "dim", "good", "bad", "warn", "id", "struck"]
Span: TypeAlias = str | tuple[str, Style]
Cell: TypeAlias = Span | list[Span]

# Stands in a grid's cell for a space that a line must not break at. Rich breaks at a no-break space.
JOINER = "\u2800"
# Control characters, and the marks that reorder the text around them.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_SHOWN = {code: f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" for code in _UNSAFE} | {9: " ", 10: " "}


class Line(Struct, frozen=True):
    """On a terminal, a line that `hangs` wraps under that column. Any other is left whole."""

    spans: Sequence[Span] = ()
    hangs: int | None = None


class Grid(Struct, frozen=True):
    """A heading that starts with '>' aligns its column to the right. Empty headings draw no header."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]


class Verbatim(Struct, frozen=True):
    """A document for another program, such as TOML or CSV, or text that was `drawn` earlier."""

    chunks: Iterable[str]
    drawn: bool = False


Block: TypeAlias = Line | Grid | Verbatim


class Reply(Struct, frozen=True):
    """`blocks` may be a generator, and so may a value of `data`: only what is shown gets worked out."""

    data: dict[str, object]
    blocks: Iterable[Block] = ()
    code: int = 0


def plain(text: str) -> str:
    """Users' text with nothing in it that a terminal would act on."""
    return text if text.isprintable() else text.translate(_SHOWN)


def line(*spans: Span) -> Line:
    return Line(spans)


def prose(*spans: Span, indent: int = 0) -> Line:
    return Line((" " * indent, *spans), indent)


def heading(text: str, *rest: Span) -> Line:
    return Line(((text, "strong"), *rest), 0)


def separated(items: Iterable[Iterable[Span]], separator: str) -> list[Span]:
    return [span for item in items for span in (separator, *item)][1:]


def spans_of(cell: Cell) -> list[tuple[str, Style]]:
    spans = cell if isinstance(cell, list) else [cell]
    return [(span, "") if isinstance(span, str) else span for span in spans]


BLANK = Line()
