"""An ARG character's numbers, and how each is reached."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.state import Character
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.protocol import Figure, FigurePath


class Group(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`start` is the attribute average. `share` is kept here so that a house rule cannot reprice it."""

    start: int = 0
    share: int = 1
    paid: int = 0
    specialised: int = 0
    bonus: int = 0

    @property
    def value(self) -> int:
        return (self.start + self.paid) // self.share + self.bonus

    @property
    def unspent(self) -> int:
        total = self.start + self.paid
        return total - total // self.share - self.specialised


class Skill(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`bought` is the part of `ranks` that creation paid for, and so can take back."""

    group: str
    ranks: int = 0
    bought: int = 0
    weapon_of: str = ""


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`foreign` is the points paid into each other profession, and `steps` the training taken in each group."""

    attributes: dict[str, int]
    profession: str
    groups: dict[str, Group]
    skills: dict[str, Skill] = {}
    pools: dict[str, int] = {}
    foreign: dict[str, int] = {}
    steps: dict[str, int] = {}
    rolled: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


Hero: TypeAlias = Character[Sheet]


def home(rules: Rules, sheet: Sheet, skill: str) -> str | None:
    """A skill's group. Ranks follow a house rule's move only into a group that the character has."""
    listed = rules.homes.get(skill)
    held = sheet.skills.get(skill)
    return listed if held is None or listed in sheet.groups else held.group


def rating(rules: Rules, sheet: Sheet, skill: str) -> int | None:
    """A skill's or a group's value, or None where the character is untrained."""
    held = sheet.skills.get(skill)
    if held and held.weapon_of:
        return (rating(rules, sheet, held.weapon_of) or 0) + held.ranks
    group = sheet.groups.get(home(rules, sheet, skill) or skill)
    if held is None:
        return group.value if group else None
    return held.ranks + (group.value if group else 0)


def skills(rules: Rules, sheet: Sheet) -> Mapping[str, object]:
    """Everything that can be named in a roll, trained or not."""
    return {**rules.homes, **sheet.skills, **rules.groups, **sheet.groups}


def named(rules: Rules, sheet: Sheet, typed: str, cure: str = "") -> str:
    if typed in rules.homes or typed in sheet.skills:
        return typed
    return names.match(typed, skills(rules, sheet), "skill", cure)


def is_group(rules: Rules, sheet: Sheet, name: str) -> bool:
    return name in rules.groups or (name in sheet.groups and home(rules, sheet, name) is None)


def with_ranks(sheet: Sheet, name: str, new: Skill, ranks: int, bought: int = 0) -> Sheet:
    """The sheet with ranks added to a skill, which starts as `new` if it has none."""
    skill = sheet.skills.get(name, new)
    skill = replace(skill, ranks=skill.ranks + ranks, bought=skill.bought + bought)
    held = sheet.skills | {name: skill}
    if not skill.ranks and not skill.bought:
        del held[name]
    return replace(sheet, skills=held)


def with_group_bonus(sheet: Sheet, name: str, bonus: int) -> Sheet:
    group = sheet.groups.get(name, Group())
    return replace(sheet, groups=sheet.groups | {name: replace(group, bonus=group.bonus + bonus)})


def variables(rules: Rules, sheet: Sheet) -> dict[str, int]:
    """An attribute that a house rule added counts as an NPC's until the GM adjusts it."""
    return dict.fromkeys(rules.attributes, rules.creation.npc_attribute) | sheet.attributes


def experience(hero: Hero, group: str) -> int:
    return sum(hero.earned.get(group, {}).values())


def figures(rules: Rules, hero: Hero) -> Iterator[Figure]:
    sheet = hero.sheet
    for name in variables(rules, sheet):
        yield Figure(("attributes", name), name, "Attributes", name)
    members: dict[str, list[str]] = {group: [] for group in (*sheet.groups, *hero.earned)}
    for skill in {**rules.homes, **sheet.skills}:
        if rating(rules, sheet, skill) is not None:
            members.setdefault(home(rules, sheet, skill) or skill, []).append(skill)
    for group, held in members.items():
        section = "Background" if held == [group] else group
        own = group in sheet.groups and held != [group]
        yield Figure(("groups", group, "value"), f"{group} group" if group in held else group, section * own, "group")
        for skill in held:
            yield Figure(("skills", skill, "value"), skill, section, skill)
        unspent = section if own and sheet.groups[group].unspent else ""
        yield Figure(("groups", group, "unspent"), f"{group} unspent", unspent, "unspent", to_spend=True)
        earned = section if experience(hero, group) else ""
        yield Figure(("groups", group, "ep"), f"{group} EP", earned, "EP" if section == group else f"{group} EP")
        for skill in hero.earned.get(group, {}):
            if skill and skill != group:
                yield Figure(("experience", group, skill), f"{skill} EP")
    for pool in (EXTRA, BACKGROUND):
        yield Figure(
            ("pools", pool), f"{pool} points", "Points left" if sheet.pools.get(pool) else "", pool, to_spend=True
        )


def measure(rules: Rules, hero: Hero, path: FigurePath) -> int:
    sheet, (kind, name, *field) = hero.sheet, path
    if kind == "skills":
        return rating(rules, sheet, name) or 0
    if kind == "attributes":
        return variables(rules, sheet).get(name, 0)
    if kind == "pools":
        return sheet.pools.get(name, 0)
    if kind == "experience":
        return hero.earned.get(name, {}).get(field[0], 0)
    if field == ["ep"]:
        return experience(hero, name)
    group = sheet.groups.get(name, Group())
    return group.value if field == ["value"] else group.unspent


def explain(rules: Rules, hero: Hero, path: FigurePath) -> str:
    sheet, (kind, name, *field) = hero.sheet, path
    if kind == "skills":
        held = sheet.skills.get(name, Skill(""))
        beneath = held.weapon_of or home(rules, sheet, name) or name
        ranks = f"{held.ranks} specialised"
        if not held.weapon_of and beneath not in sheet.groups:
            return f"{ranks}, with no group beneath it"
        return f"{beneath} {measure(rules, hero, path) - held.ranks} + {ranks}"
    if kind != "groups" or field == ["ep"] or not (group := sheet.groups.get(name)) or not group.start + group.paid:
        return ""
    total = f"({group.start} from attributes + {group.paid} extra points)"
    if field == ["unspent"]:
        return f"{total} - {group.value - group.bonus} to the group - {group.specialised} spent or forfeited"
    return f"{total} / {group.share}, rounded down" + (f", {group.bonus:+} since" if group.bonus else "")


def details(rules: Rules, hero: Hero) -> Iterator[tuple[FigurePath, object]]:
    yield ("profession",), hero.sheet.profession
    yield ("notes",), hero.sheet.notes
    for name, skill in hero.sheet.skills.items():
        yield ("skills", name, "ranks"), skill.ranks


def headline(rules: Rules, hero: Hero) -> list[str]:
    return [hero.sheet.profession, *hero.sheet.notes]
