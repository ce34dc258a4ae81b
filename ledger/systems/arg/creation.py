"""Making an ARG character, finishing one, and the GM's adjustments."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.changes import require_creating
from ledger.events.characters import numbers, own_skill, require_once, spelled
from ledger.limits import Count, Name
from ledger.refusal import Refusal
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.paper import Paper, at_values, open_balance
from ledger.systems.arg.sheet import (
    Group,
    Hero,
    Sheet,
    Skill,
    home,
    is_group,
    rating,
    skills,
    variables,
    with_group_bonus,
    with_ranks,
)
from ledger.systems.protocol import Flag, Question


def fresh_group(rules: Rules, attributes: Mapping[str, int], name: str) -> Group:
    averaged = rules.groups[name].average
    return Group(-(-sum(attributes[one] for one in averaged) // len(averaged)), rules.creation.group_share)


def closed(sheet: Sheet) -> Sheet:
    groups = {name: replace(one, specialised=one.specialised + one.unspent) for name, one in sheet.groups.items()}
    return replace(sheet, groups=groups, pools={})


def questions(rules: Rules) -> Iterator[Question]:
    low, high, professions = (
        rules.creation.lowest_attribute,
        rules.creation.highest_attribute,
        rules.of_kind("profession"),
    )
    yield Question("profession", f"Profession ({names.listed(professions, 'or')})", True, sample=professions[0])
    for short, long in rules.attributes.items():
        yield Question(short, f"{long} ({short}, {low} to {high})", sample=str(low))


class New(characters.New, frozen=True, kw_only=True):
    profession: Annotated[Name, Flag("The profession, such as warrior.", "P")] = ""
    background_points: Annotated[Count | None, Flag("The budget for background skills (GM).", "N")] = None
    paper: Paper | None = None
    sheet: Sheet | None = None

    def needs_gm(self, rules: Rules) -> str:
        return "" if self.background_points is None else "set --background-points"

    def open_balance(self, rules: Rules) -> tuple[Sheet, dict[str, dict[str, int]]]:
        assert self.paper is not None
        return open_balance(rules, self.paper)

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        attributes, others = self.attributes(rules, numbers(values))
        professions = rules.of_kind("profession")
        if not self.profession and not self.npc:
            raise Refusal("A character needs a profession.", f"Add --profession {names.listed(professions, 'or')}.")
        profession = self.profession and names.match(self.profession, professions, "profession")
        groups = {
            name: fresh_group(rules, attributes, name) for name in (*rules.of_kind("general"), profession) if name
        }
        background = rules.creation.background_points if self.background_points is None else self.background_points
        sheet = Sheet(
            attributes, profession, groups, pools={EXTRA: rules.creation.extra_points, BACKGROUND: background}
        )
        return _as_given(rules, closed(sheet), others) if self.npc else sheet

    def attributes(self, rules: Rules, values: dict[str, int]) -> tuple[dict[str, int], dict[str, int]]:
        """The attributes, and whatever else an NPC was given."""
        low, high = rules.creation.lowest_attribute, rules.creation.highest_attribute
        spellings = {long: short for short, long in rules.attributes.items()} | {one: one for one in rules.attributes}
        given: dict[str, int] = {}
        others = {}
        for typed, value in values.items():
            found = names.same(typed, spellings)
            if found is None and self.npc:
                others[typed] = value
                continue
            name = spellings[found] if found else names.match(typed, rules.attributes, "attribute")
            require_once(name, given)
            if not low <= value <= high:
                raise Refusal(f"{name} is {value}, and attributes run from {low} to {high}.", "Give one in that range.")
            given[name] = value
        if not self.npc and (missing := [name for name in rules.attributes if name not in given]):
            example = " ".join(f"{name}={rules.creation.npc_attribute}" for name in missing)
            raise Refusal(f"{self.names[0]} needs {names.listed(missing)}.", f"Add them, like this: {example}")
        return {name: given.get(name, rules.creation.npc_attribute) for name in rules.attributes}, others


def _as_given(rules: Rules, sheet: Sheet, values: dict[str, int]) -> Sheet:
    """An NPC's groups and skills, at the values typed."""
    known = skills(rules, sheet)
    found = spelled(values, lambda typed: names.find(typed, known, "skill") or own_skill(typed, known))
    return at_values(rules, sheet, found, {})


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        return sheet.pools | {name: group.unspent for name, group in sheet.groups.items()}

    def closed(self, sheet: Sheet) -> Sheet:
        return closed(sheet)


class Adjust(characters.Adjust, frozen=True, kw_only=True):
    def targets(self, rules: Rules, character: Hero) -> dict[str, str]:
        sheet = character.sheet
        found = {name: "group" if is_group(rules, sheet, name) else "skill" for name in skills(rules, sheet)}
        return found | dict.fromkeys(variables(rules, sheet), "attribute") | {EXTRA: "pool", BACKGROUND: "pool"}

    def change(self, rules: Rules, hero: Hero) -> Any:
        sheet, name = hero.sheet, self.target
        if self.kind == "attribute":
            value = self.at_least_zero(variables(rules, sheet)[name])
            return replace(hero, sheet=replace(sheet, attributes=sheet.attributes | {name: value}))
        if self.kind == "pool":
            require_creating(hero)
            left = self.at_least_zero(sheet.pools.get(name, 0))
            return replace(hero, sheet=replace(sheet, pools=sheet.pools | {name: left}))
        self.at_least_zero(rating(rules, sheet, name) or 0)
        if self.kind == "group":
            return replace(hero, sheet=with_group_bonus(sheet, name, self.amount))
        if not (group := home(rules, sheet, name)):
            raise Refusal(f"{hero.name} has no skill {name}.")
        return replace(hero, sheet=with_ranks(sheet, name, Skill(group), self.amount))
