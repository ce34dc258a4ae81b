"""Judging each line by what its author could see.

A plain roll's terms depend only on its question, its author, the rules, the
members and its characters' sheets. For a roll of one character the rule code
decides each such case the first time, and it is recognised after that.
"""

from operator import attrgetter

from msgspec import Struct

from ledger.events import registry
from ledger.events.changes import CharacterChange
from ledger.events.rolls import Roll
from ledger.events.validation import INVALID_EVENT_ERRORS, validate_dice, validate_facts
from ledger.facts import Facts
from ledger.log.envelope import Envelope
from ledger.state import TABLE, Table
from projections.records import CHANGE, MEMBERSHIP, WEIGHTLESS, Basis, Weight
from projections.throws import PACKS, Proof, Throws, asked, remember, result_of
from projections.view import View

# All of a character that a roll can depend on. Counters and experience change far more often.
STANCE = attrgetter("sheet", "conditions", "name", "owner", "grant", "retired")
SEATS = 64
QUESTIONS = 512


class Decided(Struct, gc=False):
    """Facts that were legal, and the stance in which they last were."""

    facts: Facts
    basis: Basis
    stance: object = None


class Seat(Struct, gc=False):
    """A character as they were last rolled for. `stance` stays the same object until it differs."""

    by: str = ""
    table: Table | None = None
    character: object = None
    stance: object = None
    decided: dict[bytes, Decided] = {}


class Judge:
    def __init__(self) -> None:
        self.bases: dict[Basis, Basis] = {}
        self.forget()

    def forget(self) -> None:
        self.throws: dict[str, Throws] = {}
        self.seats: dict[str, Seat] = {}
        self.changes: dict[bytes, Decided] = {}

    def roll(self, view: View, line: Envelope, proof: Proof | None) -> tuple[Basis, str]:
        """A legal plain roll's basis and result. The screen's proof serves if it had the right pack."""
        try:
            while not (proof and (basis := self.terms(view, line.by, proof[0], proof[1]))):
                id = view.table.rules
                proof = (self.throws.get(id) or remember(self.throws, id, Throws(id, view.rules), PACKS)).prove(line)
        except INVALID_EVENT_ERRORS:
            # The reason that is shown must be the first in the order of rights, terms and dice.
            validate_facts(view, line.by, registry.decoder(view.replay.system, line.type)(line.facts))
            raise
        return basis, proof[2]

    def terms(self, view: View, by: str, question: bytes, who: str) -> Basis | None:
        """A legal question's basis, or None if its dice were proved under another pack than the author's."""
        values, known = view.values, None
        if who:
            seat = self.seats.get(who) or remember(self.seats, who, Seat(), SEATS)
            if seat.character is not values[who] or seat.table is not values[TABLE] or seat.by != by:
                table, character = values[TABLE], view.character(who)
                if (stance := (by, table.rules, table.members, STANCE(character))) != seat.stance:
                    seat.stance = stance
                seat.by, seat.table, seat.character = by, table, character
            if (known := seat.decided.get(question)) and known.stance is seat.stance:
                return known.basis
        if not question.startswith(values[TABLE].rules.encode()):
            return None
        if known:
            known.basis, known.stance = self.basis(view, by, "", known.facts, WEIGHTLESS, known.basis), seat.stance
            return known.basis
        roll = asked(view.replay.system, question)
        basis = self.basis(view, by, "", roll, WEIGHTLESS)
        if who:
            remember(seat.decided, question, Decided(roll, basis, seat.stance), QUESTIONS)
        return basis

    def basis(self, view: View, by: str, id: str, facts: Facts, weight: Weight, last: Basis | None = None) -> Basis:
        """Refuse illegal facts. `last` is an earlier basis of the same facts, if they name their own subjects."""
        grants, rules = validate_facts(view, by, facts), view.values[TABLE].rules
        if last and last.grants == grants and last.by == by and last.rules == rules:
            return last
        who, skills = facts.mentions(view, id)
        basis = Basis(facts.type, by, rules, grants, (*who,), (*skills,), weight)
        return self.bases.setdefault(basis, basis)

    def event(self, view: View, line: Envelope) -> tuple[Facts, tuple[str, ...], Basis, str]:
        """Any other legal event's facts, cells, basis and result."""
        known = self.changes.get(text := b"" + line.facts)
        if known and known.basis.type == line.type and not line.rolled:
            facts = known.facts
            known.basis = self.basis(view, line.by, line.id, facts, CHANGE, known.basis)
            return facts, facts.cells(line.id), known.basis, ""
        facts = registry.facts_of(view.replay.system, line)
        cells = facts.cells(line.id)
        weight = MEMBERSHIP if facts.membership else CHANGE if cells else WEIGHTLESS
        basis = self.basis(view, line.by, line.id, facts, weight)
        if weight is CHANGE and isinstance(facts, CharacterChange):
            remember(self.changes, text, Decided(facts, basis), QUESTIONS)
        elif line.rolled and isinstance(facts, Roll):
            validate_dice(view.rules, facts, facts.rolled)
        shown = facts if line.rolled else None if weight and line.type != "amend" else facts.enclosed()
        return facts, cells, basis, result_of(shown.rolled) if shown and isinstance(shown, Roll) else ""
