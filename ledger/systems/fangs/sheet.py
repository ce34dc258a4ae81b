"""A FANGS character's numbers, and how each is reached."""

from collections.abc import Iterator, Mapping
from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate
from ledger.events.counters import reading
from ledger.refusal import Refusal
from ledger.state import Character
from ledger.systems.fangs.pack import Rules
from ledger.systems.protocol import Figure, FigurePath

POOL = "skill"
DAMAGE_MODIFIER = "Damage Modifier"


class Skill(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """`cost` names its price in the pack, `paid` is the price of each bought rank, and `slot` what it stands in for."""

    start: int
    source: str = ""
    cost: str = "known"
    paid: tuple[int, ...] = ()
    gained: int = 0
    marked: bool = False
    slot: str = ""

    @property
    def value(self) -> int:
        return self.start + len(self.paid) + self.gained


class Trait(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    text: str
    points: int = 0
    quirk: bool = False


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    attributes: dict[str, int]
    culture: str
    skills: dict[str, Skill]
    pool: int = 0
    traits: tuple[Trait, ...] = ()
    damage_modifier: int | None = None


Hero: TypeAlias = Character[Sheet]


def variables(rules: Rules, sheet: Sheet) -> dict[str, int]:
    return dict.fromkeys(rules.characteristics, rules.creation.start) | sheet.attributes


def starting(formula: str, scores: Mapping[str, int], cost: str = "known", slot: str = "") -> Skill:
    return Skill(max(0, evaluate(formula, scores)), formula, cost, slot=slot)


def held(rules: Rules, sheet: Sheet, name: str) -> Skill | None:
    """A skill that the character has. A basic one that a house rule added starts from its formula."""
    skill = sheet.skills.get(name)
    if skill is None and name in rules.basic:
        return starting(rules.basic[name], variables(rules, sheet))
    return skill


def own(rules: Rules, hero: Hero, name: str) -> Skill:
    skill = held(rules, hero.sheet, name)
    if skill is None:
        raise Refusal(f"{name} is not a skill that {hero.name} has.", "Only skills on the sheet can change.")
    return skill


def with_skill(hero: Hero, name: str, skill: Skill) -> Hero:
    return replace(hero, sheet=replace(hero.sheet, skills=hero.sheet.skills | {name: skill}))


def rating(rules: Rules, sheet: Sheet, name: str) -> int:
    """The value of a skill, a derived roll or a characteristic."""
    if skill := held(rules, sheet, name):
        return skill.value
    if name in rules.derived:
        return evaluate(rules.derived[name], variables(rules, sheet))
    return variables(rules, sheet).get(name, 0)


def trained(rules: Rules, sheet: Sheet) -> Mapping[str, object]:
    return {**sheet.skills, **rules.basic}


def skills(rules: Rules, sheet: Sheet) -> Mapping[str, object]:
    return {**trained(rules, sheet), **rules.derived, **variables(rules, sheet)}


def aliases(rules: Rules) -> dict[str, str]:
    return {long: short for short, long in rules.characteristics.items()} | rules.aliases


def find(rules: Rules, typed: str, known: Mapping[str, object]) -> str | None:
    if typed in known:
        return typed
    also = aliases(rules)
    alias = also.get(names.same(typed, also) or "")
    return names.same(typed, known) or (alias if alias in known else names.find(typed, known, "skill"))


def named(rules: Rules, hero: Hero, typed: str) -> str:
    if typed in hero.sheet.skills:
        return typed
    known = skills(rules, hero.sheet)
    if name := find(rules, typed, known):
        return name
    raise names.unknown(typed, known, f"skill of {hero.name}'s called")


def figures(rules: Rules, hero: Hero) -> Iterator[Figure]:
    sheet = hero.sheet
    for name in variables(rules, sheet):
        yield Figure(("attributes", name), name, "Characteristics", name)
    for name in rules.derived:
        yield Figure(("derived", name), name, "Characteristics", name)
    if sheet.damage_modifier is not None:
        yield Figure(("derived", DAMAGE_MODIFIER), DAMAGE_MODIFIER, "Characteristics", DAMAGE_MODIFIER)
    for name in trained(rules, sheet):
        skill = own(rules, hero, name)
        section = "Basic" if name in rules.basic else "Cultural" if skill.cost == "known" else "Learned"
        yield Figure(("skills", name, "value"), name, section, name, "marked" * skill.marked)
    yield Figure(("pools", POOL), "Skill Pool", "Points left" if sheet.pool else "", "Skill Pool", to_spend=True)


def measure(rules: Rules, hero: Hero, path: FigurePath) -> int:
    if path[0] == "pools":
        return hero.sheet.pool
    return hero.sheet.damage_modifier or 0 if path[1] == DAMAGE_MODIFIER else rating(rules, hero.sheet, path[1])


def explain(rules: Rules, hero: Hero, path: FigurePath) -> str:
    if path[0] == "derived":
        return rules.derived.get(path[1], "")
    if path[0] != "skills" or not (skill := held(rules, hero.sheet, path[1])):
        return ""
    start = f"{skill.start} at the start" + (f", from {skill.source}" if skill.source else "")
    return start + f"; {len(skill.paid)} bought" * bool(skill.paid) + f"; {skill.gained:+} since" * bool(skill.gained)


def details(rules: Rules, hero: Hero) -> Iterator[tuple[FigurePath, object]]:
    yield ("culture",), hero.sheet.culture
    yield ("traits",), hero.sheet.traits
    for name in trained(rules, hero.sheet):
        yield ("skills", name, "marked"), own(rules, hero, name).marked


def headline(rules: Rules, hero: Hero) -> list[str]:
    traits = (f"{one.text} ({'quirk' if one.quirk else format(one.points, '+')})" for one in hero.sheet.traits)
    return [hero.sheet.culture, *traits]


def health(rules: Rules, hero: Hero) -> str:
    scores = variables(rules, hero.sheet)
    for state in rules.damage.states:
        if reading(rules, hero, state.counter) <= evaluate(state.level, scores):
            return state.name
    return ""
