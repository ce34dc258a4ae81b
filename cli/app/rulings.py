"""Disputing events, and ruling on them."""

from msgspec import Struct

from cli.app.access import Recorded, Writer
from cli.app.undo import SomeEvents, some_events, strike
from cli.app.whatif import WhatIf, last_roll, rework, roll_named, subject_of
from ledger.events.registry import enclose
from ledger.events.rolls import Roll
from ledger.events.rulings import Amend, Dispute, Uphold
from projections.cache import queries
from projections.reports.event_view import EventView, event_with_id


class Disputed(Struct, frozen=True):
    recorded: Recorded
    subject: EventView


class Amended(Struct, frozen=True):
    recorded: Recorded
    roll_id: str
    was: Roll
    now: Roll
    struck: SomeEvents  # the changes that rested on the old result
    untouched: SomeEvents  # the other later changes to the same characters


def dispute(writer: Writer, ref: str, text: str) -> Disputed:
    subject = writer.event(ref).id
    with writer.recording(writer.decide(Dispute(about=subject, text=text))) as recorded:
        return Disputed(recorded, event_with_id(writer.view, subject))


def uphold(writer: Writer, ref: str) -> Recorded:
    """Rule that an event stands, given it or its dispute."""
    named = writer.event(ref)
    is_disputed = any(later.type == Dispute.type for later in writer.view.bearing_on(named))
    return writer.record(Uphold(about=(named if is_disputed else subject_of(writer.view, named)).id))


def amend(writer: Writer, ref: str | None, what_if: WhatIf, cascade: bool = False) -> Amended:
    """Correct a roll, or else the last one. It keeps its dice."""
    record = roll_named(writer, ref) if ref else last_roll(writer.view)
    reworked = rework(writer, record, what_if, must_keep_dice=True)
    was, now = reworked.recorded, reworked.replayed

    def amended(recorded: Recorded, struck: SomeEvents) -> Amended:
        cells = {*was.actors(), *now.actors(), *was.cells(""), *now.cells("")}
        later = queries.changes_after(writer.view, record, cells)
        untouched = [change.id for change in later if change.id != recorded.event.id]
        return Amended(recorded, record.id, was, now, struck, some_events(writer.view, untouched))

    request = Amend(about=record.id, roll=enclose(writer.view.rules.system, now), without=reworked.without)
    return strike(writer, request, cascade, ("repeat the command with",), amended)
