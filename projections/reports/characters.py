"""Finding characters by name."""

from collections import Counter
from typing import Any, TypeAlias

from ledger import names
from ledger.refusal import Refusal, action
from ledger.state import PARTY, PURSE, Character
from projections.cache import roster
from projections.replay.view import View

AnyCharacter: TypeAlias = Character[Any]
# How much of a character's id tells two of one name apart.
ID_SHOWN = 6


def _existing(view: View, born: dict[str, int]) -> list[AnyCharacter]:
    """The characters with these ids, in the order of their making. Gob2 comes before Gob10."""
    found = [character for who in born if (character := view.find_character(who))]
    return sorted(found, key=lambda one: (born[one.id], len(one.name), one.name, one.id))


def in_play(view: View, prefix: str = "") -> list[AnyCharacter]:
    """Everyone who is not retired. Those whose folded names lack `prefix` may be left out."""
    return [character for character in _existing(view, roster.in_play(view, prefix=prefix)) if not character.retired]


def party(view: View) -> list[AnyCharacter]:
    """The player characters who are not retired."""
    found = _existing(view, roster.in_play(view, npcs=False))
    return [character for character in found if not character.retired and not character.npc]


def everyone(view: View) -> list[AnyCharacter]:
    return _existing(view, roster.everyone(view))


def retired_players(view: View) -> list[AnyCharacter]:
    found = _existing(view, roster.everyone(view, npcs=False))
    return [character for character in found if character.retired and not character.npc]


def name_with_id(character: AnyCharacter) -> str:
    return f"{character.name}#{character.id[:ID_SHOWN]}"


def labels(characters: list[AnyCharacter]) -> dict[str, str]:
    """Each id's name, with the start of the id where two characters share one."""
    bearers = Counter(names.fold(character.name) for character in characters)
    return {
        character.id: name_with_id(character) if bearers[names.fold(character.name)] > 1 else character.name
        for character in characters
    }


def lookup(view: View, typed: str, by_prefix: bool = True) -> AnyCharacter | None:
    """An exact name beats a prefix, and among either, someone in play beats the retired."""
    name, _, id_prefix = typed.partition("#")
    key = names.fold(name)
    if key == PURSE:
        return view.character(PURSE)
    if not key:
        return None

    def the_one(candidates: list[AnyCharacter], exactly: bool) -> AnyCharacter | None:
        fitting = []
        for character in candidates:
            folded = names.fold(character.name)
            name_fits = folded == key if exactly else folded.startswith(key)
            if name_fits and character.id.startswith(id_prefix.lower()):
                fitting.append(character)
        if len(fitting) > 1:
            choices = names.listed(sorted(labels(fitting).values()), "or")
            raise Refusal(f"'{typed}' could be more than one character: {choices}.", "Type one of those.")
        return fitting[0] if fitting else None

    playing = in_play(view, prefix=key)
    exact = the_one(playing, exactly=True) or the_one(_existing(view, roster.named(view, key)), exactly=True)
    if exact or not by_prefix:
        return exact
    return the_one(playing, exactly=False) or the_one(_existing(view, roster.with_longer_name(view, key)), False)


def named(view: View, typed: str) -> AnyCharacter:
    """The one character that a name means."""
    if character := lookup(view, typed):
        return character
    if "," in typed or names.fold(typed) == PARTY:
        raise Refusal("This command takes one character.", "Run it once for each.")
    known = list(labels(in_play(view)).values())
    raise names.unknown(typed, known, "character", () if known else ("Make one: ", action("new", "NAME")))


def several(view: View, typed: str) -> dict[str, str]:
    """Ids and names for `Ann,Bo`, where `party` is every player character in play."""
    found: list[AnyCharacter] = []
    for part in typed.split(","):
        if names.fold(part) != PARTY:
            found.append(named(view, part.strip()))
        elif members := party(view):
            found += members
        else:
            raise Refusal("The party has nobody in it.", ("Make someone: ", action("new", "NAME")))
    return {character.id: character.name for character in found}


def several_or_party(view: View, typed: str | None) -> list[AnyCharacter]:
    return [view.character(who) for who in several(view, typed)] if typed else party(view)
