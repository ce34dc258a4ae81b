"""A FANGS character on paper: values as they stand, with no history."""

from typing import Literal, cast

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.given_values import paper_section, require_once, unlisted_skill_name
from ledger.limits import Count, Name, Number
from ledger.packs.shared_validation import under_key
from ledger.refusal import Refusal
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.sheet import (
    FangsCharacter,
    Sheet,
    Skill,
    Trait,
    aliases,
    characteristics_of,
    cultural_skills,
    require_skill,
    skill_names,
    starting_skill,
)

# The fields of the pack's `Costs` that a paper names. Any other skill is known, or else non-standard.
type _LearnedCost = Literal["out_of_period", "earlier_era", "parallel"]


class Paper(characters.Paper, frozen=True, kw_only=True):
    culture: Name = ""
    pool: Number = 0
    damage_modifier: Number | None = None
    # The skills that hold a Skill Mark.
    marked: tuple[Name, ...] = ()
    quirks: tuple[Name, ...] = ()
    attributes: dict[Name, Count] = {}
    skills: dict[Name, Count] = {}
    # Each substitute, and the cultural skill that it replaces.
    slots: dict[Name, Name] = {}
    # The kind of price, from the pack's `costs`, of each learned skill that is not non-standard.
    costs: dict[Name, _LearnedCost] = {}
    # Each advantage or disadvantage, and its points.
    traits: dict[Name, Number] = {}


def with_values(rules: Rules, sheet: Sheet, values: dict[str, int]) -> Sheet:
    """The sheet with skills brought to the given values. One that it lacked is added at the non-standard price."""
    skills = dict(sheet.skills)
    cultural = cultural_skills(rules)
    for name, value in values.items():
        _require_skill_value(rules, sheet, name, value)
        skill = skills.get(name) or Skill(value, cost="non_standard", slot=name if name in cultural else "")
        skills[name] = replace(skill, gained=value - skill.start)
    return replace(sheet, skills=skills)


def _require_skill_value(rules: Rules, sheet: Sheet, name: str, value: int) -> None:
    if name in characteristics_of(rules, sheet) or name in rules.derived or value < 0:
        raise Refusal(f"{name} cannot be set to {value} as a skill.", "A skill is 0 or more, with a name of its own.")


def from_paper(rules: Rules, paper: Paper) -> Sheet:
    scores = dict.fromkeys(rules.characteristics, rules.creation.start)
    scores |= paper_section("attributes", _without_aliases(rules, paper.attributes), scores, "characteristic")
    with under_key("culture"):
        culture = names.match(paper.culture or rules.creation.culture, rules.cultures, "culture")
    with under_key("slots"):
        sheet = Sheet(scores, culture, _starting_skills(rules, paper, scores, culture))
    sheet = _with_paper_skills(rules, sheet, _without_aliases(rules, paper.skills))
    for name, cost in paper_section("costs", paper.costs, sheet.skills, "skill").items():
        sheet = replace(sheet, skills=sheet.skills | {name: replace(sheet.skills[name], cost=cost)})
    with under_key("marked"):
        marked = {names.match(typed, sheet.skills, "skill") for typed in paper.marked}
    if paper.pool and paper.finished:
        raise Refusal("pool: a finished character has no points to spend.", "Add `finished = false` at the top.")
    traits = [Trait(text, points) for text, points in paper.traits.items()]
    quirks = [Trait(text, -rules.creation.quirk_refund, quirk=True) for text in paper.quirks]
    return replace(
        sheet,
        skills={name: replace(skill, marked=name in marked) for name, skill in sheet.skills.items()},
        pool=paper.pool,
        traits=(*traits, *quirks),
        damage_modifier=paper.damage_modifier,
    )


def _without_aliases(rules: Rules, values: dict[str, int]) -> dict[str, int]:
    by_alias = aliases(rules)
    return {by_alias.get(names.same(name, by_alias) or "", name): value for name, value in values.items()}


def _starting_skills(rules: Rules, paper: Paper, scores: dict[str, int], culture: str) -> dict[str, Skill]:
    """The basic skills and the culture's, with the paper's substitutes in their slots."""
    slots = rules.cultures[culture].skills
    substitutes = {names.match(slot, slots, "cultural slot"): name for name, slot in paper.slots.items()}
    skills = {name: starting_skill(formula, scores) for name, formula in rules.basic.items()}
    for slot, formula in slots.items():
        skills[names.new_name(substitutes.get(slot, slot), "skill")] = starting_skill(formula, scores, slot=slot)
    return skills


def _with_paper_skills(rules: Rules, sheet: Sheet, typed_values: dict[str, int]) -> Sheet:
    known = [*sheet.skills, *cultural_skills(rules), *rules.lore]
    values: dict[str, int] = {}
    for typed, value in typed_values.items():
        with under_key(f"skills.{typed}"):
            # A name with a subject, such as "Special Lore (Herbs)", is never taken for a misspelling.
            name = names.same(typed, known) or unlisted_skill_name(typed, () if "(" in typed else known)
            require_once(name, values)
            _require_skill_value(rules, sheet, name, value)
        values[name] = value
    return with_values(rules, sheet, values)


def to_paper(rules: Rules, character: FangsCharacter) -> Paper:
    sheet = character.sheet
    skills = {name: require_skill(rules, character, name) for name in skill_names(rules, sheet)}
    slots = {
        name: skill.slot for name, skill in skills.items() if skill.cost == "known" and skill.slot not in ("", name)
    }
    costs = {
        name: cast(_LearnedCost, skill.cost)
        for name, skill in skills.items()
        if skill.cost not in ("known", "non_standard")
    }
    return Paper(
        culture=sheet.culture,
        pool=sheet.pool,
        damage_modifier=sheet.damage_modifier,
        marked=tuple(name for name, skill in skills.items() if skill.marked),
        quirks=tuple(trait.text for trait in sheet.traits if trait.quirk),
        attributes=characteristics_of(rules, sheet),
        skills={name: skill.value for name, skill in skills.items()},
        slots=slots,
        costs=costs,
        traits={trait.text: trait.points for trait in sheet.traits if not trait.quirk},
    )
