"""What phones and word processors put in place of plain dashes and quotes, and how people write large numbers."""

import re
from typing import Self

# Hyphens, long dashes and the minus sign.
DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
ANY_DASH = f"[-{DASHES}]"

# Curly quotes and guillemets, each with what closes it. A single quote with a letter after it is an apostrophe.
_CLOSERS = {"\u201c": "\u201d", "\u201e": "[\u201c\u201d]", "\xab": "\xbb", "\u2018": "\u2019(?!\\w)"}
OPENERS = "".join(_CLOSERS)
# Text between such quotes.
CURLY = "|".join(f"{opener}[^{opener}]*?{closer}" for opener, closer in _CLOSERS.items())
_DOUBLE_QUOTES = "[\u201c\u201d\u201e]"
# A dash that is a sign or an operator: one that is by itself, or before a number, dice or a bracket.
_SIGN = rf"[{DASHES}](?=\s*(?:[\d(]|[dD][\d%]))|^[{DASHES}]$"
_NUMBER = r"\d+|\d{1,3}(?:,\d{3})+"
# A word that is only a number, with perhaps a name before it, and a maximum or a reason after it.
_NUMBER_WORD = rf"(?P<name>[^=]*=|)(?P<number>[+-]?(?:{_NUMBER})(?:/(?:{_NUMBER}))?)(?P<end>:.*|,?|\.)"


class Curly(str):
    """A word with text in curly quotes. They are quotes in a name, and part of the text in the middle of a note."""

    def unquoted(self) -> str:
        return re.sub(CURLY, lambda found: found[0][1:-1], self)

    def is_one_quotation(self) -> bool:
        return re.fullmatch(CURLY, self) is not None

    def after(self, length: int) -> Self:
        return type(self)(self[length:])


def with_curly_joined(words: list[str]) -> list[str]:
    """A shell splits text in curly quotes into words, which this joins again. A word with spaces was already quoted."""
    if all(map(str.isascii, words)):
        return words
    joined, place = [], 0
    while place < len(words):
        length = _quotation_length(words, place)
        joined.append(Curly(" ".join(words[place : place + length])) if length else words[place])
        place += length or 1
    return joined


def _quotation_length(words: list[str], start: int) -> int:
    """How many words the quotation that starts in `words[start]` spans. It is 0 if none starts, or it never ends."""
    first = words[start]
    if len(first.split()) != 1 or not re.search(f"[{OPENERS}]", first):
        return 0
    opener = re.search(f"[{OPENERS}]", re.sub(CURLY, "", first))
    if opener is None:
        return 1
    for end in range(start + 1, len(words)):
        if re.search(_CLOSERS[opener[0]], words[end]):
            return end - start + 1
        if opener[0] in words[end]:
            break
    return 0


def has_stray_quote(word: str) -> bool:
    return not word.isascii() and len(word.split()) == 1 and re.search(_DOUBLE_QUOTES, word) is not None


def with_plain_signs(word: str) -> str:
    return word if word.isascii() else re.sub(_SIGN, "-", word)


def with_plain_number(word: str) -> str:
    """The word with a plain minus sign and, if it is a number such as +1,000, without its commas or a full stop."""
    word = with_plain_signs(word)
    if ("," in word or word.endswith(".")) and (found := re.fullmatch(_NUMBER_WORD, word)):
        end = "" if found["end"] == "." else found["end"]
        return found["name"] + found["number"].replace(",", "") + end
    return word
