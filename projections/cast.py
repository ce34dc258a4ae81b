"""Finding characters by name."""

from typing import Any, TypeAlias

from ledger import names
from ledger.refusal import Refusal, command
from ledger.state import PARTY, PURSE, Character
from projections.cache import cache_of
from projections.view import View

Anyone: TypeAlias = Character[Any]
SHORT_ID = 6


def _select(view: View, condition: str, *values: object) -> list[Anyone]:
    """Characters in the order of their making. In the past, any that differ from now are added."""
    db = cache_of(view).db
    born = dict(db.execute(f'select id, born from "cast" where born <= ? and {condition}', (view.until, *values)))
    for cell in view.revision.trails.keys() - born.keys():
        born.update(db.execute('select id, born from "cast" where id = ?', (cell,)))
    found = [character for who in born if (character := view.values[who])]
    return sorted(found, key=lambda one: (born[one.id], len(one.name), one.name, one.id))


def in_play(view: View, npcs: bool = True, prefix: str = "") -> list[Anyone]:
    condition = "(gone is null or gone > ?)" + ("" if npcs else " and not npc")
    if prefix and view.cut is None:
        found = _select(view, "+gone is null and key >= ? and key < ?", prefix, prefix + "\U0010ffff")
    else:
        found = _select(view, condition, view.until)
    return [one for one in found if not one.retired and (npcs or not one.npc)]


def everyone(view: View) -> list[Anyone]:
    return _select(view, "true")


def retired_players(view: View) -> list[Anyone]:
    return [one for one in _select(view, "not npc") if one.retired and not one.npc]


def tagged(character: Anyone) -> str:
    return f"{character.name}#{character.id[:SHORT_ID]}"


def labels(characters: list[Anyone]) -> dict[str, str]:
    """Each id's name, with the start of the id where two characters share one."""
    keys = [names.fold(one.name) for one in characters]
    shared = {key for key in set(keys) if keys.count(key) > 1} if len(set(keys)) < len(keys) else set()
    return {one.id: tagged(one) if key in shared else one.name for one, key in zip(characters, keys, strict=True)}


def lookup(view: View, typed: str, by_prefix: bool = True) -> Anyone | None:
    """An exact name beats a prefix, and among either, someone in play beats the retired."""
    name, _, id = typed.partition("#")
    key = names.fold(name)
    if key == PURSE:
        return view.character(PURSE)
    if not key:
        return None

    def only(candidates: list[Anyone], exact: bool) -> Anyone | None:
        found = [one for one in candidates if one.id.startswith(id.lower()) and names.fold(one.name).startswith(key)]
        found = [one for one in found if not exact or names.fold(one.name) == key]
        if len(found) > 1:
            choices = names.listed(sorted(labels(found).values()), "or")
            raise Refusal(f"'{typed}' could be more than one character: {choices}.", "Type one of those.")
        return found[0] if found else None

    playing = in_play(view, prefix=key)
    if exact := only(playing, True) or only(_select(view, "key = ?", key), True):
        return exact
    if not by_prefix:
        return None
    return only(playing, False) or only(_select(view, "key > ? and key < ?", key, key + "\U0010ffff"), False)


def one(view: View, typed: str) -> Anyone:
    if found := lookup(view, typed):
        return found
    if "," in typed or names.fold(typed) == PARTY:
        raise Refusal("This command takes one character.", "Run it once for each.")
    known = list(labels(in_play(view)).values())
    raise names.unknown(typed, known, "character", "" if known else f"Make one: {command('new', 'NAME')}")


def several(view: View, typed: str) -> dict[str, str]:
    """Ids and names for `Ann,Bo`, where `party` is every player character in play."""
    found: list[Anyone] = []
    for part in typed.split(","):
        if names.fold(part) != PARTY:
            found.append(one(view, part.strip()))
        elif party := in_play(view, npcs=False):
            found += party
        else:
            raise Refusal("The party has nobody in it.", f"Make someone: {command('new', 'NAME')}")
    return {character.id: character.name for character in found}


def require_free(view: View, name: str, own: str = "") -> None:
    key = names.fold(name)
    for other in in_play(view, prefix=key):
        if names.fold(other.name) == key and other.id != own:
            cure = f"Choose another name, or free this one: {command('retire', other.name)}"
            raise Refusal(f"{other.name} is already in play.", cure)
