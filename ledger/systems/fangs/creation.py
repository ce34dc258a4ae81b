"""Making a FANGS character, with characteristics, a culture and traits, and finishing one."""

from collections.abc import Iterator, Mapping
from typing import Annotated, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.events import characters
from ledger.events.changes import CharacterChange, require_creating
from ledger.events.given_values import numbers, require_once, unlisted_skill_name, with_resolved_keys
from ledger.facts import World
from ledger.limits import Count, Formula, Name, Number
from ledger.refusal import ActionName, Input, Message, Refusal, action, counted
from ledger.systems.fangs.pack import Rules, Substitute
from ledger.systems.fangs.paper import Paper, from_paper, with_values
from ledger.systems.fangs.sheet import (
    DAMAGE_MODIFIER,
    FangsCharacter,
    Sheet,
    Skill,
    Trait,
    cultural_skills,
    find_name,
    starting_skill,
)
from ledger.systems.protocol import Flag, Question


def questions(rules: Rules) -> Iterator[Question]:
    cultures = names.listed(rules.cultures, "or")
    yield Question("culture", f"Culture ({cultures})", option=True, default=rules.creation.culture)
    for short_name, full_name in rules.characteristics.items():
        yield Question(short_name, f"{full_name} ({short_name})", default=str(rules.creation.start))
    prompt = "A cultural substitute, like 1H Melee Weapon=Mace (Enter to go on)"
    yield Question("choose", prompt, option=True, repeats=True)


class _Choice(Struct, frozen=True):
    """A skill that a player puts in a cultural slot, and the rule that allows it."""

    slot: str
    skill: str
    rule: Substitute


class New(characters.New, frozen=True, kw_only=True):
    culture: Annotated[Name, Flag("medieval, contemporary or space.", "C")] = ""
    choose: Annotated[tuple[Formula, ...], Flag("Put a substitute in a cultural slot.", "SLOT=SKILL")] = ()
    literate: Annotated[bool, Flag("Educated, so Literacy is free (GM).")] = False
    pool: Annotated[Count | None, Flag("Set the Skill Pool outright (GM).", "N")] = None
    paper: Paper | None = None
    sheet: Sheet | None = None

    def format_needed(self) -> int:
        return 2 if self.paper and self.paper.costs else super().format_needed()

    def needs_gm(self, rules: Rules) -> str | Message:
        if self.literate or self.pool is not None:
            return "give ", Input("literate"), " or ", Input("pool")
        for choice in self._choices(rules):
            if skill := names.same(choice.skill, choice.rule.consent):
                return f"allow {skill}"
        return ""

    def open_balance(self, rules: Rules) -> tuple[Sheet, characters.Experience]:
        assert self.paper is not None
        return from_paper(rules, self.paper), {}

    def build(self, rules: Rules, values: Mapping[str, str]) -> Sheet:
        scores, npc_skills = self._scores_and_skills(rules, numbers(values))
        culture = self._match_culture(rules)
        sheet = Sheet(scores, culture, self._starting_skills(rules, scores, culture))
        if self.npc:
            return _npc_sheet(rules, sheet, npc_skills)
        return replace(sheet, pool=self._skill_pool(rules, scores))

    def _match_culture(self, rules: Rules) -> str:
        return names.match(self.culture or rules.creation.culture, rules.cultures, "culture")

    def _scores_and_skills(self, rules: Rules, values: dict[str, int]) -> tuple[dict[str, int], dict[str, int]]:
        """Sort the typed values into characteristics and the rest, which only an NPC may have."""
        given: dict[str, int] = {}
        skills = {}
        for typed, value in values.items():
            name = find_name(rules, typed, rules.characteristics)
            # For an NPC, a mere prefix of a characteristic's name is taken for a skill.
            if self.npc and (not name or len(typed) < len(name)):
                skills[typed] = value
            elif name is None:
                cure = ("Skills are bought with ", ActionName("spend"), ".")
                raise names.unknown(typed, rules.characteristics, "characteristic", cure)
            else:
                require_once(name, given)
                given[name] = value
        return dict.fromkeys(rules.characteristics, rules.creation.start) | given, skills

    def _skill_pool(self, rules: Rules, scores: dict[str, int]) -> int:
        """The points that the scores leave. They may be negative, because disadvantages are taken afterwards."""
        prices = rules.creation.scores
        for name, score in scores.items():
            if str(score) not in prices:
                lowest, highest = min(map(int, prices)), max(map(int, prices))
                cause = f"{name} is {score}, and scores run from {lowest} to {highest}."
                raise Refusal(cause, "Give one in that range.")
        if self.pool is not None:
            return self.pool
        return rules.creation.points - sum(prices[str(score)] for score in scores.values())

    def _starting_skills(self, rules: Rules, scores: dict[str, int], culture_name: str) -> dict[str, Skill]:
        """The basic skills and the culture's, with the player's substitutes in their slots."""
        substitutes = self._substitutes(rules)
        skills = {name: starting_skill(formula, scores) for name, formula in rules.basic.items()}
        culture = rules.cultures[culture_name]
        formulas = culture.skills | culture.educated if self.literate else culture.skills
        for slot, formula in formulas.items():
            name = substitutes.get(slot, slot)
            if taken := names.same(name, (*skills, *rules.characteristics, *rules.derived)):
                raise Refusal(f"{taken} is already on the sheet.", "Choose something else for that slot.")
            skills[name] = starting_skill(formula, scores, slot=slot)
        return skills

    def _substitutes(self, rules: Rules) -> dict[str, str]:
        """The skill that was chosen for each slot. A two-handed weapon must come with its own parry."""
        choices: dict[str, _Choice] = {}
        for choice in self._choices(rules):
            require_once(choice.slot, choices)
            choices[choice.slot] = choice
        skills = {slot: choice.skill for slot, choice in choices.items()}
        for choice in choices.values():
            parry_slot, parry = choice.rule.parried_in, f"{choice.skill} Parry"
            if parry_slot and names.fold(skills.get(parry_slot, "")) != names.fold(parry):
                cure = ("Add ", Input("choose"), f' "{parry_slot}={parry}".')
                raise Refusal(f"A two-handed {choice.skill} leaves no hand for {parry_slot}.", cure)
        return skills

    def _choices(self, rules: Rules) -> Iterator[_Choice]:
        """Read each SLOT=SKILL in `choose`."""
        slots = rules.cultures[self._match_culture(rules)].skills
        offered = {name: rule for name, rule in rules.substitutes.items() if (rule.instead_of or name) in slots}
        for text in self.choose:
            typed_slot, equals, typed_skill = text.partition("=")
            if not equals:
                cure = ("Write ", Input("choose"), ' "Craft=Smith".')
                raise Refusal(f"'{text}' does not say what goes in the slot.", cure)
            name = names.match(typed_slot, offered, "cultural slot with substitutes called")
            rule = offered[name]
            if rule.any:
                skill = names.new_name(typed_skill, "skill")
            else:
                skill = names.match(typed_skill, (*rule.free, *rule.consent), f"substitute for {name} called")
            yield _Choice(rule.instead_of or name, skill, rule)


def _npc_sheet(rules: Rules, sheet: Sheet, typed_values: dict[str, int]) -> Sheet:
    """A sheet whose skills and Damage Modifier have the values that the GM typed."""
    for name, score in sheet.attributes.items():
        if score < 0:
            raise Refusal(f"{name} cannot be below 0.", "Give a higher score.")
    modifier_names = dict.fromkeys((DAMAGE_MODIFIER, "DM"))
    known = {**cultural_skills(rules), **sheet.skills, **modifier_names}
    skills = {}
    values = with_resolved_keys(
        typed_values, lambda typed: find_name(rules, typed, known) or unlisted_skill_name(typed, known)
    )
    for name, value in values.items():
        if name in modifier_names:
            sheet = replace(sheet, damage_modifier=value)
        else:
            skills[name] = value
    return with_values(rules, sheet, skills)


class TakeTrait(CharacterChange, frozen=True, kw_only=True):
    """An advantage costs its points. A disadvantage or a quirk gives points back."""

    type: ClassVar[str] = "trait"

    text: Name
    points: Number = 0
    quirk: Annotated[bool, Flag("A quirk, which gives back 1 point.")] = False

    def complete(self, world: World, character: FangsCharacter) -> Self:
        rules: Rules = world.rules
        refund = rules.creation.quirk_refund
        if self.quirk and abs(self.points) not in (0, refund):
            raise Refusal(f"A quirk gives back {counted(refund, 'point')}.", "Leave the points out.")
        if not self.quirk and not self.points:
            cure = ("Give 10 for an advantage, -10 for a disadvantage, or ", Input("quirk"), ".")
            raise Refusal("A trait needs its points.", cure)
        return replace(self, text=names.new_name(self.text, "trait", ""), points=-refund if self.quirk else self.points)

    def change(self, rules: Rules, character: FangsCharacter) -> FangsCharacter:
        require_creating(character)
        sheet = character.sheet
        most = rules.creation.most_quirks if self.quirk else rules.creation.most_traits
        if sum(trait.quirk == self.quirk for trait in sheet.traits) >= most:
            kind = "quirks" if self.quirk else "advantages and disadvantages"
            raise Refusal(f"{character.name} already has {most} {kind}, the most allowed.", "Undo one of them first.")
        if names.same(self.text, (trait.text for trait in sheet.traits)):
            raise Refusal(f"{character.name} already has '{self.text}'.", "To change its points, undo it first.")
        if self.points > max(0, sheet.pool):
            cause = f"That costs {self.points}, and {character.name} has {sheet.pool}."
            raise Refusal(cause, "Take a disadvantage first.")
        traits = (*sheet.traits, Trait(self.text, self.points, self.quirk))
        return replace(character, sheet=replace(sheet, traits=traits, pool=sheet.pool - self.points))

    def describe(self) -> str:
        if self.quirk:
            kind = "quirk"
        elif self.points > 0:
            kind = "advantage"
        else:
            kind = "disadvantage"
        return f"{self.name} took the {kind} '{self.text}' ({self.points:+})"


class Finish(characters.Finish, frozen=True, kw_only=True):
    def unspent(self, sheet: Sheet) -> dict[str, int]:
        if sheet.pool < 0:
            cure = ("Take a disadvantage or a quirk: ", action("trait"))
            raise Refusal(f"The Skill Pool is {-sheet.pool} points in debt.", cure)
        return {"the Skill Pool": sheet.pool}

    def with_points_forfeited(self, sheet: Sheet) -> Sheet:
        return replace(sheet, pool=0)
