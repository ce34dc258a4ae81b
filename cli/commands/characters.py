"""Making characters, and changing who they are."""

import re
from typing import Annotated

from msgspec.structs import replace

from cli.app import characters
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.notations import (
    names_and_numbers,
    one_name_and_number,
    optional_number,
    parse_pairs,
    with_equals_attached,
)
from cli.parsing.parameters import Characters, OneCharacter, OwnDice
from cli.parsing.roll_terms import parse_real_dice
from cli.render.changes import points_left_line
from cli.render.events import new_id, summary
from cli.render.reply import Reply, line
from cli.render.wording import quoted
from ledger.refusal import Refusal, Unanswered
lazy from cli.interactive.guide import Guide
lazy from cli.parsing.items import parse_weapons
lazy from cli.parsing.rosters import requests_in


@command(
    "new",
    "writes",
    "new Ragnar PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior",
    'new Gru ST=15 AG=12 IN=7 SZ=11 --choose "1H Melee Weapon=Mace"',
    "new Gob --npc --count 5 Spear=8 HP=2d6+2 --weapon Spear=1d6",
    "new Brann Level=3 STR=16 CON=14 hit_die=10 HP=28 AC=18 Athletics=5",
    "new Ragnar --from ragnar.toml",
    "new Ogre --npc --count 2 --from monsters.csv",
    events=["new"],
    locked=False,
)
def new(
    context: CommandContext,
    name: Annotated[str | None, argument("The character's name. --from with no name makes all.", "NAME")] = None,
    values: Annotated[list[str] | None, argument("Attributes, and an NPC's skills.", "[ATTR=N]...")] = None,
    npc: Annotated[bool, option("Ready to roll, with no budget (GM).", "--npc")] = False,
    hidden: Annotated[bool, option("Seal the NPC in the log until you reveal it.", "--hidden")] = False,
    count: Annotated[str | None, option("Make this many NPCs, numbered.", "--count", value="N")] = None,
    source: Annotated[str | None, option("Take them from a CSV or TOML file.", "--from", value="FILE")] = None,
    weapons: Annotated[
        list[str] | None, option("A weapon to start with. Repeat it for more.", "--weapon", value="THING[:SKILL]=DICE")
    ] = None,
    dice: OwnDice = None,
) -> Reply:
    """Make a character. On a terminal, what is missing is asked for."""
    if name is None and not source:
        raise Unanswered("A character needs a name.", "Give one, like: rollbook new Ragnar", "Name")
    given = parse_pairs(values or (), "PHY=4")
    if option_name := next((key for key in given if key in context.command.option_names), None):
        cure = f"For the option, write --{option_name}. For a value, write {option_name.capitalize()}."
        raise Refusal(f"'{option_name}' could be an option, or a value on the sheet.", cure)
    number = optional_number(count, "--count")
    request = characters.CharacterRequest(
        name or "", given, context.options, npc, number, dice=parse_real_dice(dice), hidden=hidden
    )
    if weapons:
        request = replace(request, items=parse_weapons(weapons))
    if source:
        requests = requests_in(context.environment.source(source), context.environment.system_in_play(), request)
        return _make(context, *requests) if len(requests) == 1 else _make_all(context, requests)
    if context.may_ask and not (npc or hidden):
        guide = Guide(context, request)
        if guide.is_needed():
            made = _make(context, guide.ask_questions())
            if guide.rules.is_as_on_paper():
                return made
            context.environment.show(made.blocks)
            return guide.spend()
    return _make(context, request)


def _make(context: CommandContext, request: characters.CharacterRequest) -> Reply:
    made = context.campaign.run_locked(lambda: characters.make(context.writer, request))
    if made.recorded is None:
        return context.reply_without_dice(made.facts.describe())
    left = made.points_left
    return context.reply_to(
        made.recorded, {"names": made.facts.names, "left": left}, [points_left_line(left)] if left else []
    )


def _make_all(context: CommandContext, requests: list[characters.CharacterRequest]) -> Reply:
    everyone = context.campaign.run_locked(lambda: characters.make_all(context.writer, requests))
    ids = [made.recorded.event.id for made in everyone if made.recorded and not context.dry_run]
    lines = [
        line(*summary(made.recorded.event), *new_id(made.recorded)) if made.recorded else line(made.facts.describe())
        for made in everyone
    ]
    made_names = [name for made in everyone for name in made.facts.names]
    return context.written({"id": ids[-1] if ids else None, "ids": ids, "names": made_names}, lines)


@command(
    "spend",
    "writes",
    "spend Ragnar Athletics 3",
    "spend Ragnar Endurance=3 Climbing=1",
    "spend Gru Sword 6 --like Mace",
    events=["spend"],
)
def spend(
    context: CommandContext,
    name: OneCharacter,
    words: Annotated[
        list[str],
        argument(
            "What to spend on, and the points. Negative takes back.",
            "TARGET POINTS | TARGET=POINTS...",
            completers.skills,
        ),
    ],
) -> Reply:
    """Spend creation points, and see what is left."""
    given = names_and_numbers(words, "The points")
    points = {target: paid for target, paid in given.items() if paid is not None}
    if not points:
        raise Unanswered("That does not say how many points.", "Add them: rollbook spend NAME TARGET POINTS", "Points")
    return context.reply_to(characters.spend(context.writer, name, points, context.options))


@command("buy", "writes", "buy Ragnar Medicine", events=["buy"])
def buy(
    context: CommandContext,
    name: OneCharacter,
    group: Annotated[list[str], argument("The optional group.", "GROUP", completers.skills)],
) -> Reply:
    """ARG: buy an optional skill group."""
    return context.reply_to(characters.buy_group(context.writer, name, " ".join(group), context.options))


@command("trait", "writes", 'trait Saul "Owes the guild" -10', 'trait Saul "Hums" --quirk', events=["trait"])
def trait(
    context: CommandContext,
    name: OneCharacter,
    words: Annotated[list[str], argument("The trait, and its cost: negative for a disadvantage.", "TEXT [POINTS]")],
) -> Reply:
    """FANGS: take an advantage, a disadvantage or a quirk."""
    # A trait's own name may start with a number, as 9 Lives does.
    rest, points = one_name_and_number(words[1:], "The points")
    text = f"{words[0]} {rest}".strip()
    return context.reply_to(characters.take_trait(context.writer, name, text, points or 0, context.options))


@command("finish", "writes", "finish Ragnar", "finish Ragnar --forfeit")
def finish(
    context: CommandContext,
    name: Characters,
    forfeit: Annotated[bool, option("Give up unspent points.", "--forfeit")] = False,
) -> Reply:
    """End a character's creation, which opens advancement."""
    return context.reply_to(characters.finish(context.writer, name, forfeit))


@command(
    "adjust",
    "writes",
    'adjust Ragnar Climbing +1 --note "A winter on the cliffs"',
    'adjust Gru Dodge=6 --note "From the table"',
)
def adjust(
    context: CommandContext,
    name: Characters,
    words: Annotated[
        list[str],
        argument(
            "An attribute, group, skill or pool, and its change or value.",
            "TARGET +N|-N | TARGET=VALUE",
            completers.skills,
        ),
    ],
    new: Annotated[bool, option("It is a new value, however like an old one.", "--new")] = False,
) -> Reply:
    """Change or set a number on the GM's word, with the reason."""
    if any("=" in word for word in words):
        return context.reply_to(characters.set_value(context.writer, name, *_target_and_value(words), new))
    if new:
        raise Refusal("--new goes with a value, not a change.", "Write it as TARGET=VALUE.")
    target, change = one_name_and_number(words, "The change")
    if change is None:
        raise Unanswered(f"That does not say how {target} changes.", "Add +N or -N.", "Change (+N or -N)")
    if not any(re.match(r"[+-]\d", word) for word in words):
        cure = f"For a change, write +{change} or -{change}. For a value, write {quoted(f'{target}={change}')}."
        raise Refusal(f"'{change}' could be a change or a new value.", cure)
    return context.reply_to(characters.adjust(context.writer, name, target, change))


def _target_and_value(words: list[str]) -> tuple[str, str]:
    target, _, value = (part.strip() for part in " ".join(with_equals_attached(words)).partition("="))
    if not (target and value) or "=" in value or re.search(r"\w\s+\w", value):
        raise Refusal("That is not one TARGET=VALUE.", "Set one at a time, and give the reason with --note.")
    if value.startswith("+") or target.endswith(("+", "-")):
        cure = "For a change, leave out the = and put a space before the sign. For a value, leave out the sign."
        raise Refusal(f"'{target}={value}' could be a change or a new value.", cure)
    return target, value


@command("rename", "writes", 'rename Ragnar "Ragnar the Bold"')
def rename(context: CommandContext, name: OneCharacter, to: Annotated[str, argument("The new name.", "NEW")]) -> Reply:
    """Rename a character. Their history follows them."""
    return context.reply_to(characters.rename(context.writer, name, to))


@command("retire", "writes", "retire Gob1,Gob2")
def retire(context: CommandContext, name: Characters) -> Reply:
    """Take characters out of play, which frees their names."""
    return context.reply_to(characters.retire(context.writer, name))
