"""The FANGS check: specials, criticals and fumbles, movement, and contests."""

from collections.abc import Iterable
from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import evaluate
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import evolved
from ledger.events.checks import condition_mods
from ledger.events.counters import moved
from ledger.events.rolls import Mod, Outcome, Side
from ledger.facts import LoggedEvent
from ledger.limits import Count, Name
from ledger.refusal import Refusal
from ledger.systems.fangs.pack import DIE, Rules
from ledger.systems.fangs.sheet import Hero, named, rating, variables
from ledger.systems.protocol import Flag

LEAD = "lead"
PACES = "paces"


def grade(rules: Rules, skill: int, bonus: int, dice: Dice, confirm: bool = True) -> tuple[int, str]:
    """The total and the result. `skill` is unmodified, and only it decides criticals and fumbles."""
    target, expert = rules.check.target, skill >= rules.check.expert
    first = dice.roll(DIE)
    total = first + skill + bonus
    result = "success" if total >= target else "failure"
    if first >= DIE - expert and total >= target:
        second = dice.roll(DIE) if confirm else None
        critical = second is not None and (second + skill >= target or first == second == DIE)
        return total, "critical" if critical else "special"
    if first == DIE and dice.roll(DIE) == DIE:
        return total, "success"
    if first <= 2 - expert:
        second = dice.roll(DIE)
        if second + skill < target or first == second == 1:
            return total, "fumble"
    return total, result


class Graded(checks.Check, frozen=True, kw_only=True):
    no_critical: Annotated[bool, Flag("Waive the second die after a special.")] = False

    def outcome(self, rules: Rules, dice: Dice, total: int, result: str) -> Outcome:
        target = rules.check.target
        return Outcome(*dice.take(), total, target, total - target, result, result not in ("failure", "fumble"))

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        return self.outcome(rules, dice, *grade(rules, side.value, bonus, dice, not self.no_critical))

    def dice_text(self, index: int) -> str:
        first, *second = self.rolled[index].dice
        return f"[{first}, then {second[0]}]" if second else f"[{first}]"


class Check(Graded, frozen=True, kw_only=True):
    gap: Annotated[Count | None, Flag("The width of a Jump.", "PACES")] = None
    standing: Annotated[bool, Flag("The Jump is standing or vertical.")] = False
    fall: Annotated[Count | None, Flag("Falling damage that a Jump may soften.", "DAMAGE")] = None
    moving: Annotated[Name, Flag("Fight while climbing, swimming, riding or in free fall.", "SKILL", ("while",))] = ""
    armour: Annotated[Count, Flag("Armour to shed while swimming.", "N", ("armour", "armor"))] = 0
    take: Annotated[Count | None, Flag("Take 10 or 20 in place of the die.", "10|20")] = None

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        skill = named(rules, hero, skill)
        value, mods, basis = rating(rules, hero.sheet, skill), condition_mods(hero, skill), ""
        if self.vs or (against and not against.rolls):
            mods += (self.advantage(rules, skill, value, against),)
        if self.gap is not None or self.standing or self.fall is not None:
            extra, basis = self.jump(rules, hero, skill)
            mods += extra
        if self.armour:
            _require(skill, rules.movement.swim, "--armour")
            mods += (Mod(-self.armour, "armour"),)
        if self.moving:
            limit = self.movement(rules, hero)
            if (lower := rating(rules, hero.sheet, limit)) < value:
                value, basis = lower, f"{skill} {value} is held to {limit} {lower}"
        if self.take is not None:
            self.require_takeable(rules, skill)
        measures = PACES if skill == rules.movement.run else ""
        return Side(hero.id, hero.name, skill, value, mods, rules.check.target, basis, measures=measures)

    def with_skill(self, skill: str) -> Self:
        """The options that belong to one skill go with it."""
        return replace(super().with_skill(skill), gap=None, standing=False, fall=None, armour=0)

    def advantage(self, rules: Rules, skill: str, value: int, against: Side | None) -> Mod:
        if skill not in rules.characteristics:
            raise Refusal(
                f"{skill} is a skill, and only a characteristic is set against a number or a characteristic.",
                "Use --mod for a harder task, or --vs NAME:SKILL for an opponent.",
            )
        passive = limits.whole_number(self.vs, "--vs") if against is None else against.resistance()
        return Mod(value - passive, f"against {passive}")

    def jump(self, rules: Rules, hero: Hero, skill: str) -> tuple[tuple[Mod, ...], str]:
        _require(skill, rules.movement.jump, "--gap, --standing or --fall")
        if self.gap is None:
            if self.standing:
                raise Refusal("--standing halves the distance for a --gap.", "Add --gap PACES.")
            return (), ""
        clear = evaluate(rules.movement.jump_distance, variables(rules, hero.sheet))
        clear = max(0, -(-clear // rules.movement.standing_share) if self.standing else clear)
        if self.gap <= clear:
            return (), f"clears {clear} paces, so no roll is needed unless surprised"
        return (Mod(clear - self.gap, "gap"),), f"clears {clear} paces of {self.gap}"

    def movement(self, rules: Rules, hero: Hero) -> str:
        skill = named(rules, hero, self.moving)
        held = hero.sheet.skills.get(skill)
        if ((held and held.slot) or skill) not in rules.movement.fight_while:
            cure = f"Use {names.listed(rules.movement.fight_while, 'or')}."
            raise Refusal(f"{skill} is not a way of moving that limits a fight.", cure)
        return skill

    def require_takeable(self, rules: Rules, skill: str) -> None:
        allowed = [one for one in rules.check.takes if one not in rules.check.never_take.get(skill, ())]
        if self.take not in allowed:
            cure = f"Take {names.listed(map(str, allowed), 'or')}, or roll." if allowed else "It is always rolled."
            raise Refusal(f"{skill} cannot take {self.take}.", cure)

    def opposition(self, rules: Rules, hero: Hero, skill: str) -> Side:
        skill = named(rules, hero, skill)
        value, mods = rating(rules, hero.sheet, skill), condition_mods(hero, skill)
        if skill in rules.characteristics:
            return Side(hero.id, hero.name, skill, value, mods)
        return Side(hero.id, hero.name, skill, value, mods, rules.check.target, rolls=True)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        if side.rolls:
            return super().throw(rules, side, bonus, dice)
        if self.take is None:
            outcome = super().throw(rules, side, bonus, dice)
        else:
            total = self.take + side.value + bonus
            outcome = self.outcome(rules, dice, total, "success" if total >= rules.check.target else "failure")
        made_by = max(0, outcome.total - rules.check.target + 1) if outcome.success else 0
        if self.fall is not None:
            return replace(outcome, effects={"damage": max(0, self.fall - made_by)})
        if side.measures == PACES:
            return replace(outcome, effects={PACES: -(-made_by // rules.movement.points_a_pace)})
        return outcome

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        """The actor wins only with a success, and only if the other failed or has a lower total."""
        return replace(mine, success=bool(mine.success and (not theirs.success or mine.total > theirs.total)))

    def dice_text(self, index: int) -> str:
        return super().dice_text(index) if self.rolled[index].dice else f"take {self.take}"

    def remarks(self, rules: Rules) -> Iterable[str]:
        used = dict.fromkeys([side.skill for side in self.sides] + [names.same(self.moving, rules.reminders) or ""])
        return [f"{skill}: {rules.reminders[skill]}" for skill in used if skill in rules.reminders]


def _require(skill: str, wanted: str, option: str) -> None:
    if skill != wanted:
        raise Refusal(f"{option} goes with {wanted}, not {skill}.", "Leave it out, or use --mod.")


class Race(Graded, frozen=True, kw_only=True):
    """One round of a race or pursuit, which moves each runner's lead."""

    type: ClassVar[str] = "race"

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        if self.vs:
            raise Refusal("A race has no difficulty.", "Leave out --vs.")
        skill = named(rules, hero, skill or rules.movement.run)
        value = rating(rules, hero.sheet, skill)
        return Side(hero.id, hero.name, skill, value, condition_mods(hero, skill), rules.check.target)

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        outcome = super().throw(rules, side, bonus, dice)
        return replace(outcome, effects={PACES: rules.movement.race[outcome.result]})

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.actors())

    def evolve(self, cell: str, value: Any, rules: Rules, event: LoggedEvent) -> Hero:
        return moved(rules, evolved(cell, value), LEAD, self.rolled[self.cells("").index(cell)].effects[PACES])
