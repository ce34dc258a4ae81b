"""A spreadsheet with a row for each roll."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cli.app.importing.found import Contents, Die, Found, Unreadable, checked_roll, unreadable
from cli.app.spreadsheets import Spreadsheet, read_spreadsheet
from ledger import limits, names
from ledger.dice.nodes import FUDGE
from ledger.dice.sources import die_name
from ledger.refusal import Input, Refusal
from projections.replay.records import Progress

SOURCE = "CSV"
DEFAULT_DIE = 20
# The headings that name each field, the likeliest first.
HEADINGS = {
    "character": ("character", "character name", "pc", "who", "speaker", "name", "roller", "player"),
    "skill": ("skill", "check", "type of roll", "roll type", "label"),
    "face": ("face", "natural", "natural roll", "natural value", "nat", "d20", "die roll", "roll"),
    "total": ("total", "total roll", "total value", "result"),
    "at": ("at", "date", "timestamp", "when", "time"),
    "note": ("note", "notes", "comment", "comments"),
    "die": ("die", "sides", "die type", "dice"),
}
_UNKNOWN = ("", "unknown", "null", "none", "n/a", "na", "?", "??", "-", "--")
_VERDICT = re.compile(r"(crit(ical)? )?(success|pass(ed)?|fail(ed|ure)?|hit|miss)|crit(ical)?|fumble")
_SUMMARY = re.compile(r"(grand |sub ?)?totals?:?|(sum|average|avg|mean|median|count):?", re.IGNORECASE)
_NATURAL = re.compile(r"(?:nat(?:ural)?\.? ?|n)(\d{1,9})!*")


def read(path: Path, columns: Mapping[str, str], die: int | None, progress: Progress) -> Contents:
    """`columns` has the user's choice of heading for some fields. `die` is the sides for a row that names no die."""
    sheet = read_spreadsheet(path, lambda cells: len(_places(cells, columns)))
    places = _places(sheet.headings, columns)
    _require_enough(path, sheet.headings, columns, places)
    sides = DEFAULT_DIE if die is None else die
    reading = [f"{field} from '{sheet.headings[place]}'" for field, place in places.items()]
    if "face" in places and "die" not in places:
        reading.append(f"every face as that of a {die_name(sides)}")
    rolls = _rolls(sheet, places, sides, progress)
    return Contents(SOURCE, rolls, names.listed(reading, most=len(reading)))


def _rolls(sheet: Spreadsheet, places: dict[str, int], die: int, progress: Progress) -> Iterator[Found | Unreadable]:
    for number, cells in sheet.rows:
        progress(0, 0)
        try:
            if _SUMMARY.fullmatch(next(filter(None, cells))):
                raise Refusal("It looks like a summary of the rows above.")
            if any(cells[len(sheet.headings) :]):
                raise Refusal("It has more cells than there are headings.")
            yield _roll("\n".join(filter(None, cells)), {field: cells[place] for field, place in places.items()}, die)
        except Refusal as error:
            yield unreadable(f"line {number}", error)


def _places(headings: list[str], columns: Mapping[str, str]) -> dict[str, int]:
    """The column of each field that has one."""
    known = [_plainly(heading) for heading in headings]
    chosen = {field: _plainly(heading) for field, heading in columns.items()}
    places = {}
    for field, usual in HEADINGS.items():
        possible = [chosen[field]] if field in chosen else [name for name in usual if name not in chosen.values()]
        if heading := next((name for name in possible if name in known), None):
            places[field] = known.index(heading)
    # Beside a die, a lone Result is what that die showed.
    if "die" in places and "face" not in places and "total" not in columns and "result" in known:
        places["face"] = known.index("result")
        if places.get("total") == places["face"]:
            del places["total"]
    return places


def _plainly(heading: str) -> str:
    return names.loose(heading.replace("_", " ")).rstrip(":")


def _require_enough(path: Path, headings: list[str], columns: Mapping[str, str], places: dict[str, int]) -> None:
    listing = f"Its headings are {names.listed([one[: limits.NAME] for one in headings if one], most=30)}."
    for field, heading in columns.items():
        if field not in places:
            raise Refusal(f"{path.name} has no column '{heading}'.", listing)
    if "face" not in places and "total" not in places:
        cure = (f"{listing} Say which: ", Input("column"), " face=HEADING, or total=HEADING")
        raise Refusal(f"No column of {path.name} is known to hold rolls.", cure)
    if tally := next(filter(None, (names.same(name, headings) for name in ("count", "frequency"))), None):
        raise Refusal(f"'{tally}' makes {path.name} look like a tally.", "Give each roll a row, or rename the column.")
    for place in places.values():
        if sum(names.alike(heading, headings[place]) for heading in headings) > 1:
            cause = f"{path.name} has more than one column '{headings[place]}'."
            raise Refusal(cause, "Give each roll a row of its own, and each column a heading of its own.")


def _roll(row: str, cells: dict[str, str], die: int) -> Found:
    typed_face, typed_total = names.loose(cells.get("face", "")), names.loose(cells.get("total", ""))
    if not (typed_face or typed_total or (cells.get("character") and cells.get("skill"))):
        raise Refusal("It has no face and no total.")
    if _VERDICT.fullmatch(typed_total):
        typed_total = ""
    # People write Nat20 in place of a total that did not matter.
    if natural := _NATURAL.fullmatch(typed_total):
        typed_total = ""
        if typed_face in _UNKNOWN:
            typed_face = natural[1]
    if natural := _NATURAL.fullmatch(typed_face):
        typed_face = natural[1]
    face, total = _number(typed_face, "face"), _number(typed_total, "total")
    dice = [] if face is None else [Die(sides_of(cells["die"]) if cells.get("die") else die, face)]
    speaker, label, at = (cells.get(field, "") for field in ("character", "skill", "at"))
    note = cells.get("note", "")
    roll = checked_roll(row, speaker, dice, total, "" if label == "null" else label, at=at)
    return Found(roll, note="" if note.lower() in _UNKNOWN else note[: limits.TEXT])


def _number(typed: str, what: str) -> int | None:
    """A spreadsheet may add .0 to a whole number."""
    if typed in _UNKNOWN:
        return None
    if number := re.fullmatch(r"([+-]?\d{1,10})(?:[.,]00?)?", typed, re.ASCII):
        return int(number[1])
    raise Refusal(f"Its {what} is '{typed[: limits.NAME]}', which is not a whole number.")


def sides_of(typed: str) -> int:
    """A die, written like d20, 1d20, 20, d% or dF."""
    die = re.fullmatch(r"(?:1?d)?([1-9]\d{0,3}|%|f)", typed.strip().lower(), re.ASCII)
    if die is None:
        raise Refusal(f"'{typed[: limits.NAME]}' is not one die.", "Write it like d20.")
    return {"%": 100, "f": FUDGE}[die[1]] if die[1] in "%f" else int(die[1])
