"""Each seat's link, and a code to scan for it."""

from collections.abc import Iterator
from io import StringIO
from itertools import batched

import segno

from cli.render.reply import BLANK, Block, Verbatim, hint, line, prose
from cli.render.terminal import TextRenderer

# A camera needs dark squares on a light ground, whatever the terminal's own colours are.
_WHITE_ON_BLACK, _RESET = "\x1b[97;40m", "\x1b[0m"
_GAP = " " * 6


def table_blocks(
    name: str, url: str, links: dict[str, str], renderer: TextRenderer, advice: list[str]
) -> Iterator[Block]:
    yield from link_blocks(links, renderer)
    yield prose((name, "strong"), f" is live at {url}. Ctrl-C stops it.")
    yield from (hint(text, indent=0) for text in advice)


def link_blocks(links: dict[str, str], renderer: TextRenderer) -> Iterator[Block]:
    """A code is drawn only on a terminal, and only for an address that a phone could reach."""
    yield from (line((seat, "strong"), f"  {link}") for seat, link in links.items())
    codes = {seat: _code_for(link) for seat, link in links.items() if renderer.has_colour and "//127." not in link}
    width = max((len(rows[0]) for rows in codes.values()), default=1) + len(_GAP)
    for seats in batched(codes, max(1, renderer.width // width), strict=False):
        yield from (BLANK, line(("".join(seat[: width - 1].ljust(width) for seat in seats), "strong")))
        side_by_side = zip(*(codes[seat] for seat in seats), strict=True)
        rows = [_GAP.join(f"{_WHITE_ON_BLACK}{part}{_RESET}" for part in parts) + "\n" for parts in side_by_side]
        yield Verbatim(rows, drawn=True)
    yield BLANK


def _code_for(link: str) -> list[str]:
    drawn = StringIO()
    segno.make(link, error="l", micro=False).terminal(drawn, compact=True, border=2)
    return drawn.getvalue().splitlines()
