"""One character's row in a party or a bestiary."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cli.app.characters import CharacterRequest
from cli.app.requests import system_options
from cli.parsing.items import parse_weapons
from ledger import limits, names
from ledger.refusal import Refusal

_YES, _NO = ("yes", "y", "true", "x", "1"), ("no", "n", "false", "0")
# What a cell holds where a character has no such value.
_BLANK = ("", "-", "--", "n/a")
_ABBREVIATIONS = {"armor class": "AC", "armour class": "AC", "hit points": "HP"}
# The columns that go into the note as they are, and those that go there after their heading.
_NOTES = ("note", "notes", "description")
_HEADED_NOTES = ("cr", "challenge", "challenge rating", "page", "source", "player")
# These go into the note only if they hold words, because some games have a number for Size.
_DESCRIBING = ("size", "type", "alignment", "race", "species", "class", "speed", "languages", "senses", "environment")


def with_row(request: CharacterRequest, system: str, row: dict[str, str]) -> CharacterRequest:
    """Add a row's cells to a request. Where both give a value, the request's wins, as it came from the command line."""
    row = {heading: cell for heading, cell in row.items() if names.loose(cell) not in _BLANK}
    weapons = parse_weapons(_pop_weapons(row))
    values, options, notes = {}, dict(request.options), []
    for heading, cell in row.items():
        key = names.loose(heading)
        if key == "npc":
            request = replace(request, npc=request.npc or _is_yes(heading, cell))
        elif key in ("hidden", "secret", "sealed"):
            request = replace(request, hidden=request.hidden or _is_yes(heading, cell))
        elif key == "count":
            request = replace(request, count=request.count or limits.whole_number(cell, heading))
        elif option := system_options(system, "new").get(key):
            text = tuple(part.strip() for part in cell.split(";")) if option.repeats else cell
            options.setdefault(key, _is_yes(heading, cell) if option.kind is bool else text)
        elif key in _NOTES:
            notes.append(cell)
        elif key in _HEADED_NOTES or (key in _DESCRIBING and re.search(r"[^\W\d]{2}", cell)):
            notes.append(f"{heading}: {cell}")
        elif not names.same(name := _ABBREVIATIONS.get(key, heading), request.values):
            # A stat block has 7 (2d6) or 15 (chain shirt), and a spreadsheet may write 15.0.
            values[name] = re.sub(r"^(\d+)(?:\.0+| +\(.*\))$", r"\1", cell)
    values |= request.values
    return replace(request, values=values, options=options, items=weapons | request.items, note="; ".join(notes))


def _pop_weapons(row: dict[str, str]) -> Iterator[str]:
    """Take out the weapons' cells, and give each as --weapon takes it. Weapon 2 may go with Damage 2."""
    for heading in list(row):
        if found := re.fullmatch(r"weapons?([ _]?\d*)", names.loose(heading)):
            cell = row.pop(heading)
            if "=" not in cell and (damage := names.same(f"damage{found[1]}", row)):
                cell = f"{cell}={row.pop(damage)}"
            yield from map(_weapon, filter(None, map(str.strip, re.split(r"[;,\n](?![^(]*\))", cell))))


def _weapon(typed: str) -> str:
    """Turn Spear 1d6, Spear (1d6) or Spear 1d6 piercing into Spear=1d6."""
    if "=" not in typed:
        typed = re.sub(r":? +\(?(\d*d\d.*?|\d+)\)?$", r"=\1", typed, count=1)
    return re.sub(r"(=.*\d) +[a-zA-Z]{4,}$", r"\1", typed)


def _is_yes(heading: str, cell: str) -> bool:
    if cell.lower() not in (*_YES, *_NO):
        raise Refusal(f"{heading} is '{cell}'.", "Write yes or no.")
    return cell.lower() in _YES
