"""Packs and paper sheets as people type them, in TOML."""

import tomllib
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
import tomli_w

from ledger import limits, names
from ledger.pack import Pack, at_key
from ledger.refusal import Refusal
from ledger.systems import NAMES, system_named

T = TypeVar("T")
Toml = dict[str, Any]


def built_in() -> dict[str, Path]:
    """Each system's own pack, under the system's name, and any examples beside it."""
    files = (file for name in NAMES for file in sorted((Path(__file__).parent / name).glob("*.toml")))
    return {file.parent.name if file.stem == "pack" else file.stem: file for file in files}


def read_text(path: Path, limit: int) -> str:
    with path.open("rb") as file:
        return as_text(file.read(limit + 1), str(path), limit)


def as_text(data: bytes, source: str, limit: int) -> str:
    if len(data) > limit:
        raise Refusal(f"{source} is over the limit of {limit:,} bytes.", "Make it smaller.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"{source} is not UTF-8 text.", "Save it again, with UTF-8 as the encoding.") from None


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
        merged = _conform(merged, system.pack, "", {})
        spellings = {names.fold(word): word for word in reversed([*_names_in([*known, merged], system.pack)])}
        pack = msgspec.convert(_conform(merged, system.pack, "", spellings), system.pack)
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
        return msgspec.convert(_conform(typed, shape, "", {}), shape)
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
        edits = _conform(change, _Edits, key, {})
        gone = [_existing(name, map(str, base), key) for name in edits.get("remove", ())]
        return [item for item in base if str(item) not in gone] + edits.get("add", [])
    merged = dict(base) if isinstance(base, dict) else {}
    seen: list[str] = []
    for typed, value in change.items():
        name = names.same(typed, merged) or typed
        _require_single(name, seen, key)
        if name not in merged and isinstance(base, dict):
            _require_deliberate(name, value, base, change, key)
        if value is False and name in merged and not isinstance(merged[name], bool):
            del merged[name]
        else:
            merged[name] = _merge(merged.get(name), value, _join(key, name))
    return merged


def _require_deliberate(name: str, value: Any, base: Toml, change: Toml, key: str) -> None:
    """A new entry that is very like an old one, which stays, is taken for a slip."""
    staying = [old for old in base if change.get(names.same(old, change) or "") is not False]
    if close := names.near(name, staying, 0.6 if value is False else 0.8):
        cure = f"Did you mean {names.listed(close, 'or')}? If it is really new, add it to a full `rules export`."
        raise Refusal(f"{_join(key, name)}: the pack has no such entry.", cure)


class _Edits(msgspec.Struct):
    add: tuple[str | int, ...] = ()
    remove: tuple[str | int, ...] = ()


def _existing(typed: object, known: Iterable[str], key: str) -> str:
    known = list(known)
    if found := names.same(str(typed), known):
        return found
    raise at_key(key, names.unknown(str(typed), known, "entry to remove called"))


def _join(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def _require_single(name: str, seen: list[str], key: str) -> None:
    if names.fold(name) in seen:
        raise Refusal(f"{_join(key, name)}: it is given twice, in different letter cases.", "Keep one.")
    seen.append(names.fold(name))


def _bare(shape: Any) -> Any:
    """A type without its constraints, and without None, which TOML cannot say."""
    if get_origin(shape) is Annotated:
        return _bare(get_args(shape)[0])
    if get_origin(shape) in (Union, UnionType):
        choices = [choice for choice in get_args(shape) if choice is not NoneType]
        return _bare(choices[0]) if len(choices) == 1 else shape
    return shape


def _fields(shape: Any) -> dict[str, msgspec.structs.FieldInfo]:
    is_struct = isinstance(shape, type) and issubclass(shape, msgspec.Struct)
    return {field.encode_name: field for field in msgspec.structs.fields(shape)} if is_struct else {}


def _names_in(documents: Iterable[Any], shape: Any) -> Iterator[str]:
    """The names that the documents use. A pack's sections declare a name before any refers to it."""
    shape = _bare(shape)
    for node in documents:
        if fields := _fields(shape):
            for name, field in fields.items():
                yield from _names_in([node[name]] if name in node else [], field.type)
        elif get_origin(shape) is dict:
            yield from node
            yield from _names_in(node.values(), get_args(shape)[1])
        elif get_origin(shape) is tuple and _bare(get_args(shape)[0]) is str:
            yield from node


def _conform(node: Any, shape: Any, key: str, spellings: dict[str, str]) -> Any:
    """The node with its keys and names spelled as the rules spell them, or a refusal at the exact key."""
    bare = _bare(shape)
    if (fields := _fields(bare)) and isinstance(node, dict):
        return _conform_section(node, fields, key, spellings)
    if get_origin(bare) is dict and isinstance(node, dict):
        seen: list[str] = []
        for name, value in node.items():
            _require_single(name, seen, key)
            if value is False:
                raise Refusal(f"{_join(key, name)}: there is no such entry to remove.", "Check its spelling.")
        return {
            _conform(name, limits.Name, key, spellings): _conform(value, get_args(bare)[1], _join(key, name), spellings)
            for name, value in node.items()
        }
    if get_origin(bare) is tuple and isinstance(node, list):
        node = [_conform(item, get_args(bare)[0], key, spellings) for item in node]
    elif get_origin(bare) is Literal and isinstance(node, str):
        try:
            return names.match(node, get_args(bare), "choice")
        except Refusal as refusal:
            raise at_key(key, refusal) from None
    elif shape == limits.Name and isinstance(node, str) and key != "name":
        node = spellings.get(names.fold(node), node)
    elif shape in (limits.Formula, limits.Formula | None) and type(node) is int:
        node = str(node)
    try:
        msgspec.convert(node, shape)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`int`", "a whole number").replace("`str`", "text").replace("`object`", "a table")
        raise Refusal(f"{key}: {problem}.", "Compare it with `rollbook rules export` or `sheet --toml`.") from None
    return node


def _conform_section(
    node: Toml, fields: dict[str, msgspec.structs.FieldInfo], key: str, spellings: dict[str, str]
) -> Toml:
    found, seen = {}, list[str]()
    for typed, value in node.items():
        name = names.same(typed.replace("-", "_"), fields)
        if name is None:
            raise at_key(_join(key, typed), names.unknown(typed, fields, "key"))
        _require_single(name, seen, key)
        found[name] = _conform(value, fields[name].type, _join(key, name), spellings)
    if missing := [name for name, field in fields.items() if field.required and name not in found]:
        raise Refusal(f"{_join(key, missing[0])}: it is missing.", "Add it, or start the file with `extends`.")
    return found
