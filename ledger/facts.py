"""The shape of every event.

A request is an event's facts with the derived fields left out. `decide` fills
them in or refuses, and changes nothing in facts that are already complete, so
replay judges an event by deciding it again. `evolve` folds it into one cell,
and refuses where that cell does not allow it. Neither reads a clock, dice or a file.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Any, ClassVar, Protocol, Self, TypeVar

from msgspec import Struct

from ledger.rights import gm
from ledger.state import Character, Table


class LoggedEvent(Protocol):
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
    def event(self, id: str) -> LoggedEvent: ...
    def facts(self, id: str) -> "Facts": ...
    def stands(self, id: str) -> bool: ...
    def undone(self, id: str) -> bool: ...

    def about(self, id: str) -> list[LoggedEvent]:
        """The standing events that dispute, amend, reveal or answer this one, in order."""

    def before(self, id: str, without: tuple[str, ...] = ()) -> "World":
        """What the author of that event could see, less some changes and whatever rested on them."""


class Link(IntEnum):
    """How one event bears on another. The last two follow from concurrency, not from the facts."""

    ABOUT = 0
    STRIKES = 1
    REPLACES = 2
    NEEDS = 3
    VOIDS = 4
    CONTESTS = 5


class Facts(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    type: ClassVar[str]
    # Whether `undo` may strike it while it stands, and whether a person typed it.
    undoable: ClassVar[bool] = True
    typed: ClassVar[bool] = True
    membership: ClassVar[bool] = False

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        """Refuse an author without the right, or name the events that granted it."""
        return gm(world.table, by, f"use `{self.type}`").grants[-1:]

    def decide(self, world: World) -> Self:
        return self

    def cells(self, id: str) -> tuple[str, ...]:
        return ()

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return value

    def links(self) -> Iterable[tuple[Link, str]]:
        return ()

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        """The characters and skills under which `log` finds it."""
        return (), ()

    def is_roll(self) -> bool:
        return False

    def enclosed(self) -> "Facts | None":
        """The facts that it reveals, or the roll that it opens or amends."""
        return None

    def experience(self) -> tuple[str, int, int | None] | None:
        """For an award: the skill, the amount, and the session that it counts toward if that is recorded."""
        return None

    def describe(self) -> str:
        raise NotImplementedError


F = TypeVar("F", bound=Facts)

# The events that every game system has, by type. It holds those whose modules have been imported so far.
SHARED_EVENTS: dict[str, type[Facts]] = {}


def shared_event(kind: type[F]) -> type[F]:
    """Mark a class in `ledger/events` as an event of every game system."""
    SHARED_EVENTS[kind.type] = kind
    return kind
