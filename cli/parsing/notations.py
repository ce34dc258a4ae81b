"""The small notations of the command line: numbers, NAME=VALUE and changes to a counter."""

from collections.abc import Iterable

from ledger import limits, names
from ledger.refusal import Refusal


def optional_number(typed: str | None, what: str) -> int | None:
    return None if typed is None else limits.whole_number(typed, what)


def text_and_number(words: list[str], what: str) -> tuple[str, int | None]:
    """Some words as text, less the number that they end with, if they do."""
    if words and words[-1].lstrip("+-")[:1].isdigit():
        return " ".join(words[:-1]), limits.whole_number(words[-1], what)
    return " ".join(words), None


def parse_pairs(words: Iterable[str], example: str) -> dict[str, str]:
    """Words like PHY=4."""
    pairs: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals and value):
            cure = f"Write it like {example}, in quotes if it has spaces."
            raise Refusal(f"'{word[: limits.NAME]}' is not NAME=VALUE.", cure)
        if names.same(name, pairs):
            raise Refusal(f"{name} is given twice.", "Give it once.")
        pairs[name] = value
    return pairs
