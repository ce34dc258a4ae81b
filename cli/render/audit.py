"""One event in full."""

from collections.abc import Iterator

from cli.app.audit import EventInFull
from cli.render.events import event_json, event_lines, event_row, id_span, mark_spans, roll_lines, when
from cli.render.reply import BLANK, Block, Reply, heading, hint, line, prose
from cli.render.wording import worded


def event_in_full(found: EventInFull) -> Reply:
    event = found.event
    data = event_json(event) | {
        "clock": event.record.clock,
        "parents": event.envelope.parents,
        "facts": event.envelope.facts,
        "later": list(map(event_json, found.follow_ups)),
    }
    return Reply(data, _blocks(found))


def _blocks(found: EventInFull) -> Iterator[Block]:
    event = found.event
    origin = f"  {event.record.type} by {event.author}, {when(event)}"
    yield line(id_span(event.id), (origin, "dim"), *mark_spans(event, "  "))
    yield from event_lines(event)
    if event.note:
        yield prose(f"Note: {event.note}", indent=2)
    if event.problem:
        yield prose((worded(event.problem), "bad"), indent=2)
    if event.original_roll:
        yield from (BLANK, heading("As first rolled"), *roll_lines(event.original_roll))
    if found.follow_ups:
        yield from (BLANK, heading("Afterwards"))
        yield from (event_row(later, 2, with_author=True) for later in found.follow_ups)
    yield from (BLANK, hint(f"{found.file}, line {found.line}", indent=0))
