"""The shape of an ARG pack, and what makes one valid."""

from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta

from ledger.limits import Count, Name, Number, Positive
from ledger.packs import schema
from ledger.packs.schema import Band, DamageRule, Pack, require_whole_range
from ledger.packs.section import Section
from ledger.packs.shared_validation import require_distinct, require_formulas, require_name, require_sound_sections
from ledger.refusal import Refusal

# The two pools of creation points. Background points buy background skills, and extra points buy everything else.
BACKGROUND = "background"
EXTRA = "extra"

# Everyone has the general groups, and one profession. An optional group is bought with extra points.
type GroupKind = Literal["general", "profession", "optional"]


class Creation(Section, frozen=True):
    lowest_attribute: Count
    highest_attribute: Count
    # The value of any attribute that an NPC was not given.
    npc_attribute: Count
    extra_points: Count
    background_points: Count
    optional_group_cost: Count
    # One point in this many goes to a group's value, and the rest buy ranks in its skills.
    group_share: Positive
    # In another profession's skills, one point in this many is lost. 0 loses none.
    lost_share: Count


class GroupRule(Section, frozen=True):
    kind: GroupKind
    # The group's starting points are the average of these attributes.
    average: Annotated[tuple[Name, ...], Meta(min_length=1)]
    skills: tuple[Name, ...] = ()
    # Whether a character with no training may try its skills.
    untrained: bool = True


class Weapons(Section, frozen=True):
    # The skills on top of which a single weapon can have ranks of its own.
    classes: tuple[Name, ...]
    # Taken off a roll of the class itself, which stands for a weapon with no ranks of its own.
    penalty: Count


class CheckRule(Section, frozen=True):
    die: Annotated[int, Meta(ge=2, le=100)]
    # The difficulty of a check that names none.
    difficulty: Name
    # Added to the skill of an opponent who does not roll.
    opposed_base: Count
    # Added to the difficulty for a character with no training.
    untrained_penalty: Count


class BackgroundRolls(Section, frozen=True):
    difficulty: Name
    # The skills in which the two rolls give ranks.
    literacy: Name
    swimming: Name
    # A Native Locale of the threshold or more adds the bonus to the swimming roll.
    locale_threshold: Count
    locale_bonus: Count
    # The ranks that each result gives.
    ranks: dict[Name, Count]


class Advancement(Section, frozen=True):
    largest_award: Positive
    # The most EP that one skill takes in one session.
    session_cap: Positive
    # The most that frequency, relevance or role-play can each add to an award.
    largest_factor: Count
    # The EP for the highlight of the game.
    highlight: Count
    # The totals of a group's EP at which one of its skills rises, and the total at which the group does.
    skill_steps: tuple[Positive, ...]
    group_step: Positive
    # Whether EP above `group_step` are kept when the group rises.
    keep_surplus: bool


class Wounds(Section, frozen=True):
    """The modifier for having lost up to this percentage of the maximum. The last one also holds beyond that."""

    up_to: Count
    mod: Number


class FightRule(schema.FightRule, frozen=True, kw_only=True):
    # The groups whose skills can defend, besides the skill of any weapon.
    defence_groups: tuple[Name, ...] = ()
    # The lightest come first.
    wounds: tuple[Wounds, ...] = ()
    # The skill that keeps someone conscious below 0, and what each point below takes off it.
    consciousness: Name = ""
    consciousness_penalty: Count = 0


class Rules(Pack, frozen=True, kw_only=True, dict=True):
    background_skills: tuple[Name, ...]
    # Each attribute's short name, and its full one.
    attributes: dict[Name, Name]
    creation: Creation
    groups: dict[Name, GroupRule]
    weapons: Weapons
    check: CheckRule
    difficulties: dict[Name, Count]
    # Each result of a check, and the margins that give it.
    bands: dict[Name, Band]
    background_rolls: BackgroundRolls
    advancement: Advancement
    damage: DamageRule | None = None
    fight: FightRule | None = None

    @cached_property
    def listed_skills(self) -> dict[str, str]:
        """Each skill that the pack lists, and its group. A background skill is a group of its own."""
        grouped = {skill: name for name, group in self.groups.items() for skill in group.skills}
        return grouped | {skill: skill for skill in self.background_skills}

    def result_names(self) -> list[str]:
        return list(self.bands)

    def groups_of_kind(self, kind: GroupKind) -> list[str]:
        return [name for name, group in self.groups.items() if group.kind == kind]


def check_pack(rules: Rules) -> None:
    """Refuse a pack whose sections do not agree with each other."""
    _check_groups(rules)
    if rules.creation.lowest_attribute > rules.creation.highest_attribute:
        raise Refusal("creation.lowest_attribute: it is above highest_attribute.", "Swap them.")
    for weapon_class in rules.weapons.classes:
        require_name("weapons.classes", weapon_class, rules.listed_skills, "skill")
    _check_rolls(rules)
    steps = [*rules.advancement.skill_steps, rules.advancement.group_step]
    if steps != sorted(set(steps)):
        raise Refusal("advancement.skill_steps: the steps do not rise to group_step.", "Put them in rising order.")
    attributes = dict.fromkeys(rules.attributes, rules.creation.npc_attribute)
    require_formulas("counters", rules.counters, attributes)
    require_sound_sections(rules, attributes, [*rules.listed_skills, *rules.groups])
    if rules.fight:
        _check_fight(rules, rules.fight)


def _check_fight(rules: Rules, fight: FightRule) -> None:
    for group in fight.defence_groups:
        require_name("fight.defence_groups", group, rules.groups, "group")
    if fight.consciousness:
        require_name("fight.consciousness", fight.consciousness, rules.listed_skills, "skill")
    percentages = [level.up_to for level in fight.wounds]
    if percentages != sorted(set(percentages)):
        raise Refusal("fight.wounds: the percentages do not rise.", "Put them in rising order.")


def _check_groups(rules: Rules) -> None:
    names_used = [*rules.attributes, *rules.groups, *rules.background_skills, BACKGROUND, EXTRA]
    require_distinct("groups", names_used, "name")
    for name, group in rules.groups.items():
        names_used += group.skills
        for attribute in group.average:
            require_name(f"groups.{name}.average", attribute, rules.attributes, "attribute")
    require_distinct("groups.*.skills", names_used, "skill")
    if not rules.groups_of_kind("profession"):
        raise Refusal("groups: there is no profession.", 'Give at least one group `kind = "profession"`.')


def _check_rolls(rules: Rules) -> None:
    background = rules.background_rolls
    require_name("check.difficulty", rules.check.difficulty, rules.difficulties, "difficulty")
    require_name("background_rolls.difficulty", background.difficulty, rules.difficulties, "difficulty")
    require_whole_range(rules.bands)
    for result in background.ranks:
        require_name("background_rolls.ranks", result, rules.bands, "band")
