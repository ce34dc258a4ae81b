"""Judging each line by what its author could see.

Rolls are most of a log, and many are alike. A roll's terms depend only on its
facts, the rules, the members and its characters' sheets, and its result only on
those terms and its dice. Each is proved by the rule code the first time, and
recognised after that.
"""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from msgspec import Struct

from ledger.events import catalogue
from ledger.events.checks import Check
from ledger.events.facts import Facts
from ledger.events.judgement import judge_dice, judge_terms
from ledger.events.rolls import FreeDice, Outcome, Roll
from ledger.line import Line
from ledger.state import TABLE, Member
from projections.records import Basis, Weight
from projections.view import View

# All of a character that a roll can depend on. Counters and experience change far more often.
STANCE = attrgetter("sheet", "conditions", "name", "owner", "grant", "retired")
REMEMBERED = 4096
# The types of roll that change no sheet, in every system.
PLAIN_ROLLS = (Check.type, FreeDice.type)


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
    def __init__(self, bases: dict[Basis, Basis]) -> None:
        self.bases = bases
        self.known: dict[bytes, Known] = {}
        self.terms: dict[Hashable, Terms] = {}
        self.results: dict[Hashable, dict[bytes, str]] = {}

    def forget(self) -> None:
        self.known, self.terms, self.results = {}, {}, {}

    def roll(self, view: View, line: Line) -> tuple[Basis, str]:
        """A legal plain roll's basis and result."""
        values, call = view.values, bytes(line.facts)
        known = self.known.get(call)
        if known is None or known.roll.type != line.type:
            roll: Any = catalogue.decode(view.replay.system, line.type, call)
            question = roll.question()
            terms = self.terms.get(question) or _remember(self.terms, question, Terms(roll))
            known = _remember(self.known, call, Known(roll, terms))
        terms, table = known.terms, values[TABLE]
        basis = terms.basis
        if basis is None or basis.by != line.by or basis.rules != table.rules or terms.members is not table.members:
            basis = self.prove_terms(view, line, terms)
        else:
            for who, stance in terms.stances:
                if (character := values[who]) is None or STANCE(character) != stance:
                    basis = self.prove_terms(view, line, terms)
                    break
        if known.rules != basis.rules:
            key = basis.rules, line.type, known.roll.terms()
            results = self.results.get(key)
            known.rules, known.results = (
                basis.rules,
                _remember(self.results, key, {}) if results is None else results,
            )
        rolled = bytes(line.rolled)
        if (result := known.results.get(rolled)) is None:
            outcomes = catalogue.decode_outcomes(rolled)
            judge_dice(view.rules, known.roll, outcomes)
            result = _remember(known.results, rolled, result_of(outcomes))
        return basis, result

    def prove_terms(self, view: View, line: Line, terms: Terms) -> Basis:
        basis = self.basis(view, line, terms.roll, Weight.NONE)
        terms.stances = [(who, STANCE(view.character(who))) for who in basis.who]
        terms.basis, terms.members = basis, view.values[TABLE].members
        return basis

    def basis(self, view: View, line: Line, facts: Facts, weight: Weight) -> Basis:
        grants = judge_terms(view, line.by, facts)
        who, skills = facts.mentions(view, line.id)
        basis = Basis(line.type, line.by, view.values[TABLE].rules, grants, tuple(who), tuple(skills), weight)
        return self.bases.setdefault(basis, basis)

    def event(self, view: View, line: Line) -> tuple[Facts, tuple[str, ...], Basis, str]:
        """Any other legal event's facts, cells, basis and result."""
        facts = catalogue.facts_of(view.replay.system, line)
        cells = facts.cells(line.id)
        weight = Weight.MEMBERSHIP if facts.membership else Weight.CHANGE if cells else Weight.NONE
        basis = self.basis(view, line, facts, weight)
        if line.rolled and isinstance(facts, Roll):
            judge_dice(view.rules, facts, facts.rolled)
        shown = facts if line.rolled else None if weight and line.type != "amend" else facts.enclosed()
        return facts, cells, basis, result_of(shown.rolled) if shown and isinstance(shown, Roll) else ""
