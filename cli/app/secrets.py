"""Hidden rolls and notes: writing them, reading one's own, and revealing them."""

from msgspec import Struct
from msgspec.structs import replace

from cli.app import identity
from cli.app.access import Reader, Recorded, Writer
from ledger.events.registry import enclose
from ledger.events.secrets import Hidden, hide, unseal
from ledger.facts import Facts
from ledger.refusal import Input, Refusal, action
from projections.reports.event_view import EventView, event_view, event_with_id


class Revealed(Struct, frozen=True):
    recorded: Recorded
    secret: EventView


def record_hidden(writer: Writer, facts: Facts) -> Recorded:
    """Record decided facts sealed to their author, with the note inside the seal."""
    hidden = hide(writer.campaign.key, enclose(writer.view.rules.system, facts, writer.note))
    with writer.recording(writer.decide(hidden), note="") as recorded:
        return replace(recorded, event=opened_if_own(writer, recorded.event))


def opened_if_own(reader: Reader, event: EventView) -> EventView:
    """The event with its secret opened, if it is this person's. Nothing opened is ever stored."""
    key = identity.stored_key(reader.campaign.home)
    if key is None or key.public != event.record.by or not isinstance(event.facts, Hidden):
        return event
    reveal = unseal(key, event.id, event.facts)
    if reveal is None:
        return event
    return replace(event, versions=(reveal.secret.opened(),), note=reveal.secret.note, is_own_secret=True)


def reveal(writer: Writer, ref: str) -> Revealed:
    event = event_view(writer.view, writer.event(ref))
    if not isinstance(event.record.facts, Hidden):
        cure = ("Find one that is: ", action("log", Input("type"), "hidden"))
        raise Refusal(f"That event is not hidden: {event.text}.", cure)
    facts = unseal(writer.campaign.key, event.id, event.record.facts)
    if facts is None:
        raise Refusal(f"Only {event.author} can reveal it, with the key that hid it.", f"Ask {event.author}.")
    with writer.recording(writer.decide(facts)) as recorded:
        return Revealed(recorded, event_with_id(writer.view, event.id))
