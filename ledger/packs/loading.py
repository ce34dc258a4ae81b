"""Packs and paper sheets as people type them, in TOML."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import tomli_w

from ledger import limits, names
from ledger.packs.conforming import Toml, conform, dotted, names_in, require_single
from ledger.packs.schema import Pack, at_key
from ledger.refusal import Refusal
from ledger.systems.protocol import NAMES, system_named
from ledger.textfiles import read_text

T = TypeVar("T")


def built_in() -> dict[str, Path]:
    """Each system's own pack, under the system's name, and any examples beside it."""
    files = (file for name in NAMES for file in sorted((Path(__file__).parents[1] / "systems" / name).glob("*.toml")))
    return {file.parent.name if file.stem == "pack" else file.stem: file for file in files}


def read_toml(path: Path) -> Toml:
    try:
        return tomllib.loads(read_text(path, limits.PACK))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not valid TOML: {error}.", "Text goes in quotes, as do names with spaces.") from None


def load_pack(source: str, file: Path, in_force: Pack | None = None) -> Pack:
    """A built-in pack by name, or else the file, which may extend one."""
    packs = built_in()
    name = names.same(source, packs)
    path = packs[name] if name else file
    if not name and not path.exists():
        raise names.unknown(source, packs, "built-in pack or file called")
    typed = read_toml(path)
    try:
        heading = {key.lower(): key for key in typed}
        extends = typed.pop(heading["extends"]) if "extends" in heading else None
        parent = extends or typed.get(heading.get("system", ""))
        if not isinstance(parent, str):
            raise Refusal(
                "It does not say which game it is for.", 'Start it with `extends = "arg"`, or `system = ...`.'
            )
        base = read_toml(packs[names.match(parent, packs if extends else NAMES, "built-in pack")])
        system = system_named(base["system"])
        merged = _merge(base, typed, "") if extends else typed
        known = [*([] if in_force is None else [msgspec.to_builtins(in_force)]), base]
        merged = conform(merged, system.pack, "", {})
        spellings = {names.fold(word): word for word in reversed([*names_in([*known, merged], system.pack)])}
        pack = msgspec.convert(conform(merged, system.pack, "", spellings), system.pack)
        pack = msgspec.structs.replace(pack, system=names.match(pack.system, (base["system"],), "system to extend"))
        if not pack.name.strip():
            raise Refusal("name: it is empty.", "Give the pack a name.")
        system.check_pack(pack)
    except Refusal as refusal:
        raise at_key(str(path), refusal) from None
    return pack


def load_paper(path: Path, shape: type[T]) -> T:
    typed = read_toml(path)
    try:
        return msgspec.convert(conform(typed, shape, "", {}), shape)
    except Refusal as refusal:
        raise at_key(str(path), refusal) from None


def to_toml(value: object) -> str:
    def filled(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: filled(item) for key, item in node.items() if item is not None}
        return node

    return tomli_w.dumps(filled(msgspec.to_builtins(value)))


def _merge(base: Any, change: Any, key: str) -> Any:
    """Tables merge, `false` removes an entry, and a list takes `add` and `remove` or is replaced."""
    if not isinstance(change, dict):
        return change
    if isinstance(base, list):
        edits = conform(change, _Edits, key, {})
        gone = [_existing(name, map(str, base), key) for name in edits.get("remove", ())]
        return [item for item in base if str(item) not in gone] + edits.get("add", [])
    merged = dict(base) if isinstance(base, dict) else {}
    seen: list[str] = []
    for typed, value in change.items():
        name = names.same(typed, merged) or typed
        require_single(name, seen, key)
        if name not in merged and isinstance(base, dict):
            _require_deliberate(name, value, base, change, key)
        if value is False and name in merged and not isinstance(merged[name], bool):
            del merged[name]
        else:
            merged[name] = _merge(merged.get(name), value, dotted(key, name))
    return merged


def _require_deliberate(name: str, value: Any, base: Toml, change: Toml, key: str) -> None:
    """A new entry that is very like an old one, which stays, is taken for a slip."""
    staying = [old for old in base if change.get(names.same(old, change) or "") is not False]
    if close := names.near(name, staying, 0.6 if value is False else 0.8):
        cure = f"Did you mean {names.listed(close, 'or')}? If it is really new, add it to a full `rules export`."
        raise Refusal(f"{dotted(key, name)}: the pack has no such entry.", cure)


class _Edits(msgspec.Struct):
    add: tuple[str | int, ...] = ()
    remove: tuple[str | int, ...] = ()


def _existing(typed: object, known: Iterable[str], key: str) -> str:
    known = list(known)
    if found := names.same(str(typed), known):
        return found
    raise at_key(key, names.unknown(str(typed), known, "entry to remove called"))
