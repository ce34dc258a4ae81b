"""Labels, and the reasons of modifiers. They change nothing, so one that looks meant to is refused."""

import re

from msgspec import Struct

from cli.parsing.command import Command
from cli.parsing.slips import asks_for_secrecy, bare
from ledger import names
from ledger.packs.schema import Pack
from ledger.refusal import Refusal

# What players write for other dice than the usual.
_MODES = ("adv", "dis", "disadv", "advantage", "disadvantage")
# A number or dice, with or without a sign, a short code such as dc15 or x6, or a sum inside a word, as in bless+1d4.
_NUMERIC = r"(?!\d+(st|nd|rd|th)\b)[-+*/<>=(]*(\d|[a-z]{1,2}[<>=]*\d)|[-+*/<>=]+$|.*[+-](\d|d\d)"
# What belongs straight after dice, as in 4d6 k3, or says the same in words.
_FOR_THE_DICE = r"([kdp][hl]|k|d|r[or]?|!!?)\d*( |$)|(drop|keep) (the )?(low|high|best|worst)|reroll|explod"


class _Doubt(Struct, frozen=True):
    """Part of a label that may have been meant as more than text."""

    words: str
    meaning: str  # it completes "'WORDS' could"
    cure: str  # how to ask for that meaning


def require_plain_label(command: Command, rules: Pack | None, label: str, is_marked: bool = False) -> None:
    """A label that `is_marked` as one, by brackets or a #, may have numbers in it."""
    if doubt := _doubt_about(command, rules, label, is_marked):
        as_note = " To keep it as text, use --note." if "--note" in command.options else ""
        raise Refusal(f"'{doubt.words}' could {doubt.meaning}, or be only a label.", doubt.cure + as_note)


def _doubt_about(command: Command, rules: Pack | None, label: str, is_marked: bool) -> _Doubt | None:
    words, modes = label.split(), rules.modes() if rules else ()
    for position, word in enumerate(words):
        name = bare(word.removeprefix("w/"))
        if name in command.switch_names or name == "witness" or (position == 0 and _is_valued_option(command, name)):
            return _Doubt(word, "be an option", f"For the option, write --{name}.")
        if name == "to" and "--to" in command.options and re.fullmatch(r"(?i:to) (?!GM$|DM$)[A-Z]\S*", label):
            return _Doubt(label, "ask to whisper it", "To whisper it, write --to.")
        if "--hidden" in command.options and _is_for_secrecy(word, label):
            return _Doubt(word, "ask to hide the roll", "To hide it, add --hidden.")
        if name in _MODES or names.same(name, modes):
            return _Doubt(word, "ask for other dice", _cure_for_mode(name, rules))
    if level := _difficulty_in(rules, label, is_marked):
        return _Doubt(level, "be the target", f"For a target, write it before any label: vs {level}.")
    if is_marked:
        return _Doubt(label, "be a modifier", "Add it to the dice.") if re.fullmatch(r"[+-]\d+", label) else None
    if re.match(_FOR_THE_DICE, label, re.IGNORECASE):
        return _Doubt(label, "be meant for the dice", "Write that straight after them, with no space, as in 4d6kh3.")
    for before, word in zip(["", *words], words, strict=False):
        if re.match(_NUMERIC, word, re.IGNORECASE):
            return _Doubt(word, "be a modifier or a target", _cure_for_number(command, rules, before.lower(), word))
    return None


def _is_valued_option(command: Command, word: str) -> bool:
    """Labels often start with "for", "vs" or "to", so those three are not taken for options here."""
    return word in command.option_names and word not in ("for", "vs", "to")


def _is_for_secrecy(word: str, label: str) -> bool:
    """Characters also roll to hide, so "hide" asks for secrecy only when it is the whole label."""
    return asks_for_secrecy(word) and (bare(word) != "hide" or word == label)


def _difficulty_in(rules: Pack | None, label: str, is_marked: bool) -> str | None:
    """A target that a label ends with. In a marked label, only one after "vs" counts."""
    levels = [re.escape(level).replace(r"\-", "[- ]") for level in (rules.difficulty_names() if rules else ())]
    start = r"\bvs\.? " if is_marked else r"(?:^| )"
    choices = "|".join([*levels, r"\d+"] if is_marked else levels)
    found = re.search(rf"{start}({choices})$", label, re.IGNORECASE) if choices else None
    return found[1] if found else None


def _cure_for_mode(word: str, rules: Pack | None) -> str:
    in_dice = f"With free dice, roll two and keep one, as in {'2d20kl1' if word.startswith('dis') else '2d20kh1'}."
    mode = next((mode for mode in (rules.modes() if rules else ()) if names.fold(mode).startswith(word)), None)
    if mode is None:
        return f"These rules have no such mode for a check. {in_dice}"
    return f"On a check, add --with {mode}." + (f" {in_dice}" if word in _MODES else "")


def _cure_for_number(command: Command, rules: Pack | None, before: str, word: str) -> str:
    command.learn_options([rules.system] if rules else [])
    if command.takes_value(f"--{before}"):
        return f"For the option, write --{before} {word}."
    repeat = " --times N repeats the roll." if "--times" in command.options else ""
    return f"A modifier has its sign, and follows the dice or the skill. A target follows `vs`.{repeat}"
