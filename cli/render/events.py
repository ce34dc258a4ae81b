"""Events as lines of text, and as JSON."""

from collections.abc import Iterable, Iterator

from cli.app.access import Recorded
from cli.render.reply import Json, Line, Span, Style, hint, line, prose, separated
from cli.render.wording import worded
from ledger.events.checks import Check
from ledger.events.rolls import Roll
from ledger.facts import SHORT_ID, short_id
from projections.reports.event_view import REAL_DICE, EventView
lazy from ledger.events.imports import ImportedRoll

# The fields of an imported roll that go into its JSON under their own names.
_IMPORTED_FIELDS = ("source", "speaker", "label", "formula", "dice", "sides", "dropped", "total")


def id_span(id: str) -> Span:
    return short_id(id), "id"


def new_id(recorded: Recorded) -> list[Span]:
    """The id of an event that was just written, to end a line with. A dry run's event has none."""
    return [] if recorded.is_dry_run else ["  ", id_span(recorded.event.id)]


def mark_spans(event: EventView, gap: str) -> list[Span]:
    return [(f"{gap}[{mark}]", "warn") for mark in event.marks]


def real_dice_mark(event: EventView) -> list[Span]:
    return [(f" [{REAL_DICE}]", "warn")] if REAL_DICE in event.marks else []


def when(event: EventView) -> str:
    session = f"session {event.record.session}, " if event.record.session else ""
    return f"{session}{event.envelope.at:%Y-%m-%d %H:%M}"


def hand_spans(roll: Roll) -> list[list[Span]]:
    """Each hand of a roll, with its arithmetic."""
    hands = []
    for index in roll.order():
        spans: list[Span] = [(roll.heading(index), "strong"), f": {roll.working(index)}"]
        if verdict := roll.verdict(index):
            spans += (" → ", (verdict, verdict_style(roll.went_well(index))))
        hands.append(spans)
    return hands


def verdict_style(success: bool | None) -> Style:
    if success is None:
        return "strong"
    return "good" if success else "bad"


def roll_lines(roll: Roll, tail: Iterable[Span] = ()) -> Iterator[Line]:
    """`tail` ends the first line."""
    for index, spans in enumerate(hand_spans(roll)):
        yield Line(spans if index else [*spans, *tail], 2)
    yield from map(hint, dict.fromkeys(roll.explanations()))


def event_lines(event: EventView, tail: Iterable[Span] = ()) -> Iterator[Line]:
    """An event by itself. `tail` ends its first line."""
    if roll := event.roll:
        yield from roll_lines(roll, tail)
    else:
        yield Line([event.text, *tail], 2)


def summary(event: EventView) -> list[Span]:
    """An event on one line, with its note and its marks, such as [undone]."""
    spans: list[Span]
    if not event.counts:
        spans = [(event.text, "struck")]
    elif roll := event.roll:
        spans = separated(hand_spans(roll), "; ")
    else:
        spans = [event.text]
    if event.note:
        spans.append((f" ({event.note})", "dim"))
    return spans + mark_spans(event, " ")


def event_row(event: EventView, indent: int = 0, with_author: bool = False) -> Line:
    author: list[Span] = [(f"{event.author}  ", "dim")] if with_author else []
    return Line([" " * indent, id_span(event.id), "  ", *author, *summary(event)], indent + SHORT_ID + 2)


def log_lines(events: Iterable[EventView], with_author: bool) -> Iterator[Line]:
    """Events under a heading for each session and day."""
    last = None
    for event in events:
        session, day = event.record.session, event.envelope.at.date()
        if (session, day) != last:
            yield line((f"Session {session} · {day}" if session else str(day), "dim"))
        last = session, day
        yield event_row(event, with_author=with_author)
    if last is None:
        yield prose("No event matches.")


def roll_json(id: str, roll: Roll) -> Json:
    """One roller's hand is at the top level. Several are a list, `rolls`."""
    hands: list[Json] = [
        {**roll.facts_of_hand(index), "dice": roll.rolled[index].dice, "total": roll.rolled[index].total}
        for index in roll.order()
    ]
    data: Json = {"id": id, "entered": roll.entered}
    if isinstance(roll, Check) and (opponent := roll.against):
        passive = {"character": opponent.name, "skill": opponent.skill, "value": opponent.value}
        data["against"] = hands.pop() if opponent.rolls else passive
    return data | (hands[0] if len(hands) == 1 else {"rolls": hands})


def event_json(event: EventView) -> Json:
    record = event.record
    data: Json = {
        "id": record.id,
        "type": record.type,
        "by": event.author,
        "at": event.envelope.at,
        "session": record.session,
        "text": event.text,
        "note": event.note,
        "undone": event.undone,
        "status": event.status_name,
    }
    if record.type == "hidden":
        data["hidden"] = event.is_own_secret or (event.facts is not None and event.facts.type == "hidden")
    if event.listeners:
        data["to"] = event.listeners
    if event.is_hosted:
        data["hosted"] = True
    if event.problem:
        data["problem"] = worded(event.problem)
    if roll := event.roll:
        data |= roll_json(record.id, roll)
        if event.original_roll:
            data["original"] = roll_json(record.id, event.original_roll)
    elif record.type == "imported" and isinstance(event.facts, ImportedRoll):
        data["imported"] = True
        data |= {name: getattr(event.facts, name) for name in _IMPORTED_FIELDS}
        data["rolled_at"] = event.facts.at
    return data
