"""Counters: hit points, gold, arrows, and anything else that goes up and down."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import evaluate
from ledger.events.changes import CharacterChange, owner
from ledger.facts import World, shared_event
from ledger.limits import Count, Name, Number, Positive
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, command
from ledger.state import Character
from ledger.systems.protocol import system_of

# These are gauges wherever a character has a value, or an NPC is given one, by that name.
GAUGES = ("HP", "SP", "MP")


def formulas(rules: Pack, character: Character[Any]) -> dict[str, str]:
    """How the sheet gives the maximum of each counter that it does."""
    if character.sheet is None:
        return {}
    values = system_of(rules).variables(rules, character.sheet)
    return {thing: thing for thing in GAUGES if thing in values} | rules.counters


def has_maximum(rules: Pack, character: Character[Any], thing: str) -> bool:
    if thing in character.maxima or (thing in rules.counters and character.sheet is not None):
        return True
    return thing in GAUGES and thing in formulas(rules, character)


def maximum(rules: Pack, character: Character[Any], thing: str) -> int | None:
    if thing in character.maxima or not has_maximum(rules, character, thing):
        return character.maxima.get(thing)
    return evaluate(formulas(rules, character)[thing], system_of(rules).variables(rules, character.sheet))


def reading(rules: Pack, character: Character[Any], thing: str) -> int:
    most = maximum(rules, character, thing)
    if most is None:
        return character.tracks.get(thing, 0)
    return min(most, character.tracks.get(thing, most + character.wear.get(thing, 0)))


def counter_names(rules: Pack, character: Character[Any]) -> list[str]:
    return list(dict.fromkeys((*formulas(rules, character), *character.maxima, *character.tracks)))


def readings(rules: Pack, character: Character[Any]) -> dict[str, tuple[int, int | None]]:
    """Each counter's value and maximum."""
    return {
        thing: (reading(rules, character, thing), maximum(rules, character, thing))
        for thing in counter_names(rules, character)
    }


def _worn(character: Character[Any], thing: str, wear: int) -> Character[Any]:
    tracks = character.tracks
    if thing in tracks:
        tracks = {other: value for other, value in tracks.items() if other != thing}
    return replace(character, tracks=tracks, wear=character.wear | {thing: limits.bounded(min(0, wear), thing)})


def moved(rules: Pack, character: Character[Any], thing: str, amount: int) -> Character[Any]:
    """The character with a counter moved, as far as its maximum allows."""
    if not has_maximum(rules, character, thing):
        value = limits.bounded(character.tracks.get(thing, 0) + amount, thing)
        return replace(character, tracks=character.tracks | {thing: value})
    wear = character.wear.get(thing, 0)
    if thing in character.tracks:
        wear = reading(rules, character, thing) - (maximum(rules, character, thing) or 0)
    return _worn(character, thing, wear + amount)


def _require_stock(character: Character[Any], thing: str, held: int, amount: int) -> None:
    if held < amount:
        raise Refusal(
            f"{character.name} has {held} {thing}, not {amount}.",
            f"For a debt, set it outright: {command('track', character.name, f'{thing}={held - amount}')}",
        )


def _known(world: World, who: Iterable[str]) -> list[str]:
    return [thing for one in who for thing in counter_names(world.rules, world.character(one))]


@shared_event
class Track(CharacterChange, frozen=True, kw_only=True):
    """Moves a counter by `amount`, sets it `to` a value with perhaps a maximum (`of`), or fills it."""

    type: ClassVar[str] = "track"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    thing: Name
    amount: Number = 0
    to: Number | None = None
    of: Count | None = None
    full: bool = False
    new: bool = False

    def complete(self, world: World, character: Character[Any]) -> Self:
        if bool(self.amount) + (self.to is not None) + self.full != 1 or (self.of is not None and self.to is None):
            raise Refusal("That changes nothing.", "Give +N, -N, full, or THING=N.")
        if not self.new and (self.thing in character.tracks or has_maximum(world.rules, character, self.thing)):
            return self
        known = _known(world, self.who)
        thing = names.same(self.thing, known) if self.new else names.find(self.thing, known, "counter")
        if thing is None and not self.new and (close := names.near(self.thing, known)):
            raise Refusal(
                f"{self.name} has no counter '{self.thing}'.",
                f"Did you mean {names.listed(close, 'or')}? If it really is a new one, add --new.",
            )
        return replace(self, thing=thing or names.new_name(self.thing, "counter"), new=thing is None)

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        thing = self.thing
        if self.amount:
            held = character.tracks.get(thing, 0)
            if self.amount < 0 <= held and not has_maximum(rules, character, thing):
                _require_stock(character, thing, held, -self.amount)
            return moved(rules, character, thing, self.amount)
        if self.of is not None:
            character = replace(character, maxima=character.maxima | {thing: self.of})
        most = maximum(rules, character, thing)
        if self.to is None:
            if most is None:
                cure = f"Give it one: {command('track', character.name, f'{thing}=10/10')}"
                raise Refusal(f"{character.name}'s {thing} has no maximum.", cure)
            return _worn(character, thing, 0)
        if most is not None and self.to > most:
            cure = f"Raise that too: {command('track', character.name, f'{thing}={self.to}/{self.to}')}"
            raise Refusal(f"{character.name}'s {thing} has a maximum of {most}.", cure)
        if most is None:
            return replace(character, tracks=character.tracks | {thing: self.to})
        return _worn(character, thing, self.to - most)

    def describe(self) -> str:
        if self.amount:
            return f"{self.name}: {self.thing} {self.amount:+}"
        level = "full" if self.full else f"{self.to}" + ("" if self.of is None else f"/{self.of}")
        return f"{self.name}: {self.thing} set to {level}"


@shared_event
class Give(CharacterChange, frozen=True, kw_only=True):
    """`who` is the giver and the taker."""

    type: ClassVar[str] = "give"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    giver: Name
    thing: Name
    amount: Positive

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return owner(world, by, (self.giver,))

    def complete(self, world: World, character: Character[Any]) -> Self:
        if len(self.who) != 2 or self.giver not in self.who:
            raise Refusal("Giving takes a giver and someone else.", "Name two different characters.")
        known = _known(world, (self.giver,))
        return replace(self, thing=names.match(self.thing, known, f"counter of {self.who[self.giver]}'s called"))

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        if character.id == self.giver:
            _require_stock(character, self.thing, reading(rules, character, self.thing), self.amount)
            return moved(rules, character, self.thing, -self.amount)
        thing = self.thing
        if thing not in character.tracks:
            thing = names.same(thing, counter_names(rules, character)) or thing
        most = maximum(rules, character, thing)
        if most is not None and (room := most - reading(rules, character, thing)) < self.amount:
            raise Refusal(f"{character.name} has room for {room} {thing}, not {self.amount}.", "Give less.")
        return moved(rules, character, thing, self.amount)

    def describe(self) -> str:
        taker = names.listed(name for who, name in self.who.items() if who != self.giver)
        return f"{self.who.get(self.giver, '')} gave {self.amount} {self.thing} to {taker}"
