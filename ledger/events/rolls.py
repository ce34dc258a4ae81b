"""Rolls. `decide` works out a roll's terms from the sheet, and `resolve` applies the dice to those terms.

A hand is the dice that one character rolls. A roll has a hand for each who rolls, and an outcome for each hand.
"""

from collections.abc import Iterable, Sequence
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.dice.evaluate import evaluate, validate_expression
from ledger.dice.sources import Dice, Given
from ledger.events.changes import names_by_id, require_owner
from ledger.facts import Facts, World, shared_event
from ledger.limits import Formula, Name, Number
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal


class RollPart(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The base of the structs inside a roll's facts."""


class Mod(RollPart, frozen=True):
    """A modifier to a roll."""

    amount: Number
    reason: Name = ""


class Side(RollPart, frozen=True):
    """One character's terms in a check."""

    # The character's id.
    who: Name
    name: Name = ""
    skill: Name = ""
    # The value of the skill.
    value: int = 0
    # The modifiers from the sheet and the rules. Those that came with the request are the check's own.
    mods: tuple[Mod, ...] = ()
    # The number to reach, if there is one.
    target: int | None = None
    # Words that explain an unusual value or target.
    basis: str = ""
    # For the game system's own use: the dice to roll, and how their total is to be read.
    formula: str = ""
    measures: str = ""
    # Whether an opponent rolls dice too.
    rolls: bool = False

    def without_wording(self) -> Self:
        return replace(self, basis="", mods=tuple(Mod(mod.amount) for mod in self.mods))

    def resistance(self) -> int:
        """The strength of an opponent who does not roll: their value and their modifiers."""
        return self.value + sum(mod.amount for mod in self.mods)


class Outcome(RollPart, frozen=True):
    """What one hand of dice came to."""

    # The faces in the order rolled, and the sides of each die. `sides` is empty if every die is a d20.
    dice: tuple[int, ...]
    sides: tuple[int, ...]
    total: int
    target: int | None = None
    # By how much the roll beat its target, or fell short of it.
    margin: int | None = None
    # The game system's name for the degree of success.
    result: str = ""
    success: bool | None = None
    # Other amounts that follow from the roll, by name, such as ranks gained.
    effects: dict[str, int] = {}

    def faces(self) -> Iterable[tuple[int, int]]:
        """Each die's sides and face."""
        return zip(self.sides or (20,) * len(self.dice), self.dice, strict=False)


class Roll(Facts, frozen=True, kw_only=True):
    """An event with dice. An `index` in its methods is the number of a hand, from 0."""

    # Whether the faces came from real dice.
    entered: bool = False
    # The outcomes, which are empty in a request. A line of the log holds them beside the facts, not in them.
    rolled: tuple[Outcome, ...] = ()

    def is_roll(self) -> bool:
        return True

    def actors(self) -> dict[str, str]:
        """The ids and names of those who make the roll, in the order of their hands. An opponent is not one."""
        raise NotImplementedError

    def reads(self) -> Sequence[str]:
        """The id of every character whose sheet the terms depend on."""
        return [*self.actors()]

    def rollers(self) -> Iterable[str]:
        """The id of the character who rolls each hand, or an empty one for a hand that is nobody's."""
        return self.actors() or ("",)

    def hands(self) -> int:
        """How many hands the roll has."""
        return max(1, len(self.actors()))

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        """Roll each hand, and return the outcomes. It is only ever called on the roll's `terms`."""
        raise NotImplementedError

    def terms(self) -> Self:
        """The roll with all that its outcome cannot depend on left blank, such as who rolled and why.

        Dice are only ever applied to these terms, so two rolls with equal terms and faces have equal outcomes.
        """
        return self

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_owner(world, by, self.actors())

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.reads(), ()

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [(who,) for who in self.cells(id)]

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        """The request with these modifiers added to its own or, with `clear`, in place of them."""
        raise NotImplementedError

    def recast(self, who: dict[str, str]) -> Self:
        """The request for other characters."""
        return replace(self, who=who)

    def outcomes(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        """What the dice come to. New rolls, what-ifs and validation all use this, so that they agree."""
        return self.terms().resolve(rules, hands)

    def with_dice(self, rules: Any, hands: Sequence[Dice]) -> Self:
        """The roll with its outcomes filled in. Refuses given faces that it did not use."""
        rolled = self.outcomes(rules, hands)
        for hand in hands:
            if isinstance(hand, Given):
                hand.require_all_used()
        return replace(self, rolled=rolled)

    def working(self, index: int) -> str:
        """One hand's arithmetic, up to its total."""
        raise NotImplementedError

    def heading(self, index: int) -> str:
        """Who rolled one hand, and for what."""
        raise NotImplementedError

    def verdict(self, index: int) -> str:
        """One hand's result in words, if it has more than a total."""
        return ""

    def facts_of_hand(self, index: int) -> dict[str, object]:
        """What a hand's JSON holds besides its dice and total."""
        raise NotImplementedError

    def order(self) -> Iterable[int]:
        """The numbers of the hands, in the order in which they are shown."""
        return range(len(self.rolled))

    def intent(self) -> str:
        """What is about to be rolled."""
        raise NotImplementedError

    def describe(self) -> str:
        if not self.rolled:
            return self.intent()
        return "; ".join(map(self._describe_hand, self.order()))

    def _describe_hand(self, index: int) -> str:
        text = f"{self.heading(index)}: {self.working(index)}"
        verdict = self.verdict(index)
        return f"{text} → {verdict}" if verdict else text


def faces_text(dice: Iterable[int]) -> str:
    """Faces as text: [3, 5]."""
    return f"[{', '.join(map(str, dice))}]"


def mods_text(mods: Iterable[Mod]) -> str:
    """Modifiers as text that continues a sum: " + 2 rope - 1 dark"."""
    return "".join(f" {'-' if mod.amount < 0 else '+'} {abs(mod.amount)} {mod.reason}".rstrip() for mod in mods)


def with_mods(expression: str, mods: tuple[Mod, ...], clear: bool) -> str:
    """A dice expression with modifiers appended, for `modified` of a roll that has no list of them."""
    if clear:
        raise Refusal("Free dice keep their modifiers in the expression.", ("Cancel one with ", Input("mod"), "."))
    return expression + "".join(f"{mod.amount:+}" for mod in mods)


@shared_event
class FreeDice(Roll, frozen=True, kw_only=True):
    """Any dice expression, rolled once, or once for each character in `who`, which maps ids to names."""

    type: ClassVar[str] = "dice"

    expression: Formula
    who: dict[str, Name] = {}

    def actors(self) -> dict[str, str]:
        return self.who

    def decide(self, world: World) -> Self:
        validate_expression(self.expression)
        return replace(self, who=names_by_id(world, self.who)) if self.who else self

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        return replace(self, expression=with_mods(self.expression, mods, clear))

    def terms(self) -> Self:
        return type(self)(expression=self.expression)

    def resolve(self, rules: Pack, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        outcomes = []
        for dice in hands:
            total = evaluate(self.expression, dice=dice)
            outcomes.append(Outcome(*dice.take(), total))
        return tuple(outcomes)

    def order(self) -> Iterable[int]:
        """Highest total first, as for initiative."""
        return sorted(range(len(self.rolled)), key=lambda index: -self.rolled[index].total)

    def _roller_name(self, index: int) -> str:
        return list(self.who.values())[index]

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {"expression": self.expression, "character": self._roller_name(index) if self.who else None}

    def heading(self, index: int) -> str:
        return f"{self._roller_name(index)} {self.expression}" if self.who else self.expression

    def working(self, index: int) -> str:
        return f"{faces_text(self.rolled[index].dice)} = {self.rolled[index].total}"

    def intent(self) -> str:
        return self.expression + (f" for {names.listed(self.who.values())}" if self.who else "")
