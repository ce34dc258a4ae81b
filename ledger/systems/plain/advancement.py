"""One pool of experience, and training paid from it."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import limits
from ledger.dice.evaluate import evaluate
from ledger.events.changes import CharacterChange, require_finished
from ledger.facts import World
from ledger.limits import Count, Name, Number
from ledger.refusal import Action, Refusal, action, command
from ledger.systems.plain.creation import raised, rule_for
from ledger.systems.plain.pack import Rules, clamp
from ledger.systems.plain.sheet import XP, Hero, experience, named, value_of, values_of
from ledger.systems.protocol import Flag, Prospect, SkillUse


def _with_experience(hero: Hero, amount: int) -> Hero:
    return replace(hero, earned={XP: {XP: limits.bounded(experience(hero) + amount, XP)}})


class Award(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "award"
    several: ClassVar[bool] = True

    skill: Name = ""
    amount: Number | None = None

    def needs_gm(self) -> str:
        return "award experience"

    def complete(self, world: World, character: Hero) -> Self:
        if self.skill or self.amount is None or self.amount < 1:
            cause = "Experience is one pool, and an award is a number of 1 or more."
            raise Refusal(cause, f"Like this: {command('award', character.name, 100)}")
        return self

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        return _with_experience(hero, self.amount or 0)

    def experience(self) -> tuple[str, int, None]:
        return "", self.amount or 0, None

    def describe(self) -> str:
        return f"{self.name}: {self.amount} XP"


def price(rules: Rules, hero: Hero, name: str) -> int | None:
    if rules.training.cost is None:
        return None
    rule = rule_for(rules, name)
    ranks = values_of(rules, hero.sheet).number(name) - (rule.start if rule else 0)
    return max(0, evaluate(rules.training.cost, {"value": value_of(rules, hero.sheet, name), "ranks": max(0, ranks)}))


class Train(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "train"

    target: Name
    cost: Annotated[Count | None, Flag("The price, where the pack sets none.", "XP")] = None
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT")] = ""

    def complete(self, world: World, character: Hero) -> Self:
        target = named(world.rules, character, self.target)
        if target in world.rules.derived:
            raise Refusal(f"{target} follows from {world.rules.derived[target]}.", "Train what it rests on.")
        cost = price(world.rules, character, target) if self.cost is None else self.cost
        if cost is None:
            raise Refusal("These rules set no price for training.", "Give it: --cost XP")
        return replace(self, target=target, cost=cost)

    def change(self, rules: Rules, hero: Hero) -> Hero:
        require_finished(hero)
        cost, held = self.cost or 0, experience(hero)
        if (fixed := price(rules, hero, self.target)) not in (None, cost):
            raise Refusal(f"The rules price {self.target} at {fixed} XP, not {cost}.", "Leave out --cost.")
        if cost > held:
            raise Refusal(f"That costs {cost} XP, and {hero.name} has {held}.", f"{cost - held} more to earn.")
        return replace(_with_experience(hero, -cost), sheet=raised(rules, hero.sheet, self.target, 1))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        return f"{self.name} trained {self.target}{f' under {self.teacher}' * bool(self.teacher)} for {self.cost} XP"


def progress(rules: Rules, hero: Hero) -> Iterator[Prospect]:
    held, values = experience(hero), values_of(rules, hero.sheet)
    yield Prospect(XP, "to spend", have=held)
    for name in values:
        rule, cost = rule_for(rules, name), price(rules, hero, name)
        if (
            cost is None
            or name in rules.derived
            or (rule and clamp(rule, values.number(name) + 1) <= values.number(name))
        ):
            continue
        if held < cost:
            yield Prospect(name, f"{cost - held} XP short of +1", False, held, cost)
        else:
            yield Prospect(name, "ready for +1", True, held, cost, action("train", hero.name, name))


def suggest(rules: Rules, hero: Hero, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    """What experience is worth is each game's own, so this only reports."""
    return ((usage, None) for usage in used)
