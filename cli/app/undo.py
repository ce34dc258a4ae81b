"""Taking events back."""

from collections.abc import Callable, Collection, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Recorded, Writer
from cli.app.staging import Displaces
from ledger.events.registry import event_class
from ledger.events.turn_order import present_turn
from ledger.events.turns import NextTurn
from ledger.events.undo import Redo, Striking, Undo
from ledger.facts import Link, short_id
from ledger.refusal import Input, Message, Refusal, action, counted
from ledger.state import Turn
from projections.cache import queries
from projections.replay.records import STANDS, Record
from projections.replay.view import View
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import EventView, event_with_id
lazy from cli.app.importing.repeats import require_not_imported_since
lazy from ledger.events.imports import Import

# How many of a long list of events are given in full.
LISTED = 12


class NeedsCascade(Refusal):
    """Striking an event would break the later changes with these `ids`. The cause describes the first few in full."""

    def __init__(self, cause: str, cure: Message, ids: list[str]) -> None:
        super().__init__(cause, cure)
        self.ids = ids


class SomeEvents(Struct, frozen=True):
    """The ids of any number of events, and the first few in full."""

    ids: tuple[str, ...]
    first: list[EventView]


class Undone(Struct, frozen=True):
    recorded: Recorded
    struck: SomeEvents


class Redone(Struct, frozen=True):
    recorded: Recorded
    restored: SomeEvents
    struck: SomeEvents  # the later changes that could not stand beside those


def some_events(view: View, ids: Sequence[str]) -> SomeEvents:
    return SomeEvents(tuple(ids), [event_with_id(view, id) for id in ids[:LISTED]])


def undo(writer: Writer, ref: str | None = None, cascade: bool = False) -> Undone:
    """Strike an event, or else the writer's own last change."""
    target = writer.event(ref) if ref else _last_own_change(writer)
    again = (action("undo", short_id(target.id)),)
    request = Undo(strikes=(target.id, *_other_endings_of_turn(writer.view, target)))
    return strike(writer, request, cascade, again, Undone)


def redo(writer: Writer, ref: str | None = None, cascade: bool = False) -> Redone:
    """Take back an undo, given it or an event that it struck, or else the writer's own last one."""
    target = _undo_to_take_back(writer, ref)
    if target is None:
        cure = ("See those there are: ", action("log", Input("type"), "undo"))
        raise Refusal("There is no undo to take back.", cure)
    request = Redo(undo=target.id)
    restored = request.undone(writer.view)
    for record in map(writer.view.event, restored):
        if record.type == "import" and isinstance(record.facts, Import):
            require_not_imported_since(writer.view, record.id, record.facts)

    def redone(recorded: Recorded, struck: SomeEvents) -> Redone:
        return Redone(recorded, some_events(writer.view, restored), struck)

    return strike(writer, request, cascade, (action("redo", short_id(target.id)),), redone, restored)


def strike[T](
    writer: Writer,
    request: Striking,
    cascade: bool,
    again: Message,
    result: Callable[[Recorded, SomeEvents], T],
    restores: Collection[str] = (),
) -> T:
    """Record an event that takes others out of effect.

    Later changes that would then break are struck too if `cascade` is set. Otherwise it is refused, and the cure
    starts with `again`. `result` is given what was recorded and what was struck, while the campaign shows it.
    """
    while True:
        facts = writer.decide(request)
        before = _affected(writer.view, facts, restores)
        old_turn = _turn(writer.view)
        try:
            with writer.recording(facts) as recorded:
                view = writer.view
                changed = [(old, new) for old in before if (new := view.find_character(old.id)) and new != old]
                turn = _turn(view)
                recorded = replace(recorded, changed=changed, new_turn=None if turn == old_turn else turn)
                return result(recorded, some_events(view, facts.strikes))
        except Displaces as displaces:
            reasons = displaces.reasons
        for id in restores:
            if id in reasons:
                raise Refusal((f"{short_id(id)} cannot come back. ", *reasons[id]), "Redo the earlier undo first.")
        if not cascade:
            cure = ("To undo that as well: ", *again, " ", Input("cascade"))
            broken = list(reasons)
            raise NeedsCascade(_what_would_break(writer.view, broken), cure, broken)
        request = replace(request, strikes=(*request.strikes, *reasons))


def _other_endings_of_turn(view: View, record: Record) -> Iterator[str]:
    """Where two clones each ended the same turn, to take back only one would change nothing."""
    ending = record.facts
    if not isinstance(ending, NextTurn) or ending.was is None:
        return
    for other, facts in queries.with_facts(queries.after(view, view.event(ending.was.fight)), NextTurn):
        if (facts.was, facts.step) == (ending.was, ending.step) and other.id != record.id and other.status is STANDS:
            yield other.id


def _affected(view: View, facts: Striking, restores: Collection[str]) -> list[AnyCharacter]:
    """The characters who were changed by the events that are to be struck, replaced or restored."""
    ids = [*restores, *(id for link, id in facts.links() if link in (Link.STRIKES, Link.REPLACES))]
    cells = dict.fromkeys((*facts.cells(""), *(cell for id in ids for cell in view.event(id).cells)))
    return list(filter(None, map(view.find_character, cells)))


def _turn(view: View) -> Turn | None:
    return present_turn(view, view.fight) if view.fight else None


def _what_would_break(view: View, ids: list[str]) -> str:
    lines = [f"{counted(len(ids), 'later change')} would no longer hold:"]
    lines += (f"  {short_id(id)}  {view.facts(id).describe()}" for id in ids[:LISTED])
    if len(ids) > LISTED:
        lines.append(f"  and {len(ids) - LISTED:,} more")
    return "\n".join(lines)


def _last_own_change(writer: Writer) -> Record:
    view = writer.view
    for record in queries.last_by(view, writer.author, but=(Undo.type, Redo.type, "imported")):
        if event_class(view.graph.system, record.type).undone_by_default:
            return record
    raise Refusal("You have no change to undo.", ("Name someone else's: ", action("undo", "ID")))


def _undo_to_take_back(writer: Writer, ref: str | None) -> Record | None:
    if ref is None:
        return next(queries.last_by(writer.view, writer.author, only=Undo.type), None)
    named = writer.event(ref)
    if named.type == Undo.type:
        return named
    undos = [later for later in writer.view.bearing_on(named) if later.type == Undo.type and later.status is STANDS]
    return undos[-1] if undos else None
