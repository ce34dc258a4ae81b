"""A character's life in any system: made, finished, renamed, retired."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.nodes import has_dice
from ledger.dice.sources import Dice, require_all_used
from ledger.events.changes import CharacterChange, require_cast, require_creating
from ledger.events.counters import ARMOUR, maximum, readings, with_starts_fixed
from ledger.events.given_values import paper_section
from ledger.events.rolled_values import (
    RolledValues,
    as_expression,
    roll_values,
    rolled_values_text,
    validate_rolled_values,
)
from ledger.facts import Facts, LoggedEvent, World, shared_event
from ledger.limits import Count, Formula, Name, Number
from ledger.log.envelope import digest
from ledger.packs.schema import GAUGES, Gauge, Pack
from ledger.packs.section import Section
from ledger.refusal import Input, Message, Refusal, action
from ledger.rights import require_gm, require_member
from ledger.state import PARTY, PURSE, Character, Condition, Item
from ledger.systems.protocol import unalias
lazy from ledger.events.items import require_sound_items

# Hex digits in a character's id.
ID_LENGTH = 16
# A value that a new NPC is given under one of these names is a counter with no maximum, and not a skill.
STOCKS = (*ARMOUR, "gold")

# Unspent experience, as `Character.earned` holds it.
type Experience = dict[str, dict[str, int]]


def character_name(typed: str) -> str:
    """A new name for a character, tidied for storing."""
    name = names.new_name(typed, "character", ",:=#")
    if names.fold(name) in (PARTY, PURSE):
        raise Refusal(f"'{name}' already means something in commands.", "Choose another name.")
    return name


@lru_cache(maxsize=16)
def _character_ids(event_id: str, count: int) -> tuple[str, ...]:
    """The ids of the characters that an event makes. They come from its id, so no backdated event can claim one."""
    return tuple(digest(f"{event_id}:{index}".encode())[:ID_LENGTH] for index in range(count))


def _counter_typed(rules: Pack, typed: str) -> str | None:
    """The counter that a typed value is for, as both HP and "max HP" are for HP."""
    name = names.fold(unalias(rules, typed)).removeprefix("max ")
    return names.same(name, (*rules.counters, *rules.gauges, *GAUGES, *STOCKS))


def _held_to_least(rules: Pack, typed: str, dice: str) -> str:
    """Dice for a value, which give any counter at least 0, and give at least 1 to one that wounds are taken from."""
    thing = _counter_typed(rules, typed)
    if thing is None:
        return dice
    is_health = thing == "HP" or (rules.damage is not None and thing in rules.damage.losses)
    return f"max({dice},{1 if is_health else 0})"


class Paper(Section, frozen=True, kw_only=True, omit_defaults=True):
    """A character as a TOML file holds it, for moving one into or out of a campaign. Each system adds sections."""

    name: Name = ""
    npc: bool = False
    finished: bool = True
    counters: dict[Name, Number] = {}
    maxima: dict[Name, Count] = {}
    conditions: tuple[Condition, ...] = ()
    items: dict[Name, Item] = {}

    def marks(self) -> tuple[str, ...]:
        """The skills that a pack's checks or actions have marked."""
        return ()


class New(Facts, frozen=True, kw_only=True):
    """Makes one character, or several NPCs that are alike. A system's subclass adds its own inputs as fields."""

    type: ClassVar[str] = "new"

    names: tuple[Name, ...]
    # The id of the member who makes them.
    owner: Name
    npc: bool = False
    # What was asked for: values by name as they were typed, or else the system's `Paper`.
    values: dict[Name, Formula] = {}
    paper: Paper | None = None
    # What each of them starts with, unless they come from paper.
    items: dict[Name, Item] = {}
    # What each NPC rolled for the values that are dice, and whether those were real dice.
    throws: tuple[RolledValues, ...] = ()
    entered: bool = False
    # The rest are derived, and become the `Character` fields of the same names.
    # With `throws` these are the first NPC's, and `evolve` works out each NPC's own.
    sheet: object = None
    finished: bool = False
    tracks: dict[Name, Number] = {}
    maxima: dict[Name, Number] = {}
    earned: dict[Name, dict[Name, Number]] = {}

    def needs_gm(self, rules: Any) -> str | Message:
        """The words that complete "Only a GM may", if the request has one of the system's inputs that need a GM."""
        return ""

    def build(self, rules: Any, values: Mapping[str, str]) -> Any:
        """The system's sheet for the typed values."""
        raise NotImplementedError

    def open_balance(self, rules: Any) -> tuple[Any, Experience]:
        """The system's sheet for `paper`, and the experience that the character brings along."""
        raise NotImplementedError

    def keeps_dice(self, rules: Any, typed: str) -> bool:
        """Whether the sheet holds a value of this name as dice, to be rolled at each check."""
        return False

    def format_needed(self) -> int:
        expressions = filter(None, map(as_expression, self.values.values()))
        if self.throws or self._starting_items():
            return 2
        return max((expression.format for expression in expressions), default=1)

    def _starting_items(self) -> dict[str, Item]:
        return self.paper.items if self.paper else self.items

    def has_real_dice(self) -> bool:
        return self.entered

    def values_to_roll(self, rules: Pack) -> dict[str, str]:
        """An NPC's values that are given as dice, where a number is needed."""
        if not self.npc:
            return {}
        counters = (*rules.counters, *rules.gauges, *GAUGES, *STOCKS)
        to_roll = {}
        for typed, value in self.values.items():
            expression = as_expression(value)
            needs_number = names.same(typed, counters) or not self.keeps_dice(rules, typed)
            if expression and has_dice(expression.node) and needs_number:
                is_whole_text = expression.end == len(value)
                to_roll[typed] = _held_to_least(rules, typed, value) if is_whole_text else value
        return to_roll

    def with_dice(self, rules: Pack, hands: Sequence[Dice]) -> Self:
        """The request with those values rolled, by one hand for each NPC."""
        throws = tuple(roll_values(self.values_to_roll(rules), dice) for dice in hands)
        require_all_used(hands)
        return replace(self, throws=throws)

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if self.npc:
            author = require_gm(world.table, by, "make an NPC")
        elif self.paper and not world.rules.is_as_on_paper():
            author = require_gm(world.table, by, "bring a character in from paper")
        elif deed := self.needs_gm(world.rules):
            author = require_gm(world.table, by, deed)
        else:
            author = require_member(world.table, by)
        if author.id != self.owner:
            raise Refusal("A new character belongs to its maker.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        rules = world.rules
        require_cast(len(self.names))
        if len(self.names) > 1 and not self.npc:
            cure = ("Add ", Input("npc"), ", or leave out ", Input("count"), ".")
            raise Refusal("Only NPCs are made several at a time.", cure)
        tidy_names = tuple(map(character_name, self.names))
        if self.paper:
            decided = self._decide_from_paper(rules, self.paper)
        elif self.throws or self.entered:
            decided = self._decide_from_rolled_values(rules)
        else:
            decided = self._decide_from_values(rules)
        if items := self._starting_items():
            require_sound_items(rules, decided.character("", tidy_names[0], ""), items)
        return replace(decided, names=tidy_names)

    def _decide_from_rolled_values(self, rules: Pack) -> Self:
        if len(self.throws) != len(self.names):
            raise Refusal("It does not have one hand of dice for each NPC.")
        for throws in self.throws:
            validate_rolled_values(self.values_to_roll(rules), throws)
        # Only the first NPC's facts are logged, but working out the others refuses any that the rules do not allow.
        first, *_ = (self._as_rolled(rules, throws) for throws in self.throws)
        return replace(first, values=self.values)

    def _as_rolled(self, rules: Pack, throws: RolledValues) -> Self:
        """The facts for one NPC, with the totals that they rolled in place of the dice."""
        totals = {name: str(outcome.total) for name, outcome in throws.items()}
        return replace(self, values=self.values | totals)._decide_from_values(rules)

    def _decide_from_paper(self, rules: Pack, paper: Paper) -> Self:
        if self.values or self.items or self.throws or self.entered or self.has_system_inputs():
            raise Refusal("A character from paper takes everything from the file.", "Put it in the file.")
        sheet, earned = self.open_balance(rules)
        counters = [*rules.counters, *rules.gauges, *GAUGES, *paper.counters, *paper.maxima]
        tracks = paper_section("counters", paper.counters, counters, "counter")
        maxima = paper_section("maxima", paper.maxima, counters, "counter")
        decided = replace(self, sheet=sheet, earned=earned, finished=paper.finished, tracks=tracks, maxima=maxima)
        if over := decided._counter_over_maximum(rules):
            raise Refusal(f"counters.{over}.", "Raise it in [maxima].")
        if self.sheet is None:
            decided.require_sound_request(rules)
        return decided

    def _counter_over_maximum(self, rules: Pack) -> str:
        """Words about the first counter that starts above its maximum, or nothing if none does.

        It also refuses a sheet for which the formula of a maximum cannot be worked out.
        """
        for name, (_, most) in readings(rules, self.character("", "", "")).items():
            if most is not None and self.tracks.get(name, most) > most:
                return f"{name} is over its maximum of {most}"
        return ""

    def _decide_from_values(self, rules: Pack) -> Self:
        values, tracks, maxima = self._split_off_counters(rules)
        values, earned = self.split_off_experience(rules, values)
        sheet = self.build(rules, values)
        decided = replace(
            self, sheet=sheet, tracks=tracks, maxima=maxima, earned=earned, finished=self.npc or rules.is_as_on_paper()
        )
        if (over := decided._counter_over_maximum(rules)) and rules.gauges:
            raise Refusal(f"{over}.", "Give that or less.")
        if self.sheet is None:
            decided.require_sound_request(rules)
        return decided

    def require_sound_request(self, rules: Any) -> None:
        """Refuse what a new request may not have. A logged event is not held to this, since format 1 allowed it."""
        character = self.character("", "", "")
        things = [thing for typed in self.values if (thing := _counter_typed(rules, typed))]
        if self.finished:
            # No points are left to spend that could raise a maximum which comes from the sheet.
            things += rules.counters
        for thing in things:
            if (maximum(rules, character, thing) or 0) < 0:
                raise Refusal(f"{thing} cannot have a maximum below 0.", "Give 0 or more.")
            least = rules.gauges.get(thing, Gauge()).floor()
            if least is not None and self.tracks.get(thing, least) < least:
                raise Refusal(f"{thing} cannot be below {least}.", "Give that or more.")

    def has_system_inputs(self) -> bool:
        """Whether any field that the system's subclass adds differs from its default."""
        blank = type(self)(names=self.names, owner=self.owner)
        added_fields = (field for field in self.__struct_fields__ if field not in New.__struct_fields__)
        return any(getattr(self, field) != getattr(blank, field) for field in added_fields)

    def _split_off_counters(self, rules: Pack) -> tuple[dict[str, str], dict[str, int], dict[str, int]]:
        """Sort the typed values into those for the sheet, the values of counters, and the maxima of counters.

        Only an NPC, or a character in a game that is `as_on_paper`, can be given counters.
        """
        if not (self.npc or rules.is_as_on_paper()):
            return dict(self.values), {}, {}
        values, tracks, maxima = {}, {}, {}
        for typed, value in self.values.items():
            name = unalias(rules, typed) if rules.gauges else typed
            thing = names.same(name, (*rules.counters, *GAUGES, *rules.gauges, *STOCKS))
            if thing is None or (not self.npc and self.is_maximum_on_sheet(rules, thing)):
                values[typed] = value
            elif self._gives_maximum(rules, thing):
                maxima[thing] = limits.whole_number(value, thing)
            else:
                tracks[thing] = limits.whole_number(value, thing)
        return values, tracks, maxima

    def split_off_experience(self, rules: Any, values: dict[str, str]) -> tuple[dict[str, str], Experience]:
        """The other values, and any experience that was typed among them."""
        return values, {}

    def is_maximum_on_sheet(self, rules: Any, thing: str) -> bool:
        """Whether a counter's maximum is one value of the sheet, which a number typed for the counter then sets."""
        return False

    def _gives_maximum(self, rules: Pack, thing: str) -> bool:
        """Whether a number that is typed for a counter is its maximum, and not where it stands."""
        gauge = rules.gauges.get(thing, Gauge())
        return thing in (*rules.counters, *GAUGES) and (gauge.starts_full() or (gauge.fills and self.npc))

    def cells(self, id: str) -> tuple[str, ...]:
        return _character_ids(id, len(self.names))

    def can_be_deferred(self) -> bool:
        """It need not be moved: no event that its author had not seen can be about these characters."""
        return False

    def character(self, id: str, name: str, grant: str) -> Character[Any]:
        """One of the characters that this event makes. `grant` is the id of the event."""
        conditions, marks = (self.paper.conditions, self.paper.marks()) if self.paper else ((), ())
        made = Character(id, name, self.sheet, self.owner, grant, self.npc, self.finished)
        made = replace(made, tracks=self.tracks, maxima=self.maxima, earned=self.earned)
        return replace(made, conditions=conditions, marks=marks, items=self._starting_items())

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        index = self.cells(event.id).index(cell)
        facts = self._as_rolled(rules, self.throws[index]) if self.throws else self
        character = facts.character(cell, self.names[index], event.id)
        return with_starts_fixed(rules, character) if rules.gauges and character.finished else character

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.cells(id), ()

    def describe(self) -> str:
        if self.paper:
            return f"{names.listed(self.names)} came in from paper, as an opening balance"
        heading = f"New {'NPC' if self.npc else 'character'} {names.listed(self.names)}"
        values = " ".join(f"{name}={value}" for name, value in self.values.items())
        rolled = "".join(
            f"; {name} {rolled_values_text(one)}" for name, one in zip(self.names, self.throws, strict=False)
        )
        carried = names.listed(f"{name} {item.damage or ''}".strip() for name, item in self.items.items())
        return (f"{heading}: {values}{rolled}" if values else heading) + (f", with {carried}" if carried else "")


class Finish(CharacterChange, frozen=True, kw_only=True):
    """Ends a character's creation."""

    type: ClassVar[str] = "finish"
    several: ClassVar[bool] = True

    # Whether to give up any points that are unspent, and how many those came to.
    forfeit: bool = False
    forfeited: Count = 0
    # Where several characters gave up points, how many each did, by id.
    shares: dict[str, Count] = {}

    def format_needed(self) -> int:
        return 2 if len(self.who) > 1 else 1

    def unspent(self, sheet: Any) -> dict[str, int]:
        """The creation points that are left, by the name of their pool."""
        raise NotImplementedError

    def with_points_forfeited(self, sheet: Any) -> Any:
        """The sheet with nothing left to spend."""
        raise NotImplementedError

    def complete(self, world: World, character: Character[Any]) -> Self:
        shares = {who: sum(self.unspent(world.character(who).sheet).values()) for who in self.who if self.forfeit}
        return replace(self, forfeited=sum(shares.values()), shares=shares if len(shares) > 1 else {})

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        if not rules.is_as_on_paper():
            require_creating(character)
        unspent = {pool: points for pool, points in self.unspent(character.sheet).items() if points}
        if unspent and not self.forfeit:
            left = names.listed(f"{points} in {pool}" for pool, points in unspent.items())
            raise Refusal(
                f"{character.name} has points unspent: {left}.",
                ("Spend them, or give them up: ", action("finish", character.name, Input("forfeit"))),
            )
        given_up = self.shares.get(character.id, self.forfeited)
        if sum(unspent.values()) < given_up:
            raise Refusal(f"Some of the {given_up} points that {character.name} gave up were also spent.")
        return replace(character, finished=True, sheet=self.with_points_forfeited(character.sheet))

    def describe(self) -> str:
        verb = "is" if len(self.who) == 1 else "are"
        return f"{self.name} {verb} finished" + (f", forfeiting {self.forfeited} unspent" if self.forfeited else "")


@shared_event
class Rename(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "rename"

    to: Name

    def complete(self, world: World, character: Character[Any]) -> Self:
        return replace(self, to=character_name(self.to))

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        return replace(character, name=self.to)

    def describe(self) -> str:
        return f"{self.name} is now called {self.to}"


@shared_event
class Retire(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "retire"
    several: ClassVar[bool] = True

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        return replace(character, retired=True)

    def describe(self) -> str:
        return f"{self.name} retired"
