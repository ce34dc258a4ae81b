"""Items, and giving things."""

from typing import Annotated

from msgspec.structs import replace

from cli.app import items
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.items import parse_damage, parse_gift, parse_item
from cli.parsing.notations import optional_number
from cli.render.reply import Reply, prose
from cli.render.wording import worded
from ledger.events.items import NONE
from ledger.refusal import Refusal, Unanswered


@command(
    "item",
    "writes",
    'item Ragnar Greataxe --skill "Two-handed Arms" --damage 1d12',
    'item Ragnar "leather coat" --armour 1',
    'item Ann potion --count 3 --note "Smells of tar"',
    "item Ann potion -1",
    "item Saul shield --skill 'Shield Parry' --sp 8",
    events=["item"],
)
def item(
    context: CommandContext,
    name: Annotated[str, argument("The character, or several.", "NAME", completers.people_or_purse)],
    words: Annotated[list[str], argument("The item, and any change to its count.", "THING [+N|-N]", completers.items)],
    count: Annotated[str | None, option("How many: N of a new item, or +N, -N or =N.", "--count", value="N")] = None,
    skill: Annotated[
        str | None,
        option("The skill that it takes. By default, its name.", "--skill", value="S", complete=completers.skills),
    ] = None,
    damage: Annotated[str | None, option("Its damage, which makes it a weapon.", "--damage", value="DICE")] = None,
    uses: Annotated[
        str | None,
        option(
            "What each attack spends one of, such as arrows, or none.",
            "--uses",
            value="THING",
            complete=completers.things,
        ),
    ] = None,
    armour: Annotated[str | None, option("What it takes off damage.", "--armour", "--armor", value="N")] = None,
    stow: Annotated[bool, option("Put it away, so that it gives no armour or defence.", "--stow")] = False,
    wear: Annotated[bool, option("Put it on, or take it in hand again.", "--wear")] = False,
    drop: Annotated[bool, option("Lose it, or with --count that many of it.", "--drop")] = False,
) -> Reply:
    """Gain, change or drop something that is carried. Its --note stays on the sheet."""
    if stow and wear:
        raise Refusal("An item is worn or stowed, not both.", "Give one.")
    change = parse_item(context.reader, name, words, count, drop)
    # A note on a change of count says why it changed.
    is_about_item = not (drop or change.amount)
    change = replace(
        change,
        skill=skill,
        damage=None if damage is None else parse_damage(damage),
        uses="" if uses and uses.lower() == NONE else uses,
        armour=optional_number(armour, "--armour"),
        stowed=stow if stow or wear else None,
        note=context.typed_note if is_about_item else None,
        options=context.options,
    )
    return _reply(context, items.set_item(context.writer, name, change))


@command(
    "give",
    "writes",
    "give Saul Gru gold 5",
    "give Gru 20 gold to purse",
    "give purse party gold all",
    "give Gob1-5 Ragnar everything",
)
def give(
    context: CommandContext,
    giver: Annotated[str, argument("Who gives: one, several or purse.", "FROM", completers.people_or_purse)],
    taker: Annotated[str, argument("Who takes. Several split it evenly.", "TO", completers.people_or_purse)],
    words: Annotated[
        list[str], argument("A counter or an item, and how many.", "THING [N|all] | everything", completers.things)
    ],
) -> Reply:
    """Move counters and items between characters, or loot the fallen."""
    gift = parse_gift(context.reader, giver, taker, words)
    if gift.amount is not None or gift.is_all:
        return _reply(context, items.give(context.writer, giver, gift.taker, gift.thing, gift.amount))
    try:
        return _reply(context, items.give_one(context.writer, giver, gift.taker, gift.thing))
    except Unanswered as missing:
        if not gift.is_taker_last:
            raise
        # An answer goes at the end of the line, where it would be read as more of the taker's name.
        raise Refusal(missing.cause, missing.cure) from None


def _reply(context: CommandContext, done: items.ItemsChanged) -> Reply:
    return context.reply_to(done.recorded, more=[prose((worded(one), "warn"), indent=2) for one in done.warnings])
