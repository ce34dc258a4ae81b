"""Characters in a file: one sheet as TOML, or a party or a bestiary as TOML or CSV."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from cli.app.characters import CharacterRequest
from cli.app.spreadsheets import read_spreadsheet
from cli.parsing.roster_rows import with_row
from ledger import names
from ledger.events.characters import Paper
from ledger.packs.conforming import Toml, record_once
from ledger.packs.loading import paper_from, read_toml
from ledger.packs.schema import at_key
from ledger.refusal import Refusal
from ledger.systems.protocol import system_named

_NAME_HEADINGS = ("name", "character", "monster", "creature")


def requests_in(path: Path, system: str, typed: CharacterRequest) -> list[CharacterRequest]:
    """The character in a file that `typed` names, or else all. Each also gets the values and options in `typed`."""
    shape: type[Paper] = system_named(system).paper
    if path.suffix.lower() in (".csv", ".tsv"):
        entries = _by_name(path, _rows(path))
    else:
        document = read_toml(path)
        if _is_one_sheet(document, shape):
            paper = paper_from(document, shape, str(path))
            if not (typed.name or paper.name):
                raise Refusal(f"{path} gives no name.", "Put one before --from.")
            return [replace(typed, name=typed.name or paper.name, paper=paper, origin=str(path))]
        entries = _by_name(path, _tables(document))
    wanted = [names.match_loosely(typed.name, entries, f"character in {path.name} called")] if typed.name else entries
    requests = []
    for name in wanted:
        request, entry = replace(typed, name=name, origin=f"{path}, {name}"), entries[name]
        if _is_sheet(entry, shape):
            requests.append(replace(request, paper=paper_from(entry, shape, request.origin)))
            continue
        try:
            requests.append(with_row(request, system, _as_row(entry, {})))
        except Refusal as refusal:
            raise at_key(request.origin, refusal) from None
    return requests


def _sheet_keys(table: Toml, shape: type[Paper]) -> list[str]:
    return [key for key in table if key.lower() in shape.__struct_fields__]


def _is_one_sheet(document: Toml, shape: type[Paper]) -> bool:
    has_only_tables = bool(document) and all(isinstance(value, dict | list) for value in document.values())
    return not has_only_tables or bool(_sheet_keys(document, shape))


def _is_sheet(entry: Toml, shape: type[Paper]) -> bool:
    """Whether an entry is laid out as `sheet --toml` writes one, and not as a plain list of values."""
    return len(_sheet_keys(entry, shape)) == len(entry) and any(isinstance(value, dict) for value in entry.values())


def _rows(path: Path) -> Iterator[tuple[str, Toml]]:
    def count_known(cells: list[str]) -> int:
        return int(any(names.loose(cell) in _NAME_HEADINGS for cell in cells))

    headings, rows = read_spreadsheet(path, count_known)
    name_heading = next(filter(None, (names.same(usual, headings) for usual in _NAME_HEADINGS)), None)
    if name_heading is None:
        raise Refusal(f"{path} has no column of names.", "Give that column the heading Name.")
    seen: set[str] = set()
    for heading in filter(None, headings):
        record_once(heading, seen, path.name)
    for number, cells in rows:
        row = {heading: cell for heading, cell in zip(headings, cells, strict=False) if heading and cell}
        if len(row) < sum(map(bool, cells)):
            raise Refusal(f"{path}, line {number}, has a cell with no heading.", "Give its column one, or empty it.")
        if name_heading not in row:
            raise Refusal(f"{path}, line {number}, has no name.", "Give it one, or delete the row.")
        if len(row) == 1 and len(seen) > 1:
            raise Refusal(f"{path}, line {number}, has only a name.", "Give it a value, or delete the row.")
        yield row.pop(name_heading), row


def _tables(document: Toml) -> Iterator[tuple[str, Toml]]:
    """Each name and its table, which is like [Orc], or [monsters.Orc], or [[monsters]] with a name in each."""
    for key, value in document.items():
        if isinstance(value, list):
            for entry in value:
                name = names.same("name", entry) if isinstance(entry, dict) else None
                if name is None:
                    raise Refusal(f"One of the [[{key}]] has no name.", 'Give it a line like name = "Orc".')
                yield str(entry.pop(name)), entry
        elif key.lower() in ("characters", "monsters", "npcs", "party") and _has_only_tables(value):
            yield from value.items()
        else:
            yield key, {name: one for name, one in value.items() if name.lower() != "name"}


def _has_only_tables(table: Toml) -> bool:
    return all(isinstance(value, dict) for value in table.values())


def _by_name(path: Path, entries: Iterator[tuple[str, Toml]]) -> dict[str, Toml]:
    found: dict[str, Toml] = {}
    seen: set[str] = set()
    for name, entry in entries:
        if names.loose(name) in seen:
            raise Refusal(f"{path} has {name} twice.", "Keep one, or give them different names.")
        seen.add(names.loose(name))
        found[name] = entry
    if not found:
        raise Refusal(f"{path} has no characters in it.", "Give each a row, below the headings.")
    return found


def _as_row(entry: Toml, row: dict[str, str]) -> dict[str, str]:
    """Add a table to a row, as a spreadsheet would have it."""
    for key, value in entry.items():
        if key.lower() == "weapons" and not isinstance(value, str):
            value = _weapons_text(value)
        if isinstance(value, dict):
            _as_row(value, row)
        elif key in row:
            raise Refusal(f"{key} is given twice.", "Give each value a name of its own.")
        else:
            row[key] = "; ".join(map(str, value)) if isinstance(value, list) else str(value)
    return row


def _weapons_text(weapons: object) -> str:
    """Weapons as one cell. TOML may give damage by name, a list of text, or tables of a name, damage and a skill."""
    if isinstance(weapons, dict):
        weapons = [
            {"name": name} | (one if isinstance(one, dict) else {"damage": one}) for name, one in weapons.items()
        ]
    texts = []
    for one in weapons if isinstance(weapons, list) else [weapons]:
        if isinstance(one, dict):
            if unknown := one.keys() - {"name", "skill", "damage"}:
                raise Refusal(f"A weapon has no '{min(unknown)}'.", "It has a name, damage and perhaps a skill.")
            skill = f":{one['skill']}" if "skill" in one else ""
            one = f"{one.get('name', '')}{skill}={one.get('damage', '')}"
        texts.append(str(one))
    return "; ".join(texts)
