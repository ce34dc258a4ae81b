"""The small notations of the command line: dice, modifiers, opponents and NAME=VALUE."""

from collections.abc import Iterable
from typing import Annotated

from cli.declare import argument, option
from ledger import limits, names
from ledger.dice.sources import Dice, Given
from ledger.events.rolls import Mod, Roll, Side
from ledger.refusal import Refusal, counted
from projections import cast
from projections.view import View

One = Annotated[str, argument("The character.", "NAME")]
Several = Annotated[str, argument("The character, several as Ann,Bo, or party.", "NAME")]
EventId = Annotated[str, argument("The event: its id, or any REF that names one.", "ID")]
RealDice = Annotated[
    str | None, option("Real dice, in order. A / starts the next character's.", "--dice", "-d", value="20,7")
]
TheirDice = Annotated[str | None, option("The opponent's real dice.", "--their-dice", value="20,7")]
Mods = Annotated[list[str] | None, option("A modifier. Repeat it for more.", "--mod", value="N[:REASON]")]
Versus = Annotated[str | None, option("A difficulty, a number or an opponent.", "--vs", value="LEVEL|N|NAME:SKILL")]
Output = Annotated[str | None, option("Write to this file.", "--output", "-o", value="FILE")]
Cascade = Annotated[bool, option("Also undo the later changes that rest on it.", "--cascade")]


def mods(typed: Iterable[str] | None) -> tuple[Mod, ...]:
    parts = (one.partition(":") for one in typed or ())
    return tuple(
        Mod(limits.whole_number(amount, "A modifier"), " ".join(reason.split())) for amount, _, reason in parts
    )


def versus(view: View, typed: str | None) -> tuple[str, Side | None]:
    """A difficulty, or an opponent."""
    name, colon, skill = (typed or "").partition(":")
    return ("", Side(cast.one(view, name).id, skill=skill.strip())) if colon else (name.strip(), None)


def faces(typed: str | None) -> list[tuple[int, ...]]:
    """The faces of each hand."""
    if typed is None:
        return []
    hands = (hand.replace(",", " ").split() for hand in typed.split("/"))
    return [tuple(limits.whole_number(face, "A die") for face in hand) for hand in hands]


def hands(roll: Roll, mine: str | None, theirs: str | None) -> list[Dice]:
    """The dice for each hand of a roll: all real, or all generated."""
    opposed = roll.hands() > max(1, len(roll.actors()))
    count = roll.hands() - opposed
    if theirs is not None and not opposed:
        raise Refusal("No opponent rolls here.", "Leave out --their-dice.")
    if mine is None and theirs is None:
        return [Dice()] * roll.hands()
    given = faces(mine) or [()]
    if len(given) not in (1, count):
        raise Refusal(
            f"The roll has {counted(count, 'hand')} of dice, not {len(given)}.",
            "A / goes between characters, and a comma between one character's dice.",
        )
    found: list[Dice] = [Given(hand) for hand in given]
    their_faces = [face for hand in faces(theirs) for face in hand]
    return found * (count // len(given)) + [Given(their_faces, "--their-dice")] * opposed


def last_number(words: list[str], what: str) -> int | None:
    """Take a number off the end of the words, if they end with one."""
    return limits.whole_number(words.pop(), what) if words and words[-1].lstrip("+-")[:1].isdigit() else None


def pairs(words: Iterable[str], example: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for word in words:
        name, equals, value = (part.strip() for part in word.partition("="))
        if not (name and equals and value):
            raise Refusal(
                f"'{word[: limits.NAME]}' is not NAME=VALUE.", f"Write it like {example}, in quotes if it has spaces."
            )
        if names.same(name, found):
            raise Refusal(f"{name} is given twice.", "Give it once.")
        found[name] = value
    return found
