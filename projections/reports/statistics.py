"""What the dice have done: their faces, and luck against expectation.

Every die that fell is counted, struck or not. A check is counted on the terms that it was rolled under, since an
amendment is made knowing the dice. The rolls of an import that was undone are not counted, as they may come again.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from math import sqrt
from typing import Literal

import msgspec
from msgspec import Struct

from ledger.events.attacks import checks_in
from ledger.events.characters import New
from ledger.events.checks import Check
from ledger.events.fights import Entrance, JoinFight, StartFight
from ledger.events.imports import ImportedRoll
from ledger.events.rolls import Outcome, Roll, Side
from ledger.facts import Facts
from ledger.log.envelope import digest
from ledger.refusal import Refusal, counted
from projections.cache import queries
from projections.cache.database import cache_of
from projections.cache.in_parts import EVENTS_PER_PART, in_parts
from projections.replay.records import FAULT, Progress, Record
from projections.replay.view import View
from projections.reports import characters
from projections.reports.event_view import author_name
from projections.reports.fairness import EXPECTED_PER_FACE
from projections.reports.odds import chances

# The cache keeps the tallies of each part of this many events, so that only the newest are ever counted again.
EVENTS_PER_TALLY = EVENTS_PER_PART
OTHERS = "NPCs and the retired"
UNNAMED = "(no speaker)"
# The kinds of dice, which are counted apart.
GENERATED, REAL, IMPORTED = KINDS = "generated", "real", "imported"
# The types of event that are not rolls, but may have dice.
THROWING = (New.type, StartFight.type, JoinFight.type)
# The types of roll whose dice set or move the numbers on a sheet.
_ROLLED_FOR_VALUES = ("track-dice", "do")


class DiceTally(Struct, array_like=True):
    dice: dict[int, dict[int, int]] = {}  # by the sides of the die, how often each face fell
    checks: int = 0
    successes: int = 0
    expected: float = 0.0  # how many successes fair dice would give, on average
    variance: float = 0.0

    def add(self, other: DiceTally) -> None:
        for sides, counts in other.dice.items():
            mine = self.dice.setdefault(sides, {})
            for face, count in counts.items():
                mine[face] = mine.get(face, 0) + count
        self.checks += other.checks
        self.successes += other.successes
        self.expected += other.expected
        self.variance += other.variance

    def count_dice(self, outcome: Outcome | ImportedRoll) -> None:
        for sides, face in outcome.faces():
            counts = self.dice.setdefault(sides, {})
            counts[face] = counts.get(face, 0) + 1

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
        deviations = (self.successes - self.expected) / sqrt(self.variance)
        luck = "lucky" if deviations > 0 else "unlucky"
        return f"{text} ({'ordinary luck' if abs(deviations) < 2 else luck}, {deviations:+.1f} SD)"


class DiceOwner(Struct, frozen=True, array_like=True, gc=False):
    """Whose some dice were."""

    who: str  # the character's id, or empty for nobody's
    author: str  # the name of the member who rolled
    entered: bool  # whether they were real dice
    # For imported dice: the id of their import, and the name that they had there.
    batch: str = ""
    speaker: str = ""
    # The ids of the characters whose values these dice set or moved, as in HP=3d12.
    values_of: tuple[str, ...] = ()

    @property
    def kind(self) -> str:
        return IMPORTED if self.batch else REAL if self.entered else GENERATED

    @property
    def outsider(self) -> str | None:
        """The name of a speaker who is no character here."""
        return self.speaker or UNNAMED if self.batch and not self.who else None


type Tallies = dict[DiceOwner, DiceTally]
# Under each label, the tally of each kind of dice.
type Groups = dict[str, dict[str, DiceTally]]

_decode_tallies = msgspec.json.Decoder(list[tuple[DiceOwner, DiceTally]]).decode


def tallies(view: View, progress: Progress) -> Tallies:
    summed: Tallies = defaultdict(DiceTally)
    for stored in _tallies_of_parts(view, progress):
        for owner, tally in _decode_tallies(stored):
            summed[owner].add(tally)
    return {owner: tally for owner, tally in summed.items() if not owner.batch or view.stands(owner.batch)}


def _tallies_of_parts(view: View, progress: Progress) -> Iterator[bytes]:
    """The encoded tallies of each part of the cache's rows. Those of a part that is full and all in view are kept."""
    cache, total = cache_of(view), queries.event_count(view)
    parts = [range(first, first + EVENTS_PER_TALLY) for first in range(1, total + 1, EVENTS_PER_TALLY)]
    shares = {rows: _share_in_view(view, rows) for rows in parts}
    stored = {rows: cache.memo(_memo_key(rows)) for rows in parts if shares[rows] == "all"}
    missing = [rows for rows in stored if stored[rows] is None]
    fresh: list[bytes] = []
    for found in in_parts(view, missing, _count_parts):
        fresh.append(found)
        progress(len(fresh), len(missing))
    for rows, found in zip(missing, fresh, strict=True):
        cache.remember(_memo_key(rows), found)
        stored[rows] = found
    yield from filter(None, stored.values())
    yield from _count_parts(view, [rows for rows in parts if shares[rows] == "some"])


def _memo_key(rows: range) -> str:
    return f"tally {rows.start} {rows.stop}"


def _share_in_view(view: View, rows: range) -> Literal["all", "some", "none"]:
    """How many of a part's rows hold an event that is in view."""
    is_full = rows[-1] <= queries.event_count(view)
    if not view.is_past:
        return "all" if is_full else "some"
    seen, lanes = view.timeline.seen, queries.lanes_in_rows(view, rows[0], rows[-1])
    if all(lowest > seen.get(lane, 0) for lane, lowest, _ in lanes):
        return "none"
    return "all" if is_full and all(highest <= seen.get(lane, 0) for lane, _, highest in lanes) else "some"


def _count_parts(view: View, parts: Sequence[range]) -> Iterator[bytes]:
    counter = _DiceCounter(view)
    for rows in parts:
        found = counter.count(queries.in_rows(view, rows[0], rows[-1]))
        yield msgspec.json.encode(list(found.items()))


def grouped(found: Tallies, label: Callable[[DiceOwner], str | None]) -> Groups:
    """Tallies summed by a label, leaving out those that have none."""
    groups: Groups = {}
    for owner, tally in found.items():
        if (name := label(owner)) is not None:
            groups.setdefault(name, {}).setdefault(owner.kind, DiceTally()).add(tally)
    return {name: {kind: groups[name][kind] for kind in KINDS if kind in groups[name]} for name in sorted(groups)}


def by_character(view: View, found: Tallies) -> Groups:
    party = characters.labels(characters.party(view))
    return grouped(found, lambda owner: party.get(owner.who, OTHERS) if owner.who else None)


def by_member(found: Tallies) -> Groups:
    return grouped(found, lambda owner: None if owner.batch else owner.author)


def by_speaker(found: Tallies) -> Groups:
    return grouped(found, lambda owner: owner.outsider)


def thrown_values(id: str, facts: Facts) -> Iterator[tuple[str, Outcome]]:
    """The dice for an NPC's values, and for initiative, each with the id of whoever rolled them."""
    if isinstance(facts, New):
        for who, throws in zip(facts.cells(id), facts.throws, strict=False):
            yield from ((who, outcome) for outcome in throws.values())
    elif isinstance(facts, Entrance):
        yield from ((key if key in facts.who else "", outcome) for key, outcome in facts.throws.items())


def _values_of(roll: Roll, roller: str) -> tuple[str, ...]:
    """Whose values one hand was rolled for. A hand that is nobody's is shared by all who are in the roll."""
    if roll.type not in _ROLLED_FOR_VALUES:
        return ()
    return (roller,) if roller else tuple(roll.actors())


class _DiceCounter:
    def __init__(self, view: View) -> None:
        self.view = view
        self.cache = cache_of(view)
        self._chances: dict[bytes, list[float | None]] = {}

    def count(self, records: Iterable[Record]) -> Tallies:
        found: Tallies = defaultdict(DiceTally)
        records = [record for record in records if record.status is not FAULT and record.type != "amend"]
        # Reading them all first is quicker than reading and counting by turns.
        all_facts = list(map(self.view.graph.facts, records))
        for record, facts in zip(records, all_facts, strict=True):
            if isinstance(facts, Roll):
                self._count_roll(found, record, facts)
            elif isinstance(facts, ImportedRoll):
                if facts.dice:
                    found[DiceOwner(facts.who, "", False, facts.batch, facts.speaker)].count_dice(facts)
            elif isinstance(disclosed := facts.enclosed(), Roll):
                # Its dice fell under the rules and the name of the event that hid them, or called for them.
                self._count_roll(found, self.view.graph.subject(record) or record, disclosed)
            else:
                for who, outcome in thrown_values(record.id, facts):
                    values_of = (who,) if isinstance(facts, New) else ()
                    owner = DiceOwner(who, author_name(record.metadata), facts.has_real_dice(), values_of=values_of)
                    found[owner].count_dice(outcome)
        return found

    def _count_roll(self, found: Tallies, record: Record, roll: Roll) -> None:
        author = author_name(record.metadata)
        for who, outcome in zip(roll.rollers(), roll.rolled, strict=False):
            if outcome.dice:
                found[DiceOwner(who, author, roll.entered, values_of=_values_of(roll, who))].count_dice(outcome)
        for check in checks_in(roll):
            chances = self._success_chances(record, check)
            for side, outcome, chance in zip(check.sides, check.rolled, chances, strict=False):
                if chance is not None and outcome.success is not None and outcome.dice:
                    found[DiceOwner(side.who, author, roll.entered)].count_check(outcome.success, chance)

    def _success_chances(self, record: Record, check: Check) -> list[float | None]:
        """The chance that each side had. It is kept in the cache, for each pack and set of terms."""
        terms = check.terms()
        key = msgspec.json.encode((record.metadata.rules, check.type, terms))
        if key not in self._chances:
            memo = f"chance {digest(key)}"
            stored = self.cache.memo(memo)
            if stored is None:
                by_side = {side: self._success_chance(record, terms, side) for side in set(terms.sides)}
                stored = msgspec.json.encode([by_side[side] for side in terms.sides])
                self.cache.remember(memo, stored)
            self._chances[key] = msgspec.json.decode(stored)
        return self._chances[key]

    def _success_chance(self, record: Record, check: Check, side: Side) -> float | None:
        try:
            rules = self.view.graph.packs[record.metadata.rules]
            return float(chances(rules, check, side, only_success=True).of_success())
        except Refusal:
            return None
