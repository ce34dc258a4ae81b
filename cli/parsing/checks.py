"""The terms of a check as they are said: a skill, modifiers with their reasons, and what it is against."""

import re

from msgspec import Struct

from cli.app.access import Reader
from cli.app.rolls import NamedSkill
from cli.parsing.command import Command
from cli.parsing.labels import require_plain_label
from cli.parsing.notations import with_lone_signs_attached
from cli.parsing.roll_terms import MODIFIER, only_target, parse_mod, parse_mods, parse_versus
from ledger.events.rolls import AnyMod
from ledger.refusal import Refusal

_VERSUS = ("vs", "vs.", "v", "v.", "versus", "against")
# A target that needs no `vs`, such as DC15, or the start of one.
_NAMED_TARGET = r"(?i)(dc|ac|tn)\d*"


class CheckWords(Struct):
    skill: list[str] = []
    mods: list[list[str]] = []  # each one's amount, and then the words of its reason
    targets: list[list[str]] = []
    has_mod_after_target: bool = False


def sort_words(words: list[str]) -> CheckWords:
    """Split words like `climb +2 rope vs hard` into the skill, the modifiers and the targets."""
    found = CheckWords()
    current, words = found.skill, _with_mods_split_off(words)
    for word, following in zip(words, [*words[1:], ""], strict=False):
        is_target_next = bool(found.targets) and not found.targets[-1]
        if word.lower() in _VERSUS:
            current = []
            found.targets.append(current)
        elif is_target_next:
            current.append(word)
        elif re.fullmatch(_NAMED_TARGET, word) and (word[-1].isdigit() or following.isdigit()):
            current = [word]
            found.targets.append(current)
        elif re.match(MODIFIER, word):
            found.mods.append([word])
            found.has_mod_after_target = bool(found.targets)
            # In `+2 climb`, what follows is the skill and not a reason.
            current = found.mods[-1] if found.skill or found.targets else found.skill
        else:
            current.append(word)
    return found


def sort_terms(words: list[str]) -> CheckWords:
    """Sort words that do not start with a skill. `skill` then holds any that come before the modifiers and targets."""
    # Given no skill, `sort_words` would take the reason in `+2 rope` for one.
    found = sort_words(["skill", *words])
    del found.skill[0]
    return found


def _with_mods_split_off(words: list[str]) -> list[str]:
    """`climb+2` becomes `climb +2`. Opponents such as Gob1-3 stay as they are."""
    split: list[str] = []
    for word in with_lone_signs_attached(words):
        glued = re.fullmatch(rf"([^\W\d]\S*?)({MODIFIER}\S*)", word)
        is_range = split and split[-1].lower() in _VERSUS and re.search(r"\d-\d", word)
        split += (glued[1], glued[2]) if glued and not is_range else (word,)
    return split


def mods_and_versus(
    reader: Reader, command: Command, words: CheckWords, mod_options: list[str] | None, vs_option: str | None
) -> tuple[tuple[AnyMod, ...], str | NamedSkill]:
    """The modifiers and the target of a roll, from its words and from --mod and --vs."""
    mods = []
    for amount, *reason in words.mods:
        if reason:
            require_plain_label(command, reader.view.rules, " ".join(reason))
        mods.append(parse_mod(" ".join((amount, *reason))))
    versus = parse_versus(reader, only_target([" ".join(target) for target in words.targets], vs_option))
    if words.has_mod_after_target and isinstance(versus, NamedSkill):
        cure = "For the one who rolls, put it before `vs`. For the opponent, give them a condition."
        raise Refusal(f"{words.mods[-1][0]} could be for the one who rolls, or for {versus.name}.", cure)
    return (*mods, *parse_mods(mod_options)), versus


def starts_terms(word: str) -> bool:
    """Whether a word starts a modifier or a target."""
    return word.lower() in _VERSUS or re.match(MODIFIER, word) is not None


def sort_what_if(words: list[str]) -> CheckWords:
    """An old roll has its skill already, so all the words after a modifier are its reason."""
    found = sort_terms(words)
    if found.skill:
        cure = "Give a modifier as +2, a target after `vs`, or another skill with --skill."
        raise Refusal(f"'{' '.join(found.skill)}' is not a modifier or a target.", cure)
    return found
