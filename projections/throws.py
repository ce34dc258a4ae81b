"""Proving the dice of plain rolls, which takes a rule pack and no other state.

Rolls are most of a log, and many are alike. An outcome depends only on the pack,
the roll's terms and its faces, so the rule code proves each the first time, and
it is recognised after that.
"""

from collections.abc import Callable, Hashable
from typing import Any, TypeAlias, TypeVar, cast

import msgspec

from ledger.events import registry
from ledger.events.checks import Check
from ledger.events.rolls import FreeDice, Outcome, Roll
from ledger.events.validation import validate_dice
from ledger.log.envelope import ID_LENGTH, Envelope
from ledger.packs.schema import Pack

V = TypeVar("V")
# What is left for the sheets to answer, the one character that it is about if it is about one, and the result.
# A question is the id of the pack that the dice were proved under, a mark for the type, and the facts that count.
Proof: TypeAlias = tuple[bytes, str, str]

# The types of roll that change no sheet, in every system.
PLAIN_ROLLS = {Check.type: b"c", FreeDice.type: b"d"}
_TYPES = {ord(mark): type for type, mark in PLAIN_ROLLS.items()}
REMEMBERED = 4096
PACKS = 16

_encode = msgspec.json.Encoder().encode
_decoder = cast(Callable[[str, str], Callable[[bytes], Roll]], registry.decoder)


def result_of(outcomes: tuple[Outcome, ...]) -> str:
    return outcomes[0].result if len(outcomes) == 1 else "|".join([outcome.result for outcome in outcomes])


def remember(memo: dict[Any, V], key: Hashable, value: V, most: int = REMEMBERED) -> V:
    if len(memo) >= most:
        memo.clear()
    memo[key] = value
    return value


def asked(system: str, question: bytes) -> Roll:
    """The roll that a question stands for."""
    return _decoder(system, _TYPES[question[ID_LENGTH]])(question[ID_LENGTH + 1 :])


class Throws:
    """What has been proved under one pack."""

    def __init__(self, id: str, rules: Pack) -> None:
        self.rules = rules
        self.heading = id.encode()
        self.calls: dict[bytes, tuple[bytes, str, dict[bytes, str]]] = {}
        self.results: dict[Hashable, dict[bytes, str]] = {}

    def prove(self, line: Envelope) -> Proof:
        """Refuse a plain roll whose dice are false."""
        # Adding to bytes is the quickest way to copy a Raw, which cannot be a key itself.
        mark, rolled = PLAIN_ROLLS[line.type], b"" + line.rolled
        roll = None
        if not (known := self.calls.get(call := mark + line.facts)):
            roll = _decoder(self.rules.system, line.type)(line.facts)
            if (results := self.results.get(terms := (_encode(roll.terms()), roll.hands()))) is None:
                results = remember(self.results, terms, {})
            who = roll.reads()
            question = self.heading + mark + _encode(msgspec.structs.replace(roll, entered=False))
            known = remember(self.calls, call, (question, who[0] if len(who) == 1 else "", results))
        if (result := known[2].get(rolled)) is None:
            outcomes = registry.decode_outcomes(rolled)
            validate_dice(self.rules, roll or _decoder(self.rules.system, line.type)(line.facts), outcomes)
            result = remember(known[2], rolled, result_of(outcomes))
        return known[0], known[1], result
