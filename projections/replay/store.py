"""Where a replay looks for the events that it does not hold in memory."""

from collections import defaultdict
from collections.abc import Iterable

from ledger.facts import Link
from projections.replay.folding import CellChange, empty_history
from projections.replay.records import Impact, OrderKey, Record


class ReplayStore:
    """A store with no saved events, for a replay from scratch. `Cache` is the SQLite one."""

    holds_events = False

    def __init__(self) -> None:
        # Each cell has one start, so that every timeline can share the history that grows from it.
        self._starts: dict[str, CellChange] = defaultdict(empty_history)

    def record(self, id: str) -> Record | None:
        return None

    def in_lane(self, lane: int, after: int, until: int, impact: Impact) -> Iterable[Record]:
        """The events of a lane, between two clocks, that have at least this impact."""
        return ()

    def latest(self, cell: str) -> CellChange:
        """A starting point with the cell's last saved value."""
        return self._starts[cell]

    def checkpoint(self, cell: str, before: OrderKey) -> CellChange:
        """The last starting point that is earlier than a key."""
        return self._starts[cell]

    def changes(self, cell: str, after: OrderKey, until: OrderKey) -> Iterable[tuple[OrderKey, Record]]:
        """A cell's changes in order, whether or not they took effect. One at `until` is included."""
        return ()

    def links_to(self, record: Record) -> list[tuple[Link, Record]]:
        return []

    def dependents(self, record: Record) -> list[Record]:
        """The events whose standing depends directly on this one."""
        return []

    def influences(self, lane: int, after: int, until: int, reaching: int) -> Iterable[Record]:
        """The events of a lane, between two clocks, that bear on the standing of one at or before `reaching`."""
        return ()

    def users_of(self, grant: str) -> Iterable[Record]:
        """The events whose authors relied on a right that this event gave them."""
        return ()
