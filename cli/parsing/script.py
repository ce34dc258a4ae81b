"""Command lines as text: in a script, or typed at the prompt.

Words are split much as in a POSIX shell with no expansion, and a `;` ends a command. But apostrophes, the backslashes
of a Windows path, and the punctuation of a note are only text, which is why `shlex` does not serve.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from cli.parsing.command import Command, command_named
from cli.parsing.line import long_option
from cli.parsing.registry import split_command
from cli.parsing.typography import ANY_DASH, CURLY, OPENERS, Curly
from ledger.refusal import Refusal

# A line with none of these marks is split at its spaces.
_MARKS = re.compile(rf"""['"\\;#{OPENERS}]""")
# A word is made of pieces, each of which is one of these.
_APOSTROPHE = r"(?<=\w)'"
_SINGLE = r"'(?P<single>(?:[^']|(?<=\w)'(?=\w))*)'"
_DOUBLE = r'"(?P<double>(?:[^"\\]|\\.)*)"'
# A backslash escapes only what a shell would act on. Two at the start of a word are a Windows network path.
_ESCAPED = r"(?!(?<!\S)\\\\\w)\\(?P<escaped>[\s'\"\\;#!$&*()<>|])"
_ORDINARY = rf"""[^\s'"\\;{OPENERS}]+|[\\{OPENERS}]"""
_PIECE = f"{_APOSTROPHE}|{_SINGLE}|{_DOUBLE}|{_ESCAPED}|(?P<curly>{CURLY})|{_ORDINARY}"
# In a sentence, quotes and semicolons are text. What is between double quotes is still no option and no comment.
_PIECE_OF_PROSE = f"""(?<!\\d)"[^"]*"|[';]|(?<=\\w)"|{_PIECE}"""
# Quotes around the whole of a note's text are quotes all the same. So are the pieces that `shlex.quote` makes.
_WHOLE_TEXT_QUOTED = rf"(?:{_SINGLE}|{_DOUBLE}|{CURLY})(?=\s*(?:$|[;#]|{ANY_DASH}+[^\W\d])|['\"\\])"
_COMMENT = r"#(?!\d)"
_OPTION = rf"{ANY_DASH}+[^\W\d]"
# A command's name is looked for among this many of a line's first words.
_WORDS_TO_A_NAME = 8
_SPACE = re.compile(r"\s*")


class _CommandSoFar:
    """The words of a command, and enough of their meaning to know where the text of a note starts."""

    def __init__(self) -> None:
        self.words: list[str] = []
        self.command: Command | None = None
        self.arguments = 0
        self.is_value_next = False

    def add(self, word: str) -> None:
        self.words.append(word)
        if self.command is None:
            self._look_for_command()
        elif self.is_value_next:
            self.is_value_next = False
        elif word == "--" or re.match(_OPTION, word):
            self.is_value_next = "=" not in word and self.command.takes_value(long_option(word) or word)
        else:
            self.arguments += 1

    def is_text_next(self) -> bool:
        if self.command is None or self.is_value_next:
            return False
        return self.command.placeholder_at(self.arguments) == "TEXT"

    def _look_for_command(self) -> None:
        """The command's name may come after `rollbook`, and after a few options."""
        words = _without_program(self.words) if len(self.words) <= _WORDS_TO_A_NAME else []
        with suppress(Refusal):
            self.command = command_named(split_command(words)[0]) if words else None


class _Splitter:
    def __init__(self, text: str, has_comments: bool) -> None:
        self.text = text
        self.has_comments = has_comments
        self.place = 0

    def commands(self) -> Iterator[list[str]]:
        while self.place < len(self.text):
            yield self._command()

    def _command(self) -> list[str]:
        so_far = _CommandSoFar()
        # Whether the last word was part of a note's text, and was not in quotes.
        is_mid_sentence = False
        while (mark := self._next_mark()) and (mark != ";" or is_mid_sentence):
            is_text = so_far.is_text_next() and not self._at(_OPTION)
            if self._at(_COMMENT) and self.has_comments:
                _require_no_secrecy_in(self.text[self.place :], so_far)
                self.place = len(self.text)
            elif self._at(_COMMENT) and not is_text:
                so_far.add("#")
                self.place += 1
            else:
                is_quoted = not is_mid_sentence and bool(self._at(_WHOLE_TEXT_QUOTED))
                is_mid_sentence = is_text and not is_quoted
                so_far.add(self._word(_PIECE_OF_PROSE if is_mid_sentence else _PIECE))
        self.place += 1
        return so_far.words

    def _next_mark(self) -> str:
        """Skip any spaces, and give the character after them."""
        spaces = _SPACE.match(self.text, self.place)
        self.place = spaces.end() if spaces else self.place
        return self.text[self.place : self.place + 1]

    def _at(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.place)

    def _word(self, piece_pattern: str) -> str:
        pieces = []
        while piece := self._at(piece_pattern):
            pieces.append(piece)
            self.place = piece.end()
        if stray := self._at("['\"]"):
            raise Refusal(f"The {stray[0]} is never closed.", "Put text that has an apostrophe in double quotes.")
        word = "".join(map(_unquoted, pieces))
        return Curly(word) if any(piece["curly"] for piece in pieces) else word


def _unquoted(piece: re.Match[str]) -> str:
    if piece["double"] is not None:
        return re.sub(r'(?!^\\\\\w)\\([\\"$`])', r"\1", piece["double"])
    return next(text for text in (piece["single"], piece["escaped"], piece[0]) if text is not None)


def _require_no_secrecy_in(comment: str, so_far: _CommandSoFar) -> None:
    """At the prompt, `roll d20 # trap --hidden` is hidden. In a script it must not be published instead."""
    if so_far.command is None or "--hidden" not in so_far.command.options:
        return
    if "--hidden" in map(long_option, comment.split()) and "--hidden" not in map(long_option, so_far.words):
        raise Refusal("--hidden comes after a #, which starts a comment in a script.", "Put it before the #.")


def _without_program(words: list[str]) -> list[str]:
    return words[1:] if words and words[0].lower() == "rollbook" else words


def commands_on(line: str, has_comments: bool = False) -> list[list[str]]:
    """The words of each command on one line, less any `rollbook` at its start.

    In a script a `#` starts a comment. At the prompt it does so only at the start of the line.
    """
    if not _MARKS.search(line):
        commands = [line.split()]
    else:
        commands = [] if line.lstrip().startswith("#") else list(_Splitter(line, has_comments).commands())
    return [words for words in map(_without_program, commands) if words]


def at_line(number: int, refusal: Refusal) -> Refusal:
    cure = (*refusal.cure, "\nNothing was written.") if refusal.cure else "Nothing was written."
    return Refusal((f"line {number}: ", *refusal.cause), cure)


def commands_in(script: str) -> Iterator[tuple[int, list[str]]]:
    """The words of each command, with the number of its line."""
    for number, text in enumerate(re.split(r"\r\n?|\n", script), 1):
        try:
            # Where scripts were joined, each one's byte-order mark is left at the start of a line.
            commands = commands_on(text.lstrip("\ufeff"), has_comments=True)
        except Refusal as refusal:
            raise at_line(number, refusal) from None
        for words in commands:
            yield number, words
