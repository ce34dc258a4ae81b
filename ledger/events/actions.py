"""Doing an action that the pack defines, such as a rest."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.dice.comparisons import names_in_test, parse_test
from ledger.dice.rewriting import with_numbers, without_empty_pools
from ledger.dice.sources import Dice
from ledger.events.action_steps import adjustment_of, effects_of, run_steps, with_effects
from ledger.events.changes import character_in_cell, names_by_id, person_in_play
from ledger.events.checks import Check, remarks_on
from ledger.events.counters import numbers_named
from ledger.events.registry import event_class
from ledger.events.rolls import AnyMod, Mod, Outcome, Roll, RollPart, Side, faces_text
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Name, Number, Positive
from ledger.packs.actions import FROM_CHECK, FROM_ROLL, IT, MARKED, MOD, VALUE, ActionRule, N
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action, leave_out
from ledger.state import Character
from ledger.systems.protocol import skill_named


class Doer(RollPart, frozen=True):
    """All that the action reads of one character."""

    skill: Name = ""
    # The numbers that its formulas use, by their folded names.
    numbers: dict[Name, Number] = {}
    # The dice of each step, if any step has some.
    rolls: tuple[str, ...] = ()
    # Their side of its check, if it has one.
    side: Side | None = None


def numbers_for(rules: Pack, character: Character[Any], wanted: Iterable[str], skill: str) -> dict[str, int]:
    """The character's number for each folded name that an action's formulas use, or 0 if they lack it.

    Names that come from the request or the dice are left out. `value` and `marked` are those of `skill`.
    """
    wanted = [name for name in wanted if name not in (N, MOD, *FROM_ROLL, *FROM_CHECK)]
    found = numbers_named(rules, character, wanted)
    for name in wanted:
        if name == MARKED:
            found[name] = int(skill in character.marks)
        elif name == VALUE or name not in found:
            number = adjustment_of(rules, character, skill if name == VALUE else name)
            found[name] = number.value(rules, character) if number else 0
    return found


def require_needs(rules: Pack, name: str, character: Character[Any], skill: str = "", n: int = 1) -> None:
    """Refuse a character who does not pass an action's test, and say which of their numbers it is about."""
    needs = rules.actions[name].needs
    if needs is None:
        return
    numbers = numbers_for(rules, character, map(names.fold, names_in_test(needs)), skill) | {N: n, MOD: 0}
    if rules.passes(needs, numbers):
        return
    rule, cause = rules.actions[name], f"{character.name} cannot do '{name}'"
    cure = ("See where they stand: ", action("sheet", character.name))
    if rule.otherwise:
        raise Refusal(f"{cause}: {rule.otherwise}.", cure)
    first_alternative, *_ = parse_test(needs)
    unmet = next(one for one in first_alternative if not one.holds(lambda formula: rules.value_of(formula, numbers)))
    test = f"{unmet.left} {unmet.sign} {unmet.right}"
    spelled = {used: skill if used.lower() == VALUE else used.replace("_", " ") for used in names_in_test(test)}
    has = names.listed(f"{word} is {numbers[names.fold(used)]}" for used, word in spelled.items())
    raise Refusal(f"{cause}: it needs {test.replace('_', ' ')}, and {has}.", cure)


@shared_event
class Do(Roll, frozen=True, kw_only=True):
    """Characters do one of the pack's actions.

    Each of `who` has a hand, even if it has no dice, because the changes to them are logged as that hand's effects.
    """

    type: ClassVar[str] = "do"

    who: dict[str, Name]
    action: Name
    # The skill, the number and the modifiers, for an action that takes them.
    skill: Name = ""
    n: Positive | None = None
    mods: tuple[Mod, ...] = ()
    # The rest are derived. `system` says whose check it is, if there is one, and `bonus` is the action's own modifier.
    doers: tuple[Doer, ...] = ()
    system: Name = ""
    bonus: Number = 0

    def format_needed(self) -> int:
        return 2

    def is_roll(self) -> bool:
        return any(doer.side or doer.rolls for doer in self.doers)

    def was_rolled(self, index: int) -> bool:
        return bool(self.rolled[index].dice)

    def actors(self) -> dict[str, str]:
        return self.who

    def decide(self, world: World) -> Self:
        rules: Pack = world.rules
        cure = () if rules.actions else "These rules have none. A pack defines them under [actions]."
        name = names.match_loosely(self.action, rules.actions, "action", cure)
        rule = rules.actions[name]
        self._require_inputs(name, rule)
        request = replace(self, who=names_by_id(world, self.who), action=name, bonus=rule.bonus)
        request = replace(request, system=rules.system if rule.check else "")
        return replace(request, doers=tuple(request._doer(world, rule, who) for who in self.who))

    def _require_inputs(self, name: str, rule: ActionRule) -> None:
        if rule.takes_skill() and not self.skill:
            raise Refusal(f"'{name}' takes a skill.", ("Add it: ", action("do", "NAME", name, "SKILL")))
        if self.skill and not rule.takes_skill():
            raise Refusal(f"'{name}' takes no skill, so '{self.skill}' does not belong.", "Leave it out.")
        if self.n is not None and N not in rule.names_used:
            raise Refusal(f"'{name}' takes no number.", "Leave it out.")
        if self.mods and not (rule.check or MOD in rule.names_used):
            raise Refusal(f"'{name}' takes no modifier.", leave_out("mod"))

    def _doer(self, world: World, rule: ActionRule, who: str) -> Doer:
        rules, character = world.rules, person_in_play(world, who)
        skill = skill_named(rules, character, self.skill) if self.skill else ""
        if rule.changes_skill() and not rules.can_change(skill):
            raise Refusal(
                f"'{self.action}' cannot be done with {skill}.", "Name a skill or an attribute that is bought."
            )
        require_needs(rules, self.action, character, skill, self.n or 1)
        doer = Doer(skill, numbers_for(rules, character, rule.names_used, skill))
        if rule.check:
            check = self._check(Side(who, skill=skill if rule.check == IT else rule.check))
            return replace(doer, side=replace(check, vs=rule.vs).decide(world).sides[0])
        if any(step.roll for step in rule.steps):
            numbers = self._numbers(doer)
            rolls = (with_numbers(step.roll, numbers) if step.roll else "" for step in rule.steps)
            return replace(doer, rolls=tuple(map(without_empty_pools, rolls)))
        return doer

    def _numbers(self, doer: Doer) -> dict[str, int]:
        return doer.numbers | {N: self.n or 1, MOD: sum(mod.amount for mod in self.mods)}

    def _check(self, side: Side, outcome: Outcome | None = None) -> Check:
        """The action's check for one character, as the game system's own kind of `Check`."""
        mods = (Mod(self.bonus, self.action), *self.mods) if self.bonus else self.mods
        rolled = (replace(outcome, effects={}),) if outcome else ()
        check = event_class(self.system, Check.type)(sides=(side,), mods=mods, rolled=rolled)
        assert isinstance(check, Check)
        return check

    def without_wording(self) -> Self:
        return replace(
            self, doers=tuple(replace(one, side=one.side and one.side.without_wording()) for one in self.doers)
        )

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        fixed = tuple(mod for mod in mods if isinstance(mod, Mod))
        if len(fixed) < len(mods):
            raise Refusal("An action takes no dice as a modifier.", "Roll them first, and give the number.")
        return replace(self, mods=fixed if clear else (*self.mods, *fixed))

    def resolve(self, rules: Pack, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        return tuple(self._resolve_hand(rules, doer, dice) for doer, dice in zip(self.doers, hands, strict=True))

    def _resolve_hand(self, rules: Pack, doer: Doer, dice: Dice) -> Outcome:
        steps, numbers = rules.actions[self.action].steps, self._numbers(doer)
        if doer.side is None:
            return run_steps(rules, steps, numbers, doer.skill, doer.rolls, dice)
        check = self._check(doer.side)
        outcome = check.throw_hand(rules, doer.side, dice)
        numbers |= check.numbers_of(doer.side, outcome)
        return replace(outcome, effects=run_steps(rules, steps, numbers, doer.skill, (), dice).effects)

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.who)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, [doer.side.skill if doer.side else doer.skill for doer in self.doers]

    def evolve(self, cell: str, value: Character[Any] | None, rules: Pack, event: LoggedEvent) -> Character[Any]:
        character, index = character_in_cell(cell, value), list(self.who).index(cell)
        require_needs(rules, self.action, character, self.doers[index].skill, self.n or 1)
        return with_effects(rules, character, self.rolled[index].effects, rules.actions[self.action].left_to_dice())

    def _name(self, index: int) -> str:
        return list(self.who.values())[index]

    def facts_of_hand(self, index: int) -> dict[str, object]:
        doer, outcome = self.doers[index], self.rolled[index]
        facts = self._check(doer.side, outcome).facts_of_hand(0) if doer.side else {"skill": doer.skill or None}
        changes = {verb: effects_of(outcome.effects, verb) for verb in ("add", "set")}
        return facts | {"character": self._name(index), "action": self.action, **changes}

    def heading(self, index: int) -> str:
        given = filter(None, (self.doers[index].skill, self.n))
        return " ".join((f"{self._name(index)}, {self.action}", *map(str, given)))

    def working(self, index: int) -> str:
        doer, outcome = self.doers[index], self.rolled[index]
        if doer.side:
            return self._check(doer.side, outcome).working(0)
        totals = effects_of(outcome.effects, "roll")
        if not totals:
            return self._changes_text(index)
        dice = ", then ".join(doer.rolls[int(step)] for step in totals)
        return f"{dice} {faces_text(outcome.dice)} = {', then '.join(map(str, totals.values()))}"

    def verdict(self, index: int) -> str:
        outcome = self.rolled[index]
        if self.doers[index].side:
            return ", ".join(filter(None, (outcome.result, self._changes_text(index))))
        return self._changes_text(index) if effects_of(outcome.effects, "roll") else ""

    def _changes_text(self, index: int) -> str:
        """One hand's effects in words. A step's `say` takes the place of the list of counters filled or set."""
        effects = self.rolled[index].effects
        parts = list(effects_of(effects, "say"))
        if not parts:
            parts += (f"{counter} full" for counter in effects_of(effects, "fill"))
            parts += (f"{counter} set to {value}" for counter, value in effects_of(effects, "set").items())
        parts += (f"{name} {amount:+}" for name, amount in effects_of(effects, "add").items() if amount)
        parts += (f"now {condition}" for condition in effects_of(effects, "begin"))
        parts += (f"no longer {condition}" for condition in effects_of(effects, "end"))
        return ", ".join(parts) or ("" if self.doers[index].side else "no change")

    def explanations(self) -> Iterable[str]:
        sides = [doer.side for doer in self.doers if doer.side]
        return remarks_on(sides, sides)

    def intent(self) -> str:
        return "; ".join(map(self.heading, range(len(self.doers))))
