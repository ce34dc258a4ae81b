"""One pool of experience (XP), and training that is paid from it."""

from collections.abc import Iterable, Iterator
from typing import Annotated, ClassVar, Self

from msgspec.structs import replace

from ledger import limits
from ledger.events.changes import CharacterChange, require_finished
from ledger.facts import World
from ledger.limits import Count, Name, Number
from ledger.refusal import Action, Input, Refusal, action, leave_out
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import XP, PlainCharacter, Sheet, earned_xp, xp_of
from ledger.systems.plain.values import match_value, rating, values_of, with_ranks
from ledger.systems.protocol import Flag, Prospect, SkillUse
lazy from ledger.events.action_progress import action_prospects


class Award(CharacterChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "award"
    several: ClassVar[bool] = True

    # An award in any system may be asked for with a skill. Here that is refused.
    skill: Name = ""
    amount: Number | None = None

    def needs_gm(self) -> str:
        return "award experience"

    def complete(self, world: World, character: PlainCharacter) -> Self:
        if self.skill or self.amount is None or self.amount < 1:
            cause = "Experience is one pool, and an award is a number of 1 or more."
            raise Refusal(cause, ("Like this: ", action("award", character.name, 100)))
        return self

    def change(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        require_finished(character)
        return replace(character, earned=earned_xp(limits.bounded(xp_of(character) + (self.amount or 0), XP)))

    def experience(self) -> list[tuple[str, int, int | None]]:
        return [("", self.amount or 0, None)]

    def describe(self) -> str:
        return f"{self.name}: {self.amount} XP"


def _training_price(rules: Rules, sheet: Sheet, name: str) -> int | None:
    """The XP for a value's next rank, or None if the pack sets no price."""
    if rules.training.cost is None:
        return None
    rule = rules.rule_for(name)
    ranks = values_of(rules, sheet).number(name) - (rule.start if rule else 0)
    return max(0, rules.value_of(rules.training.cost, {"value": rating(rules, sheet, name), "ranks": max(0, ranks)}))


class Train(CharacterChange, frozen=True, kw_only=True):
    """Raises `target` by 1, for `cost` XP."""

    type: ClassVar[str] = "train"

    target: Name
    cost: Annotated[Count | None, Flag("The price, where the pack sets none.", "XP")] = None
    teacher: Annotated[Name, Flag("Who teaches it.", "TEXT", in_every_system=True)] = ""

    def complete(self, world: World, character: PlainCharacter) -> Self:
        rules: Rules = world.rules
        target = match_value(rules, character, self.target)
        if target in rules.derived:
            raise Refusal(f"{target} follows from {rules.derived[target]}.", "Train what it rests on.")
        cost = _training_price(rules, character.sheet, target) if self.cost is None else self.cost
        if cost is None:
            raise Refusal("These rules set no price for training.", ("Give it: ", Input("cost"), " XP"))
        return replace(self, target=target, cost=cost)

    def change(self, rules: Rules, character: PlainCharacter) -> PlainCharacter:
        require_finished(character)
        cost, xp = self.cost or 0, xp_of(character)
        price = _training_price(rules, character.sheet, self.target)
        if price not in (None, cost):
            raise Refusal(f"The rules price {self.target} at {price} XP, not {cost}.", leave_out("cost"))
        if cost > xp:
            raise Refusal(f"That costs {cost} XP, and {character.name} has {xp}.", f"{cost - xp} more to earn.")
        earned = earned_xp(limits.bounded(xp - cost, XP))
        return replace(character, earned=earned, sheet=with_ranks(rules, character.sheet, self.target, 1))

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        under = f" under {self.teacher}" if self.teacher else ""
        return f"{self.name} trained {self.target}{under} for {self.cost} XP"


def progress(rules: Rules, character: PlainCharacter) -> Iterator[Prospect]:
    """The XP in hand, and how near it is to the price of each value that can still rise."""
    xp, values = xp_of(character), values_of(rules, character.sheet)
    if any(rule.progress for rule in rules.actions.values()):
        yield from action_prospects(rules, character, [name for name in values if name not in rules.derived])
    else:
        yield Prospect(XP, "to spend", have=xp)
    for name in values:
        price = _training_price(rules, character.sheet, name)
        rule, number = rules.rule_for(name), values.number(name)
        at_highest = rule and rule.clamp(number + 1) <= number
        if price is None or name in rules.derived or at_highest:
            continue
        if xp < price:
            yield Prospect(name, f"{price - xp} XP short of +1", have=xp, need=price)
        else:
            train = action("train", character.name, name)
            yield Prospect(name, "ready for +1", ready=True, have=xp, need=price, action=train)


def suggest(rules: Rules, character: PlainCharacter, used: list[SkillUse]) -> Iterator[tuple[SkillUse, Action | None]]:
    """Each skill's use, with no award proposed, because a pack does not say what earns experience."""
    return ((use, None) for use in used)
