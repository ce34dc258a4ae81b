"""Taking events back."""

from typing import Annotated

from cli.app import undo as undoing
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Cascade
from cli.render.events import event_json, id_span
from cli.render.reply import Reply, hint, line
from cli.render.undo import redone_lines, undone_lines
from ledger.refusal import Refusal
lazy from cli.app.erasing import erase


@command("undo", "writes", "undo", "undo 3fa9c1d --cascade", "undo --erase")
def undo(
    context: CommandContext,
    ref: Annotated[str | None, argument("The event. By default, your last change.", "[ID]", completers.refs)] = None,
    cascade: Cascade = False,
    erase: Annotated[bool, option("Drop your latest note for good, if it was never committed.", "--erase")] = False,
) -> Reply:
    """Strike an event. It stays in the log, marked as undone."""
    if erase:
        return _erase(context, ref)
    undone = undoing.undo(context.writer, ref, cascade)
    return context.written(event_json(undone.recorded.event) | {"struck": undone.struck.ids}, undone_lines(undone))


def _erase(context: CommandContext, ref: str | None) -> Reply:
    if context.environment.in_script:
        raise Refusal("--erase cannot be part of a script, which is written all at once.", "Run it on its own.")
    # The reply does not repeat the note, which is presumably a secret.
    id = erase(context.writer, ref)
    advice = "Your shell's history and your screen may still have it."
    return context.written({"id": None, "erased": id}, [line("Erased the note ", id_span(id)), hint(advice)])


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
