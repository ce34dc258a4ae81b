"""The two common shapes of event, a change to the table and a change to characters, and the checks that they share."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from ledger import limits, names
from ledger.facts import Facts, LoggedEvent, World
from ledger.refusal import ActionName, Input, Message, Refusal, action
from ledger.rights import require_gm, require_member
from ledger.state import PURSE, TABLE, Character, Table


def require_owner(world: World, by: str, characters: Iterable[str]) -> tuple[str, ...]:
    """Refuse a player who does not own all these characters. A GM may act for anyone, and anyone for the purse.

    Returns the ids of the events that granted the right, as `Facts.permit` does.
    """
    author = require_member(world.table, by)
    grants = author.grants[-1:]
    if not author.rank:
        for who in characters:
            character = world.character(who)
            if who == PURSE:
                continue
            if character.owner != author.id:
                hand_over = ("A GM can hand it over: ", action("assign", character.name, author.name))
                cure = "Ask a GM to do it." if character.npc else hand_over
                raise Refusal(f"{character.name} is not {author.name}'s character.", cure)
            grants += (character.grant,)
    return grants


def in_play(world: World, who: str) -> Character[Any]:
    """The character with this id. Refuses one who is retired."""
    character = world.character(who)
    if character.retired:
        cure = ("To bring them back, undo that: ", action("log", Input("type"), "retire"))
        raise Refusal(f"{character.name} is retired.", cure)
    return character


def require_person(character: Character[Any]) -> None:
    """Refuse the purse, which has no sheet."""
    if character.sheet is None:
        track, give, sheet, why = map(ActionName, ("track", "give", "sheet", "why"))
        cure = ("Use it with ", track, ", ", give, ", ", sheet, " and ", why, ".")
        raise Refusal("The purse only holds counters.", cure)


def person_in_play(world: World, who: str) -> Character[Any]:
    """The character with this id. Refuses the purse, and anyone retired."""
    character = in_play(world, who)
    require_person(character)
    return character


def require_cast(size: int) -> None:
    """Refuse an event that names no character, or too many."""
    if not 1 <= size <= limits.CAST:
        raise Refusal(f"That takes 1 to {limits.CAST} characters, not {size}.", "Name fewer, or at least one.")


def names_by_id(world: World, who: Iterable[str]) -> dict[str, str]:
    """Characters' ids with their present names. An event records both, so that its line can be read alone."""
    found = {id: in_play(world, id).name for id in who}
    require_cast(len(found))
    return found


def require_creating(character: Character[Any]) -> None:
    if character.finished:
        raise Refusal(
            f"{character.name}'s creation is finished.",
            ("See what can be trained with ", action("progress", character.name), ", or a GM can adjust a skill."),
        )


def require_finished(character: Character[Any]) -> None:
    if not character.finished:
        raise Refusal(f"{character.name} is still being created.", ("First: ", action("finish", character.name)))


def character_in_cell(cell: str, value: Character[Any] | None) -> Character[Any]:
    """The character in a cell. No event creates the purse, so its empty cell gives an empty purse."""
    if value is None:
        if cell != PURSE:
            raise Refusal("The character does not exist.", ("See who does: ", action("party")))
        return Character(id=PURSE, name=PURSE, sheet=None, finished=True)
    return value


class TableChange(Facts, frozen=True, kw_only=True):
    """An event that changes the table. A subclass defines `change`."""

    def cells(self, id: str) -> tuple[str, ...]:
        return (TABLE,)

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.change(value, event)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        """The table after this event. Refuses if the table does not allow it."""
        raise NotImplementedError


class CharacterChange(Facts, frozen=True, kw_only=True):
    """An event that changes characters. Their owner or a GM may make it, unless `needs_gm` says otherwise.

    A subclass defines `change`, and `complete` if it has derived fields.
    """

    # The ids of the characters, with their names at the time.
    who: dict[str, limits.Name]
    # Whether one event may change several characters, and whether it may change the purse.
    several: ClassVar[bool] = False
    for_purse: ClassVar[bool] = False

    def needs_gm(self) -> str | Message:
        """The words that complete "Only a GM may", or nothing if the owner may make this change."""
        return ""

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if deed := self.needs_gm():
            return require_gm(world.table, by, deed).grants[-1:]
        return require_owner(world, by, self.who)

    def decide(self, world: World) -> Self:
        if len(self.who) != 1:
            require_cast(len(self.who))
            if not self.several:
                raise Refusal((ActionName(self.type), " takes one character."), "Run it once for each.")
        # `complete` takes the first character, and going backwards leaves that one in `character`.
        for who in reversed(self.who):
            character = in_play(world, who)
            if character.name != self.who[who]:
                raise Refusal(f"It calls {character.name} by another name.")
            if character.sheet is None and not self.for_purse:
                require_person(character)
        return self.complete(world, character)

    def complete(self, world: World, character: Character[Any]) -> Self:
        """Fill in the derived fields, given the first character."""
        return self

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.who)

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [(who,) for who in self.who]

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.change(rules, value or character_in_cell(cell, value))

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        """One of the characters after this event. Refuses if their state does not allow it."""
        raise NotImplementedError

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, self.skills_named()

    def skills_named(self) -> Iterable[str]:
        """The skills under which a search finds the event."""
        return ()

    @property
    def name(self) -> str:
        """The characters' names, as a sentence lists them."""
        return names.listed(self.who.values())
