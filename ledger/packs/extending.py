"""House rules: applying the changes in a file to the built-in pack that it extends."""

from msgspec import Struct

from ledger import names
from ledger.packs.conforming import Toml, conform, dotted, record_once
from ledger.packs.schema import at_key
from ledger.refusal import ActionName, Refusal


class _ListEdits(Struct):
    add: tuple[str | int, ...] = ()
    remove: tuple[str | int, ...] = ()


def extend(base: Toml, changes: Toml, key: str = "") -> Toml:
    """The base table with the changes made. `key` is the table's dotted path, for a refusal to name.

    Tables merge, and `false` removes an entry. A list is replaced, or edited by a table with `add` and `remove`.
    """
    merged = dict(base)
    seen: set[str] = set()
    for written, value in changes.items():
        name = names.same(written, merged) or written
        record_once(name, seen, key)
        if name not in merged:
            _refuse_misspelling(name, value is False, base, changes, key)
        if value is False and name in merged and not isinstance(merged[name], bool):
            del merged[name]
        else:
            merged[name] = _merge(merged.get(name), value, dotted(key, name))
    return merged


def _merge(base: object, change: object, key: str) -> object:
    if not isinstance(change, dict):
        return change
    if isinstance(base, list):
        return _edit_list(base, change, key)
    return extend(base if isinstance(base, dict) else {}, change, key)


def _edit_list(items: list[object], change: Toml, key: str) -> list[object]:
    edits = conform(change, _ListEdits, key, {})
    item_names = [str(item) for item in items]
    removed = [_item_to_remove(str(written), item_names, key) for written in edits.get("remove", ())]
    remaining = [item for item in items if str(item) not in removed]
    return [*remaining, *edits.get("add", ())]


def _item_to_remove(written: str, item_names: list[str], key: str) -> str:
    if name := names.same(written, item_names):
        return name
    raise at_key(key, names.unknown(written, item_names, "entry to remove called"))


def _refuse_misspelling(name: str, is_removal: bool, base: Toml, changes: Toml, key: str) -> None:
    """Refuse a new entry whose name is very like that of an old one, unless the changes remove the old one."""
    staying = [old for old in base if changes.get(names.same(old, changes) or "") is not False]
    # Removing an entry that is not there is surely a mistake, so a looser likeness is worth suggesting.
    if close := names.near(name, staying, 0.6 if is_removal else 0.8):
        hint = f"Did you mean {names.listed(close, 'or')}? If it is really new, add it to a full "
        raise Refusal(f"{dotted(key, name)}: the pack has no such entry.", (hint, ActionName("rules export"), "."))
