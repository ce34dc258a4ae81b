"""Disputes, and the GM's rulings on them."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger.events.registry import Enclosed
from ledger.events.rolls import Roll
from ledger.events.undo import Striking, mentions_of
from ledger.events.validation import agree, validate_dice
from ledger.events.versions import rolls_in, version_history
from ledger.facts import Facts, Link, LoggedEvent, World, shared_event, short_id
from ledger.limits import Name, Text
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.rights import require_member


@shared_event
class Dispute(Facts, frozen=True, kw_only=True):
    """A member objects to the event with the id `about`. It changes nothing until a GM rules on it."""

    type: ClassVar[str] = "dispute"

    about: Name
    text: Text

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        if world.undone(self.about):
            cause = f"{short_id(self.about)} is undone, so there is nothing to dispute."
            raise Refusal(cause, "Dispute the undo instead.")
        if not self.text.strip():
            raise Refusal("A dispute needs a reason.", ("Give one: ", action("dispute", "ID", "I had a rope")))
        return self

    def links(self) -> Iterable[tuple[Link, str]]:
        return ((Link.ABOUT, self.about),)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return mentions_of(world, (self.about,))

    def describe(self) -> str:
        return f"Disputed {short_id(self.about)}: {self.text}"


def open_disputes(world: World, id: str) -> tuple[str, ...]:
    """The ids of the disputes of an event that no ruling has closed."""
    if world.undone(id):
        return ()
    disputes: list[str] = []
    closed: set[str] = set()
    for event in world.about(id):
        facts = world.facts(event.id)
        if isinstance(facts, Dispute):
            disputes.append(event.id)
        elif isinstance(facts, Uphold | Amend):
            closed.update(facts.closes)
    return tuple(dispute_id for dispute_id in disputes if dispute_id not in closed)


@shared_event
class Uphold(Facts, frozen=True, kw_only=True):
    """A GM rules that the event `about` stays as it is. `closes` has the ids of the disputes that this settles.

    It also settles an event that did not reach all of its characters, which is then no longer listed as a conflict.
    """

    type: ClassVar[str] = "uphold"

    about: Name
    closes: tuple[Name, ...] = ()

    def decide(self, world: World) -> Self:
        closes = open_disputes(world, self.about)
        if not closes and not world.missed(self.about):
            cure = ("See those that are open: ", action("status"))
            raise Refusal(f"{short_id(self.about)} has no open dispute.", cure)
        return replace(self, closes=closes)

    def links(self) -> Iterable[tuple[Link, str]]:
        return ((Link.ABOUT, self.about),)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return mentions_of(world, (self.about,))

    def describe(self) -> str:
        return f"Ruling: {short_id(self.about)} stands as recorded"


@shared_event
class Amend(Striking, frozen=True, kw_only=True):
    """A GM rules that the roll `about` had other terms. Its dice stay the same.

    If the roll changed a sheet, the amended roll is applied at the original's place in the order,
    so that later events are checked against the new result.
    """

    type: ClassVar[str] = "amend"

    about: Name
    # The roll as it should have been.
    roll: Enclosed
    # The ids of earlier changes that the amended roll is worked out without.
    without: tuple[Name, ...] = ()
    # The ids of the disputes that this settles.
    closes: tuple[Name, ...] = ()
    # If the roll changed a sheet, its id and those of its earlier amendments.
    replaces: tuple[Name, ...] = ()
    # The cells that the amended roll changes.
    touches: tuple[Name, ...] = ()

    def format_needed(self) -> int:
        return self.roll.roll().format_needed()

    def decide(self, world: World) -> Self:
        if not world.stands(self.about):
            cause = f"{short_id(self.about)} is not in effect, so it cannot be amended."
            raise Refusal(cause, ("See why: ", action("show", "ID")))
        versions = rolls_in(version_history(world, self.about), self.about)
        original, latest = versions[0], versions[-1]
        roll = self.roll.roll()
        _require_same_roll(world.before(self.about, self.without), original, roll)
        # Format 1 held an amendment only to the original's dice, and not to those that earlier amendments added.
        for earlier in versions if world.table.format > 1 else versions[:1]:
            _require_same_dice(earlier, roll)
        if agree(roll, latest):
            cure = ("Say what was different, or: ", action("uphold", short_id(self.about)))
            raise Refusal("That changes nothing.", cure)
        self.require_strikable(world)
        amendments = [event.id for event in world.about(self.about) if isinstance(world.facts(event.id), Amend)]
        return replace(
            self,
            closes=open_disputes(world, self.about),
            replaces=(self.about, *amendments) if original.cells(self.about) else (),
            touches=roll.cells(self.about),
        )

    def enclosed(self) -> Facts:
        return self.roll.roll()

    def cells(self, id: str) -> tuple[str, ...]:
        return self.touches

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return self.roll.roll().parts(self.about)

    def can_be_deferred(self) -> bool:
        """An amendment is applied at its roll's place in the order, so it has no place of its own to move."""
        return False

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Any:
        return self.roll.roll().evolve(cell, value, rules, event)

    def links(self) -> Iterable[tuple[Link, str]]:
        replaced = [(Link.REPLACES, id) for id in self.replaces]
        return [(Link.ABOUT, self.about), (Link.NEEDS, self.about), *replaced, *super().links()]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.roll.roll().mentions(world, id)

    def describe(self) -> str:
        return f"Amended {short_id(self.about)}: {self.roll.roll().describe()}"


def _require_same_roll(then: World, original: Roll, amended: Roll) -> None:
    """Refuse an amended roll that was not legal at the time of the original."""
    is_same_kind = type(amended) is type(original) and amended.entered == original.entered
    if not is_same_kind or not agree(amended, amended.decide(then)):
        raise Refusal("An amendment must be the same kind of roll, under the sheet of that moment.")
    validate_dice(then.rules, amended, amended.rolled)


def _require_same_dice(earlier: Roll, amended: Roll) -> None:
    for hand in range(min(len(earlier.rolled), len(amended.rolled))):
        if not amended.keeps_faces_of(earlier, hand):
            raise Refusal("An amendment keeps its dice.", "To roll again, undo the roll and make a new one.")
