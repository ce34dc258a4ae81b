"""Replaying old rolls, and ruling on them."""

from typing import Annotated

from cli.app import rulings, whatif
from cli.app.whatif import WhatIf
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.attacks import DamageDice, Defend
from cli.parsing.checks import mods_and_versus, sort_what_if, starts_terms
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Cascade, EventRef, Mods, OwnDice, TheirDice, Versus
from cli.parsing.roll_terms import parse_real_dice
from cli.render.events import event_json, event_row, roll_json
from cli.render.replay import amended_blocks, replay_blocks
from cli.render.reply import Reply
from cli.render.wording import typed_as
from ledger.facts import short_id

# The types of event whose options a what-if can change.
ROLLS = ("roll", "background", "race", "damage", "attack")

Terms = Annotated[list[str] | None, argument("More modifiers, or another target.", "[+N REASON] [vs TARGET]")]
ClearMods = Annotated[bool, option("Drop the roll's own modifiers.", "--clear-mods")]
Skill = Annotated[
    str | None, option("What if it had been this skill.", "--skill", value="S", complete=completers.skills)
]
Without = Annotated[
    list[str] | None, option("What if this event had not happened.", "--without", value="ID", complete=completers.refs)
]
For = Annotated[
    str | None, option("What if it had been this character's.", "--for", value="NAME", complete=completers.people)
]
Target = Annotated[
    str | None, option("What if the attack had been on them.", "--target", value="NAME", complete=completers.person)
]
Weapon = Annotated[
    str | None, option("What if the attack had been with this.", "--weapon", value="THING", complete=completers.items)
]


@command(
    "replay",
    "reads",
    "replay 3fa9c1d",
    "replay 3fa9c1d +2 rope",
    "replay last --without 77b02e4",
    "replay last --defend shield",
    events=ROLLS,
)
def replay(
    context: CommandContext,
    ref: EventRef,
    words: Terms = None,
    mods: Mods = None,
    clear_mods: ClearMods = False,
    vs: Versus = None,
    skill: Skill = None,
    without: Without = None,
    who: For = None,
    target: Target = None,
    weapon: Weapon = None,
    defend: Defend = None,
    dice: OwnDice = None,
    their_dice: TheirDice = None,
    damage_dice: DamageDice = None,
) -> Reply:
    """Work an old roll out again as things then stood, with any what-if."""
    more_mods, versus = mods_and_versus(context.reader, context.command, sort_what_if(words or []), mods, vs)
    what_if = WhatIf(
        mods=more_mods,
        clear_mods=clear_mods,
        versus=versus,
        skill=skill,
        without=tuple(without or ()),
        who=who,
        dice=parse_real_dice(dice, their_dice, damage_dice),
        options=context.options,
        target=target,
        weapon=weapon,
        defend=defend,
    )
    found = whatif.replay(context.reader, ref, what_if)
    data = {
        "recorded": roll_json(found.event.id, found.recorded),
        "replayed": roll_json(found.event.id, found.replayed),
        "matches": found.matches,
        "rests_on_undone": found.rests_on_undone,
    }
    amend_command = ""
    if found.keeps_dice and not context.at:
        amend_command = typed_as("amend", short_id(found.event.id), *(words or ()), *context.line.option_words())
    return Reply(data, replay_blocks(found, what_if != WhatIf(), amend_command))


@command("dispute", "writes", 'dispute 3fa9c1d "He had a rope"')
def dispute(
    context: CommandContext, ref: EventRef, text: Annotated[list[str], argument("The reason.", "TEXT")]
) -> Reply:
    """Challenge an event, until a GM upholds, amends or undoes it."""
    disputed = rulings.dispute(context.writer, ref, " ".join(text))
    return context.reply_to(disputed.recorded, more=[event_row(disputed.subject, 2)])


@command("uphold", "writes", 'uphold 3fa9c1d --note "The rope was in the boat"')
def uphold(context: CommandContext, ref: EventRef) -> Reply:
    """Rule that a disputed event stands."""
    return context.reply_to(rulings.uphold(context.writer, ref))


@command(
    "amend", "writes", 'amend 3fa9c1d --mod +2:rope --note "The rope counts"', "amend --skill Climbing", events=ROLLS
)
def amend(
    context: CommandContext,
    ref: Annotated[str | None, argument("The roll. By default, the last one.", "[ID]", completers.refs)] = None,
    words: Terms = None,
    mods: Mods = None,
    clear_mods: ClearMods = False,
    vs: Versus = None,
    skill: Skill = None,
    without: Without = None,
    who: For = None,
    target: Target = None,
    weapon: Weapon = None,
    defend: Defend = None,
    dice: OwnDice = None,
    their_dice: TheirDice = None,
    damage_dice: DamageDice = None,
    cascade: Cascade = False,
) -> Reply:
    """Correct a roll. It keeps its dice, and the original stays on show."""
    if ref and starts_terms(ref):
        words, ref = [ref, *(words or ())], None
    more_mods, versus = mods_and_versus(context.reader, context.command, sort_what_if(words or []), mods, vs)
    what_if = WhatIf(
        mods=more_mods,
        clear_mods=clear_mods,
        versus=versus,
        skill=skill,
        without=tuple(without or ()),
        who=who,
        dice=parse_real_dice(dice, their_dice, damage_dice),
        options=context.options,
        target=target,
        weapon=weapon,
        defend=defend,
    )
    amended = rulings.amend(context.writer, ref, what_if, cascade)
    data = event_json(amended.recorded.event) | {
        "struck": amended.struck.ids,
        "recorded": roll_json(amended.roll_id, amended.was),
        "amended": roll_json(amended.roll_id, amended.now),
        "untouched": amended.untouched.ids,
    }
    return context.written(data, amended_blocks(amended))
