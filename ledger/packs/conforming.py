"""Fitting typed TOML to a struct: other letter case is taken, and a mistake is refused at its key."""

from collections.abc import Iterable, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec

from ledger import limits, names
from ledger.packs.schema import at_key
from ledger.refusal import Refusal

Toml = dict[str, Any]


def dotted(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def require_single(name: str, seen: list[str], key: str) -> None:
    if names.fold(name) in seen:
        raise Refusal(f"{dotted(key, name)}: it is given twice, in different letter cases.", "Keep one.")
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


def names_in(documents: Iterable[Any], shape: Any) -> Iterator[str]:
    """The names that the documents use. A pack's sections declare a name before any refers to it."""
    shape = _bare(shape)
    for node in documents:
        if fields := _fields(shape):
            for name, field in fields.items():
                yield from names_in([node[name]] if name in node else [], field.type)
        elif get_origin(shape) is dict:
            yield from node
            yield from names_in(node.values(), get_args(shape)[1])
        elif get_origin(shape) is tuple and _bare(get_args(shape)[0]) is str:
            yield from node


def conform(node: Any, shape: Any, key: str, spellings: dict[str, str]) -> Any:
    """The node with its keys and names spelled as the rules spell them, or a refusal at the exact key."""
    bare = _bare(shape)
    if (fields := _fields(bare)) and isinstance(node, dict):
        return _conform_section(node, fields, key, spellings)
    if get_origin(bare) is dict and isinstance(node, dict):
        seen: list[str] = []
        for name, value in node.items():
            require_single(name, seen, key)
            if value is False:
                raise Refusal(f"{dotted(key, name)}: there is no such entry to remove.", "Check its spelling.")
        return {
            conform(name, limits.Name, key, spellings): conform(value, get_args(bare)[1], dotted(key, name), spellings)
            for name, value in node.items()
        }
    if get_origin(bare) is tuple and isinstance(node, list):
        node = [conform(item, get_args(bare)[0], key, spellings) for item in node]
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
            raise at_key(dotted(key, typed), names.unknown(typed, fields, "key"))
        require_single(name, seen, key)
        found[name] = conform(value, fields[name].type, dotted(key, name), spellings)
    if missing := [name for name, field in fields.items() if field.required and name not in found]:
        raise Refusal(f"{dotted(key, missing[0])}: it is missing.", "Add it, or start the file with `extends`.")
    return found
