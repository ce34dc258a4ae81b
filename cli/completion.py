"""What could come next on a command line. The prompt and the three shells all ask here."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from cli.catalogue import ALIASES, FAMILIES, MODULES
from cli.declare import built
from cli.reply import plain
from cli.script import words_in
from cli.shell import Shell
from cli.store import SPOILED
from ledger import names
from ledger.events.counters import counter_names
from ledger.events.registry import types_of
from ledger.refusal import Refusal
from ledger.state import PARTY, PURSE
from ledger.systems.protocol import system_of
from projections import audit, cast, refs, sheet
from projections.story import SHORT_ID
from projections.view import View

RECENT = 30

_PEOPLE = {"name", "giver", "taker", "character", "who", "about", "runners"}
_POINTS = {"ref", "at", "since", "start", "end", "without"}
_SKILLS = {"skill", "skills", "target"}
_MEMBER_COMMANDS = {"admit", "remove", "assign"}


def split_last(text: str) -> tuple[list[str], str, int]:
    """The finished words, the one being typed, and how many characters that one takes on the line."""
    for closer in ("", '"', "'"):
        with suppress(Refusal):
            *words, last = words_in(f"{text}\0{closer}") or [""]
            if not last.endswith("\0"):
                break
            starts = (at for at in range(len(text) + 1) if not at or text[at - 1].isspace())
            for start in starts:
                with suppress(Refusal):
                    if words_in(f"x {text[start:]}\0{closer}") == ["x", last]:
                        return words, last[:-1], len(text) - start
    return [], "\0", 0


def candidates(shell: Shell, words: list[str], partial: str) -> list[str]:
    """Whole words that could replace the one being typed."""
    if partial.startswith("--") and "=" in partial:
        option, _, value = partial.partition("=")
        return [f"{option}={one}" for one in candidates(shell, [*words, option], value)]
    found: Iterable[str] = ()
    with suppress(Refusal, OSError, *SPOILED):
        found = _candidates(shell, words, partial)
    key = names.fold(partial)
    return [one for one in dict.fromkeys(found) if names.fold(one).startswith(key) and plain(one) == one]


def for_shell(shell: Shell, line: str) -> list[str]:
    words, partial, _ = split_last(line.lstrip().partition(" ")[2])
    if words[:1] == ["-C"] and len(words) > 1:
        shell, words = Shell(Path(words[1]).expanduser()), words[2:]
    return candidates(shell, words, partial)


def _candidates(shell: Shell, words: list[str], partial: str) -> Iterable[str]:
    if not words:
        return [name.split()[0] for name in MODULES]
    name, rest = ALIASES.get(words[0], words[0]), words[1:]
    if name in FAMILIES:
        if not rest:
            return [one.split()[1] for one in MODULES if one.startswith(f"{name} ")]
        name, rest = f"{name} {rest[0]}", rest[1:]
    if name not in MODULES:
        return ()
    command = built(name)
    with suppress(Refusal):
        command.learn_options([shell.campaign.attempt(lambda: shell.campaign.cache.head.system)])
    if partial.startswith("-"):
        return [one for one in command.takes_value if one.startswith("--")]
    given = [
        word
        for index, word in enumerate(rest)
        if word[:1] != "-" and not (index and command.takes_value.get(rest[index - 1]))
    ]
    if rest and command.takes_value.get(rest[-1]):
        param: Any = next(one for one in command.params if rest[-1] in one.opts)
    else:
        slots = [one for one in command.params if one.param_type_name == "argument"]
        if not slots or (len(given) >= len(slots) and slots[-1].nargs != -1):
            return ()
        param = slots[min(len(given), len(slots) - 1)]
    return shell.campaign.attempt(lambda: list(_values(shell.campaign.present, name, param, given, partial)))


def _values(view: View, command: str, param: Any, given: list[str], partial: str) -> Iterable[str]:
    role, rules = param.name, view.rules
    if role == "witness" or (role == "name" and command in _MEMBER_COMMANDS):
        return [one.name for one in view.table.members.values()] + [one.name for one in view.table.claims.values()]
    if role in _POINTS:
        recent = [told.id[:SHORT_ID] for told in audit.search(view, audit.Filter(), RECENT)]
        recent += (record.id[: max(SHORT_ID, len(partial))] for record in refs.by_id(view, partial.lower()))
        sessions = (f"session:{number}" for number in range(view.table.session, 0, -1)[:RECENT])
        return ["last", *reversed(recent), *(label for label, _ in refs.tags(view)), *sessions]
    if role in ("types", "result"):
        return types_of(rules.system) if role == "types" else list(rules.results())
    if role in ("vs", "runners", "amount") and ":" in partial:
        name = partial.partition(":")[0]
        return [f"{name}:{skill}" for skill in system_of(rules).skills(rules, cast.one(view, name).sheet)]
    people = list(cast.labels(cast.in_play(view)).values())
    if role == "vs":
        return [*getattr(rules, "difficulties", ()), *people]
    if (role in _PEOPLE and command not in ("new", "join", "init")) or (role == "words" and not given):
        listed = partial[: partial.rfind(",") + 1]
        return [listed + name for name in (*people, PARTY, *[PURSE] * (command in ("give", "track")))]
    subject = cast.lookup(view, given[0].split(",")[0]) if given and not given[0].isdigit() else None
    subjects = [subject] if subject else cast.in_play(view, npcs=False)
    if role == "thing" or command == "track":
        return [thing for one in subjects for thing in counter_names(rules, one)]
    if command == "why":
        return [figure.label for one in subjects for figure in sheet.figures(rules, one)]
    if command == "condition" and role == "text":
        return [condition.text for one in subjects for condition in one.conditions]
    if role in _SKILLS or role in ("words", "group") or param.metavar in ("SKILL", "G", "CLASS"):
        return [skill for one in subjects if one.sheet for skill in system_of(rules).skills(rules, one.sheet)]
    return ()
