"""Exact chances."""

from cli.app.access import Reader
from cli.app.odds import DiceOdds, odds_of, odds_of_attack
from cli.context import CommandContext
from cli.parsing.attacks import Anyway, AttackOptions, AttackSkill, Defend, names_two_characters, parse_attack
from cli.parsing.declare import command
from cli.parsing.parameters import CheckOrDice, DiceFor, Mods, Versus
from cli.parsing.rolls import RollOptions, parse_roll
from cli.render.odds import attack_odds_reply, check_odds_reply, dice_odds_reply
from cli.render.reply import Reply
from ledger.refusal import Refusal
from projections.reports import groups


@command(
    "odds",
    "reads",
    "odds Gru Jump --gap 12",
    "odds Ragnar Hiding --vs Sigrun:Searching",
    "odds 4d6kh3",
    "odds attack Ragnar Gob1 dagger",
    events=["roll"],
)
def odds(
    context: CommandContext,
    words: CheckOrDice,
    mods: Mods = None,
    vs: Versus = None,
    who: DiceFor = None,
    skill: AttackSkill = None,
    defend: Defend = None,
    anyway: Anyway = False,
) -> Reply:
    """Give the exact chances of a roll or an attack, without rolling it."""
    reader = context.reader
    if (attack := _words_of_attack(reader, words)) and not who:
        options = AttackOptions(context.command, mods, vs, skill, defend, anyway, context.options)
        return attack_odds_reply(odds_of_attack(reader, parse_attack(reader, attack, options)))
    if skill or defend or anyway:
        raise Refusal("--skill, --defend and --anyway go with an attack.", "Write: rollbook odds attack NAME TARGET")
    typed = parse_roll(reader, words, RollOptions(context.command, mods, vs, who, context.options))
    found = odds_of(reader, typed.request)
    return dice_odds_reply(found) if isinstance(found, DiceOdds) else check_odds_reply(found)


def _words_of_attack(reader: Reader, words: list[str]) -> list[str]:
    """The words that describe an attack, or none if this is a roll.

    A skill may be called Attack too, so `attack` counts only before a character. Two whole names need no `attack`.
    """
    first, *rest = words
    if first.lower() in ("attack", "a") and rest and groups.possible(reader.view, rest[0]):
        return rest
    return words if names_two_characters(reader, words) else []
