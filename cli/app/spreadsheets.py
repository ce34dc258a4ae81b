"""Reading a CSV file as a spreadsheet saves it."""

import csv
import io
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ledger import limits
from ledger.refusal import Refusal
from ledger.text import read_as_saved

# How far down the headings may be, below any title: in rows, and in characters.
HEADINGS_WITHIN = 30
CHARACTERS_SEARCHED = 100_000


class Spreadsheet(NamedTuple):
    headings: list[str]
    # Each row that is not empty, with the number of its line. It has at least a cell for each heading.
    rows: Iterator[tuple[int, list[str]]]


class _Candidate(NamedTuple):
    """A row that may be the headings, as one separator splits it."""

    number: int  # of its line
    separator: str
    cells: list[str]


def read_spreadsheet(path: Path, recognised: Callable[[list[str]], int]) -> Spreadsheet:
    """`recognised` says how many headings a row has that the caller knows, or 0 if it cannot be the headings.

    The separator and the row that give the most are taken. With none, the headings are the first of the widest rows.
    """
    with path.open("rb") as file:
        text = read_as_saved(file, str(path), limits.SPREADSHEET)
    if "\0" in text:
        raise Refusal(f"{path.name} is not a text file.", "If it is a spreadsheet, save it as CSV.")
    candidates = []
    for separator in ",;\t":
        for number, cells in islice(_rows(path, text[:CHARACTERS_SEARCHED], separator, strict=False), HEADINGS_WITHIN):
            candidates.append(_Candidate(number, separator, cells))
    if not candidates:
        raise Refusal(f"{path.name} is empty.", "Check that it is the right file.")
    best = max(candidates, key=lambda one: (recognised(one.cells), len(one.cells), -one.number, one.separator))
    headings = best.cells
    rows = _rows(path, text, best.separator, strict=True)
    # Some sheets have their headings again, above each section.
    below = ((number, cells) for number, cells in rows if number > best.number and cells != headings)
    return Spreadsheet(headings, ((number, _padded(cells, len(headings))) for number, cells in below))


def _padded(cells: list[str], count: int) -> list[str]:
    return cells + [""] * (count - len(cells))


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """A `strict` reading refuses a quote that is never closed, which would swallow the rows after it."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True)
    number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        cure = 'Look there for a " with no partner, or save the file again from the spreadsheet.'
        raise Refusal(f"{path.name}, line {number}, is not valid CSV: {error}.", cure) from None
