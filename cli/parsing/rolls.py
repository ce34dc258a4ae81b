"""The notations of a roll: who rolls what, modifiers, opponents and real dice."""

import re
from collections.abc import Iterable

from cli.app.access import Reader
from cli.app.requests import Options
from cli.app.rolls import CheckRequest, DiceRequest, NamedSkill, RealDice
from ledger import limits, names
from ledger.events.rolls import Mod
from ledger.refusal import Refusal, Unanswered
from ledger.state import PARTY
from projections.reports import characters

_LOOKS_LIKE_DICE = r"(?i)[-+ ]*([\d(]|d[\d%]|df\b|d$|(floor|ceil|abs|min|max)\()"


def parse_roll(
    reader: Reader, words: list[str], mods: list[str] | None, vs: str | None, who: str | None, options: Options
) -> CheckRequest | DiceRequest:
    """What `roll` and `odds` both take."""
    first, *rest = words
    if _are_dice(reader, words):
        if vs or options:
            raise Refusal(f"--{next(iter(options), 'vs')} goes with a check, not with free dice.", "Leave it out.")
        return DiceRequest(" ".join(words), who, parse_mods(mods))
    if who:
        raise Refusal("--for goes with free dice. A check names its character first.", "Leave it out.")
    if rest:
        return CheckRequest(first, " ".join(rest), parse_mods(mods), parse_versus(vs), options)
    if "," not in first and names.fold(first) != PARTY:
        # A word with signs in it that is nobody's name is best explained as bad dice.
        if not first.replace(" ", "").isalnum() and not characters.lookup(reader.view, first):
            return DiceRequest(first)
        reader.character(first)
    raise Unanswered("That does not say which skill.", "Add it: rollbook roll NAME SKILL", "Skill")


def _are_dice(reader: Reader, words: list[str]) -> bool:
    """A character may be called D20. Their whole name, with a word after it, starts a check."""
    if not re.match(_LOOKS_LIKE_DICE, words[0]):
        return False
    has_skill = len(words) > 1 and words[1][:1].isalpha()
    return not (has_skill and characters.lookup(reader.view, words[0], by_prefix=False))


def parse_mods(typed: Iterable[str] | None) -> tuple[Mod, ...]:
    """Each is like -2 or +2:rope."""
    mods = []
    for text in typed or ():
        amount, _, reason = text.partition(":")
        mods.append(Mod(limits.whole_number(amount, "A modifier"), " ".join(reason.split())))
    return tuple(mods)


def parse_versus(typed: str | None) -> str | NamedSkill:
    """NAME:SKILL, or else any other text."""
    name, colon, skill = (typed or "").partition(":")
    return NamedSkill(name, skill.strip()) if colon else name.strip()


def parse_dice(own: str | None, theirs: str | None = None) -> RealDice:
    """A / goes between hands, and a comma or a space between faces."""
    hands = None if own is None else [_faces(hand) for hand in own.split("/")]
    return RealDice(hands, None if theirs is None else _faces(theirs.replace("/", " ")))


def _faces(typed: str) -> tuple[int, ...]:
    return tuple(limits.whole_number(face, "A die") for face in typed.replace(",", " ").split())
