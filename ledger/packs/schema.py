"""The shape of what every rule pack has. `shared_validation.py` checks that its sections agree with each other."""

from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Literal

from ledger.dice.comparisons import holds
from ledger.dice.evaluate import evaluate
from ledger.limits import Formula, Name, Number, Positive, Text
from ledger.packs.actions import ActionRule
from ledger.packs.section import Section
from ledger.refusal import NeedsUpgrade, Refusal

# The latest revision of the rule code. A rule that changes keeps its old behaviour under every earlier revision.
# docs/packs.md lists what each one changed.
REVISION = 2
# In `gauges`, this stands for every counter that has a maximum and is not listed.
ANY_GAUGE = "*"
# A value by one of these names, on a sheet or given to a new NPC, is the maximum of a counter of the same name.
GAUGES = ("HP", "SP", "MP")


class Gauge(Section, frozen=True, omit_defaults=True, rename={"lasts_while": "while"}):
    """How a counter behaves, if it does not simply start at its maximum and move freely below that."""

    # A loss stops here. One that is `spent` refuses a loss that it cannot pay, and so stops at 0.
    lowest: Number | None = None
    spent: bool = False
    # Where it starts, if not at its maximum. One that `fills` starts at 0, and damage raises it.
    start: Formula | None = None
    fills: bool = False
    # Whether a check can be made against its present value.
    rolled: bool = False
    # Another counter that takes its losses first.
    first: Name = ""
    # Whether a gain adds to what there is. If not, the greater of the two stays.
    stacks: bool = True
    # A test. When that fails, the counter goes back to its start.
    lasts_while: Formula | None = None

    def floor(self) -> int | None:
        """The lowest value that the counter can have, if there is one."""
        return 0 if self.lowest is None and (self.spent or self.fills or not self.stacks) else self.lowest

    def starts_full(self) -> bool:
        return self.start is None and not self.fills


class State(Section, frozen=True, omit_defaults=True):
    """A state of health, such as dying, which holds while `counter` is at `level` or below. Anyone in one is down."""

    name: Name
    counter: Name
    # For a counter that fills, this is the room that it has left. With None, `when` alone decides.
    level: Formula | None = None
    # A further test, and an action that a player's character in this state does on their turn.
    when: Formula | None = None
    calls_for: Name = ""


class DamageRule(Section, frozen=True, kw_only=True):
    # What a blow of D through armour A takes from each counter.
    losses: dict[Name, Formula] = {}
    # A formula for the A in `losses`. It may use the target's values, and A for the armour that they have.
    armour: Formula | None = None
    # The worst state comes first.
    states: tuple[State, ...] = ()


class Bleeding(Section, frozen=True):
    """What those in one state of health lose at the end of each round, unless they have the condition `stopped_by`."""

    state: Name
    counter: Name
    amount: Positive
    stopped_by: Name = ""


class FightRule(Section, frozen=True, kw_only=True):
    # A formula of a character's values, which may have dice. The highest goes first.
    order: Formula = "0"
    # Dice that the party and the NPCs each roll once. The side with more goes first.
    side_dice: Formula | None = None
    bleeding: Bleeding | None = None


class Pack(Section, frozen=True, kw_only=True):
    """A set of rules. Each game system's pack adds its own sections to these keys."""

    system: Name
    name: Name
    # The revision of the rule code under which events are judged while this pack is in force.
    revision: Positive = 1
    # The counters that every character has, each with the formula for its maximum.
    counters: dict[Name, Formula] = {}
    gauges: dict[Name, Gauge] = {}
    # The result of a counter's or a derived value's formula is looked up in the table of its name, if there is one.
    # In { 1 = 2, 5 = 3 }, the results 1 to 4 give 2, and 5 and up give 3.
    tables: dict[Name, dict[Name, Number]] = {}
    actions: dict[Name, ActionRule] = {}
    # Which way a formula's fraction goes.
    rounding: Literal["up", "down"] = "up"
    # The attribution that the game's licence asks for.
    credit: Text | None = None

    if TYPE_CHECKING:
        # Each system declares these itself, so that they come after the sections that they refer to.
        damage: DamageRule | None = None
        fight: FightRule | None = None

    def rounded(self, formula: str) -> str:
        """A formula that rounds as the pack says. By itself, any formula rounds up."""
        return f"floor({formula})" if self.rounding == "down" and ("/" in formula or "." in formula) else formula

    def value_of(self, formula: str, values: Mapping[str, int]) -> int:
        return evaluate(self.rounded(formula), values)

    def passes(self, test: str, values: Mapping[str, int]) -> bool:
        return holds(test, lambda formula: self.value_of(formula, values))

    def looked_up(self, name: str, number: int) -> int:
        """The entry for a number in the table of this name, or 0 before the first. With no table it is the number."""
        if name not in self.tables:
            return number
        reached = [(int(start), entry) for start, entry in self.tables[name].items() if int(start) <= number]
        _, entry = max(reached, default=(0, 0))
        return entry

    def may_have_table(self) -> Collection[str]:
        """The names that are allowed in `tables`."""
        return self.counters

    def is_rolled(self, name: str) -> bool:
        """Whether people roll the skill or value of this name. An armour class, for one, is never rolled."""
        return True

    def can_change(self, skill: str) -> bool:
        """Whether an action may raise or mark something that can be rolled."""
        return True

    def needs_target(self) -> bool:
        """Whether a check has no result unless it is given a difficulty."""
        return False

    def takes_target(self) -> bool:
        """Whether a check can be given a difficulty at all."""
        return True

    def is_as_on_paper(self) -> bool:
        """Whether players type their characters in as they stand, with no creation to go through."""
        return False

    def condition_texts(self) -> Mapping[str, str]:
        """The conditions that the pack describes, each with what it does."""
        return {}

    def severity(self, result: str) -> int:
        """Ranks results where their margins do not. A higher one is better."""
        return 0

    def is_ranked(self) -> bool:
        """Whether `severity` alone puts the results in order, even in a contest."""
        return False

    def result_names(self) -> list[str]:
        """The names that a check's result can have."""
        raise NotImplementedError

    def difficulty_names(self) -> Collection[str]:
        return getattr(self, "difficulties", ())

    def rolls_under(self) -> bool:
        """Whether a check succeeds with a low total, and not a high one."""
        return False

    def stand_ins(self) -> Mapping[str, str]:
        """For each value that is not rolled as it is, the one that is used in its place, such as a score's modifier."""
        return {}

    def modes(self) -> Collection[str]:
        """The names of the other dice that a check can be rolled with."""
        return ()


class Band(Section, frozen=True, omit_defaults=True, rename={"low": "from", "high": "to"}):
    """The scores that give one result, both ends included. An end that is left out is open."""

    low: Number | None = None
    high: Number | None = None
    success: bool = False


def band_of(bands: Mapping[str, Band], score: int) -> str:
    """The name of the band that a score falls in."""
    for name, band in bands.items():
        if (band.low is None or band.low <= score) and (band.high is None or score <= band.high):
            return name
    return ""


def at_key(key: str, refusal: Refusal) -> Refusal:
    """The same refusal, with the TOML key or the file that it is about put in front."""
    return Refusal((f"{key}: ", *refusal.cause), refusal.cure)


def require_known_revision(revision: object) -> None:
    if isinstance(revision, int) and revision > REVISION:
        raise NeedsUpgrade(f"These rules are at revision {revision}, and this Rollbook knows revision {REVISION}.")


def require_whole_range(bands: Mapping[str, Band]) -> None:
    """Refuse bands unless every score falls in exactly one, and some score succeeds."""

    def start_of(name: str) -> float:
        low = bands[name].low
        return float("-inf") if low is None else low

    ordered = sorted(bands, key=start_of)
    if not ordered or bands[ordered[0]].low is not None:
        raise Refusal("bands: no band covers the lowest scores.", "Leave `from` out of the lowest band.")
    if not any(band.success for band in bands.values()):
        raise Refusal("bands: none of them is a success.", "Add `success = true` to those that are.")
    highest = ordered[-1]
    if bands[highest].high is not None:
        raise Refusal(f"bands.{highest}: nothing covers the scores above it.", "Leave its `to` out.")
    for name, next_name in pairwise(ordered):
        start, end, next_start = bands[name].low, bands[name].high, bands[next_name].low
        if start is not None and end is not None and start > end:
            raise Refusal(f"bands.{name}: it ends at {end}, before its start.", "Swap `from` and `to`.")
        if end is None or next_start is None or next_start <= end:
            raise Refusal(f"bands.{next_name}: it overlaps '{name}'.", "Start each band 1 above the end of the last.")
        if next_start > end + 1:
            raise Refusal(
                f"bands.{next_name}: there is a gap from {end + 1} to {next_start - 1}, after '{name}'.",
                f"Set `from = {end + 1}`, or end '{name}' at {next_start - 1}.",
            )
