"""Revealing what was hidden."""

from cli.app import secrets
from cli.context import CommandContext
from cli.parsing.declare import command
from cli.parsing.parameters import EventRef
from cli.render.events import event_row
from cli.render.reply import Reply


@command("reveal", "writes", "reveal 3fa9c1d")
def reveal(context: CommandContext, ref: EventRef) -> Reply:
    """Open your hidden roll or note for everyone, or bring a sealed NPC into play."""
    revealed = secrets.reveal(context.writer, ref)
    return context.reply_to(revealed.recorded, more=[event_row(revealed.secret, 2)])
