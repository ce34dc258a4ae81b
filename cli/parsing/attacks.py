"""An attack as it is said: who, whom, with what, and any modifiers."""

from typing import Annotated

from msgspec import Struct

from cli.app.access import Reader
from cli.app.attacks import AttackRequest
from cli.app.requests import Options
from cli.app.rolls import NamedSkill
from cli.parsing import completers
from cli.parsing.checks import CheckWords, mods_and_versus, sort_terms
from cli.parsing.command import Command
from cli.parsing.declare import option
from cli.parsing.labels import require_plain_label
from ledger import names
from ledger.refusal import Refusal, Unanswered
from projections.reports import characters, groups
from projections.reports.characters import AnyCharacter

# Words that may stand before the target, and before the weapon.
_AT, _WITH = ("at", "on", "vs", "vs.", "against"), ("with", "using")
_USAGE = "rollbook attack NAME TARGET"

Defend = Annotated[
    str | None,
    option("The target's defence: a skill, an item or none.", "--defend", value="SKILL", complete=completers.defences),
]
AttackSkill = Annotated[
    str | None, option("A skill in place of the weapon's.", "--skill", value="S", complete=completers.skills)
]
Anyway = Annotated[bool, option("Attack although the attacker is down.", "--anyway")]
DamageDice = Annotated[str | None, option("Real dice for the damage.", "--damage-dice", value="20,7")]


class AttackOptions(Struct, frozen=True):
    """`attack` or `odds`, and its options as they were typed."""

    command: Command
    mods: list[str] | None
    vs: str | None
    skill: str | None
    defend: str | None
    anyway: bool
    of_system: Options


def parse_attack(reader: Reader, words: list[str], options: AttackOptions) -> AttackRequest:
    attacker, target, rest = _sides(reader, words)
    said = sort_terms(rest)
    weapon = said.skill
    if weapon and weapon[0].lower() in _WITH:
        weapon = weapon[1:]
    armed = reader.character(attacker)
    if rest and names.same(" ".join(rest), armed.items):
        # A weapon's name may look as if it had a modifier in it, as Sword +1 does.
        weapon, said = rest, CheckWords()
    elif weapon and not _may_be_weapon(armed, weapon):
        require_plain_label(options.command, reader.view.rules, " ".join(weapon))
    if not weapon:
        for _, *reason in said.mods:
            _require_no_weapon_in(armed, reason)
    mods, versus = mods_and_versus(reader, options.command, said, options.mods, options.vs)
    if isinstance(versus, NamedSkill):
        raise Refusal("An attack's opponent is its target.", f"To choose the defence: --defend {versus.skill}")
    return AttackRequest(
        who=attacker,
        target=target,
        weapon=" ".join(weapon),
        mods=mods,
        versus=versus,
        skill=options.skill or "",
        defend=options.defend or "",
        anyway=options.anyway,
        options=options.of_system,
    )


def names_two_characters(reader: Reader, words: list[str]) -> bool:
    """Whether some words start with two characters' whole names, as an attack does and a check does not."""
    first, rest = _take_name(reader, words)
    if not rest:
        return False
    second, _ = _take_name(reader, rest)
    return all(characters.fitting(reader.view, name, by_prefix=False) for name in (first, second))


def _sides(reader: Reader, words: list[str]) -> tuple[str, str, list[str]]:
    """The attacker, the target, and the words after them. The attacker need not be named."""
    first, rest = _take_name(reader, words)
    named = reader.character(first)
    if rest[1:] and rest[0].lower() in _AT and groups.possible(reader.view, rest[1]):
        return first, *_take_name(reader, rest[1:])
    implied = reader.implied_characters()
    attacker = implied[0] if len(implied) == 1 and implied[0].id != named.id else None
    if rest and _is_target(reader, rest, attacker):
        return first, *_take_name(reader, rest)
    if attacker:
        return characters.name_with_id(attacker), first, rest
    if [one.id for one in implied] == [named.id] and not rest:
        raise Unanswered(f"That does not say whom {named.name} attacks.", f"Add the target: {_USAGE}", "Target")
    raise Refusal("That names only one character.", f"Name who attacks, and then the target: {_USAGE}")


def _take_name(reader: Reader, words: list[str]) -> tuple[str, list[str]]:
    length = 1 + (characters.rest_of_name(reader.view, words[0], words[1:]) if words[1:] else 0)
    return " ".join(words[:length]), words[length:]


def _is_target(reader: Reader, words: list[str], implied: AnyCharacter | None) -> bool:
    """Whether the words after the first name start with a second, and not with the `implied` attacker's weapon."""
    view, word = reader.view, words[0]
    name, _ = _take_name(reader, words)
    if characters.fitting(view, name, by_prefix=False):
        return True
    if not word[:1].isalnum() or word.lower() in (*_WITH, *_AT):
        return False
    if implied is None:
        return True
    people, is_weapon = groups.possible(view, word), _may_be_weapon(implied, [word])
    if people and is_weapon and not names.same(word, implied.items):
        choices = names.listed((one.name for one in people), "or")
        raise Refusal(f"'{word}' could be {choices}, or a weapon of {implied.name}'s.", "Type more of it.")
    everyone = [one.name for one in characters.in_play(view)]
    return not is_weapon and bool(people or names.misspellings(word, everyone))


def _may_be_weapon(attacker: AnyCharacter, words: list[str]) -> bool:
    start = names.loose(" ".join(words))
    return any(names.loose(name).startswith(start) for name in attacker.items)


def _require_no_weapon_in(attacker: AnyCharacter, reason: list[str]) -> None:
    """Refuse `+2 dagger`, which would use another weapon and give the dagger as the modifier's reason."""
    for start in range(len(reason)):
        name = names.same(" ".join(reason[start:]), attacker.items)
        if name and attacker.items[name].damage:
            cure = "Name the weapon straight after the target, and then the modifier."
            raise Refusal(f"'{name}' could be the weapon, or the reason for the modifier.", cure)
