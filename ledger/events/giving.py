"""Giving counters and items. Each of these events takes effect for all of its characters, or for none."""

from collections.abc import Collection, Iterator
from itertools import count
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import CharacterChange, require_owner
from ledger.events.counters import (
    ARMOUR,
    LEAD,
    as_spelled_by,
    counters_of,
    gauge_of,
    moved,
    reading,
    readings,
    require_stock,
    room_for,
)
from ledger.events.items import spent, with_item
from ledger.facts import World, shared_event
from ledger.limits import Name, Number, Positive
from ledger.packs.schema import Gauge, Pack
from ledger.refusal import Refusal, action
from ledger.state import Character, Item

# Counters that describe a character, and are not things that can be looted.
_NOT_LOOT = (*ARMOUR, LEAD)


def thing_named(world: World, holders: Collection[str], typed: str) -> str:
    """The counter or item that a typed name means, among those of the characters with the ids in `holders`."""
    people = list(map(world.character, holders))
    known = [*counters_of(world, holders), *(name for one in people for name in one.items)]
    return names.match_loosely(typed, known, f"counter or item of {names.listed(one.name for one in people)}'s called")


def _moved_within_bounds(rules: Pack, character: Character[Any], thing: str, amount: int) -> Character[Any]:
    thing = as_spelled_by(rules, character, thing)
    if amount < 0:
        require_stock(character, thing, reading(rules, character, thing), -amount)
    elif (room := room_for(rules, character, thing)) < amount:
        raise Refusal(f"{character.name} has room for {room} {thing}, not {amount}.", "Give less.")
    after = moved(rules, character, thing, amount)
    if amount > 0 and (gauge := gauge_of(rules, character, thing)):
        _require_gain(rules, character, after, thing, gauge)
    return after


def _require_gain(rules: Pack, before: Character[Any], after: Character[Any], thing: str, gauge: Gauge) -> None:
    """Refuse a gift that would be lost, because the gauge does not stack or its `while` does not hold."""
    held = reading(rules, before, thing)
    if reading(rules, after, thing) > held:
        return
    if gauge.stacks or not held:
        raise Refusal(f"{before.name} cannot gain {thing} now.", "Give it to someone else.")
    cure = f"Give more than {held}, or give it to someone else."
    raise Refusal(f"{before.name} has {held} {thing} already, and {thing} does not stack.", cure)


@shared_event
class Give(CharacterChange, frozen=True, kw_only=True):
    """Moves some of a counter from one character to another. `who` has both, and `giver` is the id of one."""

    type: ClassVar[str] = "give"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    giver: Name
    thing: Name
    amount: Positive

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_owner(world, by, (self.giver,))

    def complete(self, world: World, character: Character[Any]) -> Self:
        if len(self.who) != 2 or self.giver not in self.who:
            raise Refusal("Giving takes a giver and someone else.", "Name two different characters.")
        known = counters_of(world, (self.giver,))
        return replace(
            self, thing=names.match_loosely(self.thing, known, f"counter of {self.who[self.giver]}'s called")
        )

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [self.cells(id)]

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        amount = -self.amount if character.id == self.giver else self.amount
        return _moved_within_bounds(rules, character, self.thing, amount)

    def describe(self) -> str:
        taker = names.listed(name for who, name in self.who.items() if who != self.giver)
        return f"{self.who.get(self.giver, '')} gave {self.amount} {self.thing} to {taker}"


class Share(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How much of one thing one character gains, or loses if it is negative."""

    who: Name
    thing: Name
    amount: Number
    # For an item, one of them. A counter has None.
    item: Item | None = None

    def applied(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        if self.item is None:
            return _moved_within_bounds(rules, character, self.thing, self.amount)
        held = character.items.get(self.thing)
        if held and _kind_of(held) != _kind_of(self.item):
            raise Refusal(f"{character.name}'s {self.thing} is not the same as the one that changed hands.")
        if self.amount < 0:
            require_stock(character, self.thing, held.count if held else 0, -self.amount)
            return spent(rules, character, self.thing, -self.amount)
        return with_item(character, self.thing, held or self.item, self.amount + (held.count if held else 0))


def _kind_of(item: Item) -> Item:
    """Items of one name can be counted together only if this is the same for them."""
    return replace(item, count=1, stowed=False)


class _Pile(Struct):
    """All that is on offer of one counter, or of one kind of item."""

    thing: str
    item: Item | None
    # What each giver puts in, by their id.
    offers: dict[str, int] = {}


@shared_event
class Transfer(CharacterChange, frozen=True, kw_only=True):
    """The `givers` pool something, and the `takers` split it evenly. What is left over stays where it was."""

    type: ClassVar[str] = "transfer"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    # These are ids from `who`. Someone who is in both keeps a share.
    givers: tuple[Name, ...]
    takers: tuple[Name, ...]
    # A counter or an item. If it is empty, it is every item and every stock.
    thing: Name = ""
    # How much each giver puts in. With None it is all that they have.
    amount: Positive | None = None
    shares: tuple[Share, ...] = ()

    def format_needed(self) -> int:
        return 2

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_owner(world, by, self.givers)

    def complete(self, world: World, character: Character[Any]) -> Self:
        givers, takers = tuple(dict.fromkeys(self.givers)), tuple(dict.fromkeys(self.takers))
        if not (givers and takers) or len(self.who) < 2 or {*givers, *takers} != self.who.keys():
            raise Refusal("Giving takes a giver and someone else.", "Name two different characters.")
        people = {who: world.character(who) for who in self.who}
        transfer = replace(self, givers=givers, takers=takers)
        if self.thing:
            transfer = replace(transfer, thing=thing_named(world, self.givers, self.thing))
        shares, piles = [], transfer._piles(world.rules, people)
        for pile in piles:
            # Each share is applied at once, so that a later pile finds the names that this one took.
            for share in transfer._split(world.rules, people, pile):
                people[share.who] = share.applied(world.rules, people[share.who])
                shares.append(share)
        if not shares:
            raise transfer._nothing_moves(piles)
        return replace(transfer, shares=tuple(shares))

    def left_over(self, world: World) -> list[str]:
        """What the givers still have because it could not be split evenly. `world` is from after the transfer."""
        givers = tuple(who for who in self.givers if who not in self.takers and self.amount is None)
        piles = replace(self, givers=givers)._piles(world.rules, {who: world.character(who) for who in givers})
        return [f"{sum(pile.offers.values())} {pile.thing}" for pile in piles]

    def _nothing_moves(self, piles: list[_Pile]) -> Refusal:
        if piles:
            return Refusal("There is too little for everyone to get some, or they have no room.", "Give it to fewer.")
        cause = f"There is no {self.thing or 'item or stock'} to take from {self._names(self.givers)}."
        return Refusal(cause, ("See who has what: ", action("party")))

    def _piles(self, rules: Pack, people: dict[str, Character[Any]]) -> list[_Pile]:
        piles: dict[tuple[str, Item | None], _Pile] = {}
        for giver in map(people.__getitem__, self.givers):
            holdings = list(self._holdings(rules, giver))
            if self.amount:
                # Of a counter and an item with one name, it is the counter that is meant.
                holdings = holdings[:1]
                require_stock(giver, self.thing, sum(held for _, _, held in holdings), self.amount)
            for thing, item, held in holdings:
                pile = piles.setdefault((names.fold(thing), item), _Pile(thing, item))
                pile.offers[giver.id] = self.amount or held
        return list(piles.values())

    def _holdings(self, rules: Pack, giver: Character[Any]) -> Iterator[tuple[str, Item | None, int]]:
        """Each thing of a giver's that `thing` asks for: its name, its kind if it is an item, and its amount."""
        wanted = names.fold(self.thing)
        for thing, (value, most) in readings(rules, giver).items():
            is_loot = most is None and rules.gauges.get(thing, Gauge()).stacks and names.fold(thing) not in _NOT_LOOT
            if value > 0 and (names.fold(thing) == wanted if wanted else is_loot):
                yield thing, None, value
        for name, item in giver.items.items():
            if wanted in ("", names.fold(name)):
                yield name, _kind_of(item), item.count

    def _split(self, rules: Pack, people: dict[str, Character[Any]], pile: _Pile) -> Iterator[Share]:
        """Each taker gets an even part, or as much of it as they have room for. The givers pay for that in turn."""
        each = sum(pile.offers.values()) // len(self.takers)
        changes = dict.fromkeys(self.givers, 0) | dict.fromkeys(self.takers, each)
        if pile.item is None and self.amount is None:
            for who in self.takers:
                room = room_for(rules, people[who], as_spelled_by(rules, people[who], pile.thing))
                changes[who] = min(each, room + pile.offers.get(who, 0))
        owed = sum(changes.values())
        for who, offer in pile.offers.items():
            paid = min(offer, owed)
            changes[who], owed = changes[who] - paid, owed - paid
        for who, amount in changes.items():
            if amount and pile.item is None:
                yield Share(who, pile.thing, amount)
            elif amount and pile.item:
                item = replace(pile.item, stowed=amount > 0 and self._is_stowed(people[who], pile.item))
                yield Share(who, _name_for(people[who], pile.thing, pile.item), amount, item)

    def _is_stowed(self, taker: Character[Any], item: Item) -> bool:
        """Armour is put on only if it was given by name, to someone who wears none."""
        wears_armour = any(held.armour and not held.stowed for held in taker.items.values())
        return bool(item.armour) and (wears_armour or not self.thing)

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [self.cells(id)]

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        for share in self.shares:
            if share.who == character.id:
                character = share.applied(rules, character)
        return character

    def _names(self, ids: tuple[str, ...]) -> str:
        return names.listed(self.who[who] for who in ids)

    def describe(self) -> str:
        gains: dict[str, list[str]] = {}
        for share in self.shares:
            if share.amount > 0:
                gains.setdefault(share.who, []).append(f"{share.amount} {share.thing}")
        takers: dict[str, list[str]] = {}
        for who, things in gains.items():
            takers.setdefault(names.listed(things), []).append(who)
        clauses = [
            f"{things}{' each' if len(ids) > 1 else ''} to {self._names(tuple(ids))}" for things, ids in takers.items()
        ]
        givers = dict.fromkeys(share.who for share in self.shares if share.amount < 0)
        return f"{self._names(tuple(givers))} gave {'; '.join(clauses)}"


def _name_for(carrier: Character[Any], name: str, kind: Item) -> str:
    """What a kind of item is called on someone's sheet. It is numbered if they have another kind by its name."""
    stem = name[: limits.NAME - len(f" ({limits.ITEMS})")]
    for number in count(1):
        candidate = name if number == 1 else f"{stem} ({number})"
        held = names.same(candidate, carrier.items)
        if held is None or _kind_of(carrier.items[held]) == kind:
            return held or candidate
    raise AssertionError("the count has no end")
