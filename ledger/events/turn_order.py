"""Who goes when in a fight, and whose turn it is."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from ledger import names
from ledger.facts import World
from ledger.refusal import Refusal, action
from ledger.state import Character, Fight, Fighter, Moment, Turn


def require_fight(fight: Fight | None, id: str = "") -> Fight:
    """Refuse unless a fight is under way, and if an id is given, that one."""
    if id and (fight is None or fight.id != id):
        raise Refusal("That fight is not under way.")
    if fight is None:
        raise Refusal("No fight is under way.", ("Start one: ", action("fight start", "party", "npcs")))
    return fight


def character_if_any(world: World, who: str) -> Character[Any] | None:
    """A fighter's character, unless their making has been undone."""
    try:
        return world.character(who)
    except Refusal:
        return None


def characters_in(world: World, fight: Fight) -> Iterator[Character[Any]]:
    """Everyone who has a place in the order, even if they have left or retired."""
    return filter(None, (character_if_any(world, fighter.who) for fighter in fight.order))


def still_fighting(world: World, fighter: Fighter) -> Character[Any] | None:
    """A fighter's character, unless they have left or retired. They may be down."""
    character = None if fighter.has_left else character_if_any(world, fighter.who)
    return character if character and not character.retired else None


def present_turn(world: World, fight: Fight) -> Turn:
    """Whose turn it is, which is usually where the latest `next` went.

    If that skipped someone as down, and an undo or a ruling means that they were not, the turn is theirs instead.
    """
    for turn in fight.skipped:
        character = character_if_any(world, turn.who)
        if character and character.skipped_wrongly == Moment(fight.id, fight.step):
            return turn
    return fight.turn


def initiative_key(fighter: Fighter) -> tuple[object, ...]:
    """Sorts fighters: the highest first, then player characters, then by name, with Gob2 before Gob10."""
    side = () if fighter.side_roll is None else (-fighter.side_roll, fighter.npc)
    name = re.sub(r"\d+", lambda digits: digits[0].zfill(10), names.loose(fighter.name))
    return side, -(fighter.initiative or 0), fighter.npc, name, fighter.who


def order_text(fighters: Iterable[Fighter]) -> str:
    return ", ".join(one.name if one.initiative is None else f"{one.name} {one.initiative}" for one in fighters)
