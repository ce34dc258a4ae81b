"""A condition as it is typed: its name, and what it adds to checks."""

import re
from itertools import pairwise

from cli.app.access import Reader
from cli.parsing.notations import optional_number
from cli.parsing.stray_words import IN_QUOTES, name_among, require_no_other_character
from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.refusal import Refusal
from ledger.systems.protocol import system_of

# A signed number at either end, as in Blind -2, Blind (-2), Blind=-2 and -2 Blind.
_AT_THE_END = r"(?P<name>.*?[^\s=:(,+-])[\s=:(,]+(?P<sign>[+-]) *(?P<digits>\d+)\)?"
_AT_THE_START = r"(?P<sign>[+-]) *(?P<digits>\d+)[\s:]+(?P<name>.+)"
_AS_NAME = "To keep it in the name, add --mod 0."
# A name with a word that would end or start it, as in Prone off and no longer Prone.
_SWITCHED = r"(?i)(?:remove|clear|end|not|no longer) (.+)|(.+) (?:on|off|cleared|remove|removed|end|ends|ended|gone)"


def split_off_rounds(reader: Reader, words: list[str], option: str | None) -> tuple[list[str], int | None]:
    """In a fight, `Stunned for 2 rounds` is as good as --rounds. Returns the other words, and the rounds."""
    pairs = pairwise(words) if reader.view.fight else ()
    for place, (number, unit) in enumerate(pairs):
        if place and number.isdigit() and re.fullmatch(r"(?i)(round|rd)s?,?", unit):
            if option is not None:
                raise Refusal("The rounds are given twice.", "Give them once.")
            start = place - 1 if words[place - 1].lower() == "for" and place > 1 else place
            words, option = [*words[:start], *words[place + 2 :]], number
            break
    rounds = optional_number(option, "--rounds")
    if rounds is not None and rounds < 1:
        raise Refusal("A condition lasts at least 1 round.", "To end it now, use --clear.")
    return words, rounds


def parse_condition(reader: Reader, who: str, words: list[str], mod_option: str | None) -> tuple[str, int]:
    """The condition's name and its modifier. With --mod, any numbers in a quoted name are only part of the name."""
    text, mod = " ".join(words).strip(), optional_number(mod_option, "--mod")
    if len(text) > 2 * limits.NAME:
        raise Refusal(f"A condition's name takes at most {limits.NAME} characters.", "Shorten it.")
    found = re.fullmatch(_AT_THE_END, text) or re.fullmatch(_AT_THE_START, text)
    if found and mod is not None and len(words) > 1:
        raise Refusal("The modifier is given twice.", "Give it once.")
    if mod is None:
        if found:
            text, mod = found["name"], limits.whole_number(found["sign"] + found["digits"], "The modifier")
        _require_no_other_number(text, ends_in_number=not found and len(words) > 1 and words[-1].isdigit())
    is_quoted = any(" " in word for word in words)
    if " " in text and not is_quoted:
        _require_no_stray_words(reader, who, text.split(), has_mod=bool(mod))
    return text, mod or 0


def _require_no_other_number(text: str, ends_in_number: bool) -> None:
    if has_die(text):
        raise Refusal(f"'{text}' has dice, and a condition adds only a number.", f"Give them at each roll. {_AS_NAME}")
    if re.search(r"[+-] *\d", text):
        cure = f"Write it like: Limping -2 --skill Run. {_AS_NAME}"
        raise Refusal(f"'{text}' could have a modifier in it, or be only a name.", cure)
    if ends_in_number:
        number = text.split()[-1]
        cure = f"For a modifier, write +{number} or -{number}. {_AS_NAME}"
        raise Refusal(f"{number} could be a modifier, or part of the name.", cure)


def _require_no_stray_words(reader: Reader, who: str, words: list[str], has_mod: bool) -> None:
    """Refuse `Gob2 Prone`, `Prone off` and `Limping Climbing -2`, unless that is a condition already."""
    named, rules, text = reader.characters(who), reader.view.rules, " ".join(words)
    existing = [condition.text for character in named for condition in character.conditions]
    if names.same(text, existing):
        return
    require_no_other_character(reader, words)
    condition = name_among(words, existing)
    if not (condition or has_mod) and (switched := re.fullmatch(_SWITCHED, text)):
        condition = switched[1] or switched[2]
    if condition:
        cure = f"Give only its name, with --clear to end it. {IN_QUOTES}"
        raise Refusal(f"'{text}' could be about {condition}, or a new condition.", cure)
    skills = system_of(rules).skills(rules, named[0].sheet) if has_mod and named[0].sheet else ()
    if skill := name_among(words[1:], skills) or names.same(" ".join(words[1:]), skills):
        raise Refusal(
            f"{skill} could be the skill that it falls on, or part of the name.", f"For that, use --skill. {IN_QUOTES}"
        )
