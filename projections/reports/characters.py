"""Finding characters by name."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from ledger import names
from ledger.refusal import Refusal, action
from ledger.state import PURSE, Character
from projections.cache import roster
from projections.replay.view import View

type AnyCharacter = Character[Any]
# How much of a character's id tells two of one name apart.
ID_SHOWN = 6


def _existing(view: View, born: dict[str, int]) -> list[AnyCharacter]:
    """The characters with these ids, in the order of their making. Gob2 comes before Gob10."""
    found = [character for who in born if (character := view.find_character(who))]
    return sorted(found, key=lambda one: (born[one.id], len(one.name), one.name, one.id))


def in_play(view: View, prefix: str = "") -> list[AnyCharacter]:
    """Everyone who is not retired. Those whose loose names lack `prefix` may be left out."""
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


def is_npc(view: View, who: str) -> bool:
    character = view.find_character(who)
    return character is not None and character.npc


def name_with_id(character: AnyCharacter) -> str:
    return f"{character.name}#{character.id[:ID_SHOWN]}"


def labels(characters: list[AnyCharacter]) -> dict[str, str]:
    """Each id's name, with the start of the id where two characters share one."""
    bearers = Counter(names.fold(character.name) for character in characters)
    return {
        character.id: name_with_id(character) if bearers[names.fold(character.name)] > 1 else character.name
        for character in characters
    }


def fitting(view: View, typed: str, by_prefix: bool = True) -> list[AnyCharacter]:
    """Those whom a typed name may mean. A whole name beats a part of one, and someone in play beats the retired."""
    name, _, id_prefix = typed.partition("#")
    key = names.loose(name)
    if key == PURSE:
        return [view.character(PURSE)]
    if not key:
        return []

    def those(candidates: list[AnyCharacter], fits: Callable[[str], bool]) -> list[AnyCharacter]:
        return [one for one in candidates if fits(names.loose(one.name)) and one.id.startswith(id_prefix.lower())]

    playing = in_play(view, prefix=key)
    bearers = those(playing, key.__eq__) or those(_existing(view, roster.named(view, key)), key.__eq__)
    if len(bearers) > 1:
        # Two names may differ only in an accent.
        return [one for one in bearers if names.fold(one.name) == names.fold(name)] or bearers
    if bearers or not by_prefix:
        return bearers
    longer = [one for one in _existing(view, roster.with_later_word(view, key)) if not one.retired]
    candidates = list({one.id: one for one in (*playing, *longer)}.values())
    return (
        those(candidates, lambda whole: whole.startswith(key) or f" {key} " in f"{whole} ")
        or those(candidates, lambda whole: f" {key}" in whole)
        or those(_existing(view, roster.with_longer_name(view, key)), lambda whole: whole.startswith(key))
    )


def lookup(view: View, typed: str, by_prefix: bool = True) -> AnyCharacter | None:
    """The character that a name means, if there is one. Refuses if there are several."""
    found = fitting(view, typed, by_prefix)
    if len(found) > 1:
        choices = names.listed(sorted(labels(found).values()), "or")
        raise Refusal(f"'{typed}' could be more than one character: {choices}.", "Type one of those.")
    return found[0] if found else None


def named(view: View, typed: str) -> AnyCharacter:
    """The one character that a name means."""
    if character := lookup(view, typed):
        return character
    known = list(labels(in_play(view)).values())
    raise names.unknown(typed, known, "character", () if known else ("Make one: ", action("new", "NAME")))


def rest_of_name(view: View, start: str, words: Sequence[str]) -> int:
    """How many of the `words` after `start` complete the name of someone in play. A comma or colon may follow it."""
    key, longest = f"{names.loose(start)} ", 0
    for character in in_play(view, prefix=key):
        name = names.loose(character.name)
        count = name.count(" ") - key.count(" ") + 1
        typed = re.split("[,:#]", key + names.loose(" ".join(words[:count])))[0]
        if name.startswith(key) and typed == name:
            longest = max(longest, count)
    return longest
