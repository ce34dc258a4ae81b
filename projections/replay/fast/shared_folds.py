"""Folding a change once, however many lanes take it in.

Once they have synced, several writers have the same history for a cell. A fold depends only on its arguments, so
a lane that asks for one that another has made is given the same entry, and the two go on sharing their history.
"""

from operator import call
from weakref import ref

from projections.replay.folding import CellChange, Folding
from projections.replay.graph import EventGraph
from projections.replay.records import OrderKey, Record

# Calling a weak reference gives its entry, or None.
_is_alive = call


class SharedFolding(Folding):
    def __init__(self, graph: EventGraph) -> None:
        super().__init__(graph.packs)
        self._lanes = graph.ancestry.tips

    def fold(self, cell: str, previous: CellChange, record: Record, key: OrderKey, takes_effect: bool) -> CellChange:
        for reference in previous.followers:
            entry = reference()
            if entry and entry.record is record and entry.took_effect is takes_effect and entry.key == key:
                return entry
        entry = Folding.fold(self, cell, previous, record, key, takes_effect)
        if len(self._lanes) > 1:
            # The references are weak, so that an entry is forgotten once no timeline holds it.
            previous.followers = (*filter(_is_alive, previous.followers), ref(entry))
        return entry
