"""Undo and redo. To strike an event is to take it out of effect, for as long as the striking event is in effect."""

from collections.abc import Iterable
from typing import ClassVar, Self

from ledger.events.changes import require_owner
from ledger.events.validation import INVALID_EVENT_ERRORS
from ledger.facts import Facts, Link, World, shared_event, short_id
from ledger.limits import Name
from ledger.refusal import ActionName, Input, Message, Refusal, action, counted
from ledger.rights import require_gm, require_member

# What to do instead, for each type of event that cannot be undone. The types that are not here change membership.
_INSTEAD_OF_UNDO: dict[str, str | Message] = {
    "init": "Nothing comes before it. To start again, make a new campaign.",
    "undo": ("To take an undo back: ", action("redo")),
    "redo": ("Undo the event itself again: ", action("undo", "ID")),
    "reveal": "Everyone may have seen it. Undo the hidden event instead.",
    "answer": "Undo the witnessed roll instead.",
    "opening": "Undo the witnessed roll instead.",
    "repair": "It changed no event.",
    "format": "A log's format only moves forward.",
    "defer": "It only keeps changes in the order in which they were shared. Undo one of those instead.",
}
_INSTEAD_OF_UNDOING_MEMBERSHIP: Message = (
    "Membership changes by new events: see ",
    ActionName("assign"),
    ", ",
    ActionName("remove"),
    " and ",
    ActionName("admit"),
    ".",
)


def mentions_of(world: World, ids: Iterable[str]) -> tuple[Iterable[str], Iterable[str]]:
    """The characters and the skills that these events mention, leaving out any event that is not in effect."""
    all_characters: list[str] = []
    all_skills: list[str] = []
    for id in ids:
        if world.stands(id):
            characters, skills = world.facts(id).mentions(world, id)
            all_characters += characters
            all_skills += skills
    return all_characters, all_skills


class Striking(Facts, frozen=True, kw_only=True):
    """An event that takes others out of effect."""

    # The ids of those events. In a cascade they include the later changes that would no longer be legal.
    strikes: tuple[Name, ...] = ()

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.STRIKES, id) for id in self.strikes]

    def right_to_change(self, world: World, by: str, ids: Iterable[str]) -> tuple[str, ...]:
        """Refuse an author who may not strike these events. Returns the grants used, as `permit` does.

        A GM may strike anything. A player may strike what they wrote and could write again, except a roll.
        """
        author = require_member(world.table, by)
        if author.rank:
            return author.grants[-1:]
        grants = list(author.grants[-1:])
        for id in ids:
            grants += _players_right_to_strike(world, by, id)
        return tuple(dict.fromkeys(grants))

    def require_strikable(self, world: World) -> None:
        for id in self.strikes:
            if world.undone(id):
                raise Refusal(f"{short_id(id)} is already undone.", ("To bring it back: ", action("redo")))
            if (world.stands(id) or world.waits(id)) and not (facts := world.facts(id)).undoable:
                cure = _INSTEAD_OF_UNDO.get(facts.type, _INSTEAD_OF_UNDOING_MEMBERSHIP)
                raise Refusal(f"{short_id(id)} cannot be undone: {facts.describe()}.", cure)


def _players_right_to_strike(world: World, by: str, id: str) -> tuple[str, ...]:
    """The grants that a player uses to strike one event. The author is no GM, so each call of `require_gm` refuses."""
    table = world.table
    writer_key = world.event(id).by
    writer = table.members.get(writer_key) or table.former.get(writer_key)
    if not writer or writer.id != table.members[by].id:
        require_gm(table, by, "strike someone else's event")
    try:
        facts = world.facts(id)
    except INVALID_EVENT_ERRORS:
        # An event that cannot be read changed nothing, so it takes no further right to strike it.
        return ()
    if facts.is_roll():
        require_gm(table, by, "strike a roll")
    if not (world.stands(id) and facts.undoable and (cells := facts.cells(id))):
        return ()
    # Any member may make a character, so striking that takes more: they must still own the character.
    return require_owner(world, by, cells) if facts.type == "new" else facts.permit(world, by)


@shared_event
class Undo(Striking, frozen=True, kw_only=True):
    """The first of `strikes` is the event that was asked for, and any others are its cascade."""

    type: ClassVar[str] = "undo"
    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return self.right_to_change(world, by, self.strikes)

    def decide(self, world: World) -> Self:
        if not self.strikes:
            raise Refusal("An undo must strike something.")
        self.require_strikable(world)
        return self

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return mentions_of(world, self.strikes)

    def describe(self) -> str:
        first = short_id(self.strikes[0]) if self.strikes else ""
        if len(self.strikes) > 1:
            return f"Undid {first} and {counted(len(self.strikes) - 1, 'later change')}"
        return f"Undid {first}"


@shared_event
class Redo(Striking, frozen=True, kw_only=True):
    """Strikes the undo with the id `undo`. `strikes` has any later changes that conflict with what comes back."""

    type: ClassVar[str] = "redo"
    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    undo: Name

    def undone(self, world: World) -> tuple[str, ...]:
        """The ids of the events that come back."""
        facts = world.facts(self.undo)
        if not isinstance(facts, Undo) or not world.stands(self.undo):
            cure = ("Find one: ", action("log", Input("type"), "undo"))
            raise Refusal(f"{short_id(self.undo)} is not an undo that stands.", cure)
        return facts.strikes

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        grants = self.right_to_change(world, by, (self.undo, *self.strikes))
        return (*grants, *self.right_to_restore(world, by))

    def right_to_restore(self, world: World, by: str) -> tuple[str, ...]:
        """Refuse a player who could no longer make the changes that come back. Returns the grants used."""
        if require_member(world.table, by).rank:
            return ()
        grants: list[str] = []
        for id in self.undone(world):
            facts = world.facts(id)
            if facts.cells(id):
                grants += facts.permit(world, by)
        return tuple(grants)

    def decide(self, world: World) -> Self:
        self.undone(world)  # Refuses what is not an undo that stands.
        self.require_strikable(world)
        return self

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.STRIKES, self.undo), *super().links()]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        earlier = world.before(self.undo)
        return mentions_of(earlier, self.undone(world))

    def describe(self) -> str:
        more = f", striking {counted(len(self.strikes), 'later change')}" if self.strikes else ""
        return f"Took back the undo {short_id(self.undo)}{more}"
