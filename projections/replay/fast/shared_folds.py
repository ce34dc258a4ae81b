"""Folding a change once, however many lanes take it in.

Once they have synced, several writers have the same history for a cell. A fold depends only on its arguments, so
a lane that asks for one that another has made is given the same entry, and the two go on sharing their history.
"""

from weakref import ref

from projections.replay.folding import CellChange, Folding
from projections.replay.graph import EventGraph
from projections.replay.records import OrderKey, Record


class SharedFolding(Folding):
    def __init__(self, graph: EventGraph) -> None:
        super().__init__(graph.packs)
        self._lanes = graph.ancestry.tips

    def fold(self, cell: str, previous: CellChange, record: Record, key: OrderKey, takes_effect: bool) -> CellChange:
        if len(self._lanes) < 2:
            return Folding.fold(self, cell, previous, record, key, takes_effect)
        alive = []
        for reference in previous.followers:
            if entry := reference():
                if entry.record is record and entry.took_effect is takes_effect:
                    return entry
                alive.append(reference)
        entry = Folding.fold(self, cell, previous, record, key, takes_effect)
        # The references are weak, so that an entry is forgotten once no timeline holds it.
        previous.followers = (*alive, ref(entry))
        return entry
