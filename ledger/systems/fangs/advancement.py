"""How a FANGS skill rises in play: Skill Marks, experience checks and training."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger.dice.evaluate import evaluate
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import CharacterChange, character_in_cell, in_play, require_finished
from ledger.events.rolls import Mod, Outcome, Side
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name
from ledger.refusal import Action, Input, Refusal, Unanswered, action, counted, leave_out
from ledger.rights import require_gm
from ledger.systems.fangs.pack import DIE, IMPROVED, NO_GAIN, Rules
from ledger.systems.fangs.sheet import (
    FangsCharacter,
    Skill,
    match_skill,
    require_skill,
    skill_names,
    skill_of,
    with_skill,
)
from ledger.systems.protocol import Flag, Prospect, SkillUse


class Mark(CharacterChange, frozen=True, kw_only=True):
    """Grants a Skill Mark, which helps the skill's next experience check."""

    type: ClassVar[str] = "mark"
    several: ClassVar[bool] = True

    skill: Name

    def format_needed(self) -> int:
        return 2 if len(self.who) > 1 else 1

    def needs_gm(self) -> str:
        return "grant a Skill Mark"

    def complete(self, world: World, character: FangsCharacter) -> Self:
        return replace(self, skill=match_skill(world.rules, character, self.skill))

    def change(self, rules: Rules, character: FangsCharacter) -> FangsCharacter:
        require_finished(character)
        skill = require_skill(rules, character, self.skill)
        if skill.marked:
            cure = ("Use it first: ", action("improve", character.name, self.skill))
            raise Refusal(f"{character.name}'s {self.skill} already holds a Skill Mark.", cure)
        return with_skill(character, self.skill, replace(skill, marked=True))

    def skills_named(self) -> Iterable[str]:
        return (self.skill,)

    def experience(self) -> list[tuple[str, int, int | None]]:
        return [(self.skill, 1, None)]

    def describe(self) -> str:
        return f"{self.name}: a Skill Mark in {self.skill}"


class Improve(checks.Check, frozen=True, kw_only=True):
    """An experience check. The skill gains a rank only if the total falls short, and any Skill Mark is used up."""

    type: ClassVar[str] = "improve"

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if self.mods:
            return require_gm(world.table, by, "modify an experience check").grants[-1:]
        return super().permit(world, by)

    def side_for(self, rules: Rules, character: FangsCharacter, skill: str, against: Side | None) -> Side:
        if self.vs or len(self.sides) != 1:
            raise Refusal("An experience check is one character's, with no difficulty.", leave_out("vs"))
        require_finished(character)
        name = match_skill(rules, character, skill)
        on_sheet = require_skill(rules, character, name)
        mods = (Mod(-rules.advancement.mark_bonus, "Mark"),) if on_sheet.marked else ()
        return Side(character.id, character.name, name, on_sheet.value, mods, rules.check.target)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total = dice.roll(DIE) + side.value + bonus
        target = rules.check.target
        improved = total < target
        result = IMPROVED if improved else NO_GAIN
        return Outcome(*dice.take(), total, target, total - target, result, improved, {"gain": int(improved)})

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.actors())

    def evolve(self, cell: str, value: FangsCharacter | None, rules: Rules, event: LoggedEvent) -> FangsCharacter:
        character: FangsCharacter = character_in_cell(cell, value)
        require_finished(character)
        side = self.sides[0]
        skill = require_skill(rules, character, side.skill)
        if skill.value != side.value:
            raise Refusal(f"The check used {side.skill} {side.value}, which would have been {skill.value}.")
        # A Skill Mark is the only modifier that `side_for` puts on the side.
        if side.mods and not skill.marked:
            raise Refusal(f"The check used a Skill Mark that {side.skill} would not have held.")
        gained = skill.gained + self.rolled[0].effects["gain"]
        return with_skill(character, side.skill, replace(skill, gained=gained, marked=skill.marked and not side.mods))


def _lesson_terms(rules: Rules, pupil_skill: int) -> tuple[int, int]:
    """The least skill that a teacher needs, and the days that training takes."""
    variables = {"SKILL": pupil_skill}
    return evaluate(rules.advancement.teacher, variables), evaluate(rules.advancement.days, variables)


class Train(CharacterChange, frozen=True, kw_only=True):
    """Raises `target` by 1, under a teacher whose own skill is high enough."""

    type: ClassVar[str] = "train"

    target: Name
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT", in_every_system=True)] = ""
    teacher_skill: Annotated[Count | None, Flag("The teacher's skill, unless they have a sheet here.", "N")] = None
    # The teacher's id, if the teacher is a character in the campaign.
    tutor: Name = ""
    days: Count = 0

    def complete(self, world: World, character: FangsCharacter) -> Self:
        rules: Rules = world.rules
        target = match_skill(rules, character, self.target)
        if not self.teacher.strip():
            cure = ("Name one: ", Input("teacher"), " Olga ", Input("teacher-skill"), " 17")
            raise Unanswered("Training needs a teacher.", cure, "Teacher", Input("teacher"))
        teacher_skill = self._tutor_skill(world, character, target) if self.tutor else self.teacher_skill
        if teacher_skill is None:
            missing = Input("teacher-skill")
            cause = f"{self.teacher} has no sheet here."
            raise Unanswered(cause, (f"Give their {target}: ", missing, " N"), f"Their {target}", missing)
        _, days = _lesson_terms(rules, require_skill(rules, character, target).value)
        return replace(self, target=target, teacher_skill=teacher_skill, days=max(0, days))

    def _tutor_skill(self, world: World, pupil: FangsCharacter, target: str) -> int:
        """The teacher's skill as their sheet has it."""
        tutor: FangsCharacter = in_play(world, self.tutor)
        skill = skill_of(world.rules, tutor.sheet, target) if tutor.sheet and tutor.id != pupil.id else None
        if skill is None:
            raise Refusal(f"{tutor.name} cannot teach {pupil.name} {target}.", "Find someone else who has it.")
        if self.teacher_skill not in (None, skill.value):
            cause = f"{tutor.name}'s {target} is {skill.value}, not {self.teacher_skill}."
            raise Refusal(cause, leave_out("teacher-skill"))
        return skill.value

    def change(self, rules: Rules, character: FangsCharacter) -> FangsCharacter:
        require_finished(character)
        skill = require_skill(rules, character, self.target)
        needed, _ = _lesson_terms(rules, skill.value)
        if (self.teacher_skill or 0) < needed:
            raise Refusal(
                f"{self.teacher}'s skill is {self.teacher_skill}, "
                f"and teaching {self.target} {skill.value} takes {needed}.",
                f"Find a teacher with {needed} or more.",
            )
        return with_skill(character, self.target, replace(skill, gained=skill.gained + 1))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        teacher = f"{self.teacher} ({self.teacher_skill})"
        return f"{self.name} trained {self.target} under {teacher} for {counted(self.days, 'day')}"


def progress(rules: Rules, character: FangsCharacter) -> Iterator[Prospect]:
    """What it would take for each skill to rise. The marked skills come first."""
    skills = {name: require_skill(rules, character, name) for name in skill_names(rules, character.sheet)}
    for name in sorted(skills, key=lambda name: not skills[name].marked):
        skill = skills[name]
        improve = action("improve", character.name, name) if skill.marked else None
        yield Prospect(name, _ways_to_rise(rules, skill), ready=skill.marked, have=skill.value, action=improve)


def _ways_to_rise(rules: Rules, skill: Skill) -> str:
    teacher_skill, days = _lesson_terms(rules, skill.value)
    mark_bonus = rules.advancement.mark_bonus if skill.marked else 0
    highest_face = min(DIE, rules.check.target - 1 - skill.value + mark_bonus)
    check = f"a check gains on {highest_face} or less" if highest_face > 0 else "no check can gain"
    text = f"{check}; teacher {teacher_skill}+, {counted(days, 'day')}"
    return f"marked; {text}" if skill.marked else text


def suggest(rules: Rules, character: FangsCharacter, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    """A Skill Mark for each skill that rolled a special or a critical, unless it has had one."""
    for use in used:
        skill = skill_of(rules, character.sheet, use.skill)
        excelled = use.results.get("special") or use.results.get("critical")
        if excelled and skill and not skill.marked and not use.awarded and character.finished:
            yield use, action("mark", character.name, use.skill)
        else:
            yield use, None
