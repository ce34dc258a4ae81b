"""Replay: each event is judged by what its author could see, then merged into the one order.

Events may be added in any order that puts parents first. The result is the same.
"""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct

from ledger.events import catalogue
from ledger.events.facts import Facts, Link
from ledger.events.judgement import UNSOUND, complaint, judge_dice, judge_terms
from ledger.events.rolls import Roll
from ledger.line import Line
from ledger.refusal import Refusal
from ledger.state import TABLE
from projections import ancestry
from projections.ancestry import Ancestry, sees
from projections.proofs import STANCE, Proofs, results_of
from projections.records import STANDS, Basis, Cut, Key, Record, Shelf, Status, Strand, Weight
from projections.sources import Sources
from projections.standing import Standing
from projections.timeline import Lazy, Timeline, facts_held
from projections.view import View

# An event whose parent is lost has no clock to check against, so it only has to leave room for more.
ORPHAN_CLOCK = 2**40


class Invalid(Exception):
    """A line that cannot be part of this log."""


class Missing(Exception):
    """A line that must wait for the event with this id."""


class Run(Struct):
    """The last event added, and its author's view, which serves for a child too."""

    last: Record
    view: View
    lane: list[Record]
    revocations: list[Record]


class Replay:
    def __init__(self, sources: Sources, shelf: Shelf, system: str = "") -> None:
        self.sources = sources
        self.system = system
        self.ancestry = Ancestry(shelf)
        self.standing = Standing(self.ancestry)
        self.packs: dict[str, Any] = Lazy(self._unpack)
        self.timeline = Timeline(shelf, self.packs, self.key_of)
        self.present = View(self)
        self.proofs = Proofs()
        self.bases: dict[Basis, Basis] = {}
        self.run: Run | None = None
        # Events whose status has changed, with what it was, and why the last fault was one.
        self.revised: dict[Record, Status] = {}
        self.refusal = Refusal("")
        self.repairs: list[Facts] = []

    def facts(self, record: Record) -> Facts:
        return record.facts or self.facts_in(self.line(record))

    def facts_in(self, line: Line) -> Facts:
        return catalogue.facts_of(self.system, line)

    def line(self, record: Record) -> Line:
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

    def basis(
        self, view: View, line: Line, facts: Facts, grants: tuple[str, ...], weight: Weight = Weight.NONE
    ) -> Basis:
        who, skills = facts.mentions(view, line.id)
        basis = Basis(line.type, line.by, view.table.rules, grants, tuple(who), tuple(skills), weight)
        return self.bases.setdefault(basis, basis)

    def begin(self, line: Line, place: int) -> None:
        from ledger.events.campaign import open_campaign

        try:
            facts, pack = open_campaign(line)
        except UNSOUND as error:
            raise Invalid(
                f"it has no parents, and is not a valid first event ({complaint(error).cause})"
            ) from None
        self.system, self.packs[line.id] = pack.system, pack
        strand = self.ancestry.strand_after({})
        basis = Basis(line.type, line.by, line.id, weight=Weight.CHANGE)
        record = Record(line.id, 1, strand, place, line.at.toordinal(), 0, basis, facts=facts)
        self._enter(record, ())
        self.timeline.append(record, record.key, self.timeline.evolve(record, {TABLE: None}))

    def add_all(self, lines: list[Line], places: list[int], start: int) -> int:
        """Add lines for as long as each is a plain child of the last. Returns where that stops."""
        run, records = self.run, self.ancestry.records
        if run is None or run.revocations:
            return start
        last, view, lane, proofs = run.last, run.view, run.lane, self.proofs
        values, strand, terms = view.values, last.strand, proofs.terms
        index, first = start, last
        try:
            for index in range(start, len(lines)):
                line = lines[index]
                call, table = bytes(line.facts), values[TABLE]
                proof = terms.get(call)
                if proof is None or line.parents != (last.id,) or line.prev != last.id or line.id in records:
                    return index
                basis = proof.basis
                if not (
                    line.clock == last.clock + 1
                    and line.by == basis.by == last.basis.by
                    and line.type == basis.type
                    and table.members is proof.members
                    and table.rules == basis.rules
                ):
                    return index
                for who, stance in proof.stances:
                    if (character := values[who]) is None or STANCE(character) != stance:
                        return index
                if (result := proof.results.get(bytes(line.rolled))) is None:
                    return index
                last.vouched = True
                last = Record(
                    line.id,
                    line.clock,
                    strand,
                    places[index],
                    line.at.toordinal(),
                    table.session,
                    basis,
                    result,
                )
                records[last.id] = last
                lane.append(last)
            return len(lines)
        finally:
            if last is not first:
                self._advance(run, last, (first.id,))

    def add(self, line: Line, place: int, orphan: bool = False) -> Record:
        """Add one line. An orphan is let in without the events that it names and the log lacks."""
        find, run = self.ancestry.find, self.run
        if run and line.parents == (run.last.id,) and line.clock == run.last.clock + 1:
            previous = self._previous(line, run.view.cut, orphan)
            strand, view, revocations = run.last.strand, run.view, run.revocations
        else:
            cut = self._cut(line, {id: find(id) for id in line.parents}, orphan)
            previous = self._previous(line, cut, orphan)
            strand, view, revocations = self._branch(cut)
        if previous:
            previous.vouched = True
        record, values = self._judge(view, line, strand, place)
        self._enter(record, line.parents)
        if orphan:
            self.ancestry.heads -= {
                id for id in self.ancestry.heads if id != line.id and view.sees(self.present.event(id))
            }
        if run is None or run.view is not view or run.last.strand is not strand:
            run = self.run = Run(record, view, self.ancestry.lane(strand.lane, Weight.NONE), revocations)
        self._advance(run, record, ())
        if record.status is STANDS and (record.facts or revocations):
            self._merge(run, record, values)
        return record

    def _cut(self, line: Line, parents: dict[str, Record | None], orphan: bool) -> Cut:
        known = [parent for parent in parents.values() if parent]
        if len(known) == len(parents):
            if line.clock != (due := 1 + max(parent.clock for parent in known)):
                raise Invalid(f"its clock is {line.clock}, and its parents make it {due}")
            return ancestry.through(known)
        if not orphan:
            raise Missing(next(id for id, parent in parents.items() if parent is None))
        if not max([1, *(parent.clock for parent in known)]) < line.clock <= ORPHAN_CLOCK:
            raise Invalid("its clock is impossible")
        return {lane: min(tip, line.clock - 1) for lane, tip in enumerate(self.ancestry.tips)}

    def _previous(self, line: Line, cut: Cut | None, orphan: bool) -> Record | None:
        previous = self.ancestry.find(line.prev) if line.prev else None
        if line.prev and previous is None and not orphan:
            raise Missing(line.prev)
        if previous and (previous.basis.by != line.by or not sees(cut, previous)):
            raise Invalid("its `prev` is not an earlier event of its author's")
        return previous

    def _branch(self, cut: Cut) -> tuple[Strand, View, list[Record]]:
        """Where an event that had seen this cut goes, its view, and the membership changes that it missed."""
        if all(cut.get(lane, 0) >= tip for lane, tip in enumerate(self.ancestry.tips)):
            view, missed = self.present, []
        else:
            view, missed = View(self, dict(cut)), list(self.ancestry.unseen(cut, Weight.MEMBERSHIP))
        return self.ancestry.strand_after(cut), view, missed

    def _judge(self, view: View, line: Line, strand: Strand, place: int) -> tuple[Record, dict[str, Any]]:
        """The event's record, and the cells as it leaves them in its author's view."""
        table, day = view.table, line.at.toordinal()
        try:
            if line.rolled:
                call = bytes(line.facts)
                if proof := self.proofs.prove_terms(view, line, call, self.proofs.terms.get(call)):
                    rolled = bytes(line.rolled)
                    result = proof.results.get(rolled)
                    result = self.proofs.prove_result(view, proof, rolled) if result is None else result
                    return Record(
                        line.id, line.clock, strand, place, day, table.session, proof.basis, result
                    ), {}
            facts = self.facts_in(line)
            grants = judge_terms(view, line.by, facts)
            if isinstance(facts, Roll):
                judge_dice(view.rules, facts)
            cells = facts.cells(line.id)
            weight = Weight.MEMBERSHIP if facts.membership else Weight.CHANGE if cells else Weight.NONE
            basis = self.basis(view, line, facts, grants, weight)
            shown = facts if isinstance(facts, Roll) else facts.enclosed()
            result = results_of(shown) if isinstance(shown, Roll) else ""
            record = Record(
                line.id, line.clock, strand, place, day, table.session, basis, result, facts=facts
            )
            if not cells or line.type == "amend":
                return record, {}
            values = self.timeline.evolve(record, {cell: view.values[cell] for cell in cells})
            if TABLE in values:
                record.session = values[TABLE].session
            return record, values
        except UNSOUND as error:
            self.refusal = complaint(error)
            basis, problem = Basis(line.type, line.by, table.rules), self.refusal.cause
            return Record(
                line.id, line.clock, strand, place, day, table.session, basis, "", Status.FAULT, problem
            ), {}

    def _enter(self, record: Record, parents: Iterable[str]) -> None:
        family, lane = self.ancestry, record.strand.lane
        family.records[record.id] = record
        family.tips[lane] = record.clock
        family.heads.difference_update(parents)
        family.heads.add(record.id)
        for weight in _UP_TO[record.basis.weight]:
            family.lane(lane, weight).append(record)

    def _advance(self, run: Run, record: Record, left: Iterable[str]) -> None:
        run.last, lane = record, record.strand.lane
        self.ancestry.tips[lane] = record.clock
        self.ancestry.heads.difference_update(left)
        self.ancestry.heads.add(record.id)
        if run.view.cut is not None:
            run.view.cut[lane] = record.clock

    def _merge(self, run: Run, record: Record, values: dict[str, Any]) -> None:
        """Give a legal event its effect in the merged order."""
        view, facts, timeline = run.view, record.facts, self.timeline
        bears = False
        if facts:
            for kind, target in facts.links():
                self.standing.link(kind, record, view.event(target))
                bears |= kind is not Link.ABOUT
            if record.type == "repair":
                self.repairs.append(facts)
        if view.cut is not None:
            view.values.update(values)
            bears |= self._link_rights(record, view.cut, run.revocations)
        if bears or (run.revocations and self.standing.any_void):
            if bears and view.cut is not None:
                self.run = None
            self._reconsider(record, self.standing.affected([record]))
        elif view.cut is None and values:
            timeline.append(record, record.key, values)
        elif values:
            self._reconsider(record, [record])

    def _link_rights(self, record: Record, cut: Cut, missed: list[Record]) -> bool:
        """Tie an event to the changes of membership that it ran alongside. True if it bears on others."""
        mine: Any = record.facts if record.basis.weight is Weight.MEMBERSHIP else None
        for act in missed:
            theirs: Any = act.facts
            if not set(theirs.revokes).isdisjoint(record.basis.grants):
                self.standing.link(Link.VOIDS, act, record)
            if mine and mine.recovers_gm() and theirs.changes_voters():
                self.standing.link(Link.CONTESTS, act, record)
            if mine and theirs.recovers_gm() and mine.changes_voters():
                self.standing.link(Link.CONTESTS, record, act)
        if mine and (revoked := set(mine.revokes)):
            for other in list(self.ancestry.unseen(cut, Weight.NONE)):
                if not revoked.isdisjoint(other.basis.grants):
                    self.standing.link(Link.VOIDS, record, other)
        return record.id in self.standing.of

    def _reconsider(self, new: Record, doubtful: list[Record]) -> None:
        if new.basis.weight:
            new.status = Status.UNSEEN
            self.timeline.insert(new)
        statuses = {record: self.standing.status(record, None) for record in doubtful}
        changes = {
            record: status
            for record, status in statuses.items()
            if record.basis.weight
            and status is not (STANDS if record.status is Status.CONFLICT else record.status)
        }
        revision = self.timeline.revise(changes)
        self.timeline.commit(revision)
        others = {one: (status, "") for one, status in statuses.items() if not one.basis.weight}
        for record, (status, problem) in (others | revision.statuses).items():
            if record.status is not Status.FAULT and (status, problem) != (record.status, record.problem):
                self.revised.setdefault(record, record.status)
                record.status, record.problem = status, problem


_UP_TO = {weight: [lower for lower in Weight if lower <= weight] for weight in Weight}
