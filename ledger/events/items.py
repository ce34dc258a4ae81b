"""Items: weapons, armour, and anything else that is carried."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.rewriting import names_in_dice, written_out
from ledger.events.changes import CharacterChange
from ledger.events.counters import as_spelled_by, moved, reading, require_stock
from ledger.facts import World, shared_event
from ledger.limits import Count, Formula, Name, Number, Text
from ledger.packs.schema import Pack, at_key
from ledger.packs.shared_validation import require_distinct
from ledger.refusal import Refusal, action
from ledger.state import Character, Item
from ledger.systems.protocol import skill_named, system_of

# In commands these stand for all of a character's things, all of one thing, and no defence.
EVERYTHING, ALL, NONE = "everything", "all", "none"


def item_name(typed: str) -> str:
    """A new item's name, tidied for storing."""
    name = names.new_name(typed, "thing")
    if names.fold(name) in (EVERYTHING, ALL, NONE):
        raise Refusal(f"'{name}' already means something in commands.", "Choose another name.")
    return name


def damage_of(rules: Pack, wielder: Character[Any], formula: str) -> str:
    """A weapon's damage, with its wielder's numbers in place of any names."""
    values = system_of(rules).variables(rules, wielder.sheet)
    if stand_ins := rules.stand_ins():
        spelled = filter(None, (names.same(name, values) for name in names_in_dice(formula)))
        values = {name: values[stand_ins.get(name, name)] for name in spelled} or values
    return written_out(rules.rounded(formula), values)


def require_sound_items(rules: Pack, character: Character[Any], items: Mapping[str, Item]) -> None:
    """Refuse items that a new character cannot start with."""
    if len(items) > limits.ITEMS:
        raise Refusal(f"A character carries at most {limits.ITEMS:,} kinds of item.", "Leave some out.")
    require_distinct("items", items, "thing")
    for name, item in items.items():
        try:
            item_name(name)
            damage_of(rules, character, item.damage or "0")
        except Refusal as refusal:
            raise at_key(name, refusal) from None


def with_item(character: Character[Any], name: str, item: Item, count: int) -> Character[Any]:
    """The character with this many of an item. One that runs out leaves the sheet."""
    if not count:
        return replace(character, items={other: kept for other, kept in character.items.items() if other != name})
    if name not in character.items and len(character.items) == limits.ITEMS:
        raise Refusal(f"{character.name} carries {limits.ITEMS:,} kinds of item, which is the limit.", "Drop some.")
    return replace(character, items=character.items | {name: replace(item, count=limits.bounded(count, name))})


def spent(rules: Pack, character: Character[Any], thing: str, amount: int) -> Character[Any]:
    """The character with less of an item or, if they have no such item, of a counter. Neither goes below 0."""
    if name := names.same(thing, character.items):
        item = character.items[name]
        require_stock(character, name, item.count, amount)
        return with_item(character, name, item, item.count - amount)
    thing = as_spelled_by(rules, character, thing)
    require_stock(character, thing, reading(rules, character, thing), amount)
    return moved(rules, character, thing, -amount)


@shared_event
class SetItem(CharacterChange, frozen=True, kw_only=True):
    """Gains, changes or loses the item called `text`. A property that is None stays as it was."""

    type: ClassVar[str] = "item"
    several: ClassVar[bool] = True
    for_purse: ClassVar[bool] = True

    text: Name
    # The count moves by `amount`, or is set `to` a number. With neither, someone who lacks the item gets one.
    amount: Number = 0
    to: Count | None = None
    skill: Name | None = None
    damage: Formula | None = None
    uses: Name | None = None
    armour: Count | None = None
    stowed: bool | None = None
    note: Text | None = None

    def format_needed(self) -> int:
        return 2

    def properties(self) -> dict[str, object]:
        """The fields of the item that this event sets."""
        fields = ("skill", "damage", "uses", "armour", "stowed", "note")
        return {field: getattr(self, field) for field in fields if getattr(self, field) is not None}

    def complete(self, world: World, character: Character[Any]) -> Self:
        if self.amount and self.to is not None:
            raise Refusal("The count is given twice.", "Give it once.")
        carriers = [world.character(who) for who in self.who]
        people = [carrier for carrier in carriers if carrier.sheet is not None]
        if self.damage:
            names_in_dice(self.damage)  # Refuses what is not dice, even for the purse.
            for person in people:
                damage_of(world.rules, person, self.damage)
        text = names.same(self.text, (name for carrier in carriers for name in carrier.items)) or item_name(self.text)
        skill = skill_named(world.rules, people[0], self.skill) if self.skill and people else self.skill
        return replace(self, text=text, skill=skill)

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        name = names.same(self.text, character.items) or self.text
        item = character.items.get(name)
        if item is None and self.to == 0:
            raise Refusal(f"{character.name} has no {name}.", ("See what they have: ", action("sheet", character.name)))
        held = item.count if item else 0
        require_stock(character, name, held, -self.amount)
        count = held + self.amount if self.amount else max(held, 1)
        if self.to is not None:
            count = self.to
        return with_item(character, name, replace(item or Item(), **self.properties()), count)

    def skills_named(self) -> Iterable[str]:
        return (self.skill,) if self.skill else ()

    def describe(self) -> str:
        if self.to == 0:
            return f"{self.name} dropped {self.text}"
        properties = replace(Item(), **self.properties()).description()
        if self.armour == 0:
            properties.append("armour 0")
        if self.stowed is False:
            properties.append("in use")
        count = ""
        if self.amount:
            count = f" {self.amount:+}"
        elif self.to is not None:
            count = f" set to {self.to}"
        return f"{self.name}: {self.text}{count}" + (f" ({', '.join(properties)})" if properties else "")
