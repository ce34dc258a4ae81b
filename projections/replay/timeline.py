"""The state that some events give: their changes, folded into cells in the order of the log.

A merge, an undo, a look at the past and a what-if all come to the same thing. Some changes are switched on or off,
and the cells that they touch are folded again from there. A change that no longer fits drops out whole, as a conflict.
"""

from collections.abc import Sequence
from heapq import heappop, heappush

from ledger.events.validation import INVALID_EVENT_ERRORS, as_refusal
from ledger.refusal import Message
from projections.replay import ancestry
from projections.replay.cells import Cells
from projections.replay.graph import EventGraph
from projections.replay.records import (
    CHANGE,
    CONFLICT,
    FAULT,
    FOREVER,
    STANDS,
    STRUCK,
    UNSEEN,
    OrderKey,
    Record,
    Status,
    VectorClock,
)
from projections.replay.status import Standings, standing_of


class Timeline:
    def __init__(self, graph: EventGraph, seen: VectorClock, cells: Cells, later: "Timeline | None" = None) -> None:
        """`later` is the timeline that this one was rewound from, which answers for all that is the same in both."""
        self.graph = graph
        self.seen = seen
        self.cells = cells
        self.later = later
        self.standings: Standings = Standings(graph.links, seen, later.standings if later else None)
        # The changes that have been folded here with a new status, and why each conflict is one.
        self.outcomes: dict[Record, tuple[Status, Message]] = {}
        # The cells that have been folded again, which in a rewound timeline are those that may differ from the later's.
        self.refolded: set[str] = set()

    def outcome(self, record: Record) -> tuple[Status, Message]:
        """An event's status, with the reason if it is a fault or a conflict."""
        standing = self.standings.of(record)
        if standing is STANDS and record.metadata.impact:
            return self._last_folded(record)
        return standing, record.problem if standing is FAULT else ()

    def advance(self, seen: VectorClock) -> None:
        """Take in the events that `seen` holds and this timeline does not."""
        stretches = ancestry.beyond(self.seen, seen)
        for stretch in stretches:
            self.seen[stretch.lane] = stretch.until
        arrived = self.graph.ancestry.within(stretches, CHANGE)
        self.reconsider(arrived, self.graph.links.influences(stretches, FOREVER))

    def rewound(self, seen: VectorClock, without: Sequence[Record] = ()) -> "Timeline":
        """The timeline of some of these events, less any changes in `without`. It is valid until this one changes."""
        horizon = max(seen.values(), default=0)
        cells = Cells(self.cells.store, self.cells.folding, self.cells, horizon)
        earlier = Timeline(self.graph, dict(seen), cells, later=self)
        stretches = ancestry.beyond(seen, self.seen)
        influences = self.graph.links.influences(stretches, horizon)
        # Changes after the horizon are never fetched, except for amendments, which are folded beside their rolls.
        nearby = ancestry.beyond(seen, {lane: min(clock, horizon) for lane, clock in self.seen.items()})
        departed = self.graph.ancestry.within(nearby, CHANGE)
        for record in influences:
            if record.metadata.impact and self.graph.order_key(record)[0] <= horizon:
                departed.append(record)
        earlier.reconsider(departed, influences, without)
        return earlier

    def forked(self, seen: VectorClock) -> "Timeline":
        """The timeline of any events at all. It shares history with this one, but does not depend on it."""
        fork = self.rewound(ancestry.common(seen, self.seen))
        fork.cells.detach()
        fork.outcomes = self.outcomes | fork.outcomes
        fork.later = fork.standings.later = None
        fork.advance(seen)
        return fork

    def reconsider(self, changes: list[Record], influences: list[Record], without: Sequence[Record] = ()) -> None:
        """Bring the cells up to date, now that these changes and influences have come into view or left it."""
        doubted = self.graph.links.affected(influences) if influences else []
        self.standings.doubt(doubted)
        switched = {record: self.standings.of(record) for record in changes}
        for record in doubted:
            if record.metadata.impact and record not in switched:
                was, standing = standing_of(self._last_folded(record)[0]), self.standings.of(record)
                if standing is not was and standing is not UNSEEN:
                    switched[record] = standing
        for record in without:
            switched[record] = STRUCK
        self._refold(switched)

    def _refold(self, switched: dict[Record, Status]) -> None:
        """Fold some changes under new standings, and with them whatever comes later in the cells that they reach."""
        queued = {self.graph.order_key(record): record for record in switched}
        due = sorted(queued)
        reopened: set[str] = set()
        while due:
            key = heappop(due)
            record = queued[key]
            cells = record.cells
            if record not in switched and self._fold_as_before(record, key, reopened.intersection(cells)):
                continue
            for cell in cells:
                if cell not in reopened:
                    reopened.add(cell)
                    for later_key, later_record in self.cells.take_back(cell, key):
                        if later_key not in queued:
                            queued[later_key] = later_record
                            heappush(due, later_key)
            self._fold_afresh(record, key, cells, switched.get(record, STANDS))
        if self.later:
            self.refolded |= reopened

    def _fold_as_before(self, record: Record, key: OrderKey, reopened: set[str]) -> bool:
        """Put a change back into the reopened cells alone, if its status holds. Its other cells then need no work."""
        status = self._last_folded(record)[0]
        if status is CONFLICT:
            return False
        try:
            self.cells.fold(record, key, reopened, takes_effect=status is STANDS)
        except INVALID_EVENT_ERRORS:
            return False
        return True

    def _fold_afresh(self, record: Record, key: OrderKey, cells: tuple[str, ...], standing: Status) -> None:
        if standing is UNSEEN:
            return
        outcome: tuple[Status, Message] = standing, ()
        try:
            self.cells.fold(record, key, cells, takes_effect=standing is STANDS)
        except INVALID_EVENT_ERRORS as error:
            self.cells.fold(record, key, cells, takes_effect=False)
            outcome = CONFLICT, as_refusal(error).cause
        if outcome != self._last_folded(record):
            self.outcomes[record] = outcome

    def _last_folded(self, record: Record) -> tuple[Status, Message]:
        if record in self.outcomes:
            return self.outcomes[record]
        return self.later._last_folded(record) if self.later else (record.status, record.problem)
