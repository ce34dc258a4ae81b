"""Taking events back."""

from typing import Annotated

from cli.app import undo as undoing
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command
from cli.parsing.parameters import Cascade
from cli.render.events import event_json
from cli.render.reply import Reply
from cli.render.undo import redone_lines, undone_lines


@command("undo", "writes", "undo", "undo 3fa9c1d --cascade")
def undo(
    context: CommandContext,
    ref: Annotated[str | None, argument("The event. By default, your last change.", "[ID]", completers.refs)] = None,
    cascade: Cascade = False,
) -> Reply:
    """Strike an event. It stays in the log, marked as undone."""
    undone = undoing.undo(context.writer, ref, cascade)
    return context.written(event_json(undone.recorded.event) | {"struck": undone.struck.ids}, undone_lines(undone))


@command("redo", "writes", "redo", "redo 8c41e07")
def redo(
    context: CommandContext,
    ref: Annotated[
        str | None,
        argument("An undo, or an event that it struck. By default, your last undo.", "[ID]", completers.refs),
    ] = None,
    cascade: Cascade = False,
) -> Reply:
    """Take back an undo."""
    redone = undoing.redo(context.writer, ref, cascade)
    data = event_json(redone.recorded.event) | {"struck": redone.struck.ids, "restored": redone.restored.ids}
    return context.written(data, redone_lines(redone))
