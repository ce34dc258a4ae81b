"""Who is who."""

from typing import Annotated

from msgspec.structs import asdict

from cli.app import members
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Agreed
from cli.render.members import member_lines, taken_out_lines
from cli.render.reply import Reply, hint
from cli.render.wording import typed_as

Person = Annotated[str, argument("The member's whole name.", "NAME", completers.members)]


@command("join", "writes", "join Alex", "join Sam --gm", "join Morgan --gm --lost-key")
def join(
    context: CommandContext,
    name: Annotated[str, argument("Your name at this table.", "NAME")],
    gm: Annotated[bool, option("Ask to be a GM, which a GM must admit.", "--gm")] = False,
    lost_key: Annotated[bool, option("You are already a member, and have lost your key.", "--lost-key")] = False,
) -> Reply:
    """Join the table."""
    joined = members.join(context.writer, name, gm, lost_key)
    next_step = (
        f"Sync, and wait for: {typed_as('admit', name)}" if joined.is_waiting else "Tell the others: rollbook sync"
    )
    return context.reply_to(joined.recorded, {"pending": joined.is_waiting}, [hint(next_step)])


@command("admit", "writes", "admit Sam", "admit Alex --stolen")
def admit(
    context: CommandContext,
    name: Person,
    stolen: Annotated[bool, option("Also void what a player's old key did unseen.", "--stolen")] = False,
    agreed: Agreed = None,
) -> Reply:
    """Admit a new GM, or vouch for someone's new key."""
    return _carry_out(context, members.plan_admission(context.writer, name, stolen), agreed)


@command("remove", "writes", "remove Alex")
def remove(context: CommandContext, name: Person, agreed: Agreed = None) -> Reply:
    """Take a member off the table, or turn down a claim."""
    return _carry_out(context, members.plan_removal(context.writer, name), agreed)


def _carry_out(context: CommandContext, ruling: members.Ruling, agreed: str | None) -> Reply:
    """What a ruling would take out of effect is listed first."""
    listing = list(taken_out_lines(ruling))
    if ruling.taken_out.ids:
        context.confirm(agreed, listing, "Go ahead?")
    reply = context.reply_to(members.record_ruling(context.writer, ruling), {"void": ruling.taken_out.ids})
    was_shown = context.may_ask and ruling.taken_out.ids
    return reply if was_shown else Reply(reply.data, [*listing, *reply.blocks])


@command("assign", "writes", "assign Ragnar Alex")
def assign(
    context: CommandContext,
    character: Annotated[str, argument("The character.", "CHARACTER", completers.person)],
    name: Annotated[str, argument("Their player.", "MEMBER", completers.members)],
) -> Reply:
    """Give a character to a member."""
    return context.reply_to(members.assign(context.writer, character, name))


@command("members", "reads", "members")
def list_members(context: CommandContext) -> Reply:
    """List who is at the table."""
    found = members.list_members(context.reader)
    return Reply(asdict(found), member_lines(found))
