"""Drawing a reply. Rich is loaded only for a table, because it takes longer to import than a roll to make."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from shutil import get_terminal_size
from typing import Any, TextIO

import msgspec

from cli.reply import JOINER, Block, Grid, Line, Reply, Style, plain, spans_of

# Each style as an SGR code, and as rich names it.
STYLES: dict[Style, tuple[str, str]] = {
    "strong": ("1", "bold"),
    "dim": ("2", "dim"),
    "good": ("32", "green"),
    "bad": ("31", "red"),
    "warn": ("33", "yellow"),
    "id": ("36", "cyan"),
    "struck": ("2;9", "dim strike"),
}


@cache
def _understands_escapes() -> bool:
    if sys.platform == "win32":
        from rich.console import detect_legacy_windows

        return not detect_legacy_windows()
    return os.environ.get("TERM") != "dumb"


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self.is_terminal = stream.isatty()
        wanted = self.is_terminal or bool(os.environ.get("FORCE_COLOR"))
        self.colour = wanted and not os.environ.get("NO_COLOR") and _understands_escapes()
        self.wraps = wanted
        self.width = max(40, get_terminal_size().columns)

    def draw(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Line):
                yield self.line(block)
            elif isinstance(block, Grid):
                yield self.grid(block)
            elif self.is_terminal and not block.drawn:
                yield from ("\n".join(map(plain, chunk.replace("\r\n", "\n").split("\n"))) for chunk in block.chunks)
            else:
                yield from block.chunks

    def line(self, line: Line) -> str:
        spans = [(plain(text), style) for text, style in spans_of(list(line.spans)) if text]
        if line.hangs is not None and self.wraps and sum(len(text) for text, _ in spans) > self.width:
            spans = list(self.wrapped(spans, line.hangs))
        painted = (f"\x1b[{STYLES[style][0]}m{text}\x1b[0m" if style and self.colour else text for text, style in spans)
        return "".join(painted).rstrip(" ") + "\n"

    def wrapped(self, spans: list[tuple[str, Style]], indent: int) -> Iterator[tuple[str, Style]]:
        column = 0
        for text, style in spans:
            for word in re.findall(r" *[^ ]+(?: \([-+]\d+\),?)?| +", text):
                if column + len(word.rstrip()) > self.width and column > indent and word.strip():
                    yield "\n" + " " * indent, ""
                    word, column = word.lstrip(), indent
                column += len(word)
                yield word, style

    def grid(self, grid: Grid) -> str:
        from io import StringIO

        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(
            box=None, show_header=any(one.strip(">") for one in grid.headings), pad_edge=False, header_style="dim"
        )
        for title in grid.headings:
            table.add_column(
                Text(plain(title.lstrip(">"))), justify="right" if title[:1] == ">" else "left", overflow="fold"
            )
        for row in grid.rows:
            cells = (
                [(plain(text), STYLES[style][1] if style else "") for text, style in spans_of(cell)] for cell in row
            )
            table.add_row(*(Text.assemble(*cell) for cell in cells))
        colours: Any = "standard" if self.colour else None
        drawn = StringIO()
        Console(
            file=drawn, width=self.width, color_system=colours, force_terminal=self.colour, legacy_windows=False
        ).print(table)
        return "".join(row.rstrip(" ") + "\n" for row in drawn.getvalue().split("\n")[:-1]).replace(JOINER, " ")


def as_json(reply: Reply) -> Iterator[str]:
    """One object, written piece by piece so that a long list is never all in memory."""

    def text(value: object) -> str:
        encoded = msgspec.json.encode(value).decode()
        # JSON lets these through, and a terminal would act on them.
        return (
            encoded
            if encoded.isascii()
            else re.sub("[\x80-\x9f\u202a-\u202e]", lambda m: f"\\u{ord(m[0]):04x}", encoded)
        )

    for index, (key, value) in enumerate(reply.data.items()):
        yield f"{',' if index else '{'}{text(key)}:"
        if isinstance(value, Iterator):
            yield "["
            yield from (f"{',' * bool(count)}{text(item)}" for count, item in enumerate(value))
            yield "]"
        else:
            yield text(value)
    yield "}\n" if reply.data else "{}\n"
