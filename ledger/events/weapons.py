"""Which weapon a name means, and which skill an item is used with."""

import re
from collections.abc import Mapping
from typing import Any

from ledger import names
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, Unanswered, action
from ledger.state import Character, Item
from ledger.systems.protocol import system_of, unalias

# A copy that changes hands again can gain a second number.
_COPY_NUMBERS = re.compile(r"( \(\d+\))+$")


def weapons_in_hand(character: Character[Any]) -> list[str]:
    return [name for name, item in character.items.items() if item.damage and not item.stowed]


def weapon_named(attacker: Character[Any], typed: str, unarmed: Mapping[str, Item]) -> tuple[str, Item]:
    """The weapon that a typed name means, with its full name. If none is typed, it is the only one in hand.

    `unarmed` has the attacks that need no item, such as a kick.
    """
    carried = {name: item for name, item in attacker.items.items() if item.damage}
    in_hand = weapons_in_hand(attacker)
    known = {name: item for name, item in unarmed.items() if not names.same(name, carried)} | carried
    if not typed and len(in_hand) > 1:
        choices = names.listed(in_hand, "or")
        raise Unanswered(f"{attacker.name} has several weapons.", f"Add one: {choices}.", f"Weapon ({choices})")
    name = names.find_loosely(typed, known, "weapon") if typed else next(iter(in_hand), None)
    if name:
        return name, known[name]
    if harmless := names.find_loosely(typed, attacker.items, "item"):
        cure = ("Give it some: ", action("item", attacker.name, harmless, Input("damage"), "DICE"))
        raise Refusal(f"{attacker.name}'s {harmless} does no damage.", cure)
    arm = action("item", attacker.name, "WEAPON", Input("damage"), "DICE", Input("skill"), "SKILL")
    if typed:
        raise names.unknown(typed, known, f"weapon of {attacker.name}'s called", ("For a new one: ", arm))
    start = f"Name {names.listed(known, 'or')}, or give" if known else "Give"
    raise Refusal(f"{attacker.name} has no weapon in hand.", (f"{start} them one: ", arm))


def without_copy_number(name: str) -> str:
    """An item's name without the number that tells it from another of that name: Spear for "Spear (2)"."""
    return _COPY_NUMBERS.sub("", name) if name.endswith(")") else name


def skill_for(rules: Pack, character: Character[Any], name: str, item: Item) -> str | None:
    """The character's skill with an item, if they have it."""
    known = system_of(rules).skills(rules, character.sheet)
    wanted = item.skill or without_copy_number(name)
    if wanted in known:
        return wanted
    return names.same(wanted, known) or names.same(unalias(rules, wanted), known)


def wielding_skill(rules: Pack, attacker: Character[Any], name: str, weapon: Item) -> str:
    skill = skill_for(rules, attacker, name, weapon)
    if skill is None:
        cure = ("Say which it takes: ", action("item", attacker.name, name, Input("skill"), "SKILL"))
        raise Refusal(f"{attacker.name} has no skill called {weapon.skill or name}.", cure)
    return skill
