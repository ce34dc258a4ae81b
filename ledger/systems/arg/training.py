"""Training, in steps that a group's EP open: first for single skills, and last for the group itself."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import CharacterChange, require_finished
from ledger.facts import World
from ledger.limits import Count, Name
from ledger.refusal import Input, Refusal, Unanswered, action, leave_out
from ledger.systems.arg.pack import BACKGROUND, Rules
from ledger.systems.arg.sheet import (
    ArgCharacter,
    Sheet,
    Skill,
    existing_or_new_skill,
    group_ep,
    group_of,
    is_group,
    match_skill,
    require_free_skill_name,
    rollable_names,
    with_group_bonus,
    with_ranks,
)
from ledger.systems.arg.spending import match_group
from ledger.systems.protocol import Flag, Prospect

_NEW_SKILL_CURE = (
    *("A weapon goes under its class, with ", Input("weapon-of"), " CLASS. "),
    *("Any other skill that no list has takes ", Input("group"), " GROUP, or ", Input("group"), " background."),
)


def _next_step(rules: Rules, sheet: Sheet, group: str) -> tuple[int, bool]:
    """The EP that a group's next step needs, and whether that step raises the group itself."""
    taken = sheet.steps.get(group, 0)
    if taken < len(rules.advancement.skill_steps):
        return rules.advancement.skill_steps[taken], False
    return rules.advancement.group_step, True


class Train(CharacterChange, frozen=True, kw_only=True):
    """Takes a group's next step, which raises `target` by 1."""

    type: ClassVar[str] = "train"

    target: Name
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT", in_every_system=True)] = ""
    group: Annotated[Name, Flag("The group of a new skill, or `background`.", "G")] = ""
    weapon_of: Annotated[Name, Flag("The weapon class that a new weapon belongs to.", "CLASS")] = ""
    # The EP that the step needed.
    step: Count = 0
    # The surplus EP that were lost when the group itself rose.
    dropped: Count = 0

    def format_needed(self) -> int:
        return 2 if self.weapon_of else 1

    def complete(self, world: World, character: ArgCharacter) -> Self:
        rules: Rules = world.rules
        if not self.teacher.strip():
            cure = ("Name one: ", Input("teacher"), " Hakon")
            raise Unanswered("Training needs a teacher.", cure, "Teacher", Input("teacher"))
        weapon_of = names.match(self.weapon_of, rules.weapons.classes, "weapon class") if self.weapon_of else ""
        if weapon_of:
            target, group = self._weapon_and_group(rules, character.sheet, weapon_of)
        else:
            target, group = self._target_and_group(rules, character.sheet)
        # Only a request has no step yet.
        if not self.step and target not in rollable_names(rules, character.sheet):
            require_free_skill_name(rules, target)
        step, raises_group = _next_step(rules, character.sheet, group)
        dropped = 0
        if raises_group and not rules.advancement.keep_surplus:
            dropped = limits.bounded(max(0, group_ep(character, group) - step), "The surplus")
        return replace(self, target=target, group=group, weapon_of=weapon_of, step=step, dropped=dropped)

    def _weapon_and_group(self, rules: Rules, sheet: Sheet, weapon_class: str) -> tuple[str, str]:
        """A single weapon, and the group of its class."""
        target, group = existing_or_new_skill(rules, sheet, self.target), group_of(rules, sheet, weapon_class) or ""
        if self.group not in ("", group):
            raise Refusal("A weapon takes its class's group.", leave_out("group"))
        is_in_class = target in sheet.skills and sheet.skills[target].weapon_of == weapon_class
        if target in rollable_names(rules, sheet) and not is_in_class:
            raise Refusal(f"{target} is already on the lists.", leave_out("weapon-of"))
        return target, group

    def _target_and_group(self, rules: Rules, sheet: Sheet) -> tuple[str, str]:
        """What is trained, and the group whose EP open the step."""
        if self.group:
            target = existing_or_new_skill(rules, sheet, self.target)
        else:
            target = match_skill(rules, sheet, self.target, _NEW_SKILL_CURE)
        group = target if is_group(rules, sheet, target) else group_of(rules, sheet, target)
        if self.group and self.group != group:
            asked_group = match_group(rules, sheet, self.group)
            if group not in (None, asked_group):
                raise Refusal(f"{target} belongs to {group}.", leave_out("group"))
            group = target if asked_group == BACKGROUND else asked_group
        assert group is not None
        return target, group

    def change(self, rules: Rules, character: ArgCharacter) -> ArgCharacter:
        require_finished(character)
        step, raises_group = _next_step(rules, character.sheet, self.group)
        if step != self.step:
            raise Refusal(f"This was {self.group}'s step at {self.step} EP, and the next one due is at {step}.")
        ep = group_ep(character, self.group)
        if ep < step:
            raise Refusal(
                f"{character.name} has {ep} EP in {self.group}, and its next step needs {step}.",
                (f"{step - ep} more to earn. See: ", action("progress", character.name)),
            )
        if raises_group:
            return self._raise_group(rules, character, surplus=ep - step)
        return self._raise_skill(rules, character)

    def _raise_group(self, rules: Rules, character: ArgCharacter, surplus: int) -> ArgCharacter:
        """The last step, after which the group's steps and its EP start again."""
        sheet, group = character.sheet, self.group
        if self.target != group:
            cure = ("Train the group: ", action("train", character.name, group, Input("teacher"), self.teacher))
            raise Refusal(f"At {self.step} EP it is {group} itself that rises.", cure)
        kept = {group: surplus} if rules.advancement.keep_surplus else {}
        sheet = replace(with_group_bonus(sheet, group, 1), steps=sheet.steps | {group: 0})
        return replace(character, sheet=sheet, earned=character.earned | {group: kept})

    def _raise_skill(self, rules: Rules, character: ArgCharacter) -> ArgCharacter:
        sheet, group = character.sheet, self.group
        if is_group(rules, sheet, self.target):
            raise Refusal(
                f"At {self.step} EP a skill rises. {group} itself does at {rules.advancement.group_step}.",
                ("Name one of its skills: ", action("train", character.name, "SKILL", Input("teacher"), self.teacher)),
            )
        sheet = with_ranks(sheet, self.target, Skill(group, weapon_of=self.weapon_of), 1)
        return replace(character, sheet=replace(sheet, steps=sheet.steps | {group: sheet.steps.get(group, 0) + 1}))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        dropped = f", dropping {self.dropped} surplus EP" if self.dropped else ""
        return f"{self.name} trained {self.target} under {self.teacher} at {self.step} EP{dropped}"


def progress(rules: Rules, character: ArgCharacter) -> Iterator[Prospect]:
    """How near each group is to its next step."""
    for group in dict.fromkeys((*character.sheet.groups, *character.earned)):
        step, raises_group = _next_step(rules, character.sheet, group)
        ep = group_ep(character, group)
        prize = "+1 to the group" if raises_group else "+1 to a skill"
        if ep < step:
            yield Prospect(group, f"{step - ep} EP short of {prize}", have=ep, need=step)
        else:
            train = action("train", character.name, group if raises_group else "SKILL", Input("teacher"), "NAME")
            yield Prospect(group, f"ready for {prize}", ready=True, have=ep, need=step, action=train)
