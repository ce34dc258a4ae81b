"""A roll as it is said: whether it is a check or free dice, and whose it is."""

import re

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader
from cli.app.requests import Options
from cli.app.rolls import CheckRequest, DiceRequest
from cli.parsing.checks import CheckWords, mods_and_versus, sort_words
from cli.parsing.command import Command
from cli.parsing.labels import require_plain_label
from cli.parsing.notations import looks_like_dice, optional_number
from cli.parsing.roll_terms import parse_mods
from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.refusal import Refusal, Unanswered
from ledger.systems.protocol import system_of, unalias
from projections.reports import characters, groups
from projections.reports.characters import AnyCharacter
lazy from cli.parsing.free_dice import parse_free_dice


class RollOptions(Struct, frozen=True):
    """`roll` or `odds`, and its options as they were typed."""

    command: Command
    mods: list[str] | None
    vs: str | None
    who: str | None
    of_system: Options
    times: str | None = None


class TypedRoll(Struct, frozen=True):
    request: CheckRequest | DiceRequest
    labels: list[str] = []  # for the note


def parse_roll(reader: Reader, words: list[str], options: RollOptions) -> TypedRoll:
    first, *rest = words
    if _are_dice(reader, words):
        return _free_dice(reader, words, options)
    if rest and not options.who and _are_dice_for(reader, first, rest):
        return _free_dice(reader, rest, replace(options, who=first))
    if options.who:
        raise Refusal("--for goes with free dice. A check names its character first.", "Leave it out.")
    if own := _implied_character(reader, words):
        first, rest = characters.name_with_id(own), words
    return TypedRoll(_check(reader, first, rest, options))


def _are_dice(reader: Reader, words: list[str]) -> bool:
    """Whether the words are free dice. Their look does not settle it: a character may be D20, and a skill 1H Axe."""
    first = words[0]
    if not looks_like_dice(first):
        # A word with signs in it that is nobody's name or skill is best explained as bad dice.
        return len(words) == 1 and bool(re.search(r"[+/(<>=]", first)) and not _is_name_or_skill(reader, words)
    has_skill = len(words) > 1 and words[1][:1].isalpha()
    if has_skill and characters.lookup(reader.view, first, by_prefix=False):
        return False
    return has_die(first) or not (re.match(r"\d+[^\W\d]", first) and _is_name_or_skill(reader, words))


def _is_name_or_skill(reader: Reader, words: list[str]) -> bool:
    return bool(groups.possible(reader.view, words[0]) or _implied_character(reader, words))


def _are_dice_for(reader: Reader, name: str, words: list[str]) -> bool:
    """Whether the words after a name are dice, as in `roll Ann 1d20+5`."""
    if not re.match(r"\(*\d*d(\d|%|f\b)", words[0], re.IGNORECASE):
        return False
    return not _has_skill(reader, reader.characters(name)[0], words)


def _implied_character(reader: Reader, words: list[str]) -> AnyCharacter | None:
    """The character who needs no naming, if the words start with a skill and not with a name."""
    view, first = reader.view, words[0]
    if len(words) > 1 and characters.lookup(view, first, by_prefix=False):
        return None
    own, named, skill = reader.implied_characters(), groups.possible(view, first), sort_words(words).skill
    is_own_skill = any(_has_skill(reader, character, skill) for character in own)
    if named and is_own_skill:
        cause = f"'{first}' could be a skill, or the name of {names.listed((one.name for one in named), 'or')}."
        raise Refusal(cause, "Give the character's whole name, and then the skill.")
    if named:
        return None
    if len(own) == 1 and (is_own_skill or not _is_like_a_name(reader, first)):
        return own[0]
    if any(_has_skill(reader, character, skill) for character in characters.party(view)):
        has = f"You have {names.listed(one.name for one in own)}" if own else "You have no character"
        raise Refusal(f"That does not say who rolls. {has}.", "Name them first: rollbook roll NAME SKILL")
    return None


def _is_like_a_name(reader: Reader, word: str) -> bool:
    known = [character.name for character in characters.in_play(reader.view)]
    return "," in word or "*" in word or bool(names.suggestions(word, known))


def _has_skill(reader: Reader, character: AnyCharacter, words: list[str]) -> bool:
    """Whether any of a character's skills starts with these words."""
    rules = reader.view.rules
    start = names.loose(unalias(rules, " ".join(words)))
    skills = system_of(rules).skills(rules, character.sheet) if character.sheet and start else ()
    return any(names.loose(skill).startswith(start) for skill in skills)


def _check(reader: Reader, who: str, words: list[str], options: RollOptions) -> CheckRequest:
    said = sort_words(words)
    # Words that look like more than a skill may be the name of one, such as Save vs Poison.
    if said.skill != words and _has_skill(reader, reader.characters(who)[0], words):
        said = CheckWords(words)
    if not said.skill:
        reader.who(who)
        cause, cure = "That does not say which skill.", "Add it: rollbook roll NAME SKILL"
        # An answer goes at the end of the line, where it would be read as more of a target.
        raise Refusal(cause, cure) if said.targets else Unanswered(cause, cure, "Skill")
    if len(said.skill) > 1 and not _has_skill(reader, reader.characters(who)[0], said.skill):
        require_plain_label(options.command, reader.view.rules, " ".join(said.skill[1:]))
    mods, versus = mods_and_versus(reader, options.command, said, options.mods, options.vs)
    return CheckRequest(who, " ".join(said.skill), mods, versus, options.of_system, _times(options))


def _free_dice(reader: Reader, words: list[str], options: RollOptions) -> TypedRoll:
    if options.of_system:
        raise Refusal(f"--{next(iter(options.of_system))} goes with a check, not with free dice.", "Leave it out.")
    said = parse_free_dice(reader, options.command, " ".join(words), options.vs)
    mods = parse_mods(options.mods)
    request = DiceRequest(said.expression, options.who, mods, _times(options), said.at_least, said.at_most)
    return TypedRoll(request, [*said.labels, *(mod.reason for mod in mods if mod.reason)])


def _times(options: RollOptions) -> int:
    times = optional_number(options.times, "--times")
    if times is not None and not 1 <= times <= limits.CAST:
        raise Refusal(f"--times takes 1 to {limits.CAST}, not {times}.", "Give a number in that range.")
    return times or 1
