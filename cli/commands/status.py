"""Where the campaign stands, and what is waiting for someone."""

from cli.app.status import campaign_status
from cli.context import CommandContext
from cli.parsing.declare import command
from cli.render.reply import Reply
from cli.render.status import status_reply


@command("status", "reads", "status")
def status(context: CommandContext) -> Reply:
    """Show the session, and any conflicts, disputes and pending rolls."""
    return status_reply(campaign_status(context.reader))
