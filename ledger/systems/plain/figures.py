"""The numbers that are shown on a plain sheet, and how each is reached."""

from collections.abc import Iterator

from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import BUDGET, XP, PlainCharacter, xp_of
from ledger.systems.plain.values import rating, values_of
from ledger.systems.protocol import Figure, FigurePath


def figures(rules: Rules, character: PlainCharacter) -> Iterator[Figure]:
    values = values_of(rules, character.sheet)
    for name in dict.fromkeys((*rules.section_of, *values)):
        yield _figure(rules, character, name)
    yield Figure(("pools", "xp"), XP, "Experience", XP)
    if character.sheet.pool is not None:
        section = "Points left" if character.sheet.pool else ""
        yield Figure(("pools", BUDGET), f"{BUDGET} points", section, BUDGET, to_spend=True)


def _figure(rules: Rules, character: PlainCharacter, name: str) -> Figure:
    """One value's figure. If the pack has `sections`, a listed value that is in none of them is not drawn."""
    values = values_of(rules, character.sheet)
    dice = values.dice(name)
    is_skill = bool(dice) or name in rules.skills
    if name not in rules.listed_values() and rules.creation.as_on_paper:
        section = "Other" if rules.sections else "Skills"
    elif rules.sections and name in rules.listed_values():
        section = rules.section_of.get(name, "")
    elif is_skill:
        section = "Skills"
    else:
        section = "Derived" if values.formula(name) else "Attributes"
    path = ("skills", name, "value") if is_skill else ("attributes", name)
    is_signed = name in rules.section_of and rules.sections[section].signed
    return Figure(path, name, section, name, dice or _remark(rules, character, name), signed=is_signed)


def _remark(rules: Rules, character: PlainCharacter, name: str) -> str:
    """The words after a value: the modifier that is rolled in its place, or else its mark, or else its rank.

    The modifier is shown here only if no section draws it.
    """
    stand_in, rank = rules.check.uses.get(name), character.sheet.ranks.get(name)
    if stand_in and rules.sections and stand_in not in rules.section_of:
        return f"{rating(rules, character.sheet, stand_in):+}"
    if name in character.marks:
        return "marked"
    return next((word for word, number in rules.ranks.items() if rank and number == rank), "")


def measure(rules: Rules, character: PlainCharacter, path: FigurePath) -> int:
    kind, name, *_ = path
    if kind != "pools":
        return rating(rules, character.sheet, name)
    if name == BUDGET:
        return character.sheet.pool or 0
    return xp_of(character)


def explain(rules: Rules, character: PlainCharacter, path: FigurePath) -> str:
    kind, name, *_ = path
    values = values_of(rules, character.sheet)
    if kind == "pools" or not values.formula(name):
        return ""
    number = values.number(name) - character.adjusted.get(name, 0)
    formula = values.formula(name).replace("_", " ") if rules.creation.as_on_paper else values.formula(name)
    if name in rules.tables and name not in character.sheet.formulas:
        formula = f"from the table, by {formula}"
    return f"{formula} {number:+}" if number else formula


def details(rules: Rules, character: PlainCharacter) -> Iterator[tuple[FigurePath, object]]:
    values = values_of(rules, character.sheet)
    for name in values:
        if dice := values.dice(name):
            yield ("skills", name, "dice"), dice
    if rules.check.marks:
        yield ("marked",), character.marks


def headline(rules: Rules, character: PlainCharacter) -> list[str]:
    return [character.sheet.about]
