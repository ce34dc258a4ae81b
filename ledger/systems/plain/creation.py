"""Making a plain character, within the pack's budget if it has one."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events import characters, spending
from ledger.events.changes import require_creating
from ledger.events.characters import require_once
from ledger.facts import World
from ledger.limits import Count, Formula, Name, Number
from ledger.packs.schema import at_key
from ledger.refusal import Refusal, counted
from ledger.systems.plain.pack import Rated, Rules, clamp
from ledger.systems.plain.sheet import BUDGET, XP, Hero, Sheet, experience, named, values_of
from ledger.systems.protocol import Question


class Paper(characters.Paper, frozen=True, kw_only=True):
    """A listed skill is given as its whole value. `bonuses` is what training added to an expression."""

    xp: Count = 0
    points: Count = 0
    values: dict[Name, Number | Formula] = {}
    bonuses: dict[Name, Number] = {}


def questions(rules: Rules) -> Iterator[Question]:
    for name, rule in rules.attributes.items():
        yield Question(name, name, default=str(rule.start))


def rule_for(rules: Rules, name: str) -> Rated | None:
    return rules.attributes.get(name) or rules.skills.get(name)


def raised(rules: Rules, sheet: Sheet, name: str, ranks: int, within_limits: bool = True) -> Sheet:
    if name not in values_of(rules, sheet):
        raise Refusal(f"There is no value called {name}.")
    number, rule = values_of(rules, sheet).number(name) + ranks, rule_for(rules, name)
    if within_limits and rule and (limit := clamp(rule, number)) != number:
        what = "ranks in " * (name in rules.skills) + name
        raise Refusal(f"{what} cannot go {'above' if number > limit else 'below'} {limit}.", "Choose something else.")
    return sound(rules, replace(sheet, numbers=sheet.numbers | {name: limits.bounded(number, name)}))


def sound(rules: Rules, sheet: Sheet) -> Sheet:
    values = values_of(rules, sheet)
    for name in values:
        values.require_sound(name)
    return sheet


def as_typed(rules: Rules, values: Mapping[str, str], freely: bool) -> Sheet:
    """The values as they were given. `freely` is the GM's say, which overrides the pack."""
    listed = [*rules.attributes, *rules.derived, *rules.skills]
    numbers = {name: rule.start for name, rule in rules.attributes.items()}
    formulas: dict[str, str] = {}
    seen: list[str] = []
    for typed, text in values.items():
        name = names.same(typed, (*listed, *seen))
        if name is None and not rules.creation.own_values:
            name = characters.own_skill(typed, listed) if freely else names.match(typed, listed, "value")
        name = name or names.new_name(typed, "value")
        require_once(name, seen)
        seen.append(name)
        if name in rules.derived and not freely:
            raise Refusal(f"{name} follows from {rules.derived[name]}.", "Leave it out.")
        if rule_for(rules, name) or text.strip().lstrip("+-").isdigit():
            numbers[name] = limits.whole_number(text, name)
            if name in rules.derived:
                formulas[name] = "0"
        else:
            formulas[name] = text.strip()
    return sound(rules, Sheet(numbers, formulas))


def at_face_value(rules: Rules, sheet: Sheet, given: Iterable[str]) -> Sheet:
    """Numbers that were given as whole values, less the base that the pack adds to them."""
    wanted = {name: sheet.numbers[name] for typed in given if (name := names.same(typed, sheet.numbers))}
    for _ in range(limits.NESTING):
        values = values_of(rules, sheet)
        off = {name: value - values[name] for name, value in wanted.items() if values[name] != value}
        if not off:
            break
        sheet = replace(sheet, numbers=sheet.numbers | {name: sheet.numbers[name] + by for name, by in off.items()})
    return sheet


class New(characters.New, frozen=True, kw_only=True):
    paper: Paper | None = None
    sheet: Sheet | None = None

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        sheet = as_typed(rules, values, self.npc)
        if self.npc:
            return at_face_value(rules, sheet, values)
        paid = {}
        for name, number in sheet.numbers.items():
            if rule := rule_for(rules, name):
                raised(rules, sheet, name, 0)
                if number < rule.start and rule.lowest is None and rules.creation.budget is not None:
                    raise Refusal(f"{name} starts at {rule.start}, and cannot be sold.", "Give that or more.")
                paid[name] = (number - rule.start) * rule.cost
        if rules.creation.budget is None:
            return sheet
        if (spent := sum(paid.values())) > rules.creation.budget:
            raise Refusal(f"That costs {spent} points, and the budget is {rules.creation.budget}.", "Lower something.")
        return replace(sheet, paid={name: n for name, n in paid.items() if n}, pool=rules.creation.budget - spent)

    def open_balance(self, rules: Rules) -> tuple[Sheet, dict[str, dict[str, int]]]:
        paper = self.paper
        assert paper is not None
        if paper.points and paper.finished:
            raise Refusal("points: a finished character has none to spend.", "Add `finished = false` at the top.")
        try:
            sheet = as_typed(rules, {name: str(value) for name, value in paper.values.items()}, freely=True)
        except Refusal as refusal:
            raise at_key("values", refusal) from None
        bonuses = characters.keyed("bonuses", paper.bonuses, [*sheet.formulas, *rules.derived], "expression")
        sheet = replace(sheet, numbers=bonuses | sheet.numbers)
        sheet = at_face_value(rules, sheet, (name for name in paper.values if not names.same(name, bonuses)))
        pool = None if rules.creation.budget is None else paper.points
        return sound(rules, replace(sheet, pool=pool)), {XP: {XP: paper.xp}}


def to_paper(rules: Rules, hero: Hero) -> Paper:
    sheet, values = hero.sheet, values_of(rules, hero.sheet)
    formulas = {name: text for name, text in sheet.formulas.items() if text != "0"}
    worked = {*formulas, *(name for name in rules.derived if name not in sheet.formulas)}
    return Paper(
        xp=experience(hero),
        points=sheet.pool or 0,
        values={name: formulas.get(name) or values[name] for name in values if name in formulas or name not in worked},
        bonuses={name: number for name, number in sheet.numbers.items() if number and name in worked},
    )


class Spend(spending.Spend, frozen=True, kw_only=True):
    def complete(self, world: World, character: Hero) -> Self:
        return replace(self, points=characters.spelled(self.points, lambda typed: named(world.rules, character, typed)))

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_creating(hero)
        sheet = hero.sheet
        for name, points in self.points.items():
            rule, left = rule_for(rules, name), sheet.pool
            if left is None or rule is None or not rule.cost:
                raise Refusal(f"These rules give {name} no price at creation.", "A GM can adjust it.")
            if not points or points % rule.cost:
                raise Refusal(f"{name} costs {rule.cost} a rank.", f"Pay a multiple of {rule.cost}.")
            if points > left:
                raise Refusal(f"That takes {counted(points, 'point')}, and {hero.name} has {left}.", "Spend less.")
            paid = sheet.paid.get(name, 0) + points
            # A refund is of what was paid, unless the pack lets the value be sold below its start.
            if paid < (0 if rule.lowest is None else (rule.lowest - rule.start) * rule.cost):
                raise Refusal(f"{name} cannot give back {-points} points.", "Take back no more than was paid.")
            sheet = raised(rules, sheet, name, points // rule.cost)
            sheet = replace(sheet, paid=sheet.paid | {name: paid}, pool=left - points)
        return replace(hero, sheet=sheet)

    def describe(self) -> str:
        return f"{self.name} spent {names.listed(f'{points} on {name}' for name, points in self.points.items())}"


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        return {"the budget": sheet.pool or 0}

    def closed(self, sheet: Sheet) -> Sheet:
        return replace(sheet, pool=sheet.pool and 0)


class Adjust(characters.Adjust, frozen=True, kw_only=True):
    def targets(self, rules: Rules, character: Hero) -> dict[str, str]:
        pools = {XP: "experience"} | ({} if character.sheet.pool is None else {BUDGET: "pool"})
        return pools | dict.fromkeys(values_of(rules, character.sheet), "value")

    def change(self, rules: Rules, hero: Hero) -> Hero:
        if self.kind == "experience":
            return replace(hero, earned={XP: {XP: self.at_least_zero(experience(hero))}})
        if self.kind == "pool":
            require_creating(hero)
            return replace(hero, sheet=replace(hero.sheet, pool=self.at_least_zero(hero.sheet.pool or 0)))
        return replace(hero, sheet=raised(rules, hero.sheet, self.target, self.amount, within_limits=False))
