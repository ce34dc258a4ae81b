"""Drawing a reply. Rich is loaded only for a table, because it takes longer to import than a roll to make."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from shutil import get_terminal_size
from typing import NamedTuple, TextIO
lazy from io import StringIO

lazy from rich.console import Console, detect_legacy_windows
lazy from rich.table import Table
lazy from rich.text import Text

from cli.render.reply import JOINER, Block, Grid, GridCell, Line, Style, spans_of
from ledger.text import plain

NARROWEST = 40
# A word with the spaces before it. A modifier such as "(+2)" stays with the word that it follows.
_WORD = r" *[^ ]+(?: \([-+]\d+\),?)?| +"


class _Look(NamedTuple):
    escape_code: str
    name_in_rich: str


_LOOKS: dict[Style, _Look] = {
    "": _Look("", ""),
    "strong": _Look("1", "bold"),
    "dim": _Look("2", "dim"),
    "good": _Look("32", "green"),
    "bad": _Look("31", "red"),
    "warn": _Look("33", "yellow"),
    "id": _Look("36", "cyan"),
    "struck": _Look("2;9", "dim strike"),
}


@cache
def _understands_escapes() -> bool:
    if sys.platform == "win32":
        return not detect_legacy_windows()
    return os.environ.get("TERM") != "dumb"


class TextRenderer:
    def __init__(self, stream: TextIO) -> None:
        self.is_terminal = stream.isatty()
        self.wraps = self.is_terminal or bool(os.environ.get("FORCE_COLOR"))
        self.has_colour = self.wraps and not os.environ.get("NO_COLOR") and _understands_escapes()
        self.width = max(NARROWEST, get_terminal_size().columns)

    def draw(self, blocks: Iterable[Block]) -> Iterator[str]:
        for block in blocks:
            if isinstance(block, Line):
                yield self._line(block)
            elif isinstance(block, Grid):
                yield self._grid(block)
            elif self.is_terminal and not block.drawn:
                yield from map(_plain_lines, block.chunks)
            else:
                yield from block.chunks

    def _line(self, line: Line) -> str:
        spans = [(plain(text), style) for text, style in spans_of(list(line.spans)) if text]
        if line.hangs is not None and self.wraps and sum(len(text) for text, _ in spans) > self.width:
            spans = list(self._wrapped(spans, line.hangs))
        texts = [_painted(text, style) if style and self.has_colour else text for text, style in spans]
        # Spaces at the end of a full row would spill over, and leave an empty one.
        return "".join(row.rstrip(" ") + "\n" for row in "".join(texts).split("\n"))

    def _wrapped(self, spans: list[tuple[str, Style]], indent: int) -> Iterator[tuple[str, Style]]:
        column = 0
        for text, style in spans:
            for word in re.findall(_WORD, text):
                if column + len(word.rstrip()) > self.width and column > indent and word.strip():
                    yield "\n" + " " * indent, ""
                    word, column = word.lstrip(), indent
                column += len(word)
                yield word, style

    def _grid(self, grid: Grid) -> str:
        def text_of(cell: GridCell) -> Text:
            return Text.assemble(*((plain(text), _LOOKS[style].name_in_rich) for text, style in spans_of(cell)))

        has_header = any(title.strip(">") for title in grid.headings)
        table = Table(box=None, show_header=has_header, pad_edge=False, header_style="dim")
        for title in grid.headings:
            is_right = title.startswith(">")
            table.add_column(text_of(title.lstrip(">")), justify="right" if is_right else "left", overflow="fold")
        for row in grid.rows:
            table.add_row(*map(text_of, row))
        drawn = StringIO()
        console = Console(
            file=drawn,
            width=self.width,
            color_system="standard" if self.has_colour else None,
            force_terminal=self.has_colour,
            legacy_windows=False,
        )
        console.print(table)
        return re.sub(" +\n", "\n", drawn.getvalue()).replace(JOINER, " ")


def _painted(text: str, style: Style) -> str:
    return f"\x1b[{_LOOKS[style].escape_code}m{text}\x1b[0m"


def _plain_lines(text: str) -> str:
    return "\n".join(map(plain, text.replace("\r\n", "\n").split("\n")))
