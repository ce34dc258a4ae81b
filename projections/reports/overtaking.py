"""Which of a clone's unshared changes would be applied ahead of changes that the table already has."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter

from ledger.events.deferral import Defer, may_defer
from ledger.events.undo import Redo, Undo
from projections.replay import ancestry
from projections.replay.records import OrderKey, Record
from projections.replay.view import View

# How many changes one event defers, to stay within the limit on a line.
MOVES_PER_EVENT = 50_000


def deferrals_due(view: View, key: str, unshared: list[Record]) -> list[Defer]:
    """Changes that used different rights go in different events, since each event is void if any of its rights is."""
    deferrals: list[Defer] = []
    for _, changes in groupby(_overtaking_changes(view, key, unshared), key=attrgetter("grants")):
        ids = tuple(record.id for record in changes)
        deferrals += (Defer(moves=ids[at : at + MOVES_PER_EVENT]) for at in range(0, len(ids), MOVES_PER_EVENT))
    return deferrals


def _overtaking_changes(view: View, key: str, unshared: list[Record]) -> list[Record]:
    """Those that come before a shared change to the same cell, and the later ones that must keep behind them."""
    place_of = view.timeline.place_of
    # To the others, a change that is redone is as new as one that is made.
    late = {*unshared, *_redone_by(view, unshared)}
    movable = sorted((record for record in late if record.cells and may_defer(view, key, record.id)), key=place_of)
    if not movable:
        return []
    # Another key's events cannot be moved along, so whatever they had seen stays where it is.
    pinned = ancestry.through(record for record in unshared if record.by != key)
    unshared_ids = {record.id for record in late}
    last_shared: dict[str, OrderKey] = {}
    moving: list[Record] = []
    reached: set[str] = set()
    for record in movable:
        if ancestry.sees(pinned, record):
            continue
        place = place_of(record)
        for cell in record.cells:
            if cell not in last_shared:
                last_shared[cell] = _last_shared_place(view, cell, place, unshared_ids)
        if any(cell in reached or place < last_shared[cell] for cell in record.cells):
            moving.append(record)
            reached.update(record.cells)
    return moving


def _redone_by(view: View, records: list[Record]) -> Iterator[Record]:
    for record in records:
        if record.type == Redo.type and view.stands(record.id) and isinstance(redo := view.facts(record.id), Redo):
            undo = view.facts(redo.undo)
            yield from map(view.event, undo.strikes if isinstance(undo, Undo) else ())


def _last_shared_place(view: View, cell: str, after: OrderKey, unshared_ids: set[str]) -> OrderKey:
    """Arrivals, votes and lists of voters are left out, since nothing that can be moved conflicts with them."""
    for place, record in view.cells.changes_after(cell, after):
        assert record.facts
        if record.id not in unshared_ids and (record.facts.can_be_deferred() or not record.facts.membership):
            return place
    return after
