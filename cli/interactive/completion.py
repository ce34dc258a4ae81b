"""What could come next on a command line. The prompt and the three shells all ask here."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from typer.core import TyperArgument, TyperOption

from cli.dispatch import FAILURES
from cli.environment import Environment
from cli.parsing.command import Command, command_named
from cli.parsing.completers import Typing
from cli.parsing.registry import FAMILIES, MODULES, in_family, split_command
from cli.parsing.script import commands_on
from ledger import names
from ledger.refusal import Refusal
from ledger.text import plain

# This stands for the cursor while a line is split, so that the word at the cursor is never empty.
_CURSOR = "\0"


class Unfinished(NamedTuple):
    words: list[str]  # those that are finished
    partial: str  # the one that is being typed
    width: int  # how many characters that one takes on the line, with its quotes


def split_last(text: str) -> Unfinished | None:
    """A line as far as the cursor. It is None if the cursor is in a comment."""
    for closing_quote in ("", '"', "'"):
        with suppress(Refusal):
            *words, last = _last_command(text + _CURSOR + closing_quote) or [""]
            if not last.endswith(_CURSOR):
                return None
            return Unfinished(words, last.removesuffix(_CURSOR), _width_of(last, text, closing_quote))
    return None


def _last_command(text: str) -> list[str]:
    commands = commands_on(text, has_comments=True)
    return commands[-1] if commands else []


def _width_of(last: str, text: str, closing_quote: str) -> int:
    """The length of the longest end of the text that is this one word."""
    starts = [0, *(index + 1 for index, character in enumerate(text) if character.isspace())]
    for start in starts:
        with suppress(Refusal):
            if _last_command(f"x {text[start:]}{_CURSOR}{closing_quote}") == ["x", last]:
                return len(text) - start
    return 0


def for_shell(environment: Environment, line: str) -> list[str]:
    """Complete a line that starts with the program's name."""
    unfinished = split_last(line.lstrip().partition(" ")[2])
    if unfinished is None:
        return []
    words = unfinished.words
    directory = environment.directory
    if words[:1] == ["-C"] and len(words) > 1:
        directory, words = Path(os.path.expanduser(words[1])), words[2:]
    quiet = Environment(directory)
    quiet.shows_stderr = False
    return candidates(quiet, words, unfinished.partial)


def candidates(environment: Environment, words: list[str], partial: str) -> list[str]:
    """Whole words that could replace the one being typed."""
    if partial.startswith("--") and "=" in partial:
        option, _, value = partial.partition("=")
        return [f"{option}={found}" for found in candidates(environment, [*words, option], value)]
    possible: Iterable[str] = ()
    with suppress(*FAILURES):
        possible = _possible(environment, words, partial)
    start = names.loose(partial)
    return [word for word in dict.fromkeys(possible) if names.loose(word).startswith(start) and plain(word) == word]


def _possible(environment: Environment, words: list[str], partial: str) -> Iterable[str]:
    if not words:
        return [name.split()[0] for name in MODULES]
    if len(words) == 1 and words[0] in FAMILIES:
        return [name.split()[1] for name in in_family(words[0])]
    name, rest = split_command(words)
    command = command_named(name)
    with suppress(Refusal):
        command.learn_options([environment.system_in_play()])
    if partial.startswith("-"):
        return [spelling for spelling in command.options if spelling.startswith("--")]
    previous_words = ["", *rest]
    arguments = [
        word
        for previous, word in zip(previous_words, rest, strict=False)
        if not word.startswith("-") and not command.takes_value(previous)
    ]
    parameter = _next_parameter(command, previous_words[-1], len(arguments))
    if parameter is None:
        return ()

    def values() -> list[str]:
        context = command.context_class(command, obj=Typing(environment.campaign.present, arguments, partial))
        # Typer would match the partial word in its exact letter case, so it is given none.
        return [item.value for item in parameter.shell_complete(context, "")]

    return environment.campaign.run_locked(values)


def _next_parameter(command: Command, previous_word: str, arguments_given: int) -> TyperOption | TyperArgument | None:
    if command.takes_value(previous_word):
        return command.options[previous_word]
    slots = [parameter for parameter in command.params if isinstance(parameter, TyperArgument)]
    if arguments_given < len(slots):
        return slots[arguments_given]
    takes_any_number = slots and slots[-1].nargs == -1
    return slots[-1] if takes_any_number else None
