"""Event types by name, and facts to and from JSON. A later format's events would be converted here."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from ledger.events.facts import Facts
from ledger.events.rolls import Outcome, Roll
from ledger.line import Line
from ledger.refusal import Refusal
from ledger.systems import system_named

# Imported on demand, because a roll needs few of them.
SHARED = {
    "init": "campaign.Begin",
    "rules": "campaign.Adopt",
    "format": "campaign.NewFormat",
    "session-start": "campaign.StartSession",
    "session-end": "campaign.EndSession",
    "note": "campaign.Note",
    "tag": "campaign.Tag",
    "repair": "campaign.Repair",
    "join": "members.Join",
    "admit": "members.Admit",
    "remove": "members.Remove",
    "assign": "members.Assign",
    "rename": "characters.Rename",
    "retire": "characters.Retire",
    "condition": "conditions.SetCondition",
    "track": "counters.Track",
    "give": "counters.Give",
    "dice": "rolls.FreeDice",
    "undo": "undo.Undo",
    "redo": "undo.Redo",
    "dispute": "rulings.Dispute",
    "uphold": "rulings.Uphold",
    "amend": "rulings.Amend",
    "hidden": "secrets.Hidden",
    "reveal": "secrets.Reveal",
    "call": "witness.Call",
    "answer": "witness.Answer",
    "opening": "witness.Opening",
}

decode_outcomes = msgspec.json.Decoder(tuple[Outcome, ...]).decode


def types_of(system: str) -> list[str]:
    return [*SHARED, *(kind.type for kind in system_named(system).events)]


@cache
def event_class(system: str, type: str) -> type[Facts]:
    if type in SHARED:
        module, name = SHARED[type].split(".")
        found: Any = getattr(import_module(f"ledger.events.{module}"), name)
        return found  # type: ignore[no-any-return]
    for kind in system_named(system).events:
        if kind.type == type:
            return kind
    raise Refusal(f"{system_named(system).title} has no `{type}`.", "See the commands: rollbook --help")


@cache
def decoder(system: str, type: str) -> Callable[[bytes | Raw], Facts]:
    return msgspec.json.Decoder(event_class(system, type)).decode


def facts_of(system: str, line: Line) -> Facts:
    facts = decoder(system, line.type)(line.facts)
    if isinstance(facts, Roll):
        return replace(facts, rolled=decode_outcomes(line.rolled))
    if line.rolled:
        raise Refusal("Only a roll has dice.")
    return facts


def fields_of(facts: Facts) -> dict[str, object]:
    """The part of a line that says what happened."""
    if isinstance(facts, Roll):
        return {"type": facts.type, "facts": replace(facts, rolled=()), "rolled": facts.rolled}
    return {"type": facts.type, "facts": facts}


class Enclosed(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One event's facts inside another's."""

    system: str
    type: str
    facts: Raw
    note: str = ""

    def opened(self) -> Facts:
        return decoder(self.system, self.type)(self.facts)

    def roll(self) -> Roll:
        facts = self.opened()
        if not isinstance(facts, Roll):
            raise Refusal("That event is not a roll.", "Find one: rollbook log --type roll")
        return facts


def enclose(system: str, facts: Facts, note: str = "") -> Enclosed:
    return Enclosed(system, facts.type, Raw(msgspec.json.encode(facts)), note)
