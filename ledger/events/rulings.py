"""Disputes, and the GM's rulings on them."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger.events.registry import Enclosed
from ledger.events.undo import Striking, mentions_of
from ledger.events.validation import validate_dice
from ledger.events.versions import rolls_in, version_history
from ledger.facts import Facts, Link, LoggedEvent, World, shared_event
from ledger.limits import Name, Text
from ledger.refusal import Refusal
from ledger.rights import member


@shared_event
class Dispute(Facts, frozen=True, kw_only=True):
    type: ClassVar[str] = "dispute"

    about: Name
    text: Text

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        if world.undone(self.about):
            raise Refusal(f"{self.about[:7]} is undone, so there is nothing to dispute.", "Dispute the undo instead.")
        if not self.text.strip():
            raise Refusal("A dispute needs a reason.", 'Give one: rollbook dispute ID "I had a rope"')
        return self

    def links(self) -> Iterable[tuple[Link, str]]:
        return ((Link.ABOUT, self.about),)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return mentions_of(world, (self.about,))

    def describe(self) -> str:
        return f"Disputed {self.about[:7]}: {self.text}"


def open_disputes(world: World, id: str) -> tuple[str, ...]:
    """The disputes of an event that no ruling has closed."""
    if world.undone(id):
        return ()
    later = {event.id: world.facts(event.id) for event in world.about(id)}
    closed = {one for facts in later.values() if isinstance(facts, Uphold | Amend) for one in facts.closes}
    return tuple(one for one, facts in later.items() if isinstance(facts, Dispute) and one not in closed)


@shared_event
class Uphold(Facts, frozen=True, kw_only=True):
    type: ClassVar[str] = "uphold"

    about: Name
    closes: tuple[Name, ...] = ()

    def decide(self, world: World) -> Self:
        closes = open_disputes(world, self.about)
        if not closes:
            raise Refusal(f"{self.about[:7]} has no open dispute.", "See those that are open: rollbook status")
        return replace(self, closes=closes)

    def links(self) -> Iterable[tuple[Link, str]]:
        return ((Link.ABOUT, self.about),)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return mentions_of(world, (self.about,))

    def describe(self) -> str:
        return f"Ruling: {self.about[:7]} stands as recorded"


@shared_event
class Amend(Striking, frozen=True, kw_only=True):
    """A roll on other terms, with the same dice.

    Where the roll changed a sheet, the amended one does so in its place in the
    order, so whatever came later is checked against the new result.
    """

    type: ClassVar[str] = "amend"

    about: Name
    roll: Enclosed
    without: tuple[Name, ...] = ()
    closes: tuple[Name, ...] = ()
    replaces: tuple[Name, ...] = ()
    touches: tuple[Name, ...] = ()

    def decide(self, world: World) -> Self:
        if not world.stands(self.about):
            raise Refusal(f"{self.about[:7]} is not in effect, so it cannot be amended.", "See why: rollbook show ID")
        original, *amended = rolls_in(version_history(world, self.about), self.about)
        roll, then = self.roll.roll(), world.before(self.about, self.without)
        if type(roll) is not type(original) or roll.decide(then) != roll or roll.entered != original.entered:
            raise Refusal("An amendment must be the same kind of roll, under the sheet of that moment.")
        validate_dice(then.rules, roll, roll.rolled)
        for old, new in zip(original.rolled, roll.rolled, strict=False):
            if any(one != other for one, other in zip(old.faces(), new.faces(), strict=False)):
                raise Refusal("An amendment keeps its dice.", "To roll again, undo the roll and make a new one.")
        if roll == (amended[-1] if amended else original):
            raise Refusal("That changes nothing.", f"Say what was different, or: rollbook uphold {self.about[:7]}")
        self.require_strikable(world)
        earlier = [event.id for event in world.about(self.about) if isinstance(world.facts(event.id), Amend)]
        return replace(
            self,
            closes=open_disputes(world, self.about),
            replaces=(self.about, *earlier) if original.cells(self.about) else (),
            touches=roll.cells(self.about),
        )

    def enclosed(self) -> Facts:
        return self.roll.roll()

    def cells(self, id: str) -> tuple[str, ...]:
        return self.touches

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.roll.roll().evolve(cell, value, rules, event)

    def links(self) -> Iterable[tuple[Link, str]]:
        replaced = [(Link.REPLACES, id) for id in self.replaces]
        return [(Link.ABOUT, self.about), (Link.NEEDS, self.about), *replaced, *super().links()]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.roll.roll().mentions(world, id)

    def describe(self) -> str:
        return f"Amended {self.about[:7]}: {self.roll.roll().describe()}"
