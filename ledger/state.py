"""What events change, on one page.

State is kept in cells, each folded from the events that touch it: one for the
table, one for each character, and any that a game system names. Values are
never changed in place, so an old one can be kept for free.
"""

from typing import Generic, TypeVar

from msgspec import Struct

from ledger.limits import Name, Number

TABLE = "table"
PURSE = "purse"
PARTY = "party"
TALLY = "tally:"

S = TypeVar("S")


class Member(Struct, frozen=True):
    """`rank` is 0 for a player and a GM's seniority from 1. `grants` are the events that gave their rights."""

    id: str
    name: str
    rank: int
    grants: tuple[str, ...]
    assigned: bool = False


class Claim(Struct, frozen=True):
    """A join that waits: to be a GM, or to take over the member `replaces` with a new key."""

    id: str
    name: str
    replaces: str = ""
    votes: tuple[str, ...] = ()


class Table(Struct, frozen=True):
    """`rules` is the id of the event that holds the pack in force. People are listed by key."""

    name: str
    rules: str
    members: dict[str, Member]
    former: dict[str, Member] = {}
    claims: dict[str, Claim] = {}
    session: int = 0
    title: str = ""
    playing: bool = False
    format: int = 1


class Condition(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: Name
    mod: Number = 0
    skills: tuple[Name, ...] = ()


class Character(Struct, Generic[S], frozen=True, omit_defaults=True):
    """`sheet` is the game system's own.

    `tracks` holds counters outright. Once one with a maximum moves, `wear` holds its
    distance below that instead, so that it follows the maximum.
    """

    id: str
    name: str
    sheet: S
    owner: str = ""
    grant: str = ""
    npc: bool = False
    finished: bool = False
    retired: bool = False
    conditions: tuple[Condition, ...] = ()
    tracks: dict[str, int] = {}
    wear: dict[str, int] = {}
    maxima: dict[str, int] = {}
    earned: dict[str, dict[str, int]] = {}
