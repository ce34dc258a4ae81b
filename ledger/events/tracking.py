"""The events that change counters: one by a number, several at once or by dice, and dropping one."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Literal, Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate, validate_expression
from ledger.dice.nodes import Operation
from ledger.dice.notation import parse, parse_start
from ledger.dice.sources import Dice
from ledger.events.changes import CharacterChange, character_in_cell, names_by_id
from ledger.events.counters import (
    as_spelled_by,
    changed_by,
    counter_names,
    counters_of,
    formulas,
    gauge_of,
    has_maximum,
    is_stock,
    maximum,
    reading,
    with_value,
    without_value,
)
from ledger.events.given_values import require_once
from ledger.events.rolls import AnyMod, Outcome, RollPart, SharedRoll, faces_text, with_mods
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Count, Formula, Name, Number
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action
from ledger.state import Character


@shared_event
class Track(CharacterChange, frozen=True, kw_only=True):
    """Changes a counter in one of three ways: moves it by `amount`, sets it `to` a value, or makes it `full`."""

    type: ClassVar[str] = "track"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    thing: Name
    amount: Number = 0
    to: Number | None = None
    # A new maximum, which can only come with `to`.
    of: Count | None = None
    full: bool = False
    # In a request: make a new counter, even if its name is like another's. In the log: whether it did.
    new: bool = False

    def complete(self, world: World, character: Character[Any]) -> Self:
        if self.to is not None:
            is_one_change = not self.amount and not self.full
        elif self.full:
            is_one_change = not self.amount and self.of is None
        else:
            is_one_change = self.amount != 0 and self.of is None
        if not is_one_change:
            raise Refusal("That changes nothing.", "Give +N, -N, full, or THING=N.")
        if not self.new and (self.thing in character.tracks or has_maximum(world.rules, character, self.thing)):
            return self
        existing = self._existing_counter(world)
        return replace(self, thing=existing or names.new_name(self.thing, "counter"), new=existing is None)

    def _existing_counter(self, world: World) -> str | None:
        """The counter that `thing` means, or None for a new one. Refuses what looks like a misspelling."""
        known = counters_of(world, self.who)
        if self.new:
            return names.same(self.thing, known)
        existing = names.find_loosely(self.thing, known, "counter")
        if existing is None and self.amount < 0:
            cure = "" if known else "A counter starts when something is added to it."
            raise names.unknown(self.thing, known, f"counter of {self.name}'s called", cure)
        if existing is None and (close := names.misspellings(self.thing, known)):
            raise Refusal(
                f"{self.name} has no counter '{self.thing}'.",
                (f"Did you mean {names.listed(close, 'or')}? If it really is a new one, add ", Input("new"), "."),
            )
        return existing

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        thing = as_spelled_by(rules, character, self.thing) if rules.revision >= 2 else self.thing
        if self.amount:
            return changed_by(rules, character, thing, self.amount)
        if self.of is not None:
            character = replace(character, maxima=character.maxima | {thing: self.of})
        most = maximum(rules, character, thing)
        if self.to is None:
            if most is None:
                cure = ("Give it one: ", action("track", character.name, f"{thing}=10/10"))
                raise Refusal(f"{character.name}'s {thing} has no maximum.", cure)
            return with_value(rules, character, thing, most)
        if most is not None and self.to > most:
            cure = ("Raise that too: ", action("track", character.name, f"{thing}={self.to}/{self.to}"))
            raise Refusal(f"{character.name}'s {thing} has a maximum of {most}.", cure)
        gauge = gauge_of(rules, character, thing)
        if gauge and (least := gauge.floor()) is not None and self.to < least:
            raise Refusal(f"{thing} goes no lower than {least}.", "Give that or more.")
        return with_value(rules, character, thing, self.to)

    def change_text(self) -> str:
        if self.full:
            return f"{self.thing} set to full"
        if self.to is None:
            return f"{self.thing} {self.amount:+}"
        return f"{self.thing} set to {self.to}" + ("" if self.of is None else f"/{self.of}")

    def describe(self) -> str:
        return f"{self.name}: {self.change_text()}"


class CounterChange(RollPart, frozen=True):
    """What happens to one counter. Up to `new`, the fields are those of `Track`."""

    thing: Name
    amount: Number = 0
    to: Number | None = None
    of: Count | None = None
    full: bool = False
    new: bool = False
    # In place of those, dice whose total is added to the counter, taken from it, or becomes its value.
    dice: Formula | None = None
    sign: Literal["+", "-", "="] = "+"

    def with_total(self, total: int) -> Self:
        """The change that its dice come to. A loss never becomes a gain, nor a gain a loss."""
        if self.sign == "=":
            return replace(self, dice=None, sign="+", to=total)
        return replace(self, dice=None, sign="+", amount=max(0, total) if self.sign == "+" else -max(0, total))

    def as_track(self, who: dict[str, str]) -> Track:
        return Track(
            who=who, thing=self.thing, amount=self.amount, to=self.to, of=self.of, full=self.full, new=self.new
        )

    def text(self) -> str:
        if self.dice is None:
            return self.as_track({}).change_text()
        amount = f"({self.dice})" if isinstance(parse(self.dice), Operation) else self.dice
        return f"{self.thing} set to {self.dice}" if self.sign == "=" else f"{self.thing} {self.sign}{amount}"


def _decided(world: World, who: dict[str, str], changes: Iterable[CounterChange]) -> tuple[CounterChange, ...]:
    """The changes with their counters' names and `new` filled in, as a `Track` of each would have them."""
    decided: dict[str, CounterChange] = {}
    for change in changes:
        if change.dice:
            validate_expression(change.dice)
            if change != CounterChange(change.thing, new=change.new, dice=change.dice, sign=change.sign):
                raise Refusal("A counter changes by dice or by a number, not both.")
        # Any total will do to find the counter.
        track = (change.with_total(1) if change.dice else change).as_track(who).decide(world)
        require_once(names.same(track.thing, decided) or track.thing, decided)
        decided[track.thing] = replace(change, thing=track.thing, new=track.new)
    return tuple(decided.values())


def _within_bounds(rules: Pack, character: Character[Any], change: CounterChange) -> CounterChange:
    """A rolled change, cut down to what the counter allows. Refusing it instead would waste a roll already made."""
    thing = names.same(change.thing, counter_names(rules, character)) or change.thing
    if change.to is not None:
        return replace(change, to=reading(rules, with_value(rules, character, thing, change.to), thing))
    stock = reading(rules, character, thing)
    return replace(change, amount=max(change.amount, -stock)) if is_stock(rules, character, thing) else change


def _changed(rules: Pack, character: Character[Any], changes: Iterable[CounterChange]) -> Character[Any]:
    for change in changes:
        # Dice may have come to 0.
        if change.amount or change.full or change.to is not None:
            character = change.as_track({}).change(rules, character)
    return character


@shared_event
class Tracks(CharacterChange, frozen=True, kw_only=True):
    """Several counters change, for each of `who`."""

    type: ClassVar[str] = "tracks"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    changes: tuple[CounterChange, ...]

    def format_needed(self) -> int:
        return 2

    def complete(self, world: World, character: Character[Any]) -> Self:
        if not self.changes or any(change.dice for change in self.changes):
            raise Refusal("This event changes counters by numbers.")
        return replace(self, changes=_decided(world, self.who, self.changes))

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        return _changed(rules, character, self.changes)

    def describe(self) -> str:
        return f"{self.name}: {', '.join(change.text() for change in self.changes)}"


@shared_event
class DropCounter(CharacterChange, frozen=True, kw_only=True):
    """Takes a counter off the sheet, whatever it stands at."""

    type: ClassVar[str] = "drop"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    thing: Name

    def format_needed(self) -> int:
        return 2

    def complete(self, world: World, character: Character[Any]) -> Self:
        known = counters_of(world, self.who)
        return replace(self, thing=names.match_loosely(self.thing, known, f"counter of {self.name}'s called"))

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        thing = as_spelled_by(rules, character, self.thing)
        if thing in formulas(rules, character):
            raise Refusal(f"{character.name}'s {thing} comes from the sheet, so it stays.", "Set it instead.")
        maxima = {other: most for other, most in character.maxima.items() if other != thing}
        return replace(without_value(character, thing), maxima=maxima)

    def describe(self) -> str:
        return f"{self.name}: {self.thing} is no longer counted"


@shared_event
class TrackDice(SharedRoll, frozen=True, kw_only=True):
    """Counters change, at least one of them by dice. Those are rolled once, for all of `who`.

    The outcome's effects are the totals, by counter.
    """

    type: ClassVar[str] = "track-dice"

    changes: tuple[CounterChange, ...]

    def format_needed(self) -> int:
        return 2

    def decide(self, world: World) -> Self:
        if not self._expressions():
            raise Refusal("This event changes a counter by dice.")
        who = names_by_id(world, self.who)
        return replace(self, who=who, changes=_decided(world, who, self.changes))

    def _expressions(self) -> dict[str, str]:
        return {change.thing: change.dice for change in self.changes if change.dice}

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        if len(self._expressions()) > 1:
            raise Refusal("That rolled for several counters, so a modifier fits no one of them.", "Undo it instead.")
        changes = (replace(one, dice=with_mods(one.dice, mods, clear)) if one.dice else one for one in self.changes)
        return replace(self, changes=tuple(changes))

    def resolve(self, rules: Pack, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        totals = {thing: evaluate(dice, dice=hands[0]) for thing, dice in self._expressions().items()}
        return (Outcome(*hands[0].take(), sum(totals.values()), effects=totals),)

    def as_rolled(self) -> list[CounterChange]:
        totals = self.rolled[0].effects
        return [change.with_total(totals[change.thing]) if change.dice else change for change in self.changes]

    def evolve(self, cell: str, value: Character[Any] | None, rules: Pack, event: LoggedEvent) -> Character[Any]:
        character = character_in_cell(cell, value)
        for change, rolled in zip(self.changes, self.as_rolled(), strict=True):
            allowed = _within_bounds(rules, character, rolled) if change.dice else rolled
            character = _changed(rules, character, [allowed])
        return character

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {"expression": ", ".join(self._expressions().values()), "totals": self.rolled[0].effects}

    def heading(self, index: int) -> str:
        return self.intent()

    def working(self, index: int) -> str:
        return faces_text(self.rolled[0].dice)

    def verdict(self, index: int) -> str:
        return ", ".join(change.text() for change in self.as_rolled())

    def explanations(self) -> Iterable[str]:
        return (reading for dice in self._expressions().values() for reading in parse_start(dice).readings)

    def intent(self) -> str:
        return f"{names.listed(self.who.values())} {', '.join(change.text() for change in self.changes)}"
