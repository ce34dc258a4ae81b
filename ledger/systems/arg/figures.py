"""The numbers that are shown on an ARG sheet, and how each is reached."""

from collections.abc import Iterator

from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.sheet import ArgCharacter, Group, Sheet, Skill, attributes_of, group_ep, group_of, rating
from ledger.systems.protocol import Figure, FigurePath


def figures(rules: Rules, character: ArgCharacter) -> Iterator[Figure]:
    sheet = character.sheet
    for name in attributes_of(rules, sheet):
        yield Figure(("attributes", name), name, "Attributes", name)
    for group, skills in _trained_skills_by_group(rules, character).items():
        yield from _group_figures(character, group, skills)
    for pool in (EXTRA, BACKGROUND):
        section = "Points left" if sheet.pools.get(pool) else ""
        yield Figure(("pools", pool), f"{pool} points", section, pool, to_spend=True)


def _trained_skills_by_group(rules: Rules, character: ArgCharacter) -> dict[str, list[str]]:
    sheet = character.sheet
    by_group: dict[str, list[str]] = {group: [] for group in (*sheet.groups, *character.earned)}
    for skill in {**rules.listed_skills, **sheet.skills}:
        if rating(rules, sheet, skill) is not None:
            by_group.setdefault(group_of(rules, sheet, skill) or skill, []).append(skill)
    return by_group


def _group_figures(character: ArgCharacter, group: str, skills: list[str]) -> Iterator[Figure]:
    """A group's value, skills, unspent points and EP. A figure with no section is measured but not drawn."""
    is_background = skills == [group]
    section = "Background" if is_background else group
    has_group = group in character.sheet.groups and not is_background

    label = f"{group} group" if group in skills else group
    yield Figure(("groups", group, "value"), label, section if has_group else "", "group")
    for skill in skills:
        yield Figure(("skills", skill, "value"), skill, section, skill)

    unspent_section = section if has_group and character.sheet.groups[group].unspent else ""
    yield Figure(("groups", group, "unspent"), f"{group} unspent", unspent_section, "unspent", to_spend=True)

    ep_section = section if group_ep(character, group) else ""
    yield Figure(("groups", group, "ep"), f"{group} EP", ep_section, "EP" if section == group else f"{group} EP")
    for skill in character.earned.get(group, {}):
        if skill and skill != group:
            yield Figure(("experience", group, skill), f"{skill} EP")


def measure(rules: Rules, character: ArgCharacter, path: FigurePath) -> int:
    sheet = character.sheet
    kind, name, *rest = path
    if kind == "skills":
        return rating(rules, sheet, name) or 0
    if kind == "attributes":
        return attributes_of(rules, sheet).get(name, 0)
    if kind == "pools":
        return sheet.pools.get(name, 0)
    if kind == "experience":
        (skill,) = rest
        return character.earned.get(name, {}).get(skill, 0)
    if rest == ["ep"]:
        return group_ep(character, name)
    group = sheet.groups.get(name, Group())
    return group.value if rest == ["value"] else group.unspent


def explain(rules: Rules, character: ArgCharacter, path: FigurePath) -> str:
    kind, name, *rest = path
    if kind == "skills":
        return _explain_skill(rules, character.sheet, name, character.adjusted.get(name, 0))
    if kind != "groups" or rest == ["ep"]:
        return ""
    group = character.sheet.groups.get(name)
    if group is None or group.start + group.paid == 0:
        return ""
    points = f"({group.start} from attributes + {group.paid} extra points)"
    if rest == ["unspent"]:
        return f"{points} - {group.value - group.bonus} to the group - {group.specialised} spent or forfeited"
    trained = group.bonus - character.adjusted.get(name, 0)
    return f"{points} / {group.share}, rounded down" + (f", {trained:+} since" if trained else "")


def _explain_skill(rules: Rules, sheet: Sheet, name: str, adjusted: int) -> str:
    skill = sheet.skills.get(name, Skill(""))
    beneath = skill.weapon_of or group_of(rules, sheet, name) or name
    specialised = skill.ranks - adjusted
    if not skill.weapon_of and beneath not in sheet.groups:
        return f"{specialised} specialised, with no group beneath it"
    value = rating(rules, sheet, name) or 0
    return f"{beneath} {value - skill.ranks} + {specialised} specialised"


def details(rules: Rules, character: ArgCharacter) -> Iterator[tuple[FigurePath, object]]:
    yield ("profession",), character.sheet.profession
    yield ("notes",), character.sheet.notes
    for name, skill in character.sheet.skills.items():
        yield ("skills", name, "ranks"), skill.ranks


def headline(rules: Rules, character: ArgCharacter) -> list[str]:
    return [character.sheet.profession, *character.sheet.notes]
