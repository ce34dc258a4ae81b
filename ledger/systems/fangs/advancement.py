"""Skill Marks, experience checks and training."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger.dice.evaluate import evaluate
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import CharacterChange, evolved, in_play, require_finished
from ledger.events.rolls import Mod, Outcome, Side
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name
from ledger.refusal import Action, Input, Refusal, Unanswered, action, command, counted
from ledger.rights import gm
from ledger.systems.fangs.pack import DIE, IMPROVED, NO_GAIN, Rules
from ledger.systems.fangs.sheet import Hero, held, named, own, trained, with_skill
from ledger.systems.protocol import Flag, Prospect, SkillUse

MARK = "Mark"


class Mark(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "mark"

    skill: Name

    def needs_gm(self) -> str:
        return "grant a Skill Mark"

    def complete(self, world: World, character: Hero) -> Self:
        return replace(self, skill=named(world.rules, character, self.skill))

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        skill = own(rules, hero, self.skill)
        if skill.marked:
            cure = f"Use it first: {command('improve', hero.name, self.skill)}"
            raise Refusal(f"{hero.name}'s {self.skill} already holds a Skill Mark.", cure)
        return with_skill(hero, self.skill, replace(skill, marked=True))

    def skills_named(self) -> Iterable[str]:
        return (self.skill,)

    def experience(self) -> tuple[str, int, None]:
        return self.skill, 1, None

    def describe(self) -> str:
        return f"{self.name}: a Skill Mark in {self.skill}"


class Improve(checks.Check, frozen=True, kw_only=True):
    """An experience check, which teaches something only when the roll falls short."""

    type: ClassVar[str] = "improve"

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return gm(world.table, by, "modify an experience check").grants[-1:] if self.mods else super().permit(world, by)

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        if self.vs or len(self.sides) != 1:
            raise Refusal("An experience check is one character's, with no difficulty.", "Leave out --vs.")
        require_finished(hero)
        name = named(rules, hero, skill)
        known = own(rules, hero, name)
        mods = (Mod(-rules.advancement.mark_bonus, MARK),) if known.marked else ()
        return Side(hero.id, hero.name, name, known.value, mods, rules.check.target)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total, target = dice.roll(DIE) + side.value + bonus, rules.check.target
        gain = total < target
        result = IMPROVED if gain else NO_GAIN
        return Outcome(*dice.take(), total, target, total - target, result, gain, {"gain": int(gain)})

    def cells(self, id: str) -> tuple[str, ...]:
        return (self.sides[0].who,)

    def evolve(self, cell: str, value: Any, rules: Rules, event: LoggedEvent) -> Hero:
        hero: Hero = evolved(cell, value)
        require_finished(hero)
        side = self.sides[0]
        skill = own(rules, hero, side.skill)
        if skill.value != side.value:
            raise Refusal(f"The check used {side.skill} {side.value}, which would have been {skill.value}.")
        if side.mods and not skill.marked:
            raise Refusal(f"The check used a Skill Mark that {side.skill} would not have held.")
        gained = skill.gained + self.rolled[0].effects["gain"]
        return with_skill(hero, side.skill, replace(skill, gained=gained, marked=skill.marked and not side.mods))


def lesson(rules: Rules, value: int) -> tuple[int, int]:
    """The least skill that a teacher needs, and the days that it takes."""
    rule = rules.advancement
    return evaluate(rule.teacher, {"SKILL": value}), evaluate(rule.days, {"SKILL": value})


class Train(CharacterChange, frozen=True, kw_only=True):
    """`tutor` is the teacher's id, where the teacher is a character here."""

    type: ClassVar[str] = "train"

    target: Name
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT")] = ""
    teacher_skill: Annotated[Count | None, Flag("The teacher's skill, unless they have a sheet here.", "N")] = None
    tutor: Name = ""
    days: Count = 0

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        target, skill = named(rules, character, self.target), self.teacher_skill
        if not self.teacher.strip():
            raise Unanswered(
                "Training needs a teacher.", "Name one: --teacher Olga --teacher-skill 17", "Teacher", Input("teacher")
            )
        if self.tutor:
            tutor: Hero = in_play(world, self.tutor)
            known = held(rules, tutor.sheet, target) if tutor.sheet and tutor.id != character.id else None
            if known is None:
                raise Refusal(f"{tutor.name} cannot teach {character.name} {target}.", "Find someone else who has it.")
            if skill not in (None, known.value):
                raise Refusal(f"{tutor.name}'s {target} is {known.value}, not {skill}.", "Leave out --teacher-skill.")
            skill = known.value
        if skill is None:
            cure = f"Give their {target}: --teacher-skill N"
            raise Unanswered(f"{self.teacher} has no sheet here.", cure, f"Their {target}", Input("teacher-skill"))
        days = max(0, lesson(rules, own(rules, character, target).value)[1])
        return replace(self, target=target, teacher_skill=skill, days=days)

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        skill = own(rules, hero, self.target)
        if (self.teacher_skill or 0) < (least := lesson(rules, skill.value)[0]):
            raise Refusal(
                f"{self.teacher}'s skill is {self.teacher_skill}, "
                f"and teaching {self.target} {skill.value} takes {least}.",
                f"Find a teacher with {least} or more.",
            )
        return with_skill(hero, self.target, replace(skill, gained=skill.gained + 1))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        teacher = f"{self.teacher} ({self.teacher_skill})"
        return f"{self.name} trained {self.target} under {teacher} for {counted(self.days, 'day')}"


def progress(rules: Rules, hero: Hero) -> Iterator[Prospect]:
    skills = {name: own(rules, hero, name) for name in trained(rules, hero.sheet)}
    for name, skill in sorted(skills.items(), key=lambda item: not item[1].marked):
        least, days = lesson(rules, skill.value)
        highest = min(DIE, rules.check.target - 1 - skill.value + skill.marked * rules.advancement.mark_bonus)
        check = f"a check gains on {highest} or less" if highest > 0 else "no check can gain"
        text = f"{'marked; ' * skill.marked}{check}; teacher {least}+, {counted(days, 'day')}"
        typed = action("improve", hero.name, name) if skill.marked else None
        yield Prospect(name, text, skill.marked, skill.value, action=typed)


def suggest(rules: Rules, hero: Hero, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    for usage in used:
        skill = held(rules, hero.sheet, usage.skill)
        shone = usage.results.get("special") or usage.results.get("critical")
        due = shone and skill and not skill.marked and not usage.awarded and hero.finished
        yield usage, action("mark", hero.name, usage.skill) if due else None
