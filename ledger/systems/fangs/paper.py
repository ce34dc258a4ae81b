"""A FANGS character on paper: values as they stand, with no history."""

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.characters import keyed, own_skill, require_once
from ledger.limits import Count, Name, Number
from ledger.packs.schema import at_key
from ledger.refusal import Refusal
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.sheet import Hero, Sheet, Skill, Trait, aliases, own, starting, trained, variables


class Paper(characters.Paper, frozen=True, kw_only=True):
    """`slots` says which skill stands in for which cultural one."""

    culture: Name = ""
    pool: Number = 0
    damage_modifier: Number | None = None
    marked: tuple[Name, ...] = ()
    quirks: tuple[Name, ...] = ()
    attributes: dict[Name, Count] = {}
    skills: dict[Name, Count] = {}
    slots: dict[Name, Name] = {}
    traits: dict[Name, Number] = {}


def other_skills(rules: Rules) -> dict[str, str]:
    """Every culture's skills, with their formulas."""
    return {name: formula for one in rules.cultures.values() for name, formula in (one.skills | one.educated).items()}


def at_values(rules: Rules, sheet: Sheet, values: dict[str, int]) -> Sheet:
    found = dict(sheet.skills)
    for name, value in values.items():
        if name in variables(rules, sheet) or name in rules.derived or value < 0:
            raise Refusal(
                f"{name} cannot be set to {value} as a skill.", "A skill is 0 or more, with a name of its own."
            )
        skill = found.get(name) or Skill(value, cost="non_standard", slot=name * (name in other_skills(rules)))
        found[name] = replace(skill, gained=value - skill.start)
    return replace(sheet, skills=found)


def open_balance(rules: Rules, paper: Paper) -> Sheet:
    also = aliases(rules)

    def plainly(typed: dict[str, int]) -> dict[str, int]:
        return {also.get(names.same(name, also) or "", name): value for name, value in typed.items()}

    scores = dict.fromkeys(rules.characteristics, rules.creation.start)
    scores |= keyed("attributes", plainly(paper.attributes), scores, "characteristic")
    key = "culture"
    try:
        culture = names.match(paper.culture or rules.creation.culture, rules.cultures, "culture")
        key, slots = "slots", rules.cultures[culture].skills
        chosen = {names.match(slot, slots, "cultural slot"): name for name, slot in paper.slots.items()}
        skills = {name: starting(formula, scores) for name, formula in rules.basic.items()}
        for slot, formula in slots.items():
            skills[names.new_name(chosen.get(slot, slot), "skill")] = starting(formula, scores, slot=slot)
        known, values = [*skills, *other_skills(rules), *rules.lore], dict[str, int]()
        for typed, value in plainly(paper.skills).items():
            key = f"skills.{typed}"
            name = names.same(typed, known) or own_skill(typed, (one for one in known if "(" not in typed))
            require_once(name, values)
            values[name] = value
        sheet = at_values(rules, Sheet(scores, culture, skills), values)
        key = "marked"
        marked = {names.match(typed, sheet.skills, "skill") for typed in paper.marked}
    except Refusal as refusal:
        raise at_key(key, refusal) from None
    if paper.pool and paper.finished:
        raise Refusal("pool: a finished character has no points to spend.", "Add `finished = false` at the top.")
    quirks = (Trait(text, -rules.creation.quirk_refund, True) for text in paper.quirks)
    return replace(
        sheet,
        skills={name: replace(skill, marked=name in marked) for name, skill in sheet.skills.items()},
        pool=paper.pool,
        traits=(*(Trait(text, points) for text, points in paper.traits.items()), *quirks),
        damage_modifier=paper.damage_modifier,
    )


def to_paper(rules: Rules, hero: Hero) -> Paper:
    sheet = hero.sheet
    skills = {name: own(rules, hero, name) for name in trained(rules, sheet)}
    return Paper(
        culture=sheet.culture,
        pool=sheet.pool,
        damage_modifier=sheet.damage_modifier,
        marked=tuple(name for name, skill in skills.items() if skill.marked),
        quirks=tuple(trait.text for trait in sheet.traits if trait.quirk),
        attributes=variables(rules, sheet),
        skills={name: skill.value for name, skill in skills.items()},
        slots={name: one.slot for name, one in skills.items() if one.cost == "known" and one.slot not in ("", name)},
        traits={trait.text: trait.points for trait in sheet.traits if not trait.quirk},
    )
