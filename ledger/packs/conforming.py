"""Fitting the TOML that a person wrote to a struct. Any letter case is accepted, and a mistake is refused at its key.

Throughout, `node` is a value read from TOML, `shape` is the type that it should have, and `key` is its dotted path.
"""

from collections.abc import Iterable, Iterator
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, TypeAliasType, get_args, get_origin

import msgspec
from msgspec.structs import FieldInfo

from ledger import limits, names
from ledger.packs.schema import at_key
from ledger.refusal import Input, Refusal, action

Toml = dict[str, Any]


def dotted(key: str, name: str) -> str:
    return f"{key}.{name}" if key else name


def record_once(name: str, seen: set[str], key: str) -> None:
    """Add a table's entry to those seen. Refuses one that was seen already, in any spelling."""
    if names.fold(name) in seen:
        raise Refusal(f"{dotted(key, name)}: it is given twice, in different letter cases.", "Keep one.")
    seen.add(names.fold(name))


def _bare(shape: object) -> object:
    """A type without its constraints, and without None, which TOML cannot express."""
    if isinstance(shape, TypeAliasType):
        return _bare(shape.__value__)
    if get_origin(shape) is Annotated:
        inner, *_ = get_args(shape)
        return _bare(inner)
    if get_origin(shape) is UnionType:
        choices = [choice for choice in get_args(shape) if choice is not NoneType]
        return _bare(choices[0]) if len(choices) == 1 else shape
    return shape


def _fields(shape: object) -> dict[str, FieldInfo]:
    """A struct's fields by their TOML keys. Any other type has none."""
    if isinstance(shape, type) and issubclass(shape, msgspec.Struct):
        return {field.encode_name: field for field in msgspec.structs.fields(shape)}
    return {}


def _item_shape(shape: object) -> object:
    """The type of a dict's values, or of a tuple's items."""
    if get_origin(shape) is dict:
        _, value_shape = get_args(shape)
        return value_shape
    item_shape, *_ = get_args(shape)
    return item_shape


def declared_names(nodes: Iterable[Any], shape: object) -> Iterator[str]:
    """The names that the nodes hold as keys or in lists, in the order of the struct's fields.

    A pack's fields declare a name before any refers to it, so a name first comes as it was declared.
    """
    shape = _bare(shape)
    for node in nodes:
        if fields := _fields(shape):
            for name, field in fields.items():
                if node.get(name) is not None:
                    yield from declared_names([node[name]], field.type)
        elif get_origin(shape) is dict:
            yield from node
            yield from declared_names(node.values(), _item_shape(shape))
        elif get_origin(shape) is tuple and _bare(_item_shape(shape)) is str:
            yield from node


def conform(node: Any, shape: object, key: str, spellings: dict[str, str]) -> Any:
    """The node with its keys spelled as the struct spells them. Refuses a node that does not fit, naming its key.

    `spellings` maps a folded name, such as a skill's, to the spelling that it should be given.
    """
    bare = _bare(shape)
    if (fields := _fields(bare)) and isinstance(node, dict):
        return _conform_section(node, fields, key, spellings)
    if get_origin(bare) is dict and isinstance(node, dict):
        return _conform_entries(node, _item_shape(bare), key, spellings)
    if get_origin(bare) is Literal and isinstance(node, str):
        return _conform_choice(node, get_args(bare), key)
    if get_origin(bare) is tuple and isinstance(node, list):
        node = [conform(item, _item_shape(bare), key, spellings) for item in node]
    elif shape == limits.Name and isinstance(node, str) and key != "name":
        # The pack's own name is a title, and refers to nothing.
        node = spellings.get(names.fold(node), node)
    elif shape in (limits.Formula, limits.Formula | None) and type(node) is int:
        node = str(node)
    _require_shape(node, shape, key)
    return node


def _conform_section(node: Toml, fields: dict[str, FieldInfo], key: str, spellings: dict[str, str]) -> Toml:
    """A table whose keys are the fields of a struct."""
    section: Toml = {}
    seen: set[str] = set()
    for written, value in node.items():
        name = names.same(written.replace("-", "_"), fields)
        if name is None:
            raise at_key(dotted(key, written), names.unknown(written, fields, "key"))
        record_once(name, seen, key)
        section[name] = conform(value, fields[name].type, dotted(key, name), spellings)
    for name, field in fields.items():
        if field.required and name not in section:
            raise Refusal(f"{dotted(key, name)}: it is missing.", "Add it, or start the file with `extends`.")
    return section


def _conform_entries(node: Toml, value_shape: object, key: str, spellings: dict[str, str]) -> Toml:
    """A table whose keys are names that its author chose, such as skills."""
    seen: set[str] = set()
    for name, value in node.items():
        record_once(name, seen, key)
        # Extending a pack uses up each `false` that removes an entry, so one that is left matched nothing.
        if value is False:
            raise Refusal(f"{dotted(key, name)}: there is no such entry to remove.", "Check its spelling.")
    return {
        conform(name, limits.Name, key, spellings): conform(value, value_shape, dotted(key, name), spellings)
        for name, value in node.items()
    }


def _conform_choice(written: str, choices: tuple[str, ...], key: str) -> str:
    try:
        return names.match(written, choices, "choice")
    except Refusal as refusal:
        raise at_key(key, refusal) from None


def _require_shape(node: object, shape: object, key: str) -> None:
    try:
        msgspec.convert(node, shape)
    except msgspec.ValidationError as error:
        problem = str(error).replace("`int`", "a whole number").replace("`str`", "text").replace("`object`", "a table")
        cure = ("Compare it with `", action("rules export"), "` or `", action("sheet", "NAME", Input("toml")), "`.")
        raise Refusal(f"{key}: {problem}.", cure) from None
