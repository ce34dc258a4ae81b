"""What events change, on one page.

State is kept in cells, each folded from the events that touch it: one for the
table, one for each character, and any that a game system names. Values are
never changed in place, so an old one can be kept for free.
"""

from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from msgspec import Struct

from ledger.limits import Name, Number

if TYPE_CHECKING:
    from ledger.events.facts import Facts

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


class Past(Protocol):
    """An event in the log."""

    @property
    def id(self) -> str: ...
    @property
    def clock(self) -> int: ...
    @property
    def by(self) -> str: ...


class World(Protocol):
    """The campaign as one author could see it. `rules` is a pack of the system in play."""

    @property
    def table(self) -> Table: ...
    @property
    def rules(self) -> Any: ...

    def character(self, who: str) -> Character[Any]: ...
    def event(self, id: str) -> Past: ...
    def facts(self, id: str) -> "Facts": ...
    def stands(self, id: str) -> bool: ...
    def undone(self, id: str) -> bool: ...

    def about(self, id: str) -> list[Past]:
        """The standing events that dispute, amend, reveal or answer this one, in order."""

    def before(self, id: str, without: tuple[str, ...] = ()) -> "World":
        """What the author of that event could see, less some changes and whatever rested on them."""
