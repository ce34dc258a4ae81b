"""The small notations of the command line: numbers, NAME=VALUE, and names with numbers after them."""

import re
from collections.abc import Iterable

from ledger import limits, names
from ledger.refusal import Refusal

_NUMBER = r"[+-]?\d[\d.,/]*"
_STARTS_LIKE_DICE = r"(?i)[-+ ]*([\d({]|\[\[|d[\d%]|df\b|d$|(floor|ceil|round|abs|min|max)\()"


def optional_number(typed: str | None, what: str) -> int | None:
    return None if typed is None else limits.whole_number(typed, what)


def looks_like_dice(word: str) -> bool:
    return re.match(_STARTS_LIKE_DICE, word) is not None


def with_equals_attached(words: Iterable[str]) -> list[str]:
    """`HP = 5` becomes `HP=5`."""
    joined: list[str] = []
    for word in words:
        if joined and (word.startswith("=") or joined[-1].endswith("=")):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def with_lone_signs_attached(words: Iterable[str]) -> list[str]:
    """`+ 2` becomes `+2`."""
    joined: list[str] = []
    for word in words:
        if joined and joined[-1] in ("+", "-"):
            joined[-1] += word
        else:
            joined.append(word)
    return joined


def parse_pairs(words: Iterable[str], example: str) -> dict[str, str]:
    """Words like PHY=4."""
    pairs: dict[str, str] = {}
    for word in with_equals_attached(words):
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals and value):
            cure = f"Write it like {example}. A name that has spaces goes in quotes."
            raise Refusal(f"'{word[: limits.NAME]}' is not NAME=VALUE.", cure)
        _require_new(name, pairs)
        pairs[name] = value.removesuffix(",")
    return pairs


def names_and_numbers(words: Iterable[str], what: str) -> dict[str, int | None]:
    """Words like `Short Bow 2 Climb=1`. One name may have its number first, and a lone one may lack either part."""
    found: dict[str, int | None] = {}
    name: list[str] = []
    for word in with_equals_attached(words):
        end_of_name, equals, number = word.rpartition("=")
        if not equals and not re.fullmatch(_NUMBER, word):
            name.append(word)
            continue
        whole_name = " ".join((*name, end_of_name)).strip()
        _require_new(whole_name, found)
        found[whole_name], name = limits.whole_number(number.removesuffix(","), what), []
    if name and list(found) == [""]:
        return {" ".join(name): found[""]}
    if name and not found:
        return {" ".join(name): None}
    if name or ("" in found and len(found) > 1):
        raise Refusal(
            "The names and the numbers do not pair up.", "Give each name one number. A reason goes in --note."
        )
    return found


def one_name_and_number(words: Iterable[str], what: str) -> tuple[str, int | None]:
    found = names_and_numbers(words, what)
    if len(found) > 1:
        raise Refusal("That has more than one number.", "Give one at a time. A name with a number goes in quotes.")
    return found.popitem() if found else ("", None)


def _require_new(name: str, seen: Iterable[str]) -> None:
    if names.same(name, seen) is not None:
        raise Refusal(f"{name or 'The number'} is given twice.", "Give it once.")
