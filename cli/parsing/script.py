"""Command lines as text: in a script, or typed at the prompt.

Words are split as in a POSIX shell with no expansion. But an apostrophe inside a word, as in Ragnar's, and a # before
a digit are only text, which is why `shlex` does not serve.
"""

import re
from collections.abc import Iterator

from ledger.refusal import Refusal

_APOSTROPHE = r"(?<=\w)'(?=\w)"
_COMMENT = r"#(?!\d).*"
# Ordinary characters, text in either kind of quotes, or one character after a backslash.
_PIECE = rf"""[^\s'"\\]+|{_APOSTROPHE}|'[^']*'|"(?:[^"\\]|\\.)*"|\\."""
# It captures a word, or else a quote or a backslash that starts no piece.
_WORD = re.compile(rf"\s*(?:{_COMMENT}|((?:{_PIECE})++)|(\S))")
_QUOTED = re.compile(rf"""(?!{_APOSTROPHE})'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""")


def _unquoted(found: re.Match[str]) -> str:
    in_single_quotes, in_double_quotes, escaped = found.groups("")
    return in_single_quotes + re.sub(r'\\([\\"$`])', r"\1", in_double_quotes) + escaped


def words_in(text: str) -> list[str]:
    """The words of one line, less any `rollbook` at its start."""
    words = []
    for word, stray in _WORD.findall(text.rstrip()):
        if stray:
            raise Refusal(f"The {stray} is never closed.", "Put text that has an apostrophe in double quotes.")
        if word:
            words.append(_QUOTED.sub(_unquoted, word))
    return words[1:] if words and words[0].lower() == "rollbook" else words


def at_line(number: int, refusal: Refusal) -> Refusal:
    cure = (*refusal.cure, "\nNothing was written.") if refusal.cure else "Nothing was written."
    return Refusal((f"line {number}: ", *refusal.cause), cure)


def commands_in(script: str) -> Iterator[tuple[int, list[str]]]:
    """The number and the words of each line that has a command."""
    for number, text in enumerate(re.split(r"\r\n?|\n", script), 1):
        try:
            words = [] if text.lstrip().startswith("#") else words_in(text)
        except Refusal as refusal:
            raise at_line(number, refusal) from None
        if words:
            yield number, words
