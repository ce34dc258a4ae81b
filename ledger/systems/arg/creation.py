"""Making an ARG character, and finishing one."""

from collections.abc import Iterator, Mapping
from typing import Annotated

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.given_values import numbers, require_once, unlisted_skill_name, with_resolved_keys
from ledger.limits import Count, Name
from ledger.refusal import Input, Message, Refusal
from ledger.systems.arg.pack import BACKGROUND, EXTRA, Rules
from ledger.systems.arg.paper import Paper, from_paper, with_values
from ledger.systems.arg.sheet import Group, Sheet, require_free_skill_name, rollable_names, unspent_points
from ledger.systems.protocol import Flag, Question


def starting_group(rules: Rules, attributes: Mapping[str, int], name: str) -> Group:
    """A group whose points are the average of its attributes, rounded up."""
    averaged = rules.groups[name].average
    total = sum(attributes[attribute] for attribute in averaged)
    return Group(start=-(-total // len(averaged)), share=rules.creation.group_share)


def _with_points_forfeited(sheet: Sheet) -> Sheet:
    groups = {
        name: replace(group, specialised=group.specialised + group.unspent) for name, group in sheet.groups.items()
    }
    return replace(sheet, groups=groups, pools={})


def questions(rules: Rules) -> Iterator[Question]:
    professions = rules.groups_of_kind("profession")
    yield Question("profession", f"Profession ({names.listed(professions, 'or')})", option=True, sample=professions[0])
    lowest, highest = rules.creation.lowest_attribute, rules.creation.highest_attribute
    for short_name, full_name in rules.attributes.items():
        yield Question(short_name, f"{full_name} ({short_name}, {lowest} to {highest})", sample=str(lowest))


class New(characters.New, frozen=True, kw_only=True):
    profession: Annotated[Name, Flag("The profession, such as warrior.", "P")] = ""
    background_points: Annotated[Count | None, Flag("The budget for background skills (GM).", "N")] = None
    paper: Paper | None = None
    sheet: Sheet | None = None

    def needs_gm(self, rules: Rules) -> str | Message:
        return "" if self.background_points is None else ("set ", Input("background-points"))

    def open_balance(self, rules: Rules) -> tuple[Sheet, characters.Experience]:
        assert self.paper is not None
        return from_paper(rules, self.paper)

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        attributes, npc_skills = self._attributes_and_skills(rules, numbers(values))
        profession = self._match_profession(rules)
        group_names = rules.groups_of_kind("general")
        if profession:
            group_names.append(profession)
        groups = {name: starting_group(rules, attributes, name) for name in group_names}
        background = rules.creation.background_points if self.background_points is None else self.background_points
        pools = {EXTRA: rules.creation.extra_points, BACKGROUND: background}
        sheet = Sheet(attributes, profession, groups, pools=pools)
        return _npc_sheet(rules, sheet, npc_skills) if self.npc else sheet

    def require_sound_request(self, rules: Rules) -> None:
        super().require_sound_request(rules)
        assert self.sheet is not None
        for name, group in self.sheet.groups.items():
            if group.value < 0:
                raise Refusal(f"{name} is a group, and cannot be below 0.", "Give 0 or more, or lower its skills.")
        for name in self.sheet.skills:
            require_free_skill_name(rules, name)

    def _match_profession(self, rules: Rules) -> str:
        """The profession as the pack spells it. Only an NPC may have none."""
        professions = rules.groups_of_kind("profession")
        if self.profession:
            return names.match(self.profession, professions, "profession")
        if not self.npc:
            cure = ("Add ", Input("profession"), f" {names.listed(professions, 'or')}.")
            raise Refusal("A character needs a profession.", cure)
        return ""

    def _attributes_and_skills(self, rules: Rules, values: dict[str, int]) -> tuple[dict[str, int], dict[str, int]]:
        """Sort the typed values into attributes and the rest, which only an NPC may have."""
        lowest, highest = rules.creation.lowest_attribute, rules.creation.highest_attribute
        short_names = {full: short for short, full in rules.attributes.items()}
        short_names |= {short: short for short in rules.attributes}
        given: dict[str, int] = {}
        skills = {}
        for typed, value in values.items():
            spelling = names.same(typed, short_names)
            if spelling is None and self.npc:
                skills[typed] = value
                continue
            name = short_names[spelling] if spelling else names.match(typed, rules.attributes, "attribute")
            require_once(name, given)
            if not lowest <= value <= highest:
                cause = f"{name} is {value}, and attributes run from {lowest} to {highest}."
                raise Refusal(cause, "Give one in that range.")
            given[name] = value
        missing = [name for name in rules.attributes if name not in given]
        if missing and not self.npc:
            example = " ".join(f"{name}={rules.creation.npc_attribute}" for name in missing)
            raise Refusal(f"{self.names[0]} needs {names.listed(missing)}.", f"Add them, like this: {example}")
        return {name: given.get(name, rules.creation.npc_attribute) for name in rules.attributes}, skills


def _npc_sheet(rules: Rules, sheet: Sheet, typed_values: dict[str, int]) -> Sheet:
    """A sheet with nothing to spend, whose groups and skills have the values that the GM typed."""
    known = rollable_names(rules, sheet)
    values = with_resolved_keys(
        typed_values, lambda typed: names.find(typed, known, "skill") or unlisted_skill_name(typed, known)
    )
    return with_values(rules, _with_points_forfeited(sheet), values, {})


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        return unspent_points(sheet)

    def with_points_forfeited(self, sheet: Sheet) -> Sheet:
        return _with_points_forfeited(sheet)
