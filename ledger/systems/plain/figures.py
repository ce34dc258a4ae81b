"""The numbers that are shown on a plain sheet, and how each is reached."""

from collections.abc import Iterator

from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import BUDGET, XP, PlainCharacter, xp_of
from ledger.systems.plain.values import rating, values_of
from ledger.systems.protocol import Figure, FigurePath


def figures(rules: Rules, character: PlainCharacter) -> Iterator[Figure]:
    values = values_of(rules, character.sheet)
    for name in values:
        dice = values.dice(name)
        if dice or name in rules.skills:
            yield Figure(("skills", name, "value"), name, "Skills", name, dice or "")
        else:
            yield Figure(("attributes", name), name, "Derived" if values.formula(name) else "Attributes", name)
    yield Figure(("pools", "xp"), XP, "Experience", XP)
    if character.sheet.pool is not None:
        section = "Points left" if character.sheet.pool else ""
        yield Figure(("pools", BUDGET), f"{BUDGET} points", section, BUDGET, to_spend=True)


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
    return f"{values.formula(name)} {number:+}" if number else values.formula(name)


def details(rules: Rules, character: PlainCharacter) -> Iterator[tuple[FigurePath, object]]:
    values = values_of(rules, character.sheet)
    for name in values:
        if dice := values.dice(name):
            yield ("skills", name, "dice"), dice


def headline(rules: Rules, character: PlainCharacter) -> list[str]:
    return []
