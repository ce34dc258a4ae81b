"""An ARG character's sheet: attributes, groups of skills, and the ranks in each skill."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.refusal import Message, Refusal
from ledger.state import Character
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules


class Group(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A group of skills. One share of its points makes its value, and the rest buy ranks in its skills."""

    # The points that it starts with: the average of its attributes.
    start: int = 0
    # The pack's `group_share` when the group was gained, so that a later house rule cannot reprice it.
    share: int = 1
    # The extra points paid into it.
    paid: int = 0
    # The points that have been spent on its skills, or forfeited.
    specialised: int = 0
    # Added straight to its value, by training or by the GM.
    bonus: int = 0

    @property
    def value(self) -> int:
        return (self.start + self.paid) // self.share + self.bonus

    @property
    def unspent(self) -> int:
        """The points that are left for its skills."""
        total = self.start + self.paid
        return total - total // self.share - self.specialised


class Skill(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A skill's ranks, which add to the value of its group."""

    # A background skill has its own name here.
    group: str
    ranks: int = 0
    # The part of `ranks` that creation paid for, and so can take back.
    bought: int = 0
    # For a single weapon: the weapon class that its ranks add to, in place of the group.
    weapon_of: str = ""


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    attributes: dict[str, int]
    profession: str
    groups: dict[str, Group]
    skills: dict[str, Skill] = {}
    # The extra points and the background points that are left to spend.
    pools: dict[str, int] = {}
    # The points paid into the skills of each profession other than the character's own.
    foreign: dict[str, int] = {}
    # How many training steps each group has taken since it last rose.
    steps: dict[str, int] = {}
    # The background rolls that have been made: "literacy", "swimming" or both.
    rolled: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


type ArgCharacter = Character[Sheet]


def group_of(rules: Rules, sheet: Sheet, name: str) -> str | None:
    """A skill's group, or None if the name is not a skill's.

    When a house rule moves a skill, ranks already in it move too only if the character has the new group.
    """
    listed_group = rules.listed_skills.get(name)
    skill = sheet.skills.get(name)
    return listed_group if skill is None or listed_group in sheet.groups else skill.group


def rating(rules: Rules, sheet: Sheet, name: str) -> int | None:
    """A skill's or a group's value, or None where the character is untrained."""
    skill = sheet.skills.get(name)
    if skill and skill.weapon_of:
        return (rating(rules, sheet, skill.weapon_of) or 0) + skill.ranks
    group = sheet.groups.get(group_of(rules, sheet, name) or name)
    if skill is None:
        return group.value if group else None
    return skill.ranks + (group.value if group else 0)


def rollable_names(rules: Rules, sheet: Sheet) -> Mapping[str, object]:
    """Every skill and group that a roll can name, trained or not."""
    return {**rules.listed_skills, **sheet.skills, **rules.groups, **sheet.groups}


def match_skill(rules: Rules, sheet: Sheet, typed: str, cure: str | Message = ()) -> str:
    """The skill or group that a typed name means. `cure` is added to the refusal if there is none."""
    if typed in rules.listed_skills or typed in sheet.skills:
        return typed
    return names.match_loosely(typed, rollable_names(rules, sheet), "skill", cure, lambda: own_skills(rules, sheet))


def own_skills(rules: Rules, sheet: Sheet) -> list[str]:
    """The skills that the character has ranks in, and then the others of their groups, the best first."""
    of_groups = [skill for skill, group in rules.listed_skills.items() if group in sheet.groups]
    of_groups.sort(key=lambda skill: -(rating(rules, sheet, skill) or 0))
    return list(dict.fromkeys((*sheet.skills, *of_groups)))


def existing_or_new_skill(rules: Rules, sheet: Sheet, typed: str) -> str:
    """The skill or group with this whole name, or else the name of a new skill. A prefix matches nothing."""
    return names.same(typed, rollable_names(rules, sheet)) or names.new_name(typed, "skill")


def require_free_skill_name(rules: Rules, name: str) -> None:
    """Refuse a name for a new skill that `adjust` would take for an attribute or a pool.

    Format 1 allowed such a skill, so this is for requests, and not for logged events.
    """
    if name in rules.listed_skills or name in rules.groups:
        return
    if taken := names.same(name, (*rules.attributes, *rules.attributes.values())):
        raise Refusal(f"{taken} is an attribute, so a skill cannot have that name.", "Choose another name.")
    if taken := names.same(name, (EXTRA, BACKGROUND)):
        raise Refusal(f"'{taken}' is a pool of points, so a skill cannot have that name.", "Choose another name.")


def is_group(rules: Rules, sheet: Sheet, name: str) -> bool:
    """Whether the name is a group's. A background skill is its own group, but counts here as a skill."""
    return name in rules.groups or (name in sheet.groups and group_of(rules, sheet, name) is None)


def attributes_of(rules: Rules, sheet: Sheet) -> dict[str, int]:
    """Every attribute. One that a house rule added has the default for an NPC until the GM adjusts it."""
    return dict.fromkeys(rules.attributes, rules.creation.npc_attribute) | sheet.attributes


def unspent_points(sheet: Sheet) -> dict[str, int]:
    """The creation points that are left in each pool and each group."""
    return sheet.pools | {name: group.unspent for name, group in sheet.groups.items()}


def group_ep(character: ArgCharacter, group: str) -> int:
    """The EP earned in all of a group's skills since the group last rose."""
    return sum(character.earned.get(group, {}).values())


def with_ranks(sheet: Sheet, name: str, if_new: Skill, ranks: int, bought: int = 0) -> Sheet:
    """The sheet with ranks added to a skill, which starts as `if_new` if the sheet lacks it.

    A skill that is left with no ranks is dropped.
    """
    skill = sheet.skills.get(name, if_new)
    skill = replace(skill, ranks=skill.ranks + ranks, bought=skill.bought + bought)
    skills = sheet.skills | {name: skill}
    if not skill.ranks and not skill.bought:
        del skills[name]
    return replace(sheet, skills=skills)


def with_group_bonus(sheet: Sheet, name: str, bonus: int) -> Sheet:
    """The sheet with a group's value raised. A character who lacked the group gains it."""
    group = sheet.groups.get(name, Group())
    return replace(sheet, groups=sheet.groups | {name: replace(group, bonus=group.bonus + bonus)})
