"""Undo and redo. An event is struck while any event that strikes it stands."""

from collections.abc import Iterable
from typing import ClassVar, Self

from ledger.events.changes import owner
from ledger.events.validation import INVALID_EVENT_ERRORS
from ledger.facts import Facts, Link, World, shared_event
from ledger.limits import Name
from ledger.refusal import Refusal, counted
from ledger.rights import gm, member


def mentions_of(world: World, ids: Iterable[str]) -> tuple[Iterable[str], Iterable[str]]:
    who: list[str] = []
    skills: list[str] = []
    for id in ids:
        if world.stands(id):
            characters, named = world.facts(id).mentions(world, id)
            who += characters
            skills += named
    return who, skills


class Striking(Facts, frozen=True, kw_only=True):
    """An event that takes others out of effect. `--cascade` adds those that rested on them."""

    strikes: tuple[Name, ...] = ()

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.STRIKES, id) for id in self.strikes]

    def right_to_change(self, world: World, by: str, ids: Iterable[str]) -> tuple[str, ...]:
        """A GM may strike anything. A player may strike what they wrote and could write again."""
        author = member(world.table, by)
        grants = dict.fromkeys(author.grants[-1:])
        for id in () if author.rank else ids:
            writer = world.table.members.get(key := world.event(id).by) or world.table.former.get(key)
            if not writer or writer.id != author.id:
                gm(world.table, by, "strike someone else's event")
            try:
                facts = world.facts(id)
            except INVALID_EVENT_ERRORS:
                continue
            if facts.is_roll():
                gm(world.table, by, "strike a roll")
            if world.stands(id) and facts.undoable and (cells := facts.cells(id)):
                grants |= dict.fromkeys(owner(world, by, cells) if facts.type == "new" else facts.permit(world, by))
        return tuple(grants)

    def require_strikable(self, world: World) -> None:
        for id in self.strikes:
            if world.undone(id):
                raise Refusal(f"{id[:7]} is already undone.", "To bring it back: rollbook redo")
            if world.stands(id) and not (facts := world.facts(id)).undoable:
                raise Refusal(f"{id[:7]} cannot be undone: {facts.describe()}.", _INSTEAD.get(facts.type, _MEMBERS))


_MEMBERS = "Membership changes by new events: see `assign`, `remove` and `admit`."
_INSTEAD = {
    "init": "Nothing comes before it. To start again, make a new campaign.",
    "undo": "To take an undo back: rollbook redo",
    "redo": "Undo the event itself again: rollbook undo ID",
    "reveal": "Everyone may have seen it. Undo the hidden event instead.",
    "answer": "Undo the witnessed roll instead.",
    "opening": "Undo the witnessed roll instead.",
    "repair": "It changed no event.",
    "format": "A log's format only moves forward.",
}


@shared_event
class Undo(Striking, frozen=True, kw_only=True):
    type: ClassVar[str] = "undo"
    undoable: ClassVar[bool] = False
    typed: ClassVar[bool] = False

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
        more = f" and {counted(len(self.strikes) - 1, 'later change')}" if len(self.strikes) > 1 else ""
        return f"Undid {self.strikes[0][:7] if self.strikes else ''}{more}"


@shared_event
class Redo(Striking, frozen=True, kw_only=True):
    type: ClassVar[str] = "redo"
    undoable: ClassVar[bool] = False
    typed: ClassVar[bool] = False

    undo: Name

    def undone(self, world: World) -> tuple[str, ...]:
        facts = world.facts(self.undo)
        if not isinstance(facts, Undo) or not world.stands(self.undo):
            raise Refusal(f"{self.undo[:7]} is not an undo that stands.", "Find one: rollbook log --type undo")
        return facts.strikes

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        grants = self.right_to_change(world, by, (self.undo, *self.strikes))
        return (*grants, *self.right_to_restore(world, by))

    def right_to_restore(self, world: World, by: str) -> tuple[str, ...]:
        """A player must still own the characters that come back changed."""
        if member(world.table, by).rank:
            return ()
        return tuple(
            grant for id in self.undone(world) if (facts := world.facts(id)).cells(id)
            for grant in facts.permit(world, by)
        )  # fmt: skip

    def decide(self, world: World) -> Self:
        self.undone(world)
        self.require_strikable(world)
        return self

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.STRIKES, self.undo), *super().links()]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        earlier = world.before(self.undo)
        return mentions_of(earlier, self.undone(world))

    def describe(self) -> str:
        more = f", striking {counted(len(self.strikes), 'later change')}" if self.strikes else ""
        return f"Took back the undo {self.undo[:7]}{more}"
