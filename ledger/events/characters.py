"""A character's life in any system: made, finished, adjusted, renamed, retired."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Self, TypeVar

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import CharacterChange, require_cast, require_creating
from ledger.events.counters import GAUGES, readings
from ledger.facts import Facts, LoggedEvent, World, shared_event
from ledger.limits import Count, Formula, Name, Number
from ledger.log.envelope import digest
from ledger.packs.schema import Section, at_key
from ledger.refusal import Message, Refusal, command
from ledger.rights import gm, member
from ledger.state import PARTY, PURSE, Character, Condition
from ledger.systems.protocol import unalias

V = TypeVar("V")
ID_LENGTH = 16
# Given to an NPC, these are counters and not skills.
STOCKS = ("armour", "armor", "gold")


def character_name(typed: str) -> str:
    name = names.new_name(typed, "character", ",:=#")
    if names.fold(name) in (PARTY, PURSE):
        raise Refusal(f"'{name}' already means something in commands.", "Choose another name.")
    return name


@lru_cache(maxsize=16)
def _ids(event: str, count: int) -> tuple[str, ...]:
    """Taken from the event's own id, so that no backdated event can claim the same one."""
    return tuple(digest(f"{event}:{index}".encode())[:ID_LENGTH] for index in range(count))


class Paper(Section, frozen=True, kw_only=True, omit_defaults=True):
    """A character as it stands on paper. Each system adds its own sections."""

    name: Name = ""
    npc: bool = False
    finished: bool = True
    counters: dict[Name, Number] = {}
    maxima: dict[Name, Count] = {}
    conditions: tuple[Condition, ...] = ()


class New(Facts, frozen=True, kw_only=True):
    """One character, or several alike. `values` is what was typed, and `sheet` what it came to."""

    type: ClassVar[str] = "new"

    names: tuple[Name, ...]
    owner: Name
    npc: bool = False
    values: dict[Name, Formula] = {}
    paper: Any = None
    sheet: Any = None
    finished: bool = False
    tracks: dict[Name, Number] = {}
    maxima: dict[Name, Number] = {}
    earned: dict[Name, dict[Name, Number]] = {}

    def needs_gm(self, rules: Any) -> str:
        """Which of the system's options, if any, only a GM may give."""
        return ""

    def build(self, rules: Any, values: Mapping[str, str]) -> Any:
        """The system's sheet for what was typed."""
        raise NotImplementedError

    def open_balance(self, rules: Any) -> tuple[Any, dict[str, dict[str, int]]]:
        """The system's sheet, and the experience so far, for `paper`."""
        raise NotImplementedError

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        action = "make an NPC" if self.npc else "bring a character in from paper" if self.paper else ""
        action = action or self.needs_gm(world.rules)
        author = gm(world.table, by, action) if action else member(world.table, by)
        if author.id != self.owner:
            raise Refusal("A new character belongs to its maker.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        rules = world.rules
        require_cast(len(self.names))
        if len(self.names) > 1 and not self.npc:
            raise Refusal("Only NPCs are made several at a time.", "Add --npc, or leave out --count.")
        new = replace(self, names=tuple(map(character_name, self.names)))
        if self.paper:
            if self.values or replace(self, **self._blank_options()) != self:
                raise Refusal("A character from paper takes everything from the file.", "Put it in the file.")
            sheet, earned = self.open_balance(rules)
            counters = [*rules.counters, *GAUGES, *self.paper.counters, *self.paper.maxima]
            tracks = keyed("counters", self.paper.counters, counters, "counter")
            maxima = keyed("maxima", self.paper.maxima, counters, "counter")
            new = replace(new, sheet=sheet, earned=earned, finished=self.paper.finished, tracks=tracks, maxima=maxima)
            for name, (_, most) in readings(rules, new.character("", "", "")).items():
                if most is not None and tracks.get(name, most) > most:
                    raise Refusal(f"counters.{name} is over its maximum of {most}.", "Raise it in [maxima].")
            return new
        values, tracks, maxima = self._sort_values(rules)
        sheet = self.build(rules, values)
        new = replace(new, sheet=sheet, tracks=tracks, maxima=maxima, earned={}, finished=self.npc)
        readings(rules, new.character("", "", ""))
        return new

    def _blank_options(self) -> dict[str, Any]:
        blank = type(self)(names=self.names, owner=self.owner)
        return {name: getattr(blank, name) for name in self.__struct_fields__ if name not in New.__struct_fields__}

    def _sort_values(self, rules: Any) -> tuple[dict[str, str], dict[str, int], dict[str, int]]:
        values, tracks, maxima = {}, {}, {}
        for typed, value in self.values.items():
            if self.npc and (gauge := names.same(typed, (*rules.counters, *GAUGES))):
                maxima[gauge] = limits.whole_number(value, gauge)
            elif self.npc and (stock := names.same(typed, STOCKS)):
                tracks[stock] = limits.whole_number(value, stock)
            else:
                values[typed] = value
        return values, tracks, maxima

    def cells(self, id: str) -> tuple[str, ...]:
        return _ids(id, len(self.names))

    def character(self, id: str, name: str, grant: str) -> Character[Any]:
        conditions = self.paper.conditions if self.paper else ()
        made = Character(id, name, self.sheet, self.owner, grant, self.npc, self.finished)
        return replace(made, tracks=self.tracks, maxima=self.maxima, earned=self.earned, conditions=conditions)

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        return self.character(cell, self.names[self.cells(event.id).index(cell)], event.id)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.cells(id), ()

    def describe(self) -> str:
        if self.paper:
            return f"{self.names[0]} came in from paper, as an opening balance"
        typed = " ".join(f"{name}={value}" for name, value in self.values.items())
        return f"New {'NPC' if self.npc else 'character'} {names.listed(self.names)}" + (f": {typed}" if typed else "")


def numbers(values: Mapping[str, str]) -> dict[str, int]:
    return {name: limits.whole_number(value, name) for name, value in values.items()}


def require_once(name: str, seen: Iterable[str]) -> None:
    if name in seen:
        raise Refusal(f"{name} is given twice.", "Give it once.")


def spelled(typed: Mapping[str, V], name_of: Callable[[str], str]) -> dict[str, V]:
    """Typed values under the names that their keys mean."""
    found: dict[str, V] = {}
    for key, value in typed.items():
        require_once(name := name_of(key), found)
        found[name] = value
    return found


def keyed(
    section: str, typed: Mapping[str, V], known: Collection[str], what: str, cure: str | Message = ()
) -> dict[str, V]:
    """A section of a paper sheet, with each key spelled as the rules spell it."""

    def name_of(key: str) -> str:
        if (name := names.same(key, known)) is None:
            raise at_key(f"{section}.{key}", names.unknown(key, known, what, cure))
        return name

    return spelled(typed, name_of)


def own_skill(typed: str, known: Iterable[str]) -> str:
    """The name of a skill that no list has, unless it looks like a slip for one that a list does."""
    if close := names.near(typed, known, 0.8):
        raise Refusal(f"There is no '{typed}'.", f"Did you mean {names.listed(close, 'or')}?")
    return names.new_name(typed, "skill")


class Finish(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "finish"

    forfeit: bool = False
    forfeited: Count = 0

    def unspent(self, sheet: Any) -> dict[str, int]:
        raise NotImplementedError

    def closed(self, sheet: Any) -> Any:
        """The sheet with nothing left to spend."""
        raise NotImplementedError

    def complete(self, world: World, character: Character[Any]) -> Self:
        return replace(self, forfeited=sum(self.unspent(character.sheet).values()) if self.forfeit else 0)

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        require_creating(character)
        unspent = {pool: points for pool, points in self.unspent(character.sheet).items() if points}
        if unspent and not self.forfeit:
            left = names.listed(f"{points} in {pool}" for pool, points in unspent.items())
            raise Refusal(
                f"{character.name} has points unspent: {left}.",
                f"Spend them, or give them up: {command('finish', character.name, '--forfeit')}",
            )
        if sum(unspent.values()) < self.forfeited:
            raise Refusal(f"Some of the {self.forfeited} points that {character.name} gave up were also spent.")
        return replace(character, finished=True, sheet=self.closed(character.sheet))

    def describe(self) -> str:
        return f"{self.name} is finished" + (f", forfeiting {self.forfeited} unspent" if self.forfeited else "")


class Adjust(CharacterChange, frozen=True, kw_only=True):
    """The GM's word on a number. `kind` is the part of the sheet that `target` is in."""

    type: ClassVar[str] = "adjust"

    target: Name
    kind: Name = ""
    amount: Number

    def targets(self, rules: Any, character: Character[Any]) -> dict[str, str]:
        """What can be adjusted, and the kind of each."""
        raise NotImplementedError

    def needs_gm(self) -> str:
        return "adjust a sheet"

    def complete(self, world: World, character: Character[Any]) -> Self:
        targets = self.targets(world.rules, character)
        typed = self.target if self.target in targets else unalias(world.rules, self.target)
        target = names.match(typed, targets, "number to adjust called", "Counters change with `rollbook track`.")
        adjust = replace(self, target=target, kind=targets[target])
        if not self.amount and not adjust.may_be_zero():
            raise Refusal("An adjustment of 0 changes nothing.", "Give the change, like +1 or -2.")
        return adjust

    def may_be_zero(self) -> bool:
        return False

    def at_least_zero(self, value: int) -> int:
        if value + self.amount < 0:
            raise Refusal(f"{self.target} is {value}, and cannot go below 0.", f"Take at most {value}.")
        return value + self.amount

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        return f"GM's adjustment: {self.name}'s {self.target} {self.amount:+}"


@shared_event
class Rename(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "rename"

    to: Name

    def complete(self, world: World, character: Character[Any]) -> Self:
        return replace(self, to=character_name(self.to))

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        return replace(character, name=self.to)

    def describe(self) -> str:
        return f"{self.name} is now called {self.to}"


@shared_event
class Retire(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "retire"
    several: ClassVar[bool] = True

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        return replace(character, retired=True)

    def describe(self) -> str:
        return f"{self.name} retired"
