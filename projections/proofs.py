"""Judging rolls, which are most of a log, without working the same one out twice.

A roll's terms depend only on its facts, the rules, the members and its
characters' sheets. Its result depends only on those terms and its dice. Each is
proved by the rule code the first time, and recognised by its bytes after that.
"""

from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ledger.events import catalogue
from ledger.events.judgement import judge_dice, judge_terms
from ledger.events.rolls import Roll
from ledger.line import Line
from ledger.state import Member
from projections.records import Basis
from projections.view import View

# All of a character that a roll can depend on. Counters and experience change far more often.
STANCE = attrgetter("sheet", "conditions", "name", "owner", "grant", "retired")
REMEMBERED = 4096


class Proof(Struct, gc=False):
    roll: Roll
    basis: Basis
    members: dict[str, Member]
    stances: list[tuple[str, Any]]
    results: dict[bytes, str]


def results_of(roll: Roll) -> str:
    return "|".join([outcome.result for outcome in roll.rolled])


class Proofs:
    def __init__(self) -> None:
        self.terms: dict[bytes, Proof] = {}
        self.results: dict[Hashable, dict[bytes, str]] = {}

    def prove_terms(self, view: View, line: Line, call: bytes, known: Proof | None) -> Proof | None:
        """A proof of the line's terms, or None if it is not a roll that leaves every sheet alone."""
        replay, table = view.replay, view.table
        same = known is not None and known.basis.type == line.type
        roll = known.roll if known and same else catalogue.decode(replay.system, line.type, call)
        if not isinstance(roll, Roll) or roll.cells(line.id):
            return None
        grants = judge_terms(view, line.by, roll)
        stances = [(who, STANCE(view.character(who))) for who in roll.reads()]
        if (
            known
            and same
            and (known.basis.by, known.basis.rules, known.basis.grants) == (line.by, table.rules, grants)
        ):
            known.members, known.stances = table.members, stances
            return known
        if len(self.terms) == REMEMBERED:
            self.terms.clear()
        if len(self.results) == REMEMBERED:
            self.results.clear()
        results = self.results.setdefault((table.rules, line.type, roll.terms()), {})
        basis = replay.basis(view, line, roll, grants)
        proof = self.terms[call] = Proof(roll, basis, table.members, stances, results)
        return proof

    def prove_result(self, view: View, proof: Proof, rolled: bytes) -> str:
        roll = replace(proof.roll, rolled=catalogue.decode_outcomes(rolled))
        judge_dice(view.rules, roll)
        if len(proof.results) == REMEMBERED:
            proof.results.clear()
        result = proof.results[rolled] = results_of(roll)
        return result
