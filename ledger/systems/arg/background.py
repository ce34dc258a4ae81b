"""The two background rolls, which say whether a new ARG character can read and swim."""

from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import character_in_cell, require_finished
from ledger.events.rolls import Mod, Outcome, Side
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name
from ledger.refusal import Input, Refusal, leave_out
from ledger.systems.arg.checks import OpenEnded
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import ArgCharacter, Sheet, Skill, group_of, with_ranks
from ledger.systems.protocol import Flag


class Background(OpenEnded, frozen=True, kw_only=True):
    """A roll of the group's value, made once, that may give ranks in Literacy or Swimming."""

    type: ClassVar[str] = "background"

    social_class: Annotated[Count | None, Flag("The Social Class level, for literacy.", "N", ("class",))] = None
    locale: Annotated[Count | None, Flag("The Native Locale number, for swimming.", "N")] = None
    language: Annotated[tuple[Name, ...], Flag("Spend a Literacy point on another language.", "L")] = ()

    def _kind(self) -> str:
        return "literacy" if self.locale is None else "swimming"

    def decide(self, world: World) -> Self:
        if self.vs or len(self.sides) != 1:
            raise Refusal("A background roll is one character's, at a fixed difficulty.", leave_out("vs"))
        languages = tuple(dict.fromkeys(names.new_name(language, "language") for language in self.language))
        # `super().decide` would work on `self`, whose languages are still as they were typed.
        return checks.Check.decide(replace(self, language=languages), world)

    def side_for(self, rules: Rules, character: ArgCharacter, skill: str, against: Side | None) -> Side:
        rule = rules.background_rolls
        skill_by_kind = {"literacy": rule.literacy, "swimming": rule.swimming}
        if skill not in skill_by_kind.values():
            skill = skill_by_kind[names.match(skill, skill_by_kind, "background roll")]
        mods = self._literacy_mods() if skill == rule.literacy else self._swimming_mods(rules)
        self._require_not_rolled(character)
        group, value = _group_and_value(rules, character.sheet, skill)
        target = rules.difficulties[rule.difficulty] + self.shift
        return Side(character.id, character.name, skill, value, mods, target, f"rolls {group}")

    def _literacy_mods(self) -> tuple[Mod, ...]:
        if self.social_class is None or self.locale is not None:
            raise Refusal("Literacy adds the Social Class level, and no locale.", ("Give ", Input("class"), " N."))
        return (Mod(self.social_class, "class"),)

    def _swimming_mods(self, rules: Rules) -> tuple[Mod, ...]:
        if self.locale is None or self.social_class is not None or self.language:
            cure = ("Give ", Input("locale"), " N alone.")
            raise Refusal("Swimming adds the Native Locale number, and nothing else.", cure)
        locale = Mod(self.locale, "locale")
        if self.locale >= rules.background_rolls.locale_threshold:
            return locale, Mod(rules.background_rolls.locale_bonus, "near water")
        return (locale,)

    def _require_not_rolled(self, character: ArgCharacter) -> None:
        """Each roll is made once, and only after creation is finished."""
        require_finished(character)
        if self._kind() in character.sheet.rolled:
            cause = f"{character.name} has already rolled for {self._kind()}."
            raise Refusal(cause, "A GM can amend or undo that roll.")

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        outcome = super().throw(rules, side, bonus, dice)
        return replace(outcome, effects={"gain": rules.background_rolls.ranks.get(outcome.result, 0)})

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.actors())

    def evolve(self, cell: str, value: ArgCharacter | None, rules: Rules, event: LoggedEvent) -> ArgCharacter:
        character: ArgCharacter = character_in_cell(cell, value)
        self._require_not_rolled(character)
        side, outcome = self.sides[0], self.rolled[0]
        group, group_value = _group_and_value(rules, character.sheet, side.skill)
        if group_value != side.value:
            raise Refusal(f"The roll used {group} {side.value}, which would have been {group_value}.")
        sheet = replace(character.sheet, rolled=(*character.sheet.rolled, self._kind()))
        gain = outcome.effects["gain"]
        # Each other language takes one of the ranks gained, and the skill itself takes the rest.
        for language in self.language[:gain]:
            sheet = with_ranks(sheet, f"{side.skill} ({language})"[: limits.NAME], Skill(group), 1)
        if gain > len(self.language):
            sheet = with_ranks(sheet, side.skill, Skill(group), gain - len(self.language))
        if outcome.success and not gain:
            sheet = replace(sheet, notes=(*sheet.notes, f"{side.skill}: only the rudiments"))
        return replace(character, sheet=sheet)


def _group_and_value(rules: Rules, sheet: Sheet, skill: str) -> tuple[str, int]:
    """A skill's group, and that group's value, which is 0 for a character who lacks it."""
    group = group_of(rules, sheet, skill)
    if group is None:
        raise Refusal(f"These rules have no skill {skill}.", "Name one under [background_rolls].")
    value = sheet.groups[group].value if group in sheet.groups else 0
    return group, value
