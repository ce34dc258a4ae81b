"""Which dice of a roll did not count. The log does not say, so the faces are put through the rules again."""

from collections.abc import Iterable
from typing import override

from ledger.dice.sources import Given
from ledger.events.rolls import Roll
from ledger.packs.schema import Pack


class _DropRecorder(Given):
    """Given faces, with a list of the places of those that are dropped."""

    def __init__(self, given: Iterable[int]) -> None:
        super().__init__(given)
        self.dropped: list[int] = []

    @override
    def drop(self, places: range) -> None:
        taken = self.used - len(self.shown)
        self.dropped += [taken + place for place in places]


def dropped_in(rules: Pack, roll: Roll) -> list[list[int]]:
    """For each hand, the places of the dice that were dropped or rolled again."""
    if all(len(outcome.dice) < 2 for outcome in roll.rolled):
        return [[] for _ in roll.rolled]
    hands = [_DropRecorder(outcome.dice) for outcome in roll.rolled]
    roll.outcomes(rules, hands)
    return [sorted(set(hand.dropped)) for hand in hands]
