"""Making a FANGS character: characteristics, culture and traits."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.changes import CharacterChange, require_creating
from ledger.events.characters import numbers, own_skill, require_once
from ledger.facts import World
from ledger.limits import Count, Formula, Name, Number
from ledger.refusal import Refusal, counted
from ledger.systems.fangs.pack import Rules, Substitute
from ledger.systems.fangs.paper import Paper, at_values, open_balance, other_skills
from ledger.systems.fangs.sheet import (
    DAMAGE_MODIFIER,
    POOL,
    Hero,
    Sheet,
    Skill,
    Trait,
    find,
    own,
    starting,
    trained,
    variables,
    with_skill,
)
from ledger.systems.protocol import Flag, Question


def questions(rules: Rules) -> Iterator[Question]:
    cultures = names.listed(rules.cultures, "or")
    yield Question("culture", f"Culture ({cultures})", option=True, default=rules.creation.culture)
    for short, long in rules.characteristics.items():
        yield Question(short, f"{long} ({short})", default=str(rules.creation.start))
    yield Question("choose", "A cultural substitute, like 1H Melee Weapon=Mace (Enter to go on)", True, repeats=True)


class New(characters.New, frozen=True, kw_only=True):
    culture: Annotated[Name, Flag("medieval, contemporary or space.", "C")] = ""
    choose: Annotated[tuple[Formula, ...], Flag("Put a substitute in a cultural slot.", "SLOT=SKILL")] = ()
    literate: Annotated[bool, Flag("Educated, so Literacy is free (GM).")] = False
    pool: Annotated[Count | None, Flag("Set the Skill Pool outright (GM).", "N")] = None
    paper: Paper | None = None
    sheet: Sheet | None = None

    def needs_gm(self, rules: Rules) -> str:
        if self.literate or self.pool is not None:
            return "give --literate or --pool"
        consented = (names.same(skill, rule.consent) for _, skill, rule in self.choices(rules))
        return next((f"allow {skill}" for skill in consented if skill), "")

    def culture_named(self, rules: Rules) -> str:
        return names.match(self.culture or rules.creation.culture, rules.cultures, "culture")

    def choices(self, rules: Rules) -> Iterator[tuple[str, str, Substitute]]:
        """Each --choose as the slot, the skill put in it, and the rule that allows that."""
        slots = rules.cultures[self.culture_named(rules)].skills
        offered = {name: rule for name, rule in rules.substitutes.items() if (rule.instead_of or name) in slots}
        for choice in self.choose:
            typed, equals, skill = choice.partition("=")
            if not equals:
                raise Refusal(f"'{choice}' does not say what goes in the slot.", 'Write --choose "Craft=Smith".')
            name = names.match(typed, offered, "cultural slot with substitutes called")
            rule = offered[name]
            if rule.any:
                skill = names.new_name(skill, "skill")
            else:
                skill = names.match(skill, (*rule.free, *rule.consent), f"substitute for {name} called")
            yield rule.instead_of or name, skill, rule

    def open_balance(self, rules: Rules) -> tuple[Sheet, dict[str, dict[str, int]]]:
        assert self.paper is not None
        return open_balance(rules, self.paper), {}

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        given: dict[str, int] = {}
        others = {}
        for typed, value in numbers(values).items():
            name = find(rules, typed, rules.characteristics) if not self.npc else _characteristic(rules, typed)
            if name is None and not self.npc:
                raise names.unknown(typed, rules.characteristics, "characteristic", "Skills are bought with `spend`.")
            if name is None:
                others[typed] = value
            else:
                require_once(name, given)
                given[name] = value
        scores = dict.fromkeys(rules.characteristics, rules.creation.start) | given
        culture = self.culture_named(rules)
        sheet = Sheet(scores, culture, self.skills(rules, scores, culture))
        return _as_given(rules, sheet, others) if self.npc else replace(sheet, pool=self.points_left(rules, scores))

    def points_left(self, rules: Rules, scores: dict[str, int]) -> int:
        prices = rules.creation.scores
        for name, score in scores.items():
            if str(score) not in prices:
                low, high = min(map(int, prices)), max(map(int, prices))
                raise Refusal(f"{name} is {score}, and scores run from {low} to {high}.", "Give one in that range.")
        if self.pool is not None:
            return self.pool
        # Disadvantages come after, so a character may start in debt by as much as they could repay.
        return rules.creation.points - sum(prices[str(score)] for score in scores.values())

    def skills(self, rules: Rules, scores: dict[str, int], culture: str) -> dict[str, Skill]:
        chosen: dict[str, str] = {}
        for slot, skill, _ in self.choices(rules):
            require_once(slot, chosen)
            chosen[slot] = skill
        for _, skill, rule in self.choices(rules):
            if rule.parried_in and names.fold(chosen.get(rule.parried_in, "")) != names.fold(f"{skill} Parry"):
                cure = f'Add --choose "{rule.parried_in}={skill} Parry".'
                raise Refusal(f"A two-handed {skill} leaves no hand for {rule.parried_in}.", cure)
        found = {name: starting(formula, scores) for name, formula in rules.basic.items()}
        cultural = rules.cultures[culture].skills | (rules.cultures[culture].educated if self.literate else {})
        for slot, formula in cultural.items():
            name = chosen.get(slot, slot)
            if taken := names.same(name, (*found, *rules.characteristics, *rules.derived)):
                raise Refusal(f"{taken} is already on the sheet.", "Choose something else for that slot.")
            found[name] = starting(formula, scores, slot=slot)
        return found


def _characteristic(rules: Rules, typed: str) -> str | None:
    """Among an NPC's values a characteristic is spelled out, since a prefix may mean a skill."""
    name = find(rules, typed, rules.characteristics)
    return name if name and len(typed) >= len(name) else None


def _as_given(rules: Rules, sheet: Sheet, values: dict[str, int]) -> Sheet:
    if low := [name for name, score in sheet.attributes.items() if score < 0]:
        raise Refusal(f"{low[0]} cannot be below 0.", "Give a higher score.")
    known = {**other_skills(rules), **sheet.skills, DAMAGE_MODIFIER: None, "DM": None}
    found = characters.spelled(values, lambda typed: find(rules, typed, known) or own_skill(typed, known))
    for name in [name for name in found if name in (DAMAGE_MODIFIER, "DM")]:
        sheet = replace(sheet, damage_modifier=found.pop(name))
    return at_values(rules, sheet, found)


class TakeTrait(CharacterChange, frozen=True, kw_only=True):
    """An advantage costs its points. A disadvantage or a quirk gives points back."""

    type: ClassVar[str] = "trait"

    text: Name
    points: Number = 0
    quirk: Annotated[bool, Flag("A quirk, which gives back 1 point.")] = False

    def complete(self, world: World, character: Hero) -> Self:
        refund = world.rules.creation.quirk_refund
        if self.quirk and abs(self.points) not in (0, refund):
            raise Refusal(f"A quirk gives back {counted(refund, 'point')}.", "Leave the points out.")
        if not self.quirk and not self.points:
            raise Refusal("A trait needs its points.", "Give 10 for an advantage, -10 for a disadvantage, or --quirk.")
        return replace(self, text=names.new_name(self.text, "trait", ""), points=-refund if self.quirk else self.points)

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_creating(hero)
        sheet = hero.sheet
        most = rules.creation.most_quirks if self.quirk else rules.creation.most_traits
        if sum(one.quirk == self.quirk for one in sheet.traits) >= most:
            kind = "quirks" if self.quirk else "advantages and disadvantages"
            raise Refusal(f"{hero.name} already has {most} {kind}, the most allowed.", "Undo one of them first.")
        if names.same(self.text, (one.text for one in sheet.traits)):
            raise Refusal(f"{hero.name} already has '{self.text}'.", "To change its points, undo it first.")
        if self.points > max(0, sheet.pool):
            raise Refusal(f"That costs {self.points}, and {hero.name} has {sheet.pool}.", "Take a disadvantage first.")
        traits = (*sheet.traits, Trait(self.text, self.points, self.quirk))
        return replace(hero, sheet=replace(sheet, traits=traits, pool=sheet.pool - self.points))

    def describe(self) -> str:
        kind = "quirk" if self.quirk else "advantage" if self.points > 0 else "disadvantage"
        return f"{self.name} took the {kind} '{self.text}' ({self.points:+})"


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        if sheet.pool < 0:
            raise Refusal(
                f"The Skill Pool is {-sheet.pool} points in debt.", "Take a disadvantage or a quirk: rollbook trait"
            )
        return {"the Skill Pool": sheet.pool}

    def closed(self, sheet: Sheet) -> Sheet:
        return replace(sheet, pool=0)


class Adjust(characters.Adjust, frozen=True, kw_only=True):
    def targets(self, rules: Rules, character: Hero) -> dict[str, str]:
        found = dict.fromkeys(trained(rules, character.sheet), "skill")
        found |= dict.fromkeys(variables(rules, character.sheet), "characteristic")
        return found | {DAMAGE_MODIFIER: "modifier", "DM": "modifier", "pool": "pool", f"{POOL} pool": "pool"}

    def may_be_zero(self) -> bool:
        return self.kind == "modifier"

    def change(self, rules: Rules, hero: Hero) -> Hero:
        sheet, name = hero.sheet, self.target
        if self.kind == "skill":
            skill = own(rules, hero, name)
            self.at_least_zero(skill.value)
            return with_skill(hero, name, replace(skill, gained=skill.gained + self.amount))
        if self.kind == "modifier":
            sheet = replace(sheet, damage_modifier=(sheet.damage_modifier or 0) + self.amount)
        elif self.kind == "pool":
            require_creating(hero)
            sheet = replace(sheet, pool=sheet.pool + self.amount if self.amount > 0 else self.at_least_zero(sheet.pool))
        else:
            score = self.at_least_zero(variables(rules, sheet)[name])
            sheet = replace(sheet, attributes=sheet.attributes | {name: score})
        return replace(hero, sheet=sheet)
