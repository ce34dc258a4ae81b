"""Replay: each event is judged by what its author could see, then merged into the one order.

Events may be added in any order that puts parents first. The result is the same.
"""

from sys import intern
from typing import TYPE_CHECKING, Any

from ledger.events import registry
from ledger.events.validation import INVALID_EVENT_ERRORS, as_refusal
from ledger.facts import Facts
from ledger.log.envelope import Envelope
from ledger.refusal import Refusal
from ledger.state import TABLE
from projections import ancestry
from projections.ancestry import Ancestry, sees
from projections.judge import Judge
from projections.merging import Run, merge
from projections.records import CHANGE, MEMBERSHIP, STANDS, Basis, Cut, Key, Record, Shelf, Status, Strand
from projections.sources import Sources
from projections.standing import Standing
from projections.throws import PLAIN_ROLLS, Proof, remember
from projections.timeline import Lazy, Timeline, facts_held
from projections.view import View

if TYPE_CHECKING:
    from projections.screening import Entry

# An event whose parent is lost has no clock to check against, so it only has to leave room for more.
ORPHAN_CLOCK = 2**40
RECENT = 16


class Invalid(Exception):
    """A line that cannot be part of this log."""


class Missing(Exception):
    """A line that must wait for the event with this id."""


_UNJUDGED = Basis("", "", "")
_NOTHING_YET = Record("", 0, Strand(0, 0, {}), 0, 0, 0, _UNJUDGED)


class Replay:
    def __init__(self, sources: Sources, shelf: Shelf, system: str = "") -> None:
        self.sources = sources
        self.system = system
        self.ancestry = Ancestry(shelf)
        self.standing = Standing(self.ancestry)
        self.packs: dict[str, Any] = Lazy(self._unpack)
        self.timeline = Timeline(shelf, self.packs, self.key_of)
        self.present = View(self)
        self.judge = Judge()
        self.days: dict[int, int] = {}
        # Judging an undo or an amendment asks for the same roll several times.
        self.recent: dict[Record, Facts] = {}
        self.run: Run | None = None
        # Events whose status has changed, with what it was, and why the last fault was one.
        self.revised: dict[Record, Status] = {}
        self.refusal = Refusal("")
        self.faults: list[Record] = []
        self.repairs: list[Record] = []

    def facts(self, record: Record) -> Facts:
        found = record.facts or self.recent.get(record)
        return found or remember(self.recent, record, self.facts_in(self.line(record)), RECENT)

    def facts_in(self, line: Envelope) -> Facts:
        return registry.facts_of(self.system, line)

    def line(self, record: Record) -> Envelope:
        return self.sources.line(record.place, record.id)

    def key_of(self, record: Record) -> Key:
        """Where a change takes effect. An amendment does so just after its original."""
        if record.basis.type != "amend":
            return record.clock, record.id
        original = self.present.event(next(iter(facts_held(record).links()))[1])
        return original.clock, f"{original.id}{record.clock:016}{record.id}"

    def _unpack(self, id: str) -> Any:
        from ledger.events.campaign import pack_of

        return pack_of(self.present.facts(id))

    def begin(self, line: Envelope, place: int) -> None:
        from ledger.events.campaign import open_campaign

        try:
            facts, pack = open_campaign(line)
        except INVALID_EVENT_ERRORS as error:
            raise Invalid(
                f"it has no parents, and is not a valid first event ({''.join(map(str, as_refusal(error).cause))})"
            ) from None
        self.system, self.packs[line.id] = pack.system, pack
        run = self.run = self._branch({})
        basis = Basis(line.type, line.by, line.id, weight=CHANGE)
        record = Record(line.id, 1, run.strand, place, line.at.toordinal(), 0, basis, facts=facts)
        self._enter(run, record)
        self.timeline.append(record, record.key, self.timeline.evolve(record, {TABLE: None}))

    def follow(self, entries: list["Entry"], start: int) -> int:
        """Add screened lines for as long as each is its author's next event. Returns where that stops."""
        run = self.run
        if not (start < len(entries) and entries[start][3] and run and run.last.id == entries[start - 1][0]):
            return start
        last, view, strand, lane = run.last, run.view, run.strand, run.lanes[0]
        by, values, terms, records = last.basis.by, view.values, self.judge.terms, self.ancestry.records
        for index in range(start, len(entries)):
            id, place, day, follows, proof, text = entries[index]
            if not follows:
                break
            last.vouched = True
            try:
                basis = proof and not run.revocations and terms(view, by, proof[0], proof[1])
            except INVALID_EVENT_ERRORS:
                basis = None
            if basis and proof:
                # Equal days and results share one object, to save memory.
                day, session = last.day if day == last.day else day, values[TABLE].session
                last = records[id] = Record(id, last.clock + 1, strand, place, day, session, basis, intern(proof[2]))
                lane.append(last)
                continue
            self._advance(run, last)
            last = self._admit(run, self.sources.line(place, id, text), place, proof)
            if self.run is None:
                return index + 1
        else:
            index = len(entries)
        self._advance(run, last)
        return index

    def add(self, line: Envelope, place: int, orphan: bool = False, proof: Proof | None = None) -> Record:
        """Add one line. An orphan is let in without the events that it names and the log lacks."""
        family, run = self.ancestry, self.run
        if run and line.parents == (run.last.id,) and line.clock == run.last.clock + 1:
            previous = self._previous(line, run.view.cut, orphan)
        else:
            cut = self._cut(line, orphan)
            previous = self._previous(line, cut, orphan)
            run = self.run = self._branch(cut)
            seen = [id for id in family.heads if sees(cut, self.present.event(id))] if orphan else line.parents
            family.heads.difference_update(seen)
        if previous:
            previous.vouched = True
        return self._admit(run, line, place, proof)

    def _cut(self, line: Envelope, orphan: bool) -> Cut:
        known, due = [], 1
        for id in line.parents:
            if parent := self.ancestry.find(id):
                known.append(parent)
                due = parent.clock + 1 if parent.clock >= due else due
            elif not orphan:
                raise Missing(id)
        if len(known) == len(line.parents):
            if line.clock != due:
                raise Invalid(f"its clock is {line.clock}, and its parents make it {due}")
            return ancestry.through(known)
        if not max(2, due) <= line.clock <= ORPHAN_CLOCK:
            raise Invalid("its clock is impossible")
        return {lane: min(tip, line.clock - 1) for lane, tip in enumerate(self.ancestry.tips)}

    def _previous(self, line: Envelope, cut: Cut | None, orphan: bool) -> Record | None:
        previous = self.ancestry.find(line.prev) if line.prev else None
        if line.prev and previous is None and not orphan:
            raise Missing(line.prev)
        if previous and (previous.basis.by != line.by or not sees(cut, previous)):
            raise Invalid("its `prev` is not an earlier event of its author's")
        return previous

    def _branch(self, cut: Cut) -> Run:
        """A run for an event that had seen this cut."""
        family = self.ancestry
        if gaps := family.gaps(cut):
            view, missed = View(self, dict(cut), (), gaps), family.unseen(gaps, MEMBERSHIP)
        else:
            view, missed = self.present, []
        strand = family.strand_after(cut)
        return Run(strand, view, family.fresh[strand.lane], missed, _NOTHING_YET)

    def _admit(self, run: Run, line: Envelope, place: int, proof: Proof | None) -> Record:
        """Judge a line in its author's view, record it, and merge it if it is legal."""
        view, seen = run.view, run.view.values
        table, values = seen[TABLE], {}
        day = self.days.setdefault(day := line.at.toordinal(), day)
        record = Record(line.id, line.clock, run.strand, place, day, table.session, _UNJUDGED)
        try:
            if line.type in PLAIN_ROLLS:
                record.basis, record.result = self.judge.roll(view, line, proof)
            else:
                record.facts, cells, record.basis, record.result = self.judge.event(view, line)
                if cells and line.type != "amend":
                    evolve, rules = record.facts.evolve, self.packs[table.rules]
                    for cell in cells:
                        values[cell] = evolve(cell, seen[cell], rules, record)
                    record.session = values.get(TABLE, table).session
        except INVALID_EVENT_ERRORS as error:
            self.refusal = as_refusal(error)
            record.basis, record.facts = Basis(line.type, line.by, table.rules), None
            record.status, record.problem = Status.FAULT, "".join(map(str, self.refusal.cause))
            self.faults.append(record)
        self._enter(run, record)
        if record.status is STANDS and (record.facts or run.revocations):
            merge(self, run, record, values)
        return record

    def _enter(self, run: Run, record: Record) -> None:
        self.ancestry.records[record.id] = record
        for lane in run.lanes[: record.basis.weight + 1]:
            lane.append(record)
        self._advance(run, record)

    def _advance(self, run: Run, record: Record) -> None:
        """Make an event the tip of its run."""
        if record is not run.last:
            family, lane = self.ancestry, run.strand.lane
            family.heads.discard(run.last.id)
            family.heads.add(record.id)
            run.last, family.tips[lane] = record, record.clock
            if run.view.cut is not None:
                run.view.cut[lane] = record.clock
