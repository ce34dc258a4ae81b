"""The two common shapes of event, a change to the table and a change to characters, and the checks that they share."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from ledger import limits, names
from ledger.facts import Facts, LoggedEvent, World
from ledger.refusal import Refusal, command
from ledger.rights import gm, member
from ledger.state import PURSE, TABLE, Character, Table


def owner(world: World, by: str, characters: Iterable[str]) -> tuple[str, ...]:
    author = member(world.table, by)
    grants = author.grants[-1:]
    if not author.rank:
        for who in characters:
            character = world.character(who)
            if who == PURSE:
                continue
            if character.owner != author.id:
                raise Refusal(
                    f"{character.name} is not {author.name}'s character.",
                    f"A GM can hand it over: {command('assign', character.name, author.name)}",
                )
            grants += (character.grant,)
    return grants


def in_play(world: World, who: str) -> Character[Any]:
    character = world.character(who)
    if character.retired:
        raise Refusal(f"{character.name} is retired.", "To bring them back, undo that: rollbook log --type retire")
    return character


def require_person(character: Character[Any]) -> None:
    if character.sheet is None:
        raise Refusal("The purse only holds counters.", "Use it with `track`, `give`, `sheet` and `why`.")


def require_cast(size: int) -> None:
    if not 1 <= size <= limits.CAST:
        raise Refusal(f"One event takes 1 to {limits.CAST} characters, not {size}.", "Name fewer, or at least one.")


def labelled(world: World, who: Iterable[str]) -> dict[str, str]:
    """Ids with the names that they bear now, so that a line can be read and searched alone."""
    found = {one: in_play(world, one).name for one in who}
    require_cast(len(found))
    return found


def require_creating(character: Character[Any]) -> None:
    if character.finished:
        raise Refusal(
            f"{character.name}'s creation is finished.",
            f"See what can be trained with {command('progress', character.name)}, or a GM can adjust a skill.",
        )


def require_finished(character: Character[Any]) -> None:
    if not character.finished:
        raise Refusal(f"{character.name} is still being created.", f"First: {command('finish', character.name)}")


def evolved(cell: str, value: Character[Any] | None) -> Character[Any]:
    """The character in a cell that an event is about to change."""
    if value is None:
        if cell != PURSE:
            raise Refusal("The character does not exist.", "See who does: rollbook party")
        return Character(PURSE, PURSE, None, finished=True)
    return value


class TableChange(Facts, frozen=True, kw_only=True):
    def cells(self, id: str) -> tuple[str, ...]:
        return (TABLE,)

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.change(value, event)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        raise NotImplementedError


class CharacterChange(Facts, frozen=True, kw_only=True):
    """A change to each of `who`, which maps ids to names. It is the owner's to make unless `needs_gm`."""

    who: dict[str, limits.Name]
    several: ClassVar[bool] = False
    for_purse: ClassVar[bool] = False

    def needs_gm(self) -> str:
        """What about this change only a GM may do, if anything."""
        return ""

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if action := self.needs_gm():
            return gm(world.table, by, action).grants[-1:]
        return owner(world, by, self.who)

    def decide(self, world: World) -> Self:
        if len(self.who) != 1:
            require_cast(len(self.who))
            if not self.several:
                raise Refusal(f"`{self.type}` takes one character.", "Run it once for each.")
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

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.change(rules, value or evolved(cell, value))

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        raise NotImplementedError

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, self.skills_named()

    def skills_named(self) -> Iterable[str]:
        return ()

    @property
    def name(self) -> str:
        return names.listed(self.who.values())
