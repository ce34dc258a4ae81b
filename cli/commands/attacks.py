"""Attacks, damage and healing."""

from typing import Annotated

from cli.app import attacks, table
from cli.app.rolls import Rolled
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.attacks import Anyway, AttackOptions, AttackSkill, DamageDice, Defend, parse_attack
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Characters, Mods, OwnDice, TheirDice
from cli.parsing.roll_terms import parse_named_skill, parse_real_dice
from cli.render.fights import advice_lines, healed_lines
from cli.render.reply import Reply
from ledger import limits
from ledger.refusal import Refusal
lazy from cli.parsing.dice import read_dice


@command(
    "attack",
    "writes",
    "attack Ragnar Gob1",
    "attack Gob1 dagger +2 flank",
    "attack Gru Saul --defend Dodge --dice 12 --their-dice 15 --damage-dice 8",
    events=["attack"],
)
def attack(
    context: CommandContext,
    words: Annotated[
        list[str],
        argument("Who attacks, unless it is their turn, and whom.", "[NAME] TARGET [WEAPON]", completers.attack_words),
    ],
    mods: Mods = None,
    vs: Annotated[str | None, option("A difficulty, in place of a defence.", "--vs", value="LEVEL|N")] = None,
    skill: AttackSkill = None,
    defend: Defend = None,
    anyway: Anyway = False,
    dice: OwnDice = None,
    their_dice: TheirDice = None,
    damage_dice: DamageDice = None,
) -> Reply:
    """Attack: the check, the defence, damage, armour and the wound. `a` is short for it."""
    options = AttackOptions(context.command, mods, vs, skill, defend, anyway, context.options)
    request = parse_attack(context.reader, words, options)
    done = attacks.attack(context.writer, request, parse_real_dice(dice, their_dice, damage_dice))
    return context.reply_to_roll(done.rolled, more=advice_lines(done.fight))


@command(
    "damage", "writes", "damage Saul 11 --armour 4", "damage Gob1,Gob2 2d6", "damage Gob3 Gru:Kick", events=["damage"]
)
def damage(
    context: CommandContext,
    name: Characters,
    amount: Annotated[
        list[str], argument("A number, dice, or in FANGS an attack.", "N | DICE | NAME:SKILL", completers.named_skill)
    ],
    dice: OwnDice = None,
) -> Reply:
    """Deal damage through armour, with no attack."""
    text = " ".join(amount)
    # A colon in a label, as in `2d6 [trap: fire]`, does not make it NAME:SKILL.
    is_attack = ":" in text.partition("[")[0]
    blow = parse_named_skill(text) if is_attack else _amount(context, text, "armour goes in --armour")
    return context.reply_to_roll(attacks.damage(context.writer, name, blow, context.options, parse_real_dice(dice)))


@command("heal", "writes", "heal Saul 4", "heal party 1d8+2", "heal Gru full")
def heal(
    context: CommandContext,
    name: Characters,
    amount: Annotated[list[str], argument("A number, dice, or full.", "N | DICE | full")],
    dice: OwnDice = None,
) -> Reply:
    """Give back hit points, as far as their maximum."""
    text = " ".join(amount)
    healing = None if text.lower() == "full" else _amount(context, text, "another counter takes `track NAME SP +N`")
    done = table.heal(context.writer, name, healing, parse_real_dice(dice)).done
    if isinstance(done, Rolled):
        return context.reply_to_roll(done, more=healed_lines(done.recorded) if done.recorded else ())
    return context.reply_to(done, more=healed_lines(done))


def _amount(context: CommandContext, text: str, elsewhere: str) -> str:
    """The number or dice in some text. Its labels go into the note, and `elsewhere` ends the cure for extra words."""
    typed = read_dice(text)
    if typed.has_target or typed.rest:
        cure = f"Give one amount. A label goes in square brackets or in --note, and {elsewhere}."
        raise Refusal(f"'{text[: limits.NAME]}' is more than an amount.", cure)
    context.check_and_add_labels(typed.labels)
    return typed.expression
