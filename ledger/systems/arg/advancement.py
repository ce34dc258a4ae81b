"""Experience points, and the training that they open."""

from collections.abc import Iterable, Iterator
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import CharacterChange, evolved, require_finished
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name, Number
from ledger.refusal import Action, Input, Refusal, Unanswered, action, command
from ledger.state import TALLY
from ledger.systems.arg.pack import BACKGROUND, Rules
from ledger.systems.arg.sheet import (
    Hero,
    Skill,
    experience,
    home,
    is_group,
    named,
    skills,
    with_group_bonus,
    with_ranks,
)
from ledger.systems.arg.spending import NEW_SKILL
from ledger.systems.protocol import Flag, Prospect, SkillUse

# How `--suggest` reads a session: the rolls that earn frequency 1, 2 and 3.
FREQUENT = (1, 4, 8)


class Award(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "award"
    several: ClassVar[bool] = True

    skill: Name = ""
    amount: Number | None = None
    session: Annotated[Count | None, Flag("The earlier session that a late award is for.", "N")] = None
    frequency: Annotated[Count | None, Flag("How often the skill was used, 0 to 3.", "N")] = None
    relevance: Annotated[Count | None, Flag("How much it mattered, 0 to 3.", "N")] = None
    roleplay: Annotated[Count | None, Flag("How well it was played, 0 to 3.", "N")] = None
    highlight: Annotated[bool, Flag("It was the highlight of the game.")] = False

    def needs_gm(self) -> str:
        return "award experience"

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        if not self.skill:
            raise Refusal("An award goes on a skill.", f"Name it: {command('award', character.name, 'SKILL', 'EP')}")
        skill = named(rules, character.sheet, self.skill)
        amount, most, now = self.worth(rules), rules.advancement.largest_award, world.table.session
        if not 1 <= amount <= most:
            raise Refusal(f"An award is 1 to {most} EP, not {amount}.", "Give a number in that range.")
        if self.session is not None and self.session > now:
            raise Refusal(f"Session {self.session} has not happened; the last is {now}.", "Leave out --session.")
        return replace(self, skill=skill, amount=amount, session=now if self.session is None else self.session)

    def worth(self, rules: Rules) -> int:
        if self.frequency is None and self.relevance is None and self.roleplay is None and not self.highlight:
            if self.amount is None:
                raise Refusal("The award has no size.", "Give the EP, or --frequency, --relevance and --roleplay.")
            return self.amount
        factors = [self.frequency or 0, self.relevance or 0, self.roleplay or 0]
        if max(factors) > (most := rules.advancement.largest_factor):
            raise Refusal(f"Each factor is 0 to {most}, not {max(factors)}.", "Give a number in that range.")
        total = sum(factors) + self.highlight * rules.advancement.highlight
        if self.amount not in (None, total):
            raise Refusal(f"The factors add up to {total}, not {self.amount}.", "Give the EP or the factors alone.")
        return total

    def cells(self, id: str) -> tuple[str, ...]:
        return (*self.who, *[f"{TALLY}{who}:{self.session}" for who in self.who])

    def evolve(self, cell: str, value: Any, rules: Rules, event: LoggedEvent) -> Any:
        if cell in self.who:
            return self.change(rules, value or evolved(cell, value))
        tally: dict[str, int] = value or {}
        given, cap = tally.get(self.skill, 0), rules.advancement.session_cap
        if given + (self.amount or 0) > cap:
            when = f"session {self.session}" if self.session else "the time before any session"
            raise Refusal(
                f"{self.who[cell.split(':')[1]]}'s {self.skill} already has {given} EP for "
                f"{when}, and the cap is {cap}.",
                f"Award at most {cap - given}." if given < cap else "For more, start the next: rollbook session start",
            )
        return tally | {self.skill: given + (self.amount or 0)}

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        group = home(rules, hero.sheet, self.skill)
        if group is None:
            raise Refusal(f"{self.skill} is not a skill of {hero.name}'s.", "EP go on single skills, not on groups.")
        held = hero.earned.get(group, {})
        return replace(
            hero, earned=hero.earned | {group: held | {self.skill: held.get(self.skill, 0) + (self.amount or 0)}}
        )

    def skills_named(self) -> Iterable[str]:
        return (self.skill,)

    def experience(self) -> tuple[str, int, int | None]:
        return self.skill, self.amount or 0, self.session

    def describe(self) -> str:
        factors = {"frequency": self.frequency, "relevance": self.relevance, "role-play": self.roleplay}
        parts = [f"{name} {value}" for name, value in factors.items() if value] + ["highlight"] * self.highlight
        return f"{self.name}: {self.amount} EP in {self.skill}" + (f" ({', '.join(parts)})" if parts else "")


def next_step(rules: Rules, hero: Hero, group: str) -> tuple[int, bool]:
    """The EP that a group's next step needs, and whether that step raises the group itself."""
    taken, steps = hero.sheet.steps.get(group, 0), rules.advancement.skill_steps
    return (steps[taken], False) if taken < len(steps) else (rules.advancement.group_step, True)


class Train(CharacterChange, frozen=True, kw_only=True):
    """`step` is the EP that it needed. `dropped` is the surplus that a group's step wiped out."""

    type: ClassVar[str] = "train"

    target: Name
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT")] = ""
    group: Annotated[Name, Flag("The group of a new skill, or `background`.", "G")] = ""
    step: Count = 0
    dropped: Count = 0

    def complete(self, world: World, character: Hero) -> Self:
        rules: Rules = world.rules
        sheet = character.sheet
        if not self.teacher.strip():
            raise Unanswered("Training needs a teacher.", "Name one: --teacher Hakon", "Teacher", Input("teacher"))
        known = skills(rules, sheet)
        if self.group:
            target = names.same(self.target, known) or names.new_name(self.target, "skill")
        else:
            target = named(rules, sheet, self.target, NEW_SKILL)
        group = target if is_group(rules, sheet, target) else home(rules, sheet, target)
        if self.group and self.group != group:
            wanted = names.match(self.group, {*rules.groups, *sheet.groups, BACKGROUND}, "group")
            if group not in (None, wanted):
                raise Refusal(f"{target} belongs to {group}.", "Leave out --group.")
            group = target if wanted == BACKGROUND else wanted
        assert group is not None
        step, whole = next_step(rules, character, group)
        surplus = max(0, experience(character, group) - step) if whole and not rules.advancement.keep_surplus else 0
        return replace(self, target=target, group=group, step=step, dropped=limits.bounded(surplus, "The surplus"))

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        sheet, group = hero.sheet, self.group
        (step, whole), held = next_step(rules, hero, group), experience(hero, group)
        if step != self.step:
            raise Refusal(f"This was {group}'s step at {self.step} EP, and the next one due is at {step}.")
        if held < step:
            raise Refusal(
                f"{hero.name} has {held} EP in {group}, and its next step needs {step}.",
                f"{step - held} more to earn. See: {command('progress', hero.name)}",
            )
        if whole:
            if self.target != group:
                cure = f"Train the group: {command('train', hero.name, group, '--teacher', self.teacher)}"
                raise Refusal(f"At {step} EP it is {group} itself that rises.", cure)
            kept = {group: held - step} if rules.advancement.keep_surplus else {}
            sheet = replace(with_group_bonus(sheet, group, 1), steps=sheet.steps | {group: 0})
            return replace(hero, sheet=sheet, earned=hero.earned | {group: kept})
        if is_group(rules, sheet, self.target):
            cause = f"At {step} EP a skill rises. {group} itself does at {rules.advancement.group_step}."
            raise Refusal(
                cause, f"Name one of its skills: {command('train', hero.name, 'SKILL', '--teacher', self.teacher)}"
            )
        sheet = with_ranks(sheet, self.target, Skill(group), 1)
        return replace(hero, sheet=replace(sheet, steps=sheet.steps | {group: sheet.steps.get(group, 0) + 1}))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        dropped = f", dropping {self.dropped} surplus EP" if self.dropped else ""
        return f"{self.name} trained {self.target} under {self.teacher} at {self.step} EP{dropped}"


def progress(rules: Rules, hero: Hero) -> Iterator[Prospect]:
    for group in dict.fromkeys((*hero.sheet.groups, *hero.earned)):
        (step, whole), held = next_step(rules, hero, group), experience(hero, group)
        prize = "+1 to the group" if whole else "+1 to a skill"
        if held < step:
            yield Prospect(group, f"{step - held} EP short of {prize}", False, held, step)
        else:
            typed = action("train", hero.name, group if whole else "SKILL", Input("teacher"), "NAME")
            yield Prospect(group, f"ready for {prize}", True, held, step, typed)


def suggest(rules: Rules, hero: Hero, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    """Frequency comes from the count of rolls, and one success earns relevance 1. The rest is the GM's."""
    rule = rules.advancement
    for usage in used:
        frequency = min(sum(usage.rolls >= least for least in FREQUENT), rule.largest_factor)
        relevance = min(usage.successes, 1, rule.largest_factor)
        if usage.awarded or not hero.finished or home(rules, hero.sheet, usage.skill) is None:
            yield usage, None
        else:
            factors = (Input("frequency"), frequency, Input("relevance"), relevance, Input("roleplay"), 0)
            yield usage, action("award", hero.name, usage.skill, *factors)
