"""Proving the dice of rolls, which takes a pack and no other state.

Dice are only ever applied to a roll's `terms`, so like faces on like terms are validated once.
"""

from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ledger.events import registry
from ledger.events.checks import Check
from ledger.events.rolls import Roll
from ledger.events.validation import UNCHECKED_FACTS_ERRORS, validate_dice
from ledger.packs.schema import Pack
from projections.replay.judge import result_of
from projections.replay.lines import LogLine

REMEMBERED = 4096

_encode = msgspec.json.Encoder().encode


class ProvedRoll(LogLine, tag=1, gc=False):
    """A roll whose dice hold under one pack. What is left to check is whether its author's sheets allow it.

    It has no `rolled`. In place of its `facts` it has its question: the id of that pack, its type, and its facts
    without those in `left_out`, with spaces between. Many rolls have the same question.
    """

    result: str


class ProvedDice(LogLine, tag=2, gc=False):
    """A roll that changes a sheet, such as an attack, and whose dice hold under the pack with the id `rules`."""

    rules: str


class _KnownRoll(Struct, gc=False):
    roll: Roll
    question: bytes
    results: dict[bytes, str]  # by the outcomes as recorded, for every roll with the same terms


def left_out(roll: Roll) -> dict[str, object]:
    """The fields that only matter to a roll's dice, with their blank values."""
    return {"entered": False, "rolled": (), "mods": ()} if isinstance(roll, Check) else {"entered": False, "rolled": ()}


class OutcomeMemo:
    def __init__(self, rules_id: str, rules: Pack) -> None:
        self.rules_id = rules_id
        self.rules = rules
        self._known_roll = lru_cache(REMEMBERED)(self._read_roll)
        self._results_for = lru_cache(REMEMBERED)(lambda type, terms, hands: dict[bytes, str]())

    def prove(self, line: LogLine) -> LogLine:
        """A line that has dice, as a `ProvedRoll` or `ProvedDice` if they hold. Otherwise it comes back as it is."""
        try:
            known = self._known_roll(line.type, line.facts)
            if known is None:
                return self._prove_whole(line)
            result = known.results.get(line.rolled)
            if result is None:
                outcomes = registry.decode_outcomes(line.rolled)
                validate_dice(self.rules, known.roll, outcomes)
                if len(known.results) == REMEMBERED:
                    known.results.clear()
                result = known.results[line.rolled] = result_of(outcomes)
        except UNCHECKED_FACTS_ERRORS:
            return line
        return ProvedRoll(line.id, line.type, line.day, line.place, known.question, b"", result)

    def _prove_whole(self, line: LogLine) -> LogLine:
        roll = registry.facts_of(self.rules.system, line.type, line.facts, line.rolled)
        assert isinstance(roll, Roll)
        validate_dice(self.rules, roll, roll.rolled)
        return ProvedDice(line.id, line.type, line.day, line.place, line.facts, line.rolled, self.rules_id)

    def _read_roll(self, type: str, facts: bytes) -> _KnownRoll | None:
        """It is None for anything but a plain roll."""
        roll = registry.decoder(self.rules.system, type)(facts)
        if not isinstance(roll, Roll) or roll.cells(""):
            return None
        question = f"{self.rules_id} {type} ".encode() + _encode(replace(roll, **left_out(roll)))
        return _KnownRoll(roll, question, self._results_for(type, _encode(roll.terms()), roll.hands()))
