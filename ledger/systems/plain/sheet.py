"""A plain character: named values, each a number or an expression over the others."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias, TypeVar

from msgspec import Struct

from ledger import limits, names
from ledger.dice import notation
from ledger.dice.evaluate import Evaluation, evaluate
from ledger.dice.notation import Node, Pool, names_in, parse, rolls_dice
from ledger.refusal import Refusal
from ledger.state import Character
from ledger.systems.plain.pack import Rules
from ledger.systems.protocol import Figure, FigurePath

T = TypeVar("T")
XP = "XP"
BUDGET = "creation"


class Sheet(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A value is its formula, if it has one, plus its number. `paid` is what creation spent on each."""

    numbers: dict[str, int] = {}
    formulas: dict[str, str] = {}
    paid: dict[str, int] = {}
    pool: int | None = None


Hero: TypeAlias = Character[Sheet]


class _Diceless(Evaluation):
    """An expression's fixed part: dice count as 0, and a count stands for its threshold."""

    def pool(self, pool: Pool) -> int:
        return self.size(pool)[1]


class Values(Mapping[str, int]):
    """A character's values, each worked out once, when it is first asked for."""

    def __init__(self, rules: Rules, sheet: Sheet) -> None:
        self.rules, self.sheet = rules, sheet
        self.names = dict.fromkeys((*rules.attributes, *rules.derived, *rules.skills, *sheet.numbers, *sheet.formulas))
        self.known: dict[str, int] = {}
        self.texts: dict[str, str | None] = {}
        self.path: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> int:
        if name not in self.known:
            self.known[name] = (self.within(name, self.fixed_part) or 0) + self.number(name)
        return self.known[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self[name] if name in self.names else default

    def within(self, name: str, work: Callable[[str, str], T]) -> T | None:
        """Some work on a value's formula, if it has one, which may ask for other values in turn."""
        if name in self.path:
            cycle = " → ".join((*self.path[self.path.index(name) :], name))
            raise Refusal(f"These values go round in a cycle: {cycle}.", "Make one of them a plain number.")
        if len(self.path) == limits.NESTING:
            raise Refusal(f"Values rest on each other at most {limits.NESTING} deep.", f"Shorten the chain to {name}.")
        if not (formula := self.formula(name)):
            return None
        self.path.append(name)
        try:
            return work(name, formula)
        finally:
            self.path.pop()

    def fixed_part(self, name: str, formula: str) -> int:
        return _Diceless(formula, self).total() if rolls_dice(formula) else evaluate(formula, self)

    def formula(self, name: str) -> str:
        if name in self.sheet.formulas:
            return self.sheet.formulas[name]
        rule = self.rules.skills.get(name) or self.rules.attributes.get(name)
        return self.rules.derived.get(name) or (rule.base if rule and rule.base != "0" else "")

    def number(self, name: str) -> int:
        rule = self.rules.skills.get(name) or self.rules.attributes.get(name)
        return self.sheet.numbers.get(name, rule.start if rule else 0)

    def dice(self, name: str) -> str | None:
        """A value's dice, with every name written out, or None if it is only a number."""
        if name not in self.texts:
            self.texts[name] = self.within(name, self.written_out)
        return self.texts[name]

    def written_out(self, name: str, text: str) -> str | None:
        if not rolls_dice(text) and all(other in self.names and not self.dice(other) for other in names_in(text)):
            return None
        spelling = Evaluation(text, self).spelling
        used = [(variable, spelling(variable)) for variable in notation.variables(parse(text))]
        inner = {other: self.dice(other) for _, other in used}
        if not rolls_dice(text) and not any(inner.values()):
            return None
        for variable, other in reversed(used):
            value = inner[other] or str(self[other])
            value = value if value.isdigit() else f"({value})"
            text = text[: variable.start] + value + text[variable.start + len(variable.name) :]
            parse(text)
        return with_bonus(text, self.number(name))

    def require_sound(self, name: str) -> None:
        self[name]
        if dice := self.dice(name):
            _Diceless(dice).total()


# Sheets and packs never change, so what was worked out for the last few is kept. An entry holds both alive.
_recent: dict[tuple[int, int], Values] = {}


def values_of(rules: Rules, sheet: Sheet) -> Values:
    key = id(rules), id(sheet)
    if key not in _recent:
        if len(_recent) > limits.CAST:
            _recent.clear()
        _recent[key] = Values(rules, sheet)
    return _recent[key]


def count_of(node: Node) -> Pool | None:
    return node if isinstance(node, Pool) and node.compare else None


def with_bonus(dice: str, bonus: int) -> str:
    """Dice with a bonus. In a count it moves the threshold the roller's way, and is no free success."""
    if not bonus:
        return dice
    if pool := count_of(parse(dice)):
        threshold = Evaluation(dice).size(pool)[1] + (bonus if pool.compare == "le" else -bonus)
        return (
            dice[pool.start : pool.compare_start]
            + pool.compare
            + (str(threshold) if threshold >= 0 else f"({threshold})")
        )
    return f"{dice}{bonus:+}"


def value_of(rules: Rules, sheet: Sheet, name: str) -> int:
    values = values_of(rules, sheet)
    if name not in values:
        return 0
    dice = values.dice(name)
    return _Diceless(dice).total() if dice else values[name]


def named(rules: Rules, hero: Hero, typed: str) -> str:
    return names.match(typed, values_of(rules, hero.sheet).names, f"value of {hero.name}'s called")


def experience(hero: Hero) -> int:
    return hero.earned.get(XP, {}).get(XP, 0)


def figures(rules: Rules, hero: Hero) -> Iterator[Figure]:
    values = values_of(rules, hero.sheet)
    for name in values:
        dice = values.dice(name)
        if dice or name in rules.skills:
            yield Figure(("skills", name, "value"), name, "Skills", name, dice or "")
        else:
            yield Figure(("attributes", name), name, "Derived" if values.formula(name) else "Attributes", name)
    yield Figure(("pools", "xp"), XP, "Experience", XP)
    if hero.sheet.pool is not None:
        yield Figure(
            ("pools", BUDGET), f"{BUDGET} points", "Points left" if hero.sheet.pool else "", BUDGET, to_spend=True
        )


def measure(rules: Rules, hero: Hero, path: FigurePath) -> int:
    if path[0] == "pools":
        return hero.sheet.pool or 0 if path[1] == BUDGET else experience(hero)
    return value_of(rules, hero.sheet, path[1])


def explain(rules: Rules, hero: Hero, path: FigurePath) -> str:
    values = values_of(rules, hero.sheet)
    if path[0] == "pools" or not (formula := values.formula(path[1])):
        return ""
    return formula + (f" {values.number(path[1]):+}" if values.number(path[1]) else "")


def details(rules: Rules, hero: Hero) -> Iterator[tuple[FigurePath, object]]:
    values = values_of(rules, hero.sheet)
    for name in values:
        if dice := values.dice(name):
            yield ("skills", name, "dice"), dice


def headline(rules: Rules, hero: Hero) -> list[str]:
    return []
