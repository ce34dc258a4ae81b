"""The rows of a query."""

from collections.abc import Iterator
from itertools import chain, islice

from cli.render.reply import BLANK, Block, Grid, Json, Line, line, prose

# A result with more rows or columns than this is not drawn as a grid.
GRID_ROWS, GRID_COLUMNS = 200, 6


def row_blocks(rows: Iterator[Json]) -> Iterator[Block]:
    first = list(islice(rows, GRID_ROWS + 1))
    if not first:
        yield prose("No rows.")
    elif len(first) > GRID_ROWS:
        yield line((" | ".join(first[0]), "dim"))
        yield from (line(" | ".join(_texts(row))) for row in chain(first, rows))
    elif len(first[0]) > GRID_COLUMNS:
        width = max(map(len, first[0]))
        for row in first:
            for name, text in zip(row, _texts(row), strict=True):
                yield Line([(name.ljust(width), "dim"), f"  {text}"], width + 2)
            yield BLANK
    else:
        headings = [f">{name}" if isinstance(value, int | float) else name for name, value in first[0].items()]
        yield Grid(headings, list(map(_texts, first)))


def _texts(row: Json) -> list[str]:
    return ["" if value is None else str(value) for value in row.values()]
