"""Who is who."""

from typing import Annotated

from msgspec.structs import asdict

from cli.app import members
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.render.members import member_lines
from cli.render.reply import Reply, hint
from cli.render.wording import typed_as

Person = Annotated[str, argument("The member.", "NAME", completers.members)]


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


@command("admit", "writes", "admit Sam")
def admit(context: CommandContext, name: Person) -> Reply:
    """Admit a new GM, or vouch for someone's new key."""
    return context.reply_to(members.admit(context.writer, name))


@command("remove", "writes", "remove Alex")
def remove(context: CommandContext, name: Person) -> Reply:
    """Take a member off the table, or turn down a claim."""
    return context.reply_to(members.remove(context.writer, name))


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
