"""Spending the Skill Pool, at a price for each rank that depends on the kind of skill."""

from typing import Annotated, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import require_creating
from ledger.events.given_values import with_resolved_keys
from ledger.events.spending import SpendForRanks, most_owed
from ledger.facts import World
from ledger.limits import Name
from ledger.refusal import Input, Message, Refusal, action, counted
from ledger.systems.fangs.pack import Rules
from ledger.systems.fangs.sheet import (
    FangsCharacter,
    Sheet,
    Skill,
    characteristics_of,
    cultural_skills,
    find_name,
    match_among,
    rollable_names,
    skill_names,
    skill_of,
    starting_skill,
)
from ledger.systems.protocol import Flag

_LIKE, _BASE, _OUT_OF_PERIOD = Input("like"), Input("base"), Input("out-of-period")
_NEW_SKILL_CURE = (
    "A new skill takes ",
    _LIKE,
    " SKILL if it parallels a cultural one, or else a GM's ",
    _BASE,
    " SKILL.",
)


class Spend(SpendForRanks, frozen=True, kw_only=True):
    """Pays points into skills. Negative points are taken back."""

    like: Annotated[Name, Flag("A new skill parallel to this cultural one, 2 a rank.", "SKILL")] = ""
    base: Annotated[Name, Flag("A non-standard skill that starts here, 3 a rank (GM).", "SKILL|FORMULA")] = ""
    out_of_period: Annotated[bool, Flag("Another era's cultural skill, 1 a rank (GM).")] = False

    def needs_gm(self) -> str | Message:
        return ("approve ", _BASE, " or ", _OUT_OF_PERIOD) if self.base or self.out_of_period else ""

    def complete(self, world: World, character: FangsCharacter) -> Self:
        rules: Rules = world.rules
        if (self.like and self.base) or (self.out_of_period and (self.like or self.base)):
            cure = ("Give only one of ", _LIKE, ", ", _BASE, " and ", _OUT_OF_PERIOD, ".")
            raise Refusal("A skill has one price.", cure)
        points = with_resolved_keys(self.points, lambda typed: self._match_target(rules, character, typed))
        return self.with_gains(rules, character, points)

    def _match_target(self, rules: Rules, character: FangsCharacter, typed: str) -> str:
        sheet = character.sheet
        if self.like or self.base:
            return names.same(typed, rollable_names(rules, sheet)) or names.new_name(typed, "skill")
        on_sheet = skill_names(rules, sheet)
        # A lore with a subject, which may be on the sheet already, such as "special lore (Herbs)".
        typed_lore, bracket, subject = typed.partition("(")
        if bracket and not names.same(typed, on_sheet) and (lore := names.find(typed_lore, rules.lore, "skill")):
            name = names.new_name(f"{lore} ({subject.removesuffix(')').strip()})", "skill")
            return names.same(name, on_sheet) or name
        known = {**cultural_skills(rules), **rules.lore, **on_sheet}
        return match_among(rules, character, typed, known, _NEW_SKILL_CURE)

    def pay(self, rules: Rules, character: FangsCharacter) -> tuple[FangsCharacter, dict[str, int]]:
        require_creating(character)
        gains, pool = {}, character.sheet.pool
        for name, points in self.points.items():
            sheet = character.sheet
            skill = skill_of(rules, sheet, name)
            if skill is None:
                skill = self._new_skill(rules, character, name)
            elif skill.cost == "known" and (self.like or self.base or self.out_of_period):
                cure = ("Raise it plainly: ", action("spend", character.name, name, points))
                raise Refusal(f"{character.name} already has {name}.", cure)
            if points > max(0, sheet.pool):
                owed = counted(most_owed(self.points.values()), "point")
                cause = f"That takes {owed}, and the Skill Pool has {pool}."
                raise Refusal(cause, "Spend less, or take points back with a negative number.")
            paid = _prices_paid_after(name, skill, getattr(rules.costs, skill.cost), points)
            gains[name] = len(paid) - len(skill.paid)
            skills = sheet.skills | {name: replace(skill, paid=paid)}
            # A learned skill needs at least one rank, so taking the last one back removes it from the sheet.
            if not paid and skill.cost != "known" and not skill.gained:
                del skills[name]
            character = replace(character, sheet=replace(sheet, skills=skills, pool=sheet.pool - points))
        return character, gains

    def _new_skill(self, rules: Rules, character: FangsCharacter, name: str) -> Skill:
        """The starting value and the price of a skill that the character lacks."""
        sheet = character.sheet
        if name in rollable_names(rules, sheet):
            raise Refusal(f"{name} is not a skill, so the Skill Pool cannot raise it.", "A GM can adjust it.")
        if self.base:
            return self._non_standard_skill(rules, sheet)
        if self.like:
            # Calling a later era's skill a parallel one does not avoid the need for the GM's leave.
            if name in cultural_skills(rules) and name not in _skills_by_slot(sheet):
                self._cultural_skill(rules, character, name)  # Refuses a later era's skill.
            return self._parallel_skill(rules, sheet)
        return _lore_skill(rules, sheet, name) or self._cultural_skill(rules, character, name)

    def _non_standard_skill(self, rules: Rules, sheet: Sheet) -> Skill:
        """A skill that starts from `base`, which is another skill's name or else a formula."""
        scores = characteristics_of(rules, sheet)
        if names.same(self.base, scores) is None:
            model_name = find_name(rules, self.base, skill_names(rules, sheet))
            if model_name and (model := skill_of(rules, sheet, model_name)):
                return Skill(model.start, model_name, "non_standard")
        return starting_skill(self.base, scores, "non_standard")

    def _parallel_skill(self, rules: Rules, sheet: Sheet) -> Skill:
        """A skill that starts where `like` did. That is Throw or a cultural skill, by its name or its slot's."""
        models = _skills_by_slot(sheet) | {name: name for name in skill_names(rules, sheet)}
        model_name = models[find_name(rules, self.like, models) or names.match(self.like, models, "skill")]
        model = skill_of(rules, sheet, model_name)
        if model is None or not (model.slot or model_name == rules.movement.throw):
            cure = ("A GM can allow ", _BASE, f" {model_name}.")
            raise Refusal(f"{model_name} is not a cultural skill, so nothing parallels it.", cure)
        return Skill(model.start, model_name, "parallel", slot=model.slot)

    def _cultural_skill(self, rules: Rules, character: FangsCharacter, name: str) -> Skill:
        """A culture's skill that the character lacks: one that was replaced, one for the educated, or another era's."""
        scores = characteristics_of(rules, character.sheet)
        own_culture = rules.cultures.get(character.sheet.culture)
        if own_culture and name in own_culture.skills:
            return starting_skill(own_culture.skills[name], scores, "parallel", name)
        if own_culture and name in own_culture.educated and not self.out_of_period:
            return starting_skill(own_culture.educated[name], scores, "non_standard")
        cultures = [culture for culture in rules.cultures.values() if name in culture.skills | culture.educated]
        if not cultures:
            raise Refusal(f"{character.name} does not have {name}.", _NEW_SKILL_CURE)
        earliest = min(cultures, key=lambda culture: culture.era)
        if not self.out_of_period and (own_culture is None or earliest.era > own_culture.era):
            cause = f"{name} belongs to a later era than {character.name}'s."
            raise Refusal(cause, ("A GM can allow it with ", _OUT_OF_PERIOD, "."))
        cost = "out_of_period" if self.out_of_period else "earlier_era"
        return starting_skill((earliest.skills | earliest.educated)[name], scores, cost, name)

    def describe(self) -> str:
        payments = (f"{points} on {name} for {self.gains.get(name, 0):+}" for name, points in self.points.items())
        return f"{self.name} spent {names.listed(payments)}"


def _lore_skill(rules: Rules, sheet: Sheet, name: str) -> Skill | None:
    """A new lore, if that is what the name is."""
    lore_name, _, _ = name.partition(" (")
    lore = rules.lore.get(lore_name)
    if lore is None:
        return None
    has_subject = name not in (lore_name, f"{lore_name} ()")
    if lore.subject and not has_subject:
        raise Refusal(f"{lore_name} takes a subject.", f'Write it as "{lore_name} (Herbs)".')
    if has_subject and not lore.subject:
        raise Refusal(f"{lore_name} takes no subject.", f'Write it as "{lore_name}".')
    return starting_skill(lore.formula, characteristics_of(rules, sheet), "parallel")


def _skills_by_slot(sheet: Sheet) -> dict[str, str]:
    """The character's cultural slots, and the skill in each."""
    return {skill.slot: name for name, skill in sheet.skills.items() if skill.slot and skill.cost == "known"}


def _prices_paid_after(name: str, skill: Skill, price: int, points: int) -> tuple[int, ...]:
    """The price paid for each of a skill's bought ranks, after paying or taking back these points."""
    if points > 0 and not points % price:
        if len(skill.paid) + points // price > limits.RANKS:
            raise Refusal(f"A skill takes at most {limits.RANKS:,} bought ranks.", "Spend less.")
        return skill.paid + (price,) * (points // price)
    if points >= 0:
        lower = points - points % price
        nearest = names.listed([str(amount) for amount in (lower, lower + price) if amount], "or")
        raise Refusal(f"{name} costs {price} a rank, so {points} points do not buy whole ranks.", f"Pay {nearest}.")
    # A refund is of the latest ranks, at the prices that were paid for them.
    for kept in range(len(skill.paid)):
        if sum(skill.paid[kept:]) == -points:
            return skill.paid[:kept]
    raise Refusal(
        f"{name} has {counted(len(skill.paid), 'bought rank')}, which cost {sum(skill.paid)} in all.",
        "Take back the price of whole ranks, and no more than was paid.",
    )
