"""How a typed name finds the thing that it means."""

import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

from ledger import limits
from ledger.refusal import Message, Refusal, as_message

SHOWN = 12


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which two spellings of one name are equal."""
    if not name.isascii():
        name = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(name.lower().replace("_", " ").split())


def same(typed: str, names: Iterable[str]) -> str | None:
    key = fold(typed)
    for name in names:
        if fold(name) == key:
            return name
    return None


def find(typed: str, names: Collection[str], what: str) -> str | None:
    """An exact match, else the only name with this prefix, else nothing. Never a guess."""
    if typed in names:
        return typed
    if exact := same(typed, names):
        return exact
    key = fold(typed)
    found = sorted({name for name in names if key and fold(name).startswith(key)})
    if len(found) > 1:
        raise Refusal(f"'{typed}' could be more than one {what}: {listed(found, 'or')}.", "Type more of it.")
    return found[0] if found else None


def match(typed: str, names: Collection[str], what: str, cure: str | Message = ()) -> str:
    found = find(typed, names, what)
    if found is None:
        raise unknown(typed, names, what, cure)
    return found


def near(typed: str, names: Iterable[str], closeness: float = 0.7) -> list[str]:
    return list(_near(typed[: limits.NAME], tuple(names), closeness))


@lru_cache(maxsize=64)
def _near(typed: str, names: tuple[str, ...], closeness: float) -> list[str]:
    from difflib import get_close_matches

    by_key = {fold(name): name for name in names}
    return [by_key[key] for key in get_close_matches(fold(typed), by_key, 3, closeness)]


def unknown(typed: str, names: Collection[str], what: str, cure: str | Message = ()) -> Refusal:
    if close := near(typed, names, 0.6):
        hint = f"Did you mean {listed(close, 'or')}?"
    else:
        hint = f"Choose from {listed(sorted(names), 'or')}." if names else ""
    cause = f"There is no {what} '{typed[: limits.NAME]}'."
    if hint and cure:
        return Refusal(cause, (f"{hint}\n", *as_message(cure)))
    return Refusal(cause, hint or cure)


def listed(names: Iterable[str], joiner: str = "and") -> str:
    names = list(names)
    if len(names) > SHOWN:
        names[SHOWN:] = [f"{len(names) - SHOWN} more"]
    return f" {joiner} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


@lru_cache(maxsize=256)
def new_name(typed: str, what: str, forbidden: str = "=:") -> str:
    """A name as it will be stored. It may not hold the marks that commands split on."""
    name = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not name or len(name) > limits.NAME:
        raise Refusal(f"A {what}'s name takes 1 to {limits.NAME} characters, not {len(name)}.", "Choose another.")
    for mark in name:
        if mark in forbidden or unicodedata.category(mark) in ("Cc", "Cs"):
            raise Refusal(f"A {what}'s name cannot hold {mark!r}.", "Leave that character out.")
    if name.startswith("-"):
        raise Refusal(f"A {what}'s name cannot start with '-'.", "It would be read as an option; choose another.")
    return name
