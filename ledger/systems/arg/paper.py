"""An ARG character on paper: values as they stand, with no history."""

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.given_values import paper_section
from ledger.limits import Count, Name, Number, Text
from ledger.packs.schema import at_key
from ledger.refusal import Refusal
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.sheet import (
    ArgCharacter,
    Group,
    Sheet,
    Skill,
    group_of,
    is_group,
    rating,
    unspent_points,
    with_group_bonus,
    with_ranks,
)


class Paper(characters.Paper, frozen=True, kw_only=True):
    profession: Name = ""
    attributes: dict[Name, Count] = {}
    groups: dict[Name, Count] = {}
    # Whole values, each with its group's included.
    skills: dict[Name, Number] = {}
    # The group, or the weapon class, of each skill that the pack does not list there.
    homes: dict[Name, Name] = {}
    # The EP of each skill or group since the group last rose, and the training steps taken in that time.
    ep: dict[Name, Count] = {}
    steps_taken: dict[Name, Count] = {}
    # The creation points that are left in each group or pool.
    unspent: dict[Name, Count] = {}
    background_rolls: tuple[Name, ...] = ()
    notes: tuple[Text, ...] = ()


def with_values(rules: Rules, sheet: Sheet, values: dict[str, int], placed: dict[str, Skill]) -> Sheet:
    """The sheet with groups and skills brought to the given values. `placed` says where unlisted skills belong."""
    groups = [name for name in values if is_group(rules, sheet, name)]
    weapons = [name for name in values if name not in groups and name in placed and placed[name].weapon_of]
    skills = [name for name in values if name not in groups and name not in weapons]
    # A skill's value includes its group's, and a weapon's includes its class's, so they are set in that order.
    for name in groups:
        sheet = with_group_bonus(sheet, name, values[name] - (rating(rules, sheet, name) or 0))
    for name in (*skills, *weapons):
        skill = placed.get(name) or Skill(group_of(rules, sheet, name) or name)
        sheet = replace(sheet, skills=sheet.skills | {name: skill})
        if ranks := values[name] - (rating(rules, sheet, name) or 0):
            sheet = with_ranks(sheet, name, skill, ranks)
    return sheet


def from_paper(rules: Rules, paper: Paper) -> tuple[Sheet, characters.Experience]:
    """The sheet that a paper describes, and its EP by group and skill."""
    attributes = _read_attributes(rules, paper)
    unlisted = [names.new_name(name, "skill") for name in paper.homes if not names.same(name, rules.listed_skills)]
    skill_names = [*rules.listed_skills, *unlisted]
    group_values = paper_section("groups", paper.groups, [*rules.groups, *skill_names], "group")
    profession, rolled = _read_profession_and_rolls(rules, paper)
    _require_starting_groups(rules, profession, group_values)
    homes = paper_section("homes", paper.homes, skill_names, "skill")
    placed = {name: _placed_skill(rules, name, home) for name, home in homes.items()}
    groups, pools = _read_groups_and_pools(rules, paper, group_values)
    steps = _read_steps(rules, paper, skill_names)
    sheet = Sheet(attributes, profession, groups, pools=pools, steps=steps, rolled=rolled, notes=paper.notes)
    cure = "Give a skill that no list has its group under [homes]."
    sheet = with_values(rules, sheet, paper_section("skills", paper.skills, skill_names, "skill", cure), placed)
    return sheet, _read_ep(rules, paper, sheet, skill_names)


def _read_attributes(rules: Rules, paper: Paper) -> dict[str, int]:
    attributes = paper_section("attributes", paper.attributes, rules.attributes, "attribute")
    if missing := [name for name in rules.attributes if name not in attributes]:
        raise Refusal(f"attributes: {names.listed(missing)} is missing.", "Give every attribute.")
    return attributes


def _read_profession_and_rolls(rules: Rules, paper: Paper) -> tuple[str, tuple[str, ...]]:
    professions, kinds = rules.groups_of_kind("profession"), ("literacy", "swimming")
    try:
        profession = names.match(paper.profession, professions, "profession") if paper.profession else ""
        return profession, tuple(names.match(kind, kinds, "background roll") for kind in paper.background_rolls)
    except Refusal as refusal:
        raise at_key("profession or background_rolls", refusal) from None


def _require_starting_groups(rules: Rules, profession: str, group_values: dict[str, int]) -> None:
    starting = (*rules.groups_of_kind("general"), profession)
    if missing := [name for name in starting if name and name not in group_values]:
        raise Refusal(f"groups: {names.listed(missing)} is missing.", "Give the value of every group that they have.")


def _placed_skill(rules: Rules, name: str, typed_home: str) -> Skill:
    """A skill with no ranks yet, in the group or under the weapon class that the paper gives it."""
    try:
        home = names.match(typed_home, [*rules.groups, *rules.weapons.classes, BACKGROUND], "group or weapon class")
    except Refusal as refusal:
        raise at_key(f"homes.{name}", refusal) from None
    if home in rules.weapons.classes and name not in rules.listed_skills:
        return Skill(rules.listed_skills[home], weapon_of=home)
    return Skill(name if home == BACKGROUND else rules.listed_skills.get(home, home))


def _read_groups_and_pools(
    rules: Rules, paper: Paper, group_values: dict[str, int]
) -> tuple[dict[str, Group], dict[str, int]]:
    unspent = paper_section("unspent", paper.unspent, [*group_values, EXTRA, BACKGROUND], "group or pool")
    if any(unspent.values()) and paper.finished:
        raise Refusal("unspent: a finished character has no points to spend.", "Add `finished = false` at the top.")
    share = rules.creation.group_share
    groups = {}
    for name, value in group_values.items():
        if paper.finished:
            groups[name] = Group(bonus=value)
        else:
            # Creation goes on, so the group gets the fewest points that give its value.
            points = value * share
            groups[name] = Group(points, share, specialised=points - value - unspent.get(name, 0))
    return groups, {pool: unspent[pool] for pool in (EXTRA, BACKGROUND) if pool in unspent}


def _read_steps(rules: Rules, paper: Paper, skill_names: list[str]) -> dict[str, int]:
    steps = paper_section("steps_taken", paper.steps_taken, [*rules.groups, *skill_names], "group")
    most = len(rules.advancement.skill_steps)
    for group, taken in steps.items():
        if taken > most:
            cause = f"steps_taken.{group}: a group has {most} steps before it rises."
            raise Refusal(cause, "Count only those since it last rose.")
    return steps


def _read_ep(rules: Rules, paper: Paper, sheet: Sheet, skill_names: list[str]) -> characters.Experience:
    """The EP by group and skill, which must be enough for the steps that each group has taken."""
    earned: characters.Experience = {}
    for name, ep in paper_section("ep", paper.ep, [*skill_names, *rules.groups], "skill or group").items():
        earned.setdefault(group_of(rules, sheet, name) or name, {})[name] = ep
    for group, taken in sheet.steps.items():
        needed = rules.advancement.skill_steps[taken - 1] if taken else 0
        if sum(earned.get(group, {}).values()) < needed:
            cure = "Give the group's EP under [ep], spent or not."
            raise Refusal(f"steps_taken.{group}: that takes {needed} EP.", cure)
    return earned


def to_paper(rules: Rules, character: ArgCharacter) -> Paper:
    sheet = character.sheet
    homes = {
        name: skill.weapon_of or (BACKGROUND if skill.group == name else skill.group)
        for name, skill in sheet.skills.items()
        if group_of(rules, sheet, name) != rules.listed_skills.get(name)
    }
    return Paper(
        profession=sheet.profession,
        attributes=sheet.attributes,
        groups={name: group.value for name, group in sheet.groups.items()},
        skills={name: rating(rules, sheet, name) or 0 for name in sheet.skills},
        homes=homes,
        ep={skill: ep for by_skill in character.earned.values() for skill, ep in by_skill.items() if ep},
        steps_taken={name: taken for name, taken in sheet.steps.items() if taken},
        unspent={name: points for name, points in unspent_points(sheet).items() if points},
        background_rolls=sheet.rolled,
        notes=sheet.notes,
    )
