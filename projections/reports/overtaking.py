"""Which of a clone's unshared changes would be applied ahead of changes that the table already has."""

from collections.abc import Callable

from projections.replay import ancestry
from projections.replay.records import OrderKey, Record
from projections.replay.view import View


def overtaking_changes(view: View, unshared: list[Record], is_movable: Callable[[str], bool]) -> list[Record]:
    """Those that come before a shared change to the same cell, and the later ones that must keep behind them."""
    place_of = view.timeline.place_of
    movable = sorted((record for record in unshared if record.cells and is_movable(record.id)), key=place_of)
    if not movable:
        return []
    # Another key's events cannot be moved along, so whatever they had seen stays where it is.
    pinned = ancestry.through(record for record in unshared if record.by != movable[0].by)
    unshared_ids = {record.id for record in unshared}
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


def _last_shared_place(view: View, cell: str, after: OrderKey, unshared_ids: set[str]) -> OrderKey:
    """Arrivals, votes and lists of voters are left out, since nothing that can be moved conflicts with them."""
    for place, record in view.cells.changes_after(cell, after):
        assert record.facts
        if record.id not in unshared_ids and (record.facts.can_be_deferred() or not record.facts.membership):
            return place
    return after
