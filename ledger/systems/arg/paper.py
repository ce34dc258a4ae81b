"""An ARG character on paper: values as they stand, with no history."""

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.characters import keyed
from ledger.limits import Count, Name, Number, Text
from ledger.packs.schema import at_key
from ledger.refusal import Refusal
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.sheet import Group, Hero, Sheet, Skill, home, is_group, rating, with_group_bonus, with_ranks


class Paper(characters.Paper, frozen=True, kw_only=True):
    """`homes` gives the group, or the weapon class, of each skill that no list has."""

    profession: Name = ""
    attributes: dict[Name, Count] = {}
    groups: dict[Name, Count] = {}
    skills: dict[Name, Number] = {}
    homes: dict[Name, Name] = {}
    ep: dict[Name, Count] = {}
    steps_taken: dict[Name, Count] = {}
    unspent: dict[Name, Count] = {}
    background_rolls: tuple[Name, ...] = ()
    notes: tuple[Text, ...] = ()


def at_values(rules: Rules, sheet: Sheet, values: dict[str, int], homes: dict[str, Skill]) -> Sheet:
    """The sheet with groups, then skills, then single weapons brought to the given values."""

    def stage(name: str) -> int:
        return 0 if is_group(rules, sheet, name) else 2 if name in homes and homes[name].weapon_of else 1

    for name in sorted(values, key=stage):
        if not stage(name):
            sheet = with_group_bonus(sheet, name, values[name] - (rating(rules, sheet, name) or 0))
            continue
        skill = homes.get(name) or Skill(home(rules, sheet, name) or name)
        sheet = replace(sheet, skills=sheet.skills | {name: skill})
        if ranks := values[name] - (rating(rules, sheet, name) or 0):
            sheet = with_ranks(sheet, name, skill, ranks)
    return sheet


def open_balance(rules: Rules, paper: Paper) -> tuple[Sheet, dict[str, dict[str, int]]]:
    attributes = keyed("attributes", paper.attributes, rules.attributes, "attribute")
    if missing := [name for name in rules.attributes if name not in attributes]:
        raise Refusal(f"attributes: {names.listed(missing)} is missing.", "Give every attribute.")
    own = [names.new_name(name, "skill") for name in paper.homes if not names.same(name, rules.homes)]
    known = [*rules.homes, *own]
    groups = keyed("groups", paper.groups, [*rules.groups, *known], "group")
    try:
        profession = paper.profession and names.match(paper.profession, rules.of_kind("profession"), "profession")
        rolled = tuple(names.match(one, ("literacy", "swimming"), "background roll") for one in paper.background_rolls)
    except Refusal as refusal:
        raise at_key("profession or background_rolls", refusal) from None
    if missing := [name for name in (*rules.of_kind("general"), profession) if name and name not in groups]:
        raise Refusal(f"groups: {names.listed(missing)} is missing.", "Give the value of every group that they have.")
    homes = {name: _skill(rules, name, group) for name, group in keyed("homes", paper.homes, known, "skill").items()}
    unspent = keyed("unspent", paper.unspent, [*groups, EXTRA, BACKGROUND], "group or pool")
    if any(unspent.values()) and paper.finished:
        raise Refusal("unspent: a finished character has no points to spend.", "Add `finished = false` at the top.")
    share = rules.creation.group_share
    held = {
        name: Group(value * share, share, specialised=value * (share - 1) - unspent.get(name, 0))
        if not paper.finished else Group(bonus=value)
        for name, value in groups.items()
    }  # fmt: skip
    steps = keyed("steps_taken", paper.steps_taken, [*rules.groups, *known], "group")
    if over := [name for name, taken in steps.items() if taken > len(rules.advancement.skill_steps)]:
        cause = f"steps_taken.{over[0]}: a group has {len(rules.advancement.skill_steps)} steps before it rises."
        raise Refusal(cause, "Count only those since it last rose.")
    pools = {pool: unspent[pool] for pool in (EXTRA, BACKGROUND) if pool in unspent}
    sheet = Sheet(attributes, profession, held, pools=pools, steps=steps, rolled=rolled, notes=paper.notes)
    cure = "Give a skill that no list has its group under [homes]."
    sheet = at_values(rules, sheet, keyed("skills", paper.skills, known, "skill", cure), homes)
    earned: dict[str, dict[str, int]] = {}
    for name, points in keyed("ep", paper.ep, [*known, *rules.groups], "skill or group").items():
        earned.setdefault(home(rules, sheet, name) or name, {})[name] = points
    for group, taken in steps.items():
        if taken and sum(earned.get(group, {}).values()) < (needed := rules.advancement.skill_steps[taken - 1]):
            raise Refusal(
                f"steps_taken.{group}: that takes {needed} EP.", "Give the group's EP under [ep], spent or not."
            )
    return sheet, earned


def _skill(rules: Rules, name: str, typed: str) -> Skill:
    try:
        beneath = names.match(typed, [*rules.groups, *rules.weapons.classes, BACKGROUND], "group or weapon class")
    except Refusal as refusal:
        raise at_key(f"homes.{name}", refusal) from None
    if beneath in rules.weapons.classes and name not in rules.homes:
        return Skill(rules.homes[beneath], weapon_of=beneath)
    return Skill(name if beneath == BACKGROUND else rules.homes.get(beneath, beneath))


def to_paper(rules: Rules, hero: Hero) -> Paper:
    sheet = hero.sheet
    homes = {
        name: skill.weapon_of or (BACKGROUND if skill.group == name else skill.group)
        for name, skill in sheet.skills.items()
        if home(rules, sheet, name) != rules.homes.get(name)
    }
    unspent = sheet.pools | {name: group.unspent for name, group in sheet.groups.items()}
    return Paper(
        profession=sheet.profession,
        attributes=sheet.attributes,
        groups={name: group.value for name, group in sheet.groups.items()},
        skills={name: rating(rules, sheet, name) or 0 for name in sheet.skills},
        homes=homes,
        ep={skill: points for held in hero.earned.values() for skill, points in held.items() if points},
        steps_taken={name: taken for name, taken in sheet.steps.items() if taken},
        unspent={name: points for name, points in unspent.items() if points},
        background_rolls=sheet.rolled,
        notes=sheet.notes,
    )
