"""Events that were taken back, or brought back."""

from collections.abc import Iterator

from cli.app.access import Recorded
from cli.app.undo import LISTED, Redone, SomeEvents, Undone
from cli.render.changes import effect_blocks
from cli.render.events import event_row, new_id
from cli.render.reply import Line, hint, line, prose
from ledger.refusal import counted


def event_rows(events: SomeEvents) -> Iterator[Line]:
    yield from (event_row(event, 2) for event in events.first)
    if more := len(events.ids) - len(events.first):
        yield hint(f"and {more:,} more")


def restored_lines(recorded: Recorded) -> Iterator[Line]:
    """How the characters and the fight stand, now that some events count differently."""
    _, effects = effect_blocks(recorded)
    yield from effects[:LISTED]
    if turn := recorded.new_turn:
        yield prose((f"It is {turn.name}'s turn, in round {turn.round}.", "warn"), indent=2)


def undone_lines(undone: Undone) -> Iterator[Line]:
    yield line(f"Undid {counted(len(undone.struck.ids), 'event')}", *new_id(undone.recorded))
    yield from event_rows(undone.struck)
    yield from restored_lines(undone.recorded)


def redone_lines(redone: Redone) -> Iterator[Line]:
    yield line(f"Brought back {counted(len(redone.restored.ids), 'event')}", *new_id(redone.recorded))
    yield from event_rows(redone.restored)
    if redone.struck.ids:
        yield line("and undid what could not stand with that")
        yield from event_rows(redone.struck)
    yield from restored_lines(redone.recorded)
