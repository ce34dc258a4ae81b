"""Words that stand for several characters: Ann,Bo, party, npcs, all, me, Gob* and Gob1-3."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase

from ledger import limits, names
from ledger.refusal import Refusal, action
from ledger.state import PARTY
from projections.replay.view import View
from projections.reports import characters
from projections.reports.characters import AnyCharacter

ME, NPCS, ALL = "me", "npcs", "all"
WORDS = (PARTY, ME, NPCS, ALL)

# Gives the player characters of whoever is asking. It is called only for `me`.
type Own = Callable[[], list[AnyCharacter]]

_RANGE = r"(?P<stem>.*\D)(?P<first>\d{1,9})-(?:(?P=stem))?(?P<last>\d{1,9})"


def is_group(typed: str) -> bool:
    is_range = "-" in typed and re.fullmatch(_RANGE, typed, re.IGNORECASE)
    return names.loose(typed) in WORDS or "*" in typed or bool(is_range)


def members(view: View, typed: str, own: Own) -> list[AnyCharacter]:
    """The characters that some names and groups, with commas between them, stand for. Each comes once."""
    found = [character for part in typed.split(",") for character in _members_of_part(view, part.strip(), own)]
    return list({character.id: character for character in found}.values())


def possible(view: View, word: str) -> list[AnyCharacter]:
    """Characters that a word may stand for. There are none if it cannot be the start of a list of characters."""
    first = word.partition(",")[0]
    key = names.loose(first)
    if key in WORDS:
        return characters.in_play(view)
    if "*" in key:
        return _matching(view, key)
    if found := re.fullmatch(_RANGE, key):
        return characters.in_play(view, prefix=found["stem"].rstrip())
    return characters.fitting(view, first)


def _members_of_part(view: View, typed: str, own: Own) -> list[AnyCharacter]:
    key = names.loose(typed)
    # A character may bear a name that looks like a group's, and then it means them.
    if not is_group(typed) or characters.lookup(view, typed, by_prefix=False):
        return [characters.named(view, typed)]
    if numbered := re.fullmatch(_RANGE, typed, re.IGNORECASE):
        return _numbered(view, typed, numbered)
    if key in WORDS:
        return _members_by_word(view, key, own)
    if found := _matching(view, key):
        return found
    raise Refusal(f"Nobody in play has a name like '{typed[: limits.NAME]}'.", ("See who is: ", action("party")))


def _members_by_word(view: View, word: str, own: Own) -> list[AnyCharacter]:
    if word == PARTY:
        found, meaning = characters.party(view), "the party"
    elif word == ME:
        found, meaning = [then for one in own() if (then := view.find_character(one.id))], "your own character"
    else:
        found = [character for character in characters.in_play(view) if character.npc or word == ALL]
        meaning = "everyone in play" if word == ALL else "the NPCs"
    namesakes = [] if word == PARTY else [one for one in characters.fitting(view, word) if not one.retired]
    if namesakes and [one.id for one in namesakes] != [one.id for one in found]:
        group = f"{meaning} ({names.listed(one.name for one in found)})" if found else meaning
        cause = f"'{word}' could be {group}, or {names.listed((one.name for one in namesakes), 'or')}."
        raise Refusal(cause, "Type '*' for everyone, or more of the name." if word == ALL else "Type the names.")
    if word == ME and len(found) != 1:
        has = f"you have {names.listed(one.name for one in found)}" if found else "you have none"
        raise Refusal(f"'{ME}' is your only character, and {has}.", "Type the name.")
    if not found:
        raise Refusal(f"There is nobody in play for '{word}'.", ("Make someone: ", action("new", "NAME")))
    return found


def _matching(view: View, pattern: str) -> list[AnyCharacter]:
    """Only * is a wildcard."""
    escaped = re.sub(r"[?\[]", r"[\g<0>]", pattern)
    candidates = characters.in_play(view, prefix=pattern.partition("*")[0])
    return [character for character in candidates if fnmatchcase(names.loose(character.name), escaped)]


def _numbered(view: View, typed: str, span: re.Match[str]) -> list[AnyCharacter]:
    """Each must exist. Those who are retired are left out."""
    first, last = int(span["first"]), int(span["last"])
    if not first <= last < first + limits.CAST:
        raise Refusal(f"'{typed}' is not a range of 1 to {limits.CAST} characters.", "Write it like Gob1-3.")
    found = []
    for number in range(first, last + 1):
        name = f"{span['stem']}{number:0{len(span['first'])}}"
        character = characters.lookup(view, name, by_prefix=False)
        if character is None:
            raise Refusal(
                f"'{typed}' takes in {name}, and there is no such character.", ("See who is in play: ", action("party"))
            )
        found.append(character)
    return [character for character in found if not character.retired] or found
