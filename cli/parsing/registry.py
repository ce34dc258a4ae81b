"""Every command, and its module in `cli/commands`. Only the one that was typed is ever imported."""

from ledger import limits, names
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
        "give": "table",
        "condition": "table",
        "note": "table",
    },
    "Rolling": {"roll": "rolls", "race": "rolls", "damage": "rolls", "background": "rolls", "odds": "odds"},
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
        "report": "sharing",
        "export": "sharing",
        "query": "query",
    },
}
MODULES = {name: module for group in GROUPS.values() for name, module in group.items()}
ALIASES = {"r": "roll"}
# The first words of the commands that have two.
FAMILIES = {name.split()[0] for name in MODULES if " " in name}


class Misuse(Refusal):
    """A command line that does not parse. It exits with 2."""


def in_family(family: str) -> list[str]:
    return [name for name in MODULES if name.startswith(f"{family} ")]


def split_command(words: list[str]) -> tuple[str, list[str]]:
    """The name of the command that some words start with, and the rest of them."""
    first = ALIASES.get(words[0].lower(), words[0].lower())
    length = 2 if first in FAMILIES else 1
    name = " ".join([first, *words[1:length]]).lower()
    if name not in MODULES:
        close = in_family(first) or names.near(name, MODULES, 0.6)
        cure = f"Did you mean {names.listed(close, 'or')}?" if close else "See them all: rollbook --help"
        raise Misuse(f"No such command '{name[: limits.NAME]}'.", cure)
    return name, words[length:]
