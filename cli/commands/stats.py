"""Statistics."""

from typing import Annotated

from cli.app.stats import statistics
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command
from cli.render.reply import Reply
from cli.render.stats import statistics_reply


@command("stats", "reads", "stats", "stats Ragnar")
def stats(
    context: CommandContext,
    name: Annotated[str | None, argument("One character or member, in detail.", "[NAME]", completers.person)] = None,
) -> Reply:
    """Show how the dice have fallen, and whether they look fair."""
    return statistics_reply(statistics(context.reader, name), in_detail=bool(name))
