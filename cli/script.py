"""Command lines as text: in a script, or typed at the prompt."""

import re
from collections.abc import Iterator

from cli.render.wording import worded
from ledger.refusal import Refusal

# As in a POSIX shell with no expansion, but an apostrophe inside a word and a # before a digit are only text.
_APOSTROPHE = r"(?<=\w)'(?=\w)"
_WORD = re.compile(rf"""\s*(?:#(?!\d).*|((?:[^\s'"\\]+|{_APOSTROPHE}|'[^']*'|"(?:[^"\\]|\\.)*"|\\.)++)|(\S))""")
_QUOTED = re.compile(rf"""(?!{_APOSTROPHE})'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""")


def _unquoted(found: re.Match[str]) -> str:
    return re.sub(r'\\([\\"$`])', r"\1", found[2]) if found[2] else found[1] or found[3] or ""


def words_in(text: str) -> list[str]:
    words = []
    for word, stray in _WORD.findall(text.rstrip()):
        if stray:
            raise Refusal(f"The {stray} is never closed.", "Put text that has an apostrophe in double quotes.")
        if word:
            words.append(_QUOTED.sub(_unquoted, word))
    return words[1:] if words and words[0].lower() == "rollbook" else words


def at_line(number: int, refusal: Refusal) -> Refusal:
    return Refusal(f"line {number}: {worded(refusal.cause)}", f"{worded(refusal.cure)}\nNothing was written.".strip())


def commands_in(script: str) -> Iterator[tuple[int, list[str]]]:
    for number, text in enumerate(re.split(r"\r\n?|\n", script), 1):
        try:
            words = [] if text.lstrip().startswith("#") else words_in(text)
        except Refusal as refusal:
            raise at_line(number, refusal) from None
        if words:
            yield number, words
