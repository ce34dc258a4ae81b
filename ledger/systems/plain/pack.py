"""The shape of a pack for any other game."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

from ledger import names
from ledger.dice.comparisons import names_in_test
from ledger.dice.notation import names_in
from ledger.dice.rewriting import names_in_dice
from ledger.limits import Count, Formula, Name, Number
from ledger.packs import schema
from ledger.packs.schema import Band, DamageRule, Pack
from ledger.packs.section import Section

# The kinds of roll that every pack has.
CHECK_KIND, ATTACK_KIND = "check", "attack"
# A value by one of these names is a number to reach. Its owner does not roll it to oppose a check.
ARMOUR_CLASSES = ("AC", "Defence", "Defense")
FIXED_TARGETS = (*ARMOUR_CLASSES, "DC")


class Creation(Section, frozen=True):
    # The points that a new character has to spend. With None, values are free.
    budget: Count | None = None
    # Whether a character may have values that the pack does not list.
    own_values: bool = True
    # Whether players type whole values as they stand on paper. The character is then finished at once.
    as_on_paper: bool = False


class ValueRule(Section, frozen=True):
    """An attribute or a skill. Its value is `base` plus a number, which begins at `start` and is bought in ranks."""

    start: Number = 0
    # The limits are on the number, without the base. Only a value with a `lowest` can be sold below its start.
    lowest: Number | None = None
    highest: Number | None = None
    # The creation points for one rank.
    cost: Count = 1
    base: Formula = "0"
    # What each of the pack's `ranks` adds, for a skill that has those.
    each: Formula | None = None

    def clamp(self, number: int) -> int:
        """The nearest number that is within the limits."""
        if self.lowest is not None:
            number = max(self.lowest, number)
        return number if self.highest is None else min(self.highest, number)


class Modifier(Section, frozen=True, omit_defaults=True):
    """A modifier that applies to every check where its test holds."""

    mod: Formula
    when: Formula | None = None


class CheckRule(Section, frozen=True):
    # What is rolled for a value that has no dice of its own. If it uses the name `value`, that is not added to it.
    dice: Formula = "d20"
    # Whether the dice must come to the value or less. Otherwise the value is added to them.
    under: bool = False
    # The difficulty of a check that names none.
    difficulty: Name = ""
    # The number that is looked up in the bands: a formula of `total`, `target` and `margin`.
    score: Formula = "margin"
    # Other dice that a roll can ask for by name, such as advantage.
    modes: dict[Name, Formula] = {}
    # How many steps up or down some modes are. These add up, and do not cancel outright.
    steps: dict[Name, Number] = {}
    # What an NPC rolls in place of `dice`.
    npc: Formula | None = None
    modifiers: dict[Name, Modifier] = {}
    # For each value named here, the one that is rolled in its place, as a score is rolled by its modifier.
    uses: dict[Name, Name] = {}
    # The dice for when a value and its modifiers come to 0 or less.
    zero: Formula | None = None
    # For some modes, a formula of the faces to read in place of their sum.
    reads: dict[Name, Formula] = {}
    # Values that are numbers to reach, as AC is.
    fixed: tuple[Name, ...] = ()
    # What decides between two successes: the margin, or else the rank of the result and then the skill.
    contest: Literal["margin", "result"] = "margin"
    # Whether a player character's success marks the skill.
    marks: bool = False


class Result(Section, frozen=True, omit_defaults=True):
    when: Formula | None = None
    # The kinds of roll that can have it. By default, all.
    on: tuple[Name, ...] = ()
    success: bool = False
    # A higher rank is a better result.
    rank: Number = 0
    # How many times a hit with this result rolls each die of its damage.
    dice_times: Annotated[int, Meta(ge=1, le=10)] = 1
    # Dice or a number that such a hit adds to its damage.
    extra_damage: Formula | None = None


class ConditionRule(Section, frozen=True, omit_defaults=True):
    # What it gives to its bearer's rolls, and the kinds of roll or the skills that it applies to. By default, all.
    mode: Name = ""
    dice: Formula | None = None
    mod: Number = 0
    on: tuple[Name, ...] = ()
    # The mode for attacks on its bearer, and a formula of the damage `D` that they take.
    against: Name = ""
    damage: Formula | None = None

    def applies_to(self, kind: str, skill: str) -> bool:
        return not self.on or kind in self.on or skill in self.on

    def changes_roll(self, kind: str, skill: str) -> bool:
        return bool(self.mode or self.dice or self.mod) and self.applies_to(kind, skill)

    def text(self) -> str:
        given = names.listed(filter(None, (self.mode, self.dice, f"{self.mod:+}" if self.mod else "")))
        parts = [f"{given} on {names.listed(self.on) or 'all'} rolls"] if given else []
        if self.against:
            parts.append(f"attackers have {self.against}")
        if self.damage:
            parts.append(f"damage D becomes {self.damage}")
        return "; ".join(parts)


class SheetSection(Section, frozen=True, omit_defaults=True):
    values: tuple[Name, ...]
    # Whether its numbers are shown with a sign.
    signed: bool = False
    # The kind of roll that its values make.
    kind: Name = CHECK_KIND
    # Whether a tap on one of its values at the live table rolls it.
    rolled: bool = True


class Training(Section, frozen=True):
    # The XP for one more rank: a formula of `value` and `ranks`. With None, each training states its own price.
    cost: Formula | None = None


class FightRule(schema.FightRule, frozen=True, kw_only=True):
    # The value that an attack is made against. By default it is the target's AC or Defence, if they have one.
    defence: Name = ""


class Rules(Pack, frozen=True, kw_only=True, dict=True):
    creation: Creation = Creation()
    attributes: dict[Name, ValueRule] = {}
    # Values that follow from others, and are never bought.
    derived: dict[Name, Formula] = {}
    skills: dict[Name, ValueRule] = {}
    check: CheckRule = CheckRule()
    # Each is a number, or a formula of `value` that gives the target.
    difficulties: dict[Name, Number | Formula] = {}
    # Each result of a check, and the scores that give it.
    bands: dict[Name, Band] = {}
    # In place of bands. A check's result is the first of these whose test holds.
    results: dict[Name, Result] = {}
    training: Training = Training()
    # The names of the ranks that a skill with `each` can have.
    ranks: dict[Name, Count] = {}
    # Other names for values.
    aliases: dict[Name, Name] = {}
    sections: dict[Name, SheetSection] = {}
    conditions: dict[Name, ConditionRule] = {}
    damage: DamageRule | None = None
    fight: FightRule | None = None

    @cached_property
    def score_variables(self) -> set[str]:
        """Which of the total, the target and the margin the score uses."""
        return set(map(names.fold, names_in(self.check.score)))

    @cached_property
    def result_variables(self) -> set[str]:
        tests = filter(None, (result.when for result in self.results.values()))
        return {names.fold(name) for test in tests for name in names_in_test(test)}

    @cached_property
    def ignores_targets(self) -> bool:
        """Whether a check's result comes from its dice alone."""
        if self.results:
            return self.result_variables.isdisjoint(("target", "margin"))
        return bool(self.bands) and self.score_variables <= {"total"}

    @cached_property
    def value_shapes_dice(self) -> bool:
        return "value" in map(names.fold, names_in_dice(self.check.dice))

    @cached_property
    def rolled_counters(self) -> tuple[str, ...]:
        return tuple(name for name, gauge in self.gauges.items() if gauge.rolled)

    @cached_property
    def section_of(self) -> dict[str, str]:
        return {value: name for name, section in self.sections.items() for value in section.values}

    def kind_of(self, value: str) -> str:
        """The kind of roll that a value makes, such as an attack or a save."""
        return self.sections[self.section_of[value]].kind if value in self.section_of else CHECK_KIND

    def maximum_value(self, counter: str) -> str | None:
        """The attribute that is a counter's whole maximum, if one is."""
        return names.same(self.counters.get(counter, ""), self.attributes)

    def severity(self, result: str) -> int:
        return self.results[result].rank if result in self.results else 0

    def is_ranked(self) -> bool:
        return bool(self.results)

    def may_have_table(self) -> list[str]:
        return [*self.derived, *self.counters]

    def is_rolled(self, name: str) -> bool:
        section = self.sections.get(self.section_of.get(name, ""))
        return not names.same(name, (*FIXED_TARGETS, *self.check.fixed)) and (section is None or section.rolled)

    def can_change(self, skill: str) -> bool:
        return skill not in (*self.derived, *self.rolled_counters)

    def needs_target(self) -> bool:
        return not (self.check.difficulty or self.check.under or self.ignores_targets)

    def takes_target(self) -> bool:
        return not self.ignores_targets

    def is_as_on_paper(self) -> bool:
        return self.creation.as_on_paper

    def condition_texts(self) -> dict[str, str]:
        return {name: rule.text() for name, rule in self.conditions.items()}

    def rolls_under(self) -> bool:
        return self.check.under

    def stand_ins(self) -> Mapping[str, str]:
        return self.check.uses

    def modes(self) -> list[str]:
        return list(self.check.modes)

    def result_names(self) -> list[str]:
        return [*self.bands, *self.results, "success", "failure"]

    def listed_values(self) -> list[str]:
        return [*self.attributes, *self.derived, *self.skills]

    def rule_for(self, name: str) -> ValueRule | None:
        """The rule of a listed attribute or skill. A derived value, or a character's own, has none."""
        return self.attributes.get(name) or self.skills.get(name)
