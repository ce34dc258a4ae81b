"""Reading a command's words, whether they come from the shell, from `play` or from a script.

This sorts them into options and arguments, whatever their dashes, quotes and letter case. A value's treatment
depends on its placeholder in the help, so a new command has all this by using the same placeholders.
"""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct

from cli.parsing import slips
from cli.parsing.command import HELP_OPTIONS, Command, CommandLine, is_prose
from cli.parsing.registry import Misuse
from cli.parsing.typography import (
    ANY_DASH,
    Curly,
    has_stray_quote,
    with_curly_joined,
    with_plain_number,
    with_plain_signs,
)
from ledger import limits

# Given the start of a character's name and the words after it, how many of those are the rest of that name.
type NameFinisher = Callable[[str, Sequence[str]], int]

# The placeholders of values that name characters, of those that are left as typed, and of real dice.
_CHARACTERS = re.compile(r"NAME|CHARACTER|^FROM$|^TO$")
_VERBATIM = re.compile(r"FILE|DIR|PATH|SQL")
_FACES = "20,7"

_DASHED = re.compile(rf"(?P<dashes>{ANY_DASH}+)(?P<name>[^\W\d_][^\s=]*)(?:=(?P<value>.*))?", re.DOTALL)
_NEGATIVE_DICE = re.compile(r"-d[\d%]", re.IGNORECASE)


class _Option(Struct, frozen=True):
    spelling: str
    value: str | None = None  # if it is in the same word


def read_line(
    command: Command, words: list[str], answers: Sequence[str] = (), finish_name: NameFinisher | None = None
) -> CommandLine:
    """`answers` are arguments that were asked for later. With no `finish_name`, a character's name is one word."""
    reader = _LineReader(command, finish_name)
    reader.read(words)
    # They are read apart, so that they do not join a label or a note that the words end with.
    reader.read(list(answers))
    return reader.finish()


def long_option(word: str) -> str | None:
    """The option that a word is, if it starts with two dashes or a long one."""
    found = _DASHED.fullmatch(word)
    return f"--{_option_name(found)}" if found and found["dashes"] != "-" else None


def _option_name(dashed: re.Match[str]) -> str:
    return re.sub(ANY_DASH, "-", dashed["name"]).lower()


class _LineReader:
    def __init__(self, command: Command, finish_name: NameFinisher | None) -> None:
        self.command = command
        self.finish_name = finish_name
        self.words: list[str] = []
        self.place = 0
        self.line = CommandLine()
        self.prose: list[str] = []
        # Whether a `--` has said that no more options follow, and whether a `#` has said that a label does.
        self.are_options_over = False
        self.is_in_label = False

    def read(self, words: list[str]) -> None:
        self.words, self.place, self.is_in_label = with_curly_joined(words), 0, False
        while self.place < len(self.words):
            word = self._next_word()
            # In the middle of a sentence, `--` is a dash.
            if word == "--" and not self.are_options_over and not self.prose:
                self.are_options_over = True
            elif not self.are_options_over and (option := self._as_option(word)):
                self._add_option(option)
            else:
                self._add_argument(word)

    def finish(self) -> CommandLine:
        if self.prose:
            self._add_prose()
        return self.line

    def _next_word(self) -> str:
        word = self.words[self.place]
        self.place += 1
        return word

    def _as_option(self, word: str) -> _Option | None:
        """A negative number, negative dice and most text with a space in it are not options."""
        if word[:1].isalnum():
            return None
        options, signed = self.command.options, with_plain_signs(word)
        if _NEGATIVE_DICE.match(signed):
            # -d7 is short for --dice 7, but only where the command has -d and the rest could be faces.
            if "-d" not in options or not signed[2:].replace(",", "").replace("/", "").isdigit():
                return None
            slips.require_faces_not_dice(signed)
        if dashed := _DASHED.fullmatch(word):
            name = _option_name(dashed)
            value = None if dashed["value"] is None else _rest_of(word, dashed.start("value"))
            if len(name) == 1:
                return _Option("-C" if name == "c" else f"-{name}", value)
            if dashed["dashes"] != "-" or f"--{name}" in options or f"--{name}" in HELP_OPTIONS:
                return _Option(f"--{name}", value)
        if self.command.takes_value(word[:2]):
            return _Option(word[:2], _rest_of(word, 2))
        return _Option(f"--{_option_name(dashed)}") if dashed else None

    def _add_option(self, option: _Option) -> None:
        spelling, value = option.spelling, option.value
        if not self.command.takes_value(spelling):
            self.line.options.append((spelling, value))
            return
        placeholder = self.command.options[spelling].metavar or ""
        value = self._as_value(self._value_for(spelling, placeholder) if value is None else value, placeholder)
        self.line.options.append((spelling, value))
        is_note = self.command.options[spelling].name == "note"
        # Writing --note=TEXT marks the note as literal, so it is not searched for a mistyped option.
        if is_note and (option.value is None or spelling == "-m"):
            self.line.note = value
        elif not is_prose(placeholder) and not _VERBATIM.search(placeholder):
            self.line.plain_values.append(value)
        if " " not in value and (is_note or self.prose):
            self._require_value_ended(spelling, value)

    def _require_value_ended(self, spelling: str, value: str) -> None:
        """Refuse `gold +5 -m found in chest`, where the rest of the note would go to the arguments."""
        has_arguments = self.prose or len(self.line.arguments) >= len(self.command.placeholders) > 0
        following = self.words[self.place] if self.place < len(self.words) else ""
        if has_arguments and following[:1].isalpha():
            stray, option = following[: limits.NAME], f"{spelling} {value[: limits.NAME]}"
            cause = f"'{stray}' could go with {option}, or with what came before."
            raise Misuse(cause, "Put a note of several words in quotes, and commas between several characters.")

    def _value_for(self, spelling: str, placeholder: str) -> str:
        """The next word, unless it is another of the command's options. A value in brackets may be left out."""
        if placeholder.startswith("[") and (self.place == len(self.words) or self._as_option(self.words[self.place])):
            return ""
        word = self._next_word() if self.place < len(self.words) else None
        if word is None or long_option(word) in self.command.options:
            raise Misuse(f"{spelling} needs a value.", f"Write it as {spelling} {placeholder}.")
        return self._whole_names(word) if _CHARACTERS.search(placeholder) else word

    def _add_argument(self, word: str) -> None:
        position = len(self.line.arguments)
        placeholder = self.command.placeholder_at(position)
        if is_prose(placeholder):
            self.prose.append(word)
        elif self.is_in_label:
            self.line.label.append(word)
        elif word == "#":
            self.is_in_label = True
        else:
            # Of a parameter that takes many words, only the first is a name, unless it is a list of them.
            is_first = position < len(self.command.placeholders) or placeholder.endswith("...")
            if is_first and _CHARACTERS.match(placeholder.lstrip("[")):
                word = self._whole_names(word)
            self.line.arguments.append(self._as_value(word, placeholder))
            if not self.are_options_over and not _VERBATIM.search(placeholder):
                self.line.plain_values.append(self.line.arguments[-1])

    def _add_prose(self) -> None:
        words = self.prose if len(self.prose) > 1 else [self._as_value(self.prose[0], "TEXT")]
        self.line.arguments.append(" ".join(words))
        # One quoted text after `--` is literal, so it is not searched for a mistyped option.
        if len(words) > 1 or not self.are_options_over:
            self.line.sentence = words

    def _whole_names(self, word: str) -> str:
        """A word, and as many more as belong to it: the rest of a name with spaces, or more names after a comma."""
        while self.place < len(self.words):
            following = self.words[self.place : self.place + limits.NAME]
            if self._as_option(following[0]):
                break
            if word.endswith(",") or following[0].startswith(","):
                count = 1
            elif self.command.declaration.takes_characters and following[0][:1].isalnum() and "=" not in following[0]:
                self.line.may_have_long_name = True
                count = self.finish_name(word.rpartition(",")[2], following) if self.finish_name else 0
            else:
                count = 0
            if not count:
                break
            word = " ".join(self._as_value(part, "") for part in (word, *following[:count]))
            self.place += count
        return word

    def _as_value(self, word: str, placeholder: str) -> str:
        """A word without its curly quotes and, unless it is a sentence or a path, with plain signs and numbers."""
        if is_prose(placeholder):
            # Quotes around a single word were not needed to keep it together, so they are part of the text.
            is_quoted = isinstance(word, Curly) and word.is_one_quotation() and " " in word
            return word[1:-1] if is_quoted else str(word)
        if isinstance(word, Curly):
            if _VERBATIM.search(placeholder) and not word.is_one_quotation():
                return str(word)
            word = word.unquoted()
        if word.isalnum() or _VERBATIM.search(placeholder):
            return word
        if has_stray_quote(word):
            raise Misuse(f"The quote in {word[: limits.NAME]} is never closed.", "Close it, or leave it out.")
        return with_plain_signs(word) if placeholder == _FACES else with_plain_number(word)


def _rest_of(word: str, length: int) -> str:
    return word.after(length) if isinstance(word, Curly) else word[length:]
