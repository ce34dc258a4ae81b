"""The FANGS check: specials, criticals and fumbles, movement, contests and races."""

from collections.abc import Iterable, Iterator
from itertools import permutations
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import evaluate
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import character_in_cell
from ledger.events.checks import condition_mods
from ledger.events.counters import LEAD, moved, reading
from ledger.events.rolls import Changed, Mod, Outcome, Side
from ledger.facts import LoggedEvent
from ledger.limits import Count, Name
from ledger.refusal import Input, Message, Refusal, leave_out
from ledger.systems.fangs.pack import DIE, Rules
from ledger.systems.fangs.sheet import (
    FangsCharacter,
    characteristics_of,
    find_name,
    match_skill,
    rating,
    rollable_names,
)
from ledger.systems.protocol import Flag

# The effect of a roll that covers ground.
PACES = "paces"

_WHILE_FLAG = Flag("Fight while climbing, swimming, riding or in free fall.", "SKILL", ("while",), for_attacks=True)
_JUMP_INPUTS = (Input("gap"), ", ", Input("standing"), " or ", Input("fall"))


def _roll_and_grade(rules: Rules, skill: int, bonus: int, dice: Dice, try_critical: bool) -> tuple[int, str]:
    """The total and the result. Criticals and fumbles depend on `skill` alone, without the modifiers in `bonus`."""
    target = rules.check.target
    if skill >= rules.check.expert:
        lowest_special, highest_fumble = DIE - 1, 1
    else:
        lowest_special, highest_fumble = DIE, 2
    first = dice.roll(DIE)
    total = first + skill + bonus
    if first >= lowest_special and total >= target:
        if try_critical:
            second = dice.roll(DIE)
            if second + skill >= target or first == second == DIE:
                return total, "critical"
        return total, "special"
    # Two 20s succeed, however far short the total falls.
    if first == DIE and dice.roll(DIE) == DIE:
        return total, "success"
    if first <= highest_fumble:
        second = dice.roll(DIE)
        if second + skill < target or first == second == 1:
            return total, "fumble"
    return total, "success" if total >= target else "failure"


def _outcome(rules: Rules, dice: Dice, total: int, result: str) -> Outcome:
    target = rules.check.target
    return Outcome(*dice.take(), total, target, total - target, result, result not in ("failure", "fumble"))


class Graded(checks.Check, frozen=True, kw_only=True):
    """The dice that a check and a race share."""

    no_critical: Annotated[bool, Flag("Waive the second die after a special.", for_attacks=True)] = False

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total, result = _roll_and_grade(rules, side.value, bonus, dice, not self.no_critical)
        return _outcome(rules, dice, total, result)

    def dice_text(self, index: int) -> str:
        first, *second = self.rolled[index].own_dice()
        return f"[{first}, then {second[0]}]" if second else f"[{first}]"


class Check(Graded, frozen=True, kw_only=True):
    gap: Annotated[Count | None, Flag("The width of a Jump.", "PACES")] = None
    standing: Annotated[bool, Flag("The Jump is standing or vertical.")] = False
    fall: Annotated[Count | None, Flag("Falling damage that a Jump may soften.", "DAMAGE")] = None
    moving: Annotated[Name, _WHILE_FLAG] = ""
    armour: Annotated[Count, Flag("Armour to shed while swimming.", "N", ("armour", "armor"))] = 0
    take: Annotated[Count | None, Flag("Take 10 or 20 in place of the die.", "10|20")] = None

    def side_for(self, rules: Rules, character: FangsCharacter, skill: str, against: Side | None) -> Side:
        skill = match_skill(rules, character, skill)
        value = rating(rules, character.sheet, skill)
        mods = condition_mods(character, skill)
        basis = ""
        if self.vs or (against and not against.rolls):
            mods += (self._resistance_mod(rules, skill, value, against),)
        if self.gap is not None or self.standing or self.fall is not None:
            jump_mods, basis = self._jump_terms(rules, character, skill)
            mods += jump_mods
        if self.armour:
            _require_goes_with((Input("armour"),), rules.movement.swim, skill)
            mods += (Mod(-self.armour, "armour"),)
        if self.moving:
            movement = self._movement_skill(rules, character)
            limit = rating(rules, character.sheet, movement)
            if limit < value:
                basis = f"{skill} {value} is held to {movement} {limit}"
                value = limit
        if self.take is not None:
            self._require_may_take(rules, skill)
        measures = PACES if skill == rules.movement.run else ""
        return Side(character.id, character.name, skill, value, mods, rules.check.target, basis, measures=measures)

    def with_skill(self, skill: str) -> Self:
        """The check with another skill, and without the options that only Jump or Swim can take."""
        return replace(super().with_skill(skill), gap=None, standing=False, fall=None, armour=0)

    def _resistance_mod(self, rules: Rules, skill: str, value: int, against: Side | None) -> Mod:
        """A characteristic that is set against a number, or another characteristic, adds the difference."""
        if skill not in rules.characteristics:
            raise Refusal(
                f"{skill} is a skill, and only a characteristic is set against a number or a characteristic.",
                ("Use ", Input("mod"), " for a harder task, or ", Input("vs"), " NAME:SKILL for an opponent."),
            )
        passive = limits.whole_number(self.vs, (Input("vs"),)) if against is None else against.resistance()
        return Mod(value - passive, f"against {passive}")

    def _jump_terms(self, rules: Rules, character: FangsCharacter, skill: str) -> tuple[tuple[Mod, ...], str]:
        """The penalty for each pace of the gap that the character cannot clear, and the reason to show."""
        _require_goes_with(_JUMP_INPUTS, rules.movement.jump, skill)
        if self.gap is None:
            if self.standing:
                cause = (Input("standing"), " halves the distance for a ", Input("gap"), ".")
                raise Refusal(cause, ("Add ", Input("gap"), " PACES."))
            return (), ""
        clears = max(0, evaluate(rules.movement.jump_distance, characteristics_of(rules, character.sheet)))
        if self.standing:
            clears = -(-clears // rules.movement.standing_share)  # Rounded up.
        if self.gap <= clears:
            return (), f"clears {clears} paces, so no roll is needed unless surprised"
        return (Mod(clears - self.gap, "gap"),), f"clears {clears} paces of {self.gap}"

    def _movement_skill(self, rules: Rules, character: FangsCharacter) -> str:
        """The skill that `moving` names. A substitute, such as another mount, counts as the skill of its slot."""
        known = rollable_names(rules, character.sheet)
        name = find_name(rules, self.moving, known) or names.match(self.moving, known, "skill")
        skill = character.sheet.skills.get(name)
        counts_as = skill.slot if skill and skill.slot else name
        if counts_as not in rules.movement.fight_while:
            cure = f"Use {names.listed(rules.movement.fight_while, 'or')}."
            raise Refusal(f"{name} is not a way of moving that limits a fight.", cure)
        return name

    def _require_may_take(self, rules: Rules, skill: str) -> None:
        allowed = [number for number in rules.check.takes if number not in rules.check.never_take.get(skill, ())]
        if self.take not in allowed:
            cure = f"Take {names.listed(map(str, allowed), 'or')}, or roll." if allowed else "It is always rolled."
            raise Refusal(f"{skill} cannot take {self.take}.", cure)

    def opposition(self, rules: Rules, character: FangsCharacter, skill: str) -> Side:
        """An opponent rolls a skill, but resists with a characteristic without rolling."""
        skill = match_skill(rules, character, skill)
        value = rating(rules, character.sheet, skill)
        mods = condition_mods(character, skill)
        if skill in rules.characteristics:
            return Side(character.id, character.name, skill, value, mods)
        return Side(character.id, character.name, skill, value, mods, rules.check.target, rolls=True)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        # Only an opponent's side has `rolls` set, and taking, falling and running are the actor's alone.
        if side.rolls:
            return super().throw(rules, side, bonus, dice)
        if self.take is None:
            outcome = super().throw(rules, side, bonus, dice)
        else:
            total = self.take + side.value + bonus
            outcome = _outcome(rules, dice, total, "success" if total >= rules.check.target else "failure")
        if self.fall is None and side.measures != PACES:
            return outcome
        made_by = max(0, outcome.total - rules.check.target + 1) if outcome.success else 0
        if self.fall is not None:
            return replace(outcome, effects={"damage": max(0, self.fall - made_by)})
        paces = -(-made_by // rules.movement.points_a_pace)  # Rounded up.
        return replace(outcome, effects={PACES: paces})

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        """The actor wins only with a success, and only if the other failed or has a lower total."""
        return replace(mine, success=bool(mine.success and (not theirs.success or mine.total > theirs.total)))

    def dice_text(self, index: int) -> str:
        return super().dice_text(index) if self.rolled[index].own_dice() else f"take {self.take}"

    def aftermath(self, rules: Rules, changed: Changed) -> Iterable[str]:
        movement = names.same(self.moving, rules.reminders) or ""
        used = dict.fromkeys([*(side.skill for side in self.sides), movement])
        return [f"{skill}: {rules.reminders[skill]}" for skill in used if skill in rules.reminders]


def _require_goes_with(inputs: Message, their_skill: str, rolled_skill: str) -> None:
    """Refuse inputs that belong to one skill on a roll of another."""
    if rolled_skill != their_skill:
        cause = (*inputs, f" goes with {their_skill}, not {rolled_skill}.")
        raise Refusal(cause, ("Leave it out, or use ", Input("mod"), "."))


class Race(Graded, frozen=True, kw_only=True):
    """One round of a race or pursuit, which moves each runner's lead."""

    type: ClassVar[str] = "race"

    def side_for(self, rules: Rules, character: FangsCharacter, skill: str, against: Side | None) -> Side:
        if self.vs:
            raise Refusal("A race has no difficulty.", leave_out("vs"))
        skill = match_skill(rules, character, skill or rules.movement.run)
        value = rating(rules, character.sheet, skill)
        return Side(character.id, character.name, skill, value, condition_mods(character, skill), rules.check.target)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        outcome = super().throw(rules, side, bonus, dice)
        return replace(outcome, effects={PACES: rules.movement.race[outcome.result]})

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.actors())

    def evolve(self, cell: str, value: FangsCharacter | None, rules: Rules, event: LoggedEvent) -> FangsCharacter:
        runner = character_in_cell(cell, value)
        outcome = self.rolled[tuple(self.actors()).index(cell)]
        return moved(rules, runner, LEAD, outcome.effects[PACES])

    def aftermath(self, rules: Rules, changed: Changed) -> Iterator[str]:
        """To overtake is to go from behind to in front."""
        leads = [(new.name, reading(rules, old or new, LEAD), reading(rules, new, LEAD)) for old, new in changed]
        passed: dict[str, list[str]] = {}
        for (name, was, now), (other, other_was, other_now) in permutations(leads, 2):
            if was < other_was and now > other_now:
                passed.setdefault(name, []).append(other)
        return (f"{name} overtakes {names.listed(others)}." for name, others in passed.items())
