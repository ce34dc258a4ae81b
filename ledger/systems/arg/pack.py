"""The shape of an ARG pack."""

from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

from ledger.limits import Count, Name, Positive
from ledger.packs import schema
from ledger.packs.schema import Band, Pack, Section
from ledger.refusal import Refusal

BACKGROUND = "background"
EXTRA = "extra"


class Creation(Section, frozen=True):
    lowest_attribute: Count
    highest_attribute: Count
    npc_attribute: Count
    extra_points: Count
    background_points: Count
    optional_group_cost: Count
    group_share: Positive
    lost_share: Count


class GroupRule(Section, frozen=True):
    kind: Literal["general", "profession", "optional"]
    average: Annotated[tuple[Name, ...], Meta(min_length=1)]
    skills: tuple[Name, ...] = ()
    untrained: bool = True


class Weapons(Section, frozen=True):
    classes: tuple[Name, ...]
    penalty: Count


class CheckRule(Section, frozen=True):
    die: Annotated[int, Meta(ge=2, le=100)]
    difficulty: Name
    opposed_base: Count
    untrained_penalty: Count


class BackgroundRolls(Section, frozen=True):
    difficulty: Name
    literacy: Name
    swimming: Name
    locale_threshold: Count
    locale_bonus: Count
    ranks: dict[Name, Count]


class Advancement(Section, frozen=True):
    largest_award: Positive
    session_cap: Positive
    largest_factor: Count
    highlight: Count
    skill_steps: tuple[Positive, ...]
    group_step: Positive
    keep_surplus: bool


class Rules(Pack, frozen=True, kw_only=True, dict=True):
    background_skills: tuple[Name, ...]
    attributes: dict[Name, Name]
    creation: Creation
    groups: dict[Name, GroupRule]
    weapons: Weapons
    check: CheckRule
    difficulties: dict[Name, Count]
    bands: dict[Name, Band]
    background_rolls: BackgroundRolls
    advancement: Advancement

    @cached_property
    def homes(self) -> dict[str, str]:
        """Each listed skill's group. A background skill is a group of its own."""
        homes = {skill: name for name, group in self.groups.items() for skill in group.skills}
        return homes | {skill: skill for skill in self.background_skills}

    def results(self) -> list[str]:
        return list(self.bands)

    def of_kind(self, kind: str) -> list[str]:
        return [name for name, group in self.groups.items() if group.kind == kind]


def check_pack(rules: Rules) -> None:
    named = [*rules.attributes, *rules.groups, *rules.background_skills, BACKGROUND, EXTRA]
    schema.require_distinct("groups", named, "name")
    for name, group in rules.groups.items():
        named += group.skills
        for attribute in group.average:
            schema.require_name(f"groups.{name}.average", attribute, rules.attributes, "attribute")
    schema.require_distinct("groups.*.skills", named, "skill")
    if not rules.of_kind("profession"):
        raise Refusal("groups: there is no profession.", 'Give at least one group `kind = "profession"`.')
    if rules.creation.lowest_attribute > rules.creation.highest_attribute:
        raise Refusal("creation.lowest_attribute: it is above highest_attribute.", "Swap them.")
    for weapon in rules.weapons.classes:
        schema.require_name("weapons.classes", weapon, rules.homes, "skill")
    schema.require_name("check.difficulty", rules.check.difficulty, rules.difficulties, "difficulty")
    schema.require_name(
        "background_rolls.difficulty", rules.background_rolls.difficulty, rules.difficulties, "difficulty"
    )
    schema.require_whole_range(rules.bands)
    for result in rules.background_rolls.ranks:
        schema.require_name("background_rolls.ranks", result, rules.bands, "band")
    steps = [*rules.advancement.skill_steps, rules.advancement.group_step]
    if steps != sorted(set(steps)):
        raise Refusal("advancement.skill_steps: the steps do not rise to group_step.", "Put them in rising order.")
    schema.require_formulas("counters", rules.counters, dict.fromkeys(rules.attributes, rules.creation.npc_attribute))
