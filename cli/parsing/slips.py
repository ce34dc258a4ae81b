"""Slips of typing that would otherwise pass unnoticed, such as an option that became part of a name or a note."""

import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from cli.parsing.command import Command, CommandLine
from cli.parsing.registry import Misuse
from cli.parsing.typography import ANY_DASH
from ledger import limits, names

# What people write to ask for secrecy: "hidden" as it is mistyped, and the words of other tools.
_HIDDEN = r"hid+e?n"
_SECRECY = rf"{_HIDDEN}|hide|secret(ly)?|private(ly)?|whisper|gm"
# After these, a sentence may well end in "hidden".
_LINKING_WORDS = r"is|are|was|were|be|been|not|still|well|kept|(stay|remain|lie)s?|and|or|it|them|\w+ly"
# The sides of the dice that people roll. -d6 could be one of them, taken off the roll.
_COMMON_DICE = ("2", "3", "4", "6", "8", "10", "12", "20", "100")
# Dashes and the word after them. `apart` matches unless they follow a letter.
_DASHED_WORD = rf"(?P<apart>^|[^\w])?(?P<dashes>{ANY_DASH}{{1,3}})(?P<gap>\s?)(?=(?P<name>[^\W\d][\w-]*))"


def bare(word: str) -> str:
    """A word in lower case, without the punctuation around it."""
    found = re.search(r"\w(.*\w)?", word)
    return found[0].lower() if found else ""


def asks_for_secrecy(word: str) -> bool:
    return re.fullmatch(_SECRECY, bare(word.partition("=")[0])) is not None


def unknown_option(command: Command, spelling: str) -> Misuse:
    """The refusal of an unknown option. `command` must know only this campaign's options, as those are suggested."""
    typed, cause = spelling.lstrip("-"), f"No such option: {spelling[: limits.NAME]}"
    if spelling == "-C":
        return Misuse(cause, "In a shell, it goes before the command: rollbook -C DIR COMMAND")
    if "--hidden" in command.options and (asks_for_secrecy(typed) or typed == "blind"):
        return Misuse(cause, "To hide it from the others, write --hidden.")
    if "--with" in command.options and re.match("adv|dis", typed):
        return Misuse(cause, "Name the mode after --with, as in --with advantage.")
    if close := names.suggestions(typed, [option[2:] for option in command.options if option.startswith("--")]):
        return Misuse(cause, f"Did you mean {names.listed((f'--{name}' for name in close), 'or')}?")
    as_text = "To keep it as text, put the whole text in quotes. " if "TEXT" in command.placeholders else ""
    return Misuse(cause, f"{as_text}See the options: rollbook {command.name} --help")


def require_faces_not_dice(word: str) -> None:
    if word[2:] in _COMMON_DICE:
        cure = f"For a real die that showed {word[2:]}, write --dice {word[2:]}. To take off a die, write -1{word[1:]}."
        raise Misuse(f"{word} could be a real die's face, or a die to take off the roll.", cure)


def require_no_redirected_comparison() -> None:
    """Refuse `roll 2d6>=7` without quotes, where a shell passes on 2d6 and sends the output to a file called =7."""
    with suppress(OSError, ValueError):
        output = os.fstat(sys.stdout.fileno())
        if not stat.S_ISREG(output.st_mode):
            return
        for path in Path().glob("[=0-9]*"):
            if re.fullmatch(r"=?\d+([-+]\d+)*", path.name) and os.path.samestat(path.stat(), output):
                cause = f"The shell took >{path.name} to mean that the output goes to a file, so nothing was rolled."
                raise Misuse(cause, f"Put the dice in quotes, and delete the file '{path.name}'.")


def require_no_slip(command: Command, line: CommandLine) -> None:
    """Refuse a line whose names or notes hold what was probably meant as an option."""
    may_hide = "hidden" in command.switch_names and not line.has("--hidden")
    if line.note is not None:
        _require_plain_note(command, line, line.note, may_hide)
        _require_no_dashed_option(command, line, line.note, may_hide, "To keep it as text, write --note=TEXT.")
    if line.sentence:
        _require_no_bare_option(command, line.sentence, may_hide)
        escape = 'To keep it as text, write -- "TEXT" at the end of the line.'
        _require_no_dashed_option(command, line, " ".join(line.sentence), may_hide, escape)
    for text in line.plain_values:
        _require_no_dashed_option(command, line, text, may_hide, "")
    last = line.arguments[-1] if len(line.arguments) > 1 and line.arguments[-1] in line.plain_values else ""
    if last in command.switch_names:
        cure = f"For the option, write --{last}. To keep it in a name, put the whole name in quotes."
        raise Misuse(f"'{last}' could be an option, or part of a name.", cure)


def _require_plain_note(command: Command, line: CommandLine, note: str, may_hide: bool) -> None:
    as_note = "To keep it as a note, write --note=TEXT."
    may_be_mod = line.has("-m") and "--mod" in command.options
    if may_be_mod and re.fullmatch(rf"(\+|{ANY_DASH})?\d*(d\d+|\d)(:.*)?", note):
        raise Misuse(f"-m gives a note, and {note} looks like a modifier.", f"For a modifier, write --mod. {as_note}")
    if may_hide and asks_for_secrecy(note):
        raise Misuse(f"'{note}' could ask to hide it, or be only a note.", f"To hide it, write --hidden. {as_note}")


def _require_no_bare_option(command: Command, words: list[str], may_hide: bool) -> None:
    """Refuse `note "The mayor did it" hidden`, and other ways to leave out the dashes."""
    suspects = []
    if len(words) > 1:
        first, second, before_last, last = words[0], words[1], words[-2], words[-1]
        if " " in first:
            suspects.append(second)
        if may_hide and (" " in second or first.endswith(":")):
            suspects.append(first)
        if may_hide and re.fullmatch(_HIDDEN, bare(last)) and not re.fullmatch(_LINKING_WORDS, bare(before_last)):
            suspects.append(last)
    for word in suspects:
        name = "hidden" if may_hide and asks_for_secrecy(word) else bare(word)
        if name in command.option_names:
            cure = f"For the option, write --{name}. For text, put all of it inside one pair of quotes."
            raise Misuse(f"'{word}' could be an option, or part of the text.", cure)
    if may_hide and words[0].startswith("||") and words[-1].endswith("||"):
        raise Misuse("|| hides text in a chat, and not here.", "To hide it, leave the bars out and add --hidden.")


def _require_no_dashed_option(command: Command, line: CommandLine, text: str, may_hide: bool, escape: str) -> None:
    """A dash between two words, or with a space on each side, is only punctuation, except before a final switch."""
    if text.isalnum():
        return
    end = len(text.rstrip(" .!"))
    for found in re.finditer(_DASHED_WORD, text):
        name = "hidden" if may_hide and asks_for_secrecy(found["name"]) else found["name"].lower()
        if name not in command.option_names or line.has(f"--{name}"):
            continue
        is_set_apart = found["apart"] is not None and not found["gap"]
        is_hyphenated = found[0] == "-" and found.start() > 0
        if is_set_apart or (found.end("name") == end and name in command.switch_names and not is_hyphenated):
            cure = f"For the option, write --{name} as a word of its own, outside any quotes. {escape}"
            raise Misuse(
                f"'{found['dashes']}{found['gap']}{found['name']}' looks like the option --{name}.", cure.strip()
            )
