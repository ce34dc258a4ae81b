"""The campaign as it stands, or as it stood among some of its events."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ledger.events.changes import evolved
from ledger.facts import Facts, Link, LoggedEvent
from ledger.packs.schema import Pack
from ledger.refusal import Refusal
from ledger.state import TABLE, Character, Table
from projections import ancestry
from projections.among import Among
from projections.ancestry import Gaps
from projections.records import CHANGE, FOREVER, STANDS, UNSEEN, Cut, Record, Status
from projections.timeline import Revision

if TYPE_CHECKING:
    from projections.replay import Replay


class View:
    """With no cut it is the present. `without` is for what-ifs: changes to leave out."""

    def __init__(
        self, replay: "Replay", cut: Cut | None = None, without: Sequence[Record] = (), gaps: Gaps | None = None
    ) -> None:
        self.replay = replay
        self.cut = cut
        self.until = FOREVER
        # The events whose standing here may not be what it is now, and the changes that are on or off here alone.
        self.doubtful: list[Record] = []
        self.switched: dict[Record, Status] = {}
        self.values = replay.timeline.now
        if cut is None:
            return
        self.until = until = max(cut.values(), default=0)
        standing, gaps = replay.standing, gaps or replay.ancestry.gaps(cut)
        self.switched = switched = dict.fromkeys(replay.ancestry.unseen(gaps, CHANGE, until), UNSEEN)
        if influences := standing.unseen_influences(gaps, until):
            self.doubtful = standing.affected(influences)
            switched |= {record: standing.status(record, cut) for record in self.doubtful if record.basis.weight}
        for record in without:
            switched[record] = Status.STRUCK
        self.values = values = Among(replay.timeline, switched, until)
        # Folding cells one by one only leaves changes out, and is quick only where their history is in memory.
        if switched and (influences or without or replay.ancestry.shelf.holds_events):
            values.take(self.revision)

    @cached_property
    def revision(self) -> Revision:
        return self.replay.timeline.revise(self.switched, self.until)

    @property
    def table(self) -> Table:
        table: Table = self.values[TABLE]
        return table

    @property
    def rules(self) -> Any:
        return self.replay.packs[self.values[TABLE].rules]

    def character(self, who: str) -> Character[Any]:
        found = self.values[who]
        return found if isinstance(found, Character) else evolved(who, None)

    def sees(self, record: Record) -> bool:
        return ancestry.sees(self.cut, record)

    def event(self, id: str) -> Record:
        record = self.replay.ancestry.find(id)
        if record is None or not self.sees(record):
            raise Refusal(f"There is no event {id[:7]} at that point.", "See what there is: rollbook log")
        return record

    def facts(self, id: str) -> Facts:
        return self.replay.facts(self.event(id))

    def status(self, record: Record) -> Status:
        if self.cut is None:
            return record.status
        status = self.replay.standing.status(record, self.cut)
        if status is not STANDS or not record.basis.weight or record.clock > self.until:
            return status
        return self.revision.statuses.get(record, (record.status,))[0]

    def problem(self, record: Record) -> str:
        """Why an event is a fault or a conflict, or is void."""
        status = self.status(record)
        if status is Status.VOID:
            if any(link is Link.CONTESTS for link, _ in self.replay.standing.links_to(record)):
                return "The voters were being changed at the same time, so the lost key must be claimed again."
            return "Its author's right to do this was being taken away at the same time."
        if status not in (Status.CONFLICT, Status.FAULT):
            return ""
        return self.revision.statuses.get(record, (status, record.problem))[1] or record.problem

    def stands(self, id: str) -> bool:
        return self.status(self.event(id)) <= Status.REPLACED

    def undone(self, id: str) -> bool:
        return self.replay.standing.is_struck(self.event(id), self.cut)

    def later(self, record: Record) -> list[tuple[Link, Record]]:
        """Everything that bears on an event, standing or not, in order."""
        links = self.replay.standing.links_to(record)
        return links and sorted((one for one in links if self.sees(one[1])), key=lambda one: (one[1].key, one[0]))

    def about(self, id: str) -> list[LoggedEvent]:
        later = self.later(self.event(id))
        return [source for link, source in later if link is Link.ABOUT and self.status(source) <= Status.REPLACED]

    def before(self, id: str, without: tuple[str, ...] = ()) -> "View":
        cut, left_out = ancestry.before(self.event(id)), list(map(self.event, without))
        for other in left_out:
            if not ancestry.sees(cut, other):
                raise Refusal(f"{other.id[:7]} came after that roll, so it played no part.", "Name an earlier event.")
            if not other.basis.weight or other.clock == 1:
                raise Refusal(
                    f"{other.id[:7]} is not a change that a roll could do without.", "Name a spend or the like."
                )
        return View(self.replay, cut, left_out)

    def history(self, cell: str) -> Iterator[tuple[Record, Any]]:
        """Each change that took effect on a cell, with the value that it left."""
        trail = self.revision.trails.get(cell, [])
        end = trail[0][0].key if trail else (self.until + 1, "")
        for touch, value in (*self.replay.timeline.history(cell, end), *trail):
            if (record := touch.record) and self.revision.statuses.get(record, (record.status,))[0] is STANDS:
                yield record, value

    def pack_used(self, record: Record) -> Pack:
        pack: Pack = self.replay.packs[record.basis.rules]
        return pack
