"""Rolls. `decide` settles the terms from the sheet, and `resolve` applies the dice to those terms."""

from collections.abc import Hashable, Iterable, Sequence
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import astuple, replace

from ledger import names
from ledger.dice.evaluate import evaluate, rehearse
from ledger.dice.sources import Dice, Given
from ledger.events.facts import Facts, in_play, labelled, owner, require_cast, require_person
from ledger.limits import Formula, Name, Number
from ledger.refusal import Refusal
from ledger.state import Character, World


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

    def reads(self) -> Iterable[str]:
        """Every character whose sheet the terms depend on."""
        return self.actors()

    def rollers(self) -> Iterable[str]:
        """Whose each hand is. One that is nobody's has an empty id."""
        return self.actors() or ("",)

    def hands(self) -> int:
        return max(1, len(self.actors()))

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        raise NotImplementedError

    def terms(self) -> Hashable:
        """All that `resolve` depends on, without the names, so that like rolls are proved once."""
        raise NotImplementedError

    def question(self) -> Hashable:
        """All that `permit` and `decide` take notice of, so that like rolls are decided once."""
        raise NotImplementedError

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

    def with_dice(self, rules: Any, hands: Sequence[Dice]) -> Self:
        rolled = self.resolve(rules, hands)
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
        return "; ".join(
            f"{head}: {sum_}" + (f" → {verdict}" if verdict else "") for head, sum_, verdict in hands
        )


def shown(dice: Iterable[int]) -> str:
    return f"[{', '.join(map(str, dice))}]"


def added(mods: Iterable[Mod]) -> str:
    return "".join(
        f" {'-' if mod.amount < 0 else '+'} {abs(mod.amount)} {mod.reason}".rstrip() for mod in mods
    )


def plus(expression: str, mods: tuple[Mod, ...], clear: bool) -> str:
    if clear:
        raise Refusal("Free dice keep their modifiers in the expression.", "Cancel one with --mod.")
    return expression + "".join(f"{mod.amount:+}" for mod in mods)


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

    def question(self) -> Hashable:
        return self.expression, *self.who.items()

    def terms(self) -> Hashable:
        return self.expression, self.hands()

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        outcomes = []
        for dice in hands:
            total = evaluate(self.expression, dice=dice)
            outcomes.append(Outcome(*dice.take(), total))
        return tuple(outcomes)

    def order(self) -> Iterable[int]:
        return sorted(range(len(self.rolled)), key=lambda index: -self.rolled[index].total)

    def facts_of_hand(self, index: int) -> dict[str, object]:
        return {
            "expression": self.expression,
            "character": list(self.who.values())[index] if self.who else None,
        }

    def heading(self, index: int) -> str:
        return f"{list(self.who.values())[index]} {self.expression}" if self.who else self.expression

    def working(self, index: int) -> str:
        return f"{shown(self.rolled[index].dice)} = {self.rolled[index].total}"

    def intent(self) -> str:
        return self.expression + (f" for {names.listed(self.who.values())}" if self.who else "")


class Check(Roll, frozen=True, kw_only=True):
    """A skill put to the test. A system's subclass adds its options, `stance`, `throw` and `contest`."""

    type: ClassVar[str] = "roll"

    sides: tuple[Side, ...]
    mods: tuple[Mod, ...] = ()
    vs: Name = ""
    against: Side | None = None

    def stance(self, rules: Any, character: Character[Any], skill: str, against: Side | None) -> Side:
        """The terms on which a character tries a skill."""
        raise NotImplementedError

    def opposition(self, rules: Any, character: Character[Any], skill: str) -> Side:
        raise Refusal(f"`{self.type}` has no opponent.", "Leave out --vs.")

    def throw(self, rules: Any, side: Side, bonus: int, dice: Dice) -> Outcome:
        """Roll for one side, whose modifiers add up to `bonus`."""
        raise NotImplementedError

    def contest(self, rules: Any, mine: Outcome, theirs: Outcome) -> Outcome:
        """An outcome in the light of the opponent's. A better roll of theirs never helps."""
        raise NotImplementedError

    def spread(self, rules: Any, side: Side, bonus: int) -> Iterable[tuple[Outcome, Any]] | None:
        """Each outcome with its chance, where that is quicker than trying every face."""
        return None

    def remarks(self, rules: Any) -> Iterable[str]:
        """What the GM should remember about this roll."""
        return ()

    def actors(self) -> dict[str, str]:
        return {side.who: side.name for side in self.sides}

    def everyone(self) -> tuple[Side, ...]:
        return (*self.sides, self.against) if self.against else self.sides

    def reads(self) -> Iterable[str]:
        return [side.who for side in self.everyone()]

    def rollers(self) -> Iterable[str]:
        return self.reads()

    def hands(self) -> int:
        return len(self.sides) + bool(self.against and self.against.rolls)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.reads(), [side.skill for side in self.everyone()]

    def decide(self, world: World) -> Self:
        rules, against = world.rules, self.against
        if len(self.sides) != 1 or against:
            require_cast(len(self.sides))
            if len(set(self.reads())) != len(self.everyone()):
                raise Refusal("A character can take part in a roll only once.", "Name each of them once.")
        if against:
            if self.vs:
                raise Refusal("A roll has a difficulty or an opponent, not both.")
            against = self.opposition(rules, _person(world, against.who), against.skill)
        sides = [self.stance(rules, _person(world, side.who), side.skill, against) for side in self.sides]
        return replace(self, sides=tuple(sides), against=against)

    def modified(self, mods: tuple[Mod, ...], clear: bool) -> Self:
        return replace(self, mods=mods if clear else self.mods + mods)

    def with_skill(self, skill: str) -> Self:
        return replace(self, sides=tuple(replace(side, skill=skill) for side in self.sides))

    def recast(self, who: dict[str, str]) -> Self:
        if len(who) != len(self.sides):
            raise Refusal(
                f"The roll has dice for {len(self.sides)}, not {len(who)}.", "Name that many characters."
            )
        return replace(
            self, sides=tuple(Side(id, skill=old.skill) for id, old in zip(who, self.sides, strict=True))
        )

    def question(self) -> Hashable:
        return replace(self, entered=False, mods=(), rolled=())

    def bonus(self, side: Side) -> int:
        mods = side.mods if side is self.against else side.mods + self.mods
        return sum([mod.amount for mod in mods]) if mods else 0

    def terms(self) -> Hashable:
        sides = self.everyone() if self.against and self.against.rolls else self.sides
        numbers = [
            (one.value, self.bonus(one), one.target, one.formula, one.measures, one.rolls) for one in sides
        ]
        return *numbers, *astuple(self)[len(Check.__struct_fields__) :]

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        mine = [
            self.throw(rules, side, self.bonus(side), dice)
            for side, dice in zip(self.sides, hands, strict=False)
        ]
        if not (self.against and self.against.rolls):
            return tuple(mine)
        theirs = self.throw(rules, self.against, self.bonus(self.against), hands[-1])
        return (*(self.contest(rules, outcome, theirs) for outcome in mine), theirs)

    def winner(self, index: int) -> str | None:
        if not self.against or index >= len(self.sides):
            return None
        return self.sides[index].name if self.rolled[index].success else self.against.name

    def modifiers(self, index: int) -> tuple[Mod, ...]:
        return (*self.everyone()[index].mods, *(self.mods if index < len(self.sides) else ()))

    def facts_of_hand(self, index: int) -> dict[str, object]:
        side, outcome = self.everyone()[index], self.rolled[index]
        found: dict[str, object] = {"character": side.name, "skill": side.skill, "value": side.value}
        found["mods"] = [{"amount": mod.amount, "reason": mod.reason} for mod in self.modifiers(index)]
        found |= {"target": outcome.target, "margin": outcome.margin, "result": outcome.result or None}
        found |= {"success": outcome.success, **outcome.effects}
        return found | ({"winner": winner} if (winner := self.winner(index)) else {})

    def heading(self, index: int) -> str:
        side = self.everyone()[index]
        return f"{'' if index < len(self.sides) else 'against '}{side.name} {side.skill}"

    def dice_text(self, index: int) -> str:
        return shown(self.rolled[index].dice)

    def working(self, index: int) -> str:
        side, outcome = self.everyone()[index], self.rolled[index]
        sum_ = self.dice_text(index) + added((Mod(side.value, "skill"), *self.modifiers(index)))
        return f"{sum_} = {outcome.total}" + ("" if outcome.target is None else f" vs {outcome.target}")

    def verdict(self, index: int) -> str:
        outcome = self.rolled[index]
        words = [outcome.result + ("" if outcome.margin is None else f" ({outcome.margin:+})")]
        words += (f"{effect} {amount}" for effect, amount in outcome.effects.items())
        if winner := self.winner(index):
            words.append(f"{winner} wins")
        return ", ".join(filter(None, words))

    def attempt(self, index: int) -> str:
        """What one side is about to try."""
        side, against = self.sides[index], self.against
        text = f"{side.name} {side.skill} {side.value}{added(self.modifiers(index))}"
        if against:
            return f"{text} against {against.name} {against.skill} {against.value}"
        return text if side.target is None else f"{text} vs {side.target}"

    def intent(self) -> str:
        return "; ".join(map(self.attempt, range(len(self.sides))))


def _person(world: World, who: str) -> Character[Any]:
    character = in_play(world, who)
    require_person(character)
    return character


def condition_mods(character: Character[Any], *skills: str) -> tuple[Mod, ...]:
    """The conditions on a skill, or on any of the wider ones that it belongs to."""
    if not character.conditions:
        return ()
    applying = (
        one for one in character.conditions if not one.skills or not set(one.skills).isdisjoint(skills)
    )
    return tuple(Mod(one.mod, one.text) for one in applying if one.mod)
