"""Judging each line by what its author could see.

Rolls are most of a log, and many are alike. A roll's terms depend only on its
facts, the rules, the members and its characters' sheets, and its result only on
those terms and its dice. Each is proved by the rule code the first time, and
recognised after that.
"""

from collections.abc import Hashable
from itertools import chain
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.events import catalogue
from ledger.events.facts import Facts
from ledger.events.judgement import judge_dice, judge_terms
from ledger.events.rolls import Outcome, Roll
from ledger.line import Line
from ledger.state import TABLE, Member
from projections.records import Basis, Weight
from projections.view import View

# All of a character that a roll can depend on. Counters and experience change far more often.
STANCE = attrgetter("sheet", "conditions", "name", "owner", "grant", "retired")
REMEMBERED = 2048


class Terms(Struct, gc=False):
    """One of the rolls that ask the same question, and the state in which it was last proved."""

    roll: Roll
    basis: Basis | None = None
    members: dict[str, Member] | None = None
    stances: list[tuple[str, Any]] = []


class Known(Struct, gc=False):
    """A roll's facts, its terms, and the dice that have been proved for such terms under some rules."""

    roll: Roll
    terms: Terms
    rules: str = ""
    results: dict[bytes, str] = {}


def result_of(outcomes: tuple[Outcome, ...]) -> str:
    return "|".join([outcome.result for outcome in outcomes])


def _remember(memo: dict[Any, Any], key: Hashable, value: Any) -> Any:
    if len(memo) == REMEMBERED:
        memo.clear()
    memo[key] = value
    return value


class Judge:
    """One that is `trusting` works out each event's rights and subjects, and leaves the proof to another."""

    def __init__(self, system: str, bases: dict[Basis, Basis], trusting: bool = False) -> None:
        self.system = system
        self.bases = bases
        self.trusting = trusting
        self.known: dict[bytes, Known] = {}
        self.terms: dict[Hashable, Terms] = {}
        self.results: dict[Hashable, dict[bytes, str]] = {}
        self.read_results: dict[bytes, str] = {}

    def roll(self, view: View, line: Line) -> tuple[Basis, str] | None:
        """A legal roll's basis and result. None if the line is not a roll that leaves every sheet alone."""
        values, call = view.values, bytes(line.facts)
        known = self.known.get(call)
        if known is None or known.roll.type != line.type:
            roll = catalogue.decode(self.system, line.type, call)
            if not isinstance(roll, Roll) or roll.cells(""):
                return None
            question = (line.type, *chain(*roll.mentions(view, ""))) if self.trusting else roll.question()
            terms = self.terms.get(question) or _remember(self.terms, question, Terms(roll))
            known = _remember(self.known, call, Known(roll, terms))
        terms, table = known.terms, values[TABLE]
        basis = terms.basis
        if (
            basis is None
            or basis.by != line.by
            or basis.rules != table.rules
            or terms.members is not table.members
        ):
            basis = self.prove_terms(view, line, terms)
        else:
            for who, stance in terms.stances:
                if (character := values[who]) is None or STANCE(character) != stance:
                    basis = self.prove_terms(view, line, terms)
                    break
        if known.rules != basis.rules:
            known.rules, known.results = basis.rules, self.results_for(known.roll, basis.rules)
        rolled = bytes(line.rolled)
        if (result := known.results.get(rolled)) is None:
            outcomes = catalogue.decode_outcomes(rolled)
            if not self.trusting:
                judge_dice(view.rules, replace(known.roll, rolled=outcomes))
            result = _remember(known.results, rolled, result_of(outcomes))
        return basis, result

    def results_for(self, roll: Roll, rules: str) -> dict[bytes, str]:
        if self.trusting:
            return self.read_results
        key = rules, roll.type, roll.terms()
        found = self.results.get(key)
        return _remember(self.results, key, {}) if found is None else found

    def prove_terms(self, view: View, line: Line, terms: Terms) -> Basis:
        basis = self.basis(view, line, terms.roll, Weight.NONE)
        terms.stances = [(who, STANCE(view.character(who))) for who in basis.who]
        terms.basis, terms.members = basis, view.values[TABLE].members
        return basis

    def basis(self, view: View, line: Line, facts: Facts, weight: Weight) -> Basis:
        grants = facts.permit(view, line.by) if self.trusting else judge_terms(view, line.by, facts)
        who, skills = facts.mentions(view, line.id)
        basis = Basis(line.type, line.by, view.values[TABLE].rules, grants, tuple(who), tuple(skills), weight)
        return self.bases.setdefault(basis, basis)

    def event(self, view: View, line: Line) -> tuple[Facts, tuple[str, ...], Basis, str]:
        """Any other legal event's facts, cells, basis and result."""
        facts = catalogue.facts_of(self.system, line)
        cells = facts.cells(line.id)
        weight = Weight.MEMBERSHIP if facts.membership else Weight.CHANGE if cells else Weight.NONE
        basis = self.basis(view, line, facts, weight)
        if line.rolled and not self.trusting:
            assert isinstance(facts, Roll)
            judge_dice(view.rules, facts)
        shown = facts if line.rolled else None if weight and line.type != "amend" else facts.enclosed()
        return facts, cells, basis, result_of(shown.rolled) if shown and isinstance(shown, Roll) else ""
