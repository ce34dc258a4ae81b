"""Rolls. `decide` settles the terms from the sheet, and `resolve` applies the dice to those terms."""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate, rehearse
from ledger.dice.sources import Dice, Given
from ledger.events.changes import labelled, owner
from ledger.facts import Facts, World, shared_event
from ledger.limits import Formula, Name, Number
from ledger.refusal import Refusal


class Part(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """A piece of a roll's facts."""


class Mod(Part, frozen=True):
    amount: Number
    reason: Name = ""


class Side(Part, frozen=True):
    """One character's terms. `mods` come from the sheet and the rules; typed ones are the check's.

    `basis` says where an unusual value or target came from, and `formula` and
    `measures` are for the system to use. An opponent who `rolls` has dice too.
    """

    who: Name
    name: Name = ""
    skill: Name = ""
    value: int = 0
    mods: tuple[Mod, ...] = ()
    target: int | None = None
    basis: str = ""
    formula: str = ""
    measures: str = ""
    rolls: bool = False

    def resistance(self) -> int:
        """What an opponent who does not roll puts up."""
        return self.value + sum(mod.amount for mod in self.mods)


class Outcome(Part, frozen=True):
    """What one hand of dice came to. `sides` is left out where every die is a d20."""

    dice: tuple[int, ...]
    sides: tuple[int, ...]
    total: int
    target: int | None = None
    margin: int | None = None
    result: str = ""
    success: bool | None = None
    effects: dict[str, int] = {}

    def faces(self) -> Iterable[tuple[int, int]]:
        """Each die's sides and face."""
        return zip(self.sides or (20,) * len(self.dice), self.dice, strict=False)


class Roll(Facts, frozen=True, kw_only=True):
    """`entered` is true for real dice. In the log, `rolled` stands beside the facts, not in them."""

    entered: bool = False
    rolled: tuple[Outcome, ...] = ()

    def is_roll(self) -> bool:
        return True

    def actors(self) -> dict[str, str]:
        """The ids and names of those who roll, in the order of their hands."""
        raise NotImplementedError

    def reads(self) -> Sequence[str]:
        """Every character whose sheet the terms depend on."""
        return [*self.actors()]

    def rollers(self) -> Iterable[str]:
        """Whose each hand is. One that is nobody's has an empty id."""
        return self.actors() or ("",)

    def hands(self) -> int:
        return max(1, len(self.actors()))

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        raise NotImplementedError

    def terms(self) -> Self:
        """The roll with all that its outcome cannot depend on left blank, such as who rolled and why.

        Dice are only ever applied to these terms, so two rolls with equal terms and faces have equal outcomes.
        """
        return self

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return owner(world, by, self.actors())

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.reads(), ()

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        """The request with more modifiers, and perhaps without its own."""
        raise NotImplementedError

    def recast(self, who: dict[str, str]) -> Self:
        """The request for other characters."""
        return replace(self, who=who)

    def outcomes(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        """What the dice come to. Rolling, what-ifs and validation all ask here."""
        return self.terms().resolve(rules, hands)

    def with_dice(self, rules: Any, hands: Sequence[Dice]) -> Self:
        rolled = self.outcomes(rules, hands)
        for hand in hands:
            if isinstance(hand, Given):
                hand.require_all_used()
        return replace(self, rolled=rolled)

    def working(self, index: int) -> str:
        """One hand's arithmetic, up to its total."""
        raise NotImplementedError

    def heading(self, index: int) -> str:
        raise NotImplementedError

    def verdict(self, index: int) -> str:
        return ""

    def facts_of_hand(self, index: int) -> dict[str, object]:
        """What a hand's JSON holds besides its dice and total."""
        raise NotImplementedError

    def order(self) -> Iterable[int]:
        """The hands, as they are shown."""
        return range(len(self.rolled))

    def intent(self) -> str:
        """What is about to be rolled."""
        raise NotImplementedError

    def describe(self) -> str:
        if not self.rolled:
            return self.intent()
        hands = ((self.heading(index), self.working(index), self.verdict(index)) for index in self.order())
        return "; ".join(f"{head}: {sum_}" + (f" → {verdict}" if verdict else "") for head, sum_, verdict in hands)


def shown(dice: Iterable[int]) -> str:
    return f"[{', '.join(map(str, dice))}]"


def added(mods: Iterable[Mod]) -> str:
    return "".join(f" {'-' if mod.amount < 0 else '+'} {abs(mod.amount)} {mod.reason}".rstrip() for mod in mods)


def plus(expression: str, mods: tuple[Mod, ...], clear: bool) -> str:
    if clear:
        raise Refusal("Free dice keep their modifiers in the expression.", "Cancel one with --mod.")
    return expression + "".join(f"{mod.amount:+}" for mod in mods)


@shared_event
class FreeDice(Roll, frozen=True, kw_only=True):
    type: ClassVar[str] = "dice"

    expression: Formula
    who: dict[str, Name] = {}

    def actors(self) -> dict[str, str]:
        return self.who

    def decide(self, world: World) -> Self:
        rehearse(self.expression)
        return replace(self, who=labelled(world, self.who)) if self.who else self

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        return replace(self, expression=plus(self.expression, mods, clear))

    def terms(self) -> Self:
        return type(self)(expression=self.expression)

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        outcomes = []
        for dice in hands:
            total = evaluate(self.expression, dice=dice)
            outcomes.append(Outcome(*dice.take(), total))
        return tuple(outcomes)

    def order(self) -> Iterable[int]:
        return sorted(range(len(self.rolled)), key=lambda index: -self.rolled[index].total)

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {"expression": self.expression, "character": list(self.who.values())[index] if self.who else None}

    def heading(self, index: int) -> str:
        return f"{list(self.who.values())[index]} {self.expression}" if self.who else self.expression

    def working(self, index: int) -> str:
        return f"{shown(self.rolled[index].dice)} = {self.rolled[index].total}"

    def intent(self) -> str:
        return self.expression + (f" for {names.listed(self.who.values())}" if self.who else "")
