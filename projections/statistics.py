"""What the dice have done: their faces, and luck against expectation.

Every die that fell is counted, struck or not, and a check is counted on the
terms that it was rolled under, since an amendment is made knowing the dice.
"""

from collections.abc import Callable, Hashable, Iterable
from math import sqrt

import msgspec
from msgspec import Struct

from ledger.events.checks import Check
from ledger.events.rolls import Roll
from ledger.log.envelope import digest
from ledger.refusal import Refusal, counted
from projections import cast
from projections.cache import Cache, cache_of
from projections.fairness import EXPECTED_PER_FACE
from projections.odds import chance_of_success
from projections.records import Progress, Record, Status
from projections.story import author
from projections.view import View

# Tallies are kept for blocks of this many events, so that only the newest are ever counted again.
BLOCK = 512
OTHERS = "NPCs and the retired"


class Tally(Struct, array_like=True):
    """`dice` counts each face, by the sides of the die. The rest is about checks."""

    dice: dict[int, dict[int, int]] = {}
    checks: int = 0
    successes: int = 0
    expected: float = 0.0
    variance: float = 0.0

    def add(self, other: "Tally") -> None:
        for sides, counts in other.dice.items():
            mine = self.dice.setdefault(sides, {})
            for face, count in counts.items():
                mine[face] = mine.get(face, 0) + count
        self.checks += other.checks
        self.successes += other.successes
        self.expected += other.expected
        self.variance += other.variance

    def count_check(self, success: bool, chance: float) -> None:
        self.checks += 1
        self.successes += success
        self.expected += chance
        self.variance += chance * (1 - chance)

    def luck_text(self) -> str:
        """Successes against expectation. Within two standard deviations is ordinary luck."""
        # The last bits of a sum of floats depend on its order and on Python's version.
        expected = round(self.expected, 6)
        text = f"made {self.successes:,} of {counted(self.checks, 'check')}, against {expected:,.1f} expected"
        if self.variance < EXPECTED_PER_FACE:
            return text
        luck = (self.successes - self.expected) / sqrt(self.variance)
        return f"{text} ({'ordinary luck' if abs(luck) < 2 else 'lucky' if luck > 0 else 'unlucky'}, {luck:+.1f} SD)"


class Roller(Struct, frozen=True, array_like=True, gc=False):
    who: str
    by: str
    entered: bool


Tallies = dict[Roller, Tally]


class _Counter:
    def __init__(self, view: View) -> None:
        self.view = view
        self.cache: Cache = cache_of(view)
        self.chances: dict[Hashable, list[float | None]] = {}

    def chances_of(self, record: Record, check: Check) -> list[float | None]:
        key = record.basis.rules, check.type, check.terms()
        if key not in self.chances:
            memo = f"chance {digest(msgspec.json.encode(key))}"
            if (stored := self.cache.memo(memo)) is None:
                stored = msgspec.json.encode([self.chance(record, check, index) for index in range(len(check.sides))])
                self.cache.remember(memo, stored)
            self.chances[key] = msgspec.json.decode(stored)
        return self.chances[key]

    def chance(self, record: Record, check: Check, index: int) -> float | None:
        try:
            return chance_of_success(self.view.pack_used(record), check, check.sides[index])
        except Refusal:
            return None

    def roll_of(self, record: Record) -> tuple[Record, Roll] | None:
        """The dice that an event made known, and the event whose terms they fell under."""
        if record.status is Status.FAULT or record.type == "amend":
            return None
        facts = self.view.replay.facts(record)
        if isinstance(facts, Roll):
            return record, facts
        if isinstance(inner := facts.enclosed(), Roll):
            return self.view.event(next(iter(facts.links()))[1]), inner
        return None

    def count(self, records: Iterable[Record]) -> Tallies:
        tallies: Tallies = {}
        for record, roll in filter(None, map(self.roll_of, records)):
            chances = self.chances_of(record, roll) if isinstance(roll, Check) else []
            for index, (who, outcome) in enumerate(zip(roll.rollers(), roll.rolled, strict=False)):
                roller = Roller(who, record.by, roll.entered)
                tally = tallies.get(roller) or tallies.setdefault(roller, Tally())
                for sides, face in outcome.faces():
                    counts = tally.dice.setdefault(sides, {})
                    counts[face] = counts.get(face, 0) + 1
                chance = chances[index] if index < len(chances) else None
                if chance is not None and outcome.success is not None and outcome.dice:
                    tally.count_check(outcome.success, chance)
        return tallies

    def lanes(self, span: tuple[int, int], whole: bool) -> list[list[int]]:
        """Each lane in a block, with its first and last clock there."""
        if not (stored := self.cache.memo(key := f"lanes {span[0]}")):
            sql = "select lane, min(clock), max(clock) from events where seq between ? and ? group by lane"
            stored = msgspec.json.encode(self.cache.db.execute(sql, span).fetchall())
            if whole:
                self.cache.remember(key, stored)
        return msgspec.json.decode(stored, type=list[list[int]])

    def block(self, first: int) -> Iterable[tuple[Roller, Tally]]:
        cache, span = self.cache, (first, first + BLOCK - 1)
        whole = span[1] <= cache.head.count
        if self.view.cut is not None:
            reach = [(low, high, self.view.cut.get(lane, 0)) for lane, low, high in self.lanes(span, whole)]
            if all(low > seen for low, _, seen in reach):
                return ()
            whole = whole and all(high <= seen for _, high, seen in reach)
        if whole and (stored := cache.memo(f"tally {first}")):
            return _decode(stored)
        records = cache.select("where e.seq between ? and ?", *span, keep=False)
        found = list(self.count(filter(self.view.sees, records)).items())
        if whole:
            cache.remember(f"tally {first}", msgspec.json.encode(found))
        return found


_decode = msgspec.json.Decoder(list[tuple[Roller, Tally]]).decode


def tallies(view: View, progress: Progress) -> Tallies:
    counter, found = _Counter(view), Tallies()
    count = counter.cache.head.count
    for first in range(1, count + 1, BLOCK):
        for roller, tally in counter.block(first):
            (found.get(roller) or found.setdefault(roller, Tally())).add(tally)
        progress(first, count)
    return found


def grouped(found: Tallies, label: Callable[[Roller], str | None]) -> dict[str, dict[bool, Tally]]:
    """Tallies summed by a label, with real dice apart from generated ones."""
    groups: dict[str, dict[bool, Tally]] = {}
    for roller, tally in found.items():
        if (name := label(roller)) is not None:
            groups.setdefault(name, {}).setdefault(roller.entered, Tally()).add(tally)
    return {name: dict(sorted(groups[name].items())) for name in sorted(groups)}


def by_character(view: View) -> Callable[[Roller], str | None]:
    party = cast.labels(cast.in_play(view, npcs=False))
    return lambda roller: party.get(roller.who, OTHERS) if roller.who else None


def by_member(view: View) -> Callable[[Roller], str]:
    return lambda roller: author(view.table, roller.by)
