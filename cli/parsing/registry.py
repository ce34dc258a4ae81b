"""Every command, and its module in `cli/commands`. Only the one that was typed is ever imported."""

import re

from cli.parsing.notations import looks_like_dice
from cli.parsing.typography import ANY_DASH
from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.refusal import Refusal

# Under each heading of the help, in the order shown there.
GROUPS = {
    "Campaign": {
        "init": "starting",
        "demo": "starting",
        "status": "status",
        "session start": "sessions",
        "session end": "sessions",
        "session list": "sessions",
        "rules show": "rules",
        "rules export": "rules",
        "rules adopt": "rules",
    },
    "Characters": {
        "new": "characters",
        "spend": "characters",
        "buy": "characters",
        "trait": "characters",
        "finish": "characters",
        "adjust": "characters",
        "rename": "characters",
        "retire": "characters",
        "sheet": "sheets",
        "party": "sheets",
        "track": "table",
        "item": "items",
        "give": "items",
        "condition": "table",
        "do": "actions",
        "note": "table",
    },
    "Rolling": {"roll": "rolls", "race": "rolls", "background": "rolls", "odds": "odds"},
    "Fights": {
        "fight start": "fights",
        "fight": "fights",
        "attack": "attacks",
        "next": "fights",
        "damage": "attacks",
        "heal": "attacks",
        "fight add": "fights",
        "fight remove": "fights",
        "fight end": "fights",
    },
    "Advancement": {
        "award": "advancement",
        "train": "advancement",
        "mark": "advancement",
        "improve": "advancement",
        "progress": "advancement",
    },
    "History and disputes": {
        "log": "audit",
        "show": "audit",
        "tag": "table",
        "why": "sheets",
        "diff": "sheets",
        "undo": "undo",
        "redo": "undo",
        "replay": "rulings",
        "dispute": "rulings",
        "uphold": "rulings",
        "amend": "rulings",
        "stats": "stats",
        "verify": "integrity",
        "repair": "integrity",
    },
    "A table on git": {
        "sync": "sync",
        "join": "members",
        "admit": "members",
        "remove": "members",
        "assign": "members",
        "members": "members",
        "reveal": "secrets",
        "key export": "keys",
        "key import": "keys",
        "key new": "keys",
    },
    "Beyond the terminal": {
        "play": "scripting",
        "run": "scripting",
        "completion": "scripting",
        "serve": "hosting",
        "invite": "hosting",
        "report": "sharing",
        "import": "imports",
        "export": "sharing",
        "query": "query",
    },
}
MODULES = {name: module for group in GROUPS.values() for name, module in group.items()}
ALIASES = {"r": "roll", "a": "attack", "n": "next"}
# What to do in place of some commands that other tools have. None is an alias, as it would not do quite the same.
_IN_PLACE_OF = {
    "gmroll gmr gr blindroll broll br selfroll sr": "For a roll that only you can see: rollbook roll DICE --hidden",
    "w whisper": "For a whisper: rollbook note TEXT --to MEMBER",
    "rr multiroll": "To roll several times: rollbook roll DICE --times N",
    "initiative combat": "To start a fight: rollbook fight start",
    "turn end done": "To end a turn: rollbook next",
    "rest": "Where the rules have a rest, it is an action. See them all: rollbook do",
    "loot": "To loot the fallen: rollbook give FROM TO everything",
    "check save": "To roll a check: rollbook roll NAME SKILL",
}
# The options before a command that have a value in the next word.
_LEADING_WITH_VALUE = ("-C", "--at", "--note", "-m")
# The first words of the commands that have two.
FAMILIES = {name.split()[0] for name in MODULES if " " in name}


class Misuse(Refusal):
    """A command line that does not parse. It exits with 2."""


def in_family(family: str) -> list[str]:
    return [name for name in MODULES if name.startswith(f"{family} ")]


def split_leading(words: list[str]) -> tuple[list[list[str]], list[str]]:
    """The options that come before the command, each with its value, and the words from the command on."""
    leading, place = [], 0
    while place < len(words) and re.match(rf"{ANY_DASH}+[^\W\d]", words[place]) and not _is_dice(words[place]):
        length = 2 if words[place] in _LEADING_WITH_VALUE else 1
        leading.append(words[place : place + length])
        place += length
    return leading, words[place:]


def split_command(words: list[str]) -> tuple[str, list[str]]:
    """The name of the command that some words have, and the rest of them. Dice by themselves are a roll."""
    if words[0] in MODULES and words[0] not in FAMILIES:
        return words[0], words[1:]
    leading, rest = split_leading(words)
    if not rest:
        raise Misuse(f"A command is missing after {' '.join(words)[: limits.NAME]}.", "See them all: rollbook --help")
    options = [word for option in leading for word in option]
    if _is_dice(rest[0]):
        return "roll", [*options, *rest]
    # Other tools start a command with / or !.
    first = rest[0].lower().lstrip("/!") or rest[0]
    first = ALIASES.get(first, first)
    # `fight` is a command by itself, as well as the start of others.
    is_whole = first in MODULES and not (rest[1:] and rest[1][:1].isalnum())
    length = 2 if first in FAMILIES and not is_whole else 1
    name = " ".join([first, *rest[1:length]]).lower()
    if name not in MODULES:
        raise Misuse(f"No such command '{name[: limits.NAME]}'.", _cure_for(first, name))
    return name, [*options, *rest[length:]]


def _is_dice(word: str) -> bool:
    return looks_like_dice(word) and has_die(word)


def _cure_for(first: str, name: str) -> str:
    for commands, cure in _IN_PLACE_OF.items():
        if name in commands.split():
            return cure
    if name in ("fight next", "fight attack"):
        return f"It is a command by itself: rollbook {name.removeprefix('fight ')}"
    close = in_family(first) or names.suggestions(name, MODULES)
    return f"Did you mean {names.listed(close, 'or')}?" if close else "See them all: rollbook --help"
