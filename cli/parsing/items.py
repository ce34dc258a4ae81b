"""Items as they are typed: a name and a count, what is given to whom, and a new character's weapons."""

import re
from collections.abc import Iterable

from msgspec import Struct

from cli.app.access import Reader
from cli.app.items import ItemChange
from cli.parsing.dice import read_dice
from cli.parsing.notations import one_name_and_number, with_lone_signs_attached
from cli.parsing.stray_words import IN_QUOTES, require_no_other_character
from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.dice.rewriting import has_named_size
from ledger.events.items import ALL, EVERYTHING
from ledger.refusal import Refusal
from ledger.state import Item
from projections.reports import groups


class Gift(Struct, frozen=True):
    taker: str
    thing: str  # empty for everything
    amount: int | None
    is_all: bool
    is_taker_last: bool  # as in `5 gold to Bo`


def parse_item(reader: Reader, who: str, words: list[str], count: str | None, drop: bool) -> ItemChange:
    """The name and the count. The name of an item that is carried may be followed by +N or -N."""
    held = _items_of(reader, who)
    if not names.same(" ".join(words), held):
        words = with_lone_signs_attached(words)
        *start, last = words
        carried = names.find_loosely(" ".join(start), held, "item") if start else None
        if carried and count is None and re.fullmatch(r"[+-]\d+", last):
            words, count = [carried], last
        else:
            _require_only_a_name(reader, words)
    text = " ".join(words)
    if count is None:
        return ItemChange(text, to=0 if drop else None)
    number = limits.whole_number(count.removeprefix("="), "--count")
    if drop and not count.isdigit():
        raise Refusal(
            "--drop takes a count with no sign.", f"Write --count {abs(number)}, or leave it out to drop all."
        )
    if count.startswith("=") and count[1:].isdigit():
        return ItemChange(text, to=number)
    if not number or count.startswith("="):
        raise Refusal(f"A count of {count} is not a change.", "Give N, +N, -N or =N. To lose them all, use --drop.")
    if drop:
        return ItemChange(text, amount=-number)
    return ItemChange(text, count=number) if count.isdigit() else ItemChange(text, amount=number)


def _require_only_a_name(reader: Reader, words: list[str]) -> None:
    """A word with a space in it was in quotes, and is taken as it is."""
    for word in (word for word in words if " " not in word):
        if has_die(word.rpartition("=")[2]) and re.search(r"\d", word):
            cure = f"For its damage, write --damage {word.rpartition('=')[2]}. {IN_QUOTES}"
            raise Refusal(f"'{word}' could be damage, or part of the item's name.", cure)
        if number := re.fullmatch(r"(?:[x\xd7]|.*=)?([+-]?\d+)[x\xd7]?", word):
            cure = f"For a count, write --count {number[1]}. To keep it in the name, put the whole name in quotes."
            raise Refusal(f"'{word}' could be a count, or part of the item's name.", cure)
    require_no_other_character(reader, words)


def parse_gift(reader: Reader, giver: str, second: str, words: list[str]) -> Gift:
    """`second`, the word after the giver, starts something like `Bo gold 5`, `to Bo gold 5` or `5 gold to Bo`."""
    taker, words, is_taker_last = _split_off_taker(reader, second, words)
    words = _with_item_name_joined(words, _items_of(reader, giver))
    rest = [word for word in words if word.lower() != ALL]
    thing, amount = one_name_and_number(rest, "The amount")
    if not thing:
        raise Refusal("That does not say what is given.", f"Name a counter or an item, or write {EVERYTHING}.")
    is_everything = thing.lower() == EVERYTHING
    is_all = is_everything or len(rest) < len(words)
    if amount is not None and is_all:
        raise Refusal("That gives both all of it and a number.", "Give one.")
    return Gift(taker, "" if is_everything else thing, amount, is_all, is_taker_last)


def _split_off_taker(reader: Reader, second: str, words: list[str]) -> tuple[str, list[str], bool]:
    """The taker, the other words, and whether the taker came after them."""
    if second.lower() == "to":
        return words[0], words[1:], False
    if "to" in words[:-1] and (second.lower() == ALL or not groups.possible(reader.view, second)):
        place = words.index("to")
        return " ".join(words[place + 1 :]), [second, *words[:place]], True
    if second[:1].isdigit() and not groups.possible(reader.view, second):
        raise Refusal("That names only one character.", "Name who gives, then who takes: rollbook give FROM TO THING N")
    return second, words, False


def _with_item_name_joined(words: list[str], held: list[str]) -> list[str]:
    """Make an item's whole name one word, so that the end of `Sword +1` or `cure all` is not taken for the amount."""
    # The amount is left out, or is the last word, or the first.
    for start, end in ((0, len(words)), (0, len(words) - 1), (1, len(words))):
        if name := names.same(" ".join(words[start:end]), held):
            return [*words[:start], name, *words[end:]]
    return words


def _items_of(reader: Reader, who: str) -> list[str]:
    return [item for character in reader.characters(who) for item in character.items]


def parse_damage(typed: str) -> str:
    """A weapon's damage, or an amount of damage or healing, with nothing else in it."""
    if has_named_size(typed):
        return typed.strip()
    dice = read_dice(typed)
    if dice.has_target or dice.rest or dice.labels:
        cure = "Give a number or dice, like 1d8+2, and anything else with --note."
        raise Refusal(f"'{typed[: limits.NAME]}' is more than an amount of damage.", cure)
    return dice.expression


def parse_weapons(typed: Iterable[str]) -> dict[str, Item]:
    """Each weapon is like Spear=1d6, or Greataxe:Two-handed Arms=1d12."""
    weapons: dict[str, Item] = {}
    for word in typed:
        start, _, damage = word.partition("=")
        name, _, skill = (part.strip() for part in start.partition(":"))
        if not (name and damage.strip()):
            cure = "Write it like Spear=1d6, or with its skill like Axe:Melee=1d8."
            raise Refusal(f"'{word[: limits.NAME]}' is not a weapon and its damage.", cure)
        if names.same(name, weapons):
            raise Refusal(f"{name} is given twice.", "Give it once.")
        weapons[name] = Item(skill=skill, damage=parse_damage(damage))
    return weapons
