"""The cells as one author saw them, worked out only for those that are asked for."""

from bisect import bisect_left
from collections.abc import Mapping
from typing import Any

from projections.records import Record, Status
from projections.timeline import KEY, Revision, Timeline

# LoggedEvent this many changes, it is quicker to follow the switched ones forward than to look through the rest.
NEAR = 64


class Among(dict[str, Any]):
    """The cells at a clock, were some changes switched.

    Where a switch only leaves out an unseen change and no other status turns on it, one cell can be folded
    again alone. Anything more takes a revision of them all.
    """

    def __init__(self, timeline: Timeline, switched: Mapping[Record, Status], until: int) -> None:
        self.timeline, self.switched, self.end = timeline, switched, (until + 1, "")
        self.since = min(map(timeline.key_of, switched)) if switched else self.end

    def __missing__(self, cell: str) -> Any:
        if (last := self.timeline.streams[cell][-1]).key < self.since:
            self[cell] = last.value
        elif not (self.switched and self.fold(cell)):
            if self.switched:
                self.take(self.timeline.revise(self.switched, self.end[0] - 1))
            self.setdefault(cell, self.timeline.before(cell, self.end))
        return self[cell]

    def take(self, revision: Revision) -> None:
        for cell, trail in revision.trails.items():
            self.setdefault(cell, trail[-1][1])
        self.switched, self.since = {}, self.end

    def fold(self, wanted: str) -> bool:
        """Find a cell, if it and every cell that has shared a change with it keep their statuses."""
        timeline, found, pending, walked = self.timeline, {}, [wanted], 0
        while pending:
            if (cell := pending.pop()) in found:
                continue
            stream = timeline.reach(cell, self.since)
            end = first = bisect_left(stream, self.end, key=KEY)
            start, kept = bisect_left(stream, self.since, 0, end, key=KEY), []
            if (walked := walked + end - start) > NEAR:
                return False
            for index in range(start, end):
                record: Any = stream[index].record
                if record in self.switched:
                    first = min(first, index)
                    continue
                pending += record.facts.cells(record.id)
                if index > first:
                    kept.append(stream[index])
            value = timeline.value(cell, stream, first - 1)
            if kept:
                if (values := timeline.refolded(cell, value, kept)) is None:
                    return False
                value = values[-1]
            found[cell] = value
        for cell, value in found.items():
            self.setdefault(cell, value)
        return True
