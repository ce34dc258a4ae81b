"""Skill checks: what they have in common in every game system."""

from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Self
lazy from fractions import Fraction

from msgspec import Meta
from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import validate_expression
from ledger.dice.face_numbers import face_numbers
from ledger.dice.notation import parse_start, rolls_dice
from ledger.dice.sources import Dice
from ledger.events.changes import person_in_play, require_cast
from ledger.events.rolled_mods import throw_with
from ledger.events.rolls import (
    OWN_DICE,
    THEIR_DICE,
    AnyMod,
    Mod,
    Outcome,
    Purpose,
    Roll,
    RolledMod,
    Side,
    faces_text,
    mods_text,
    rolled_mods_text,
)
from ledger.facts import World
from ledger.limits import Name
from ledger.refusal import ActionName, Refusal, leave_out
from ledger.state import Character

# The folded name of a skill that is rolled to see who goes first.
INITIATIVE = "initiative"

# Mapping these is quicker than a comprehension, and replay does it for every roll.
_WHO, _SKILL, _AMOUNT = attrgetter("who"), attrgetter("skill"), attrgetter("amount")


class Check(Roll, frozen=True, kw_only=True):
    """A roll of a skill. A system's subclass adds its own inputs as fields, and defines `side_for` and `throw`.

    To allow an opponent it also defines `opposition` and `contest`. An `index` counts through `everyone`.
    """

    type: ClassVar[str] = "roll"

    # The characters who try, once for each time. A request gives only `who` and `skill` for each.
    sides: tuple[Side, ...]
    # The modifiers that came with the request. They apply to each of `sides`, and not to the opponent.
    mods: tuple[Mod, ...] = ()
    # The request's modifiers that are dice. Each side rolls them after its own dice.
    rolled_mods: Annotated[tuple[RolledMod, ...], Meta(max_length=limits.ROLLED_MODS)] = ()
    # The difficulty as it was typed: a name or a number.
    vs: Name = ""
    # The opponent, in place of a difficulty.
    against: Side | None = None

    def side_for(self, rules: Any, character: Character[Any], skill: str, against: Side | None) -> Side:
        """The character's side of the check: the skill's value, the modifiers from the sheet, and the target."""
        raise NotImplementedError

    def side_against(
        self, rules: Any, character: Character[Any], skill: str, against: Side, opponent: Character[Any]
    ) -> Side:
        """The same in an opposed check, for a system in which the opponent's conditions can change it."""
        return self.side_for(rules, character, skill, against)

    def opposition(self, rules: Any, character: Character[Any], skill: str) -> Side:
        """The side of a character who opposes the check with a skill."""
        raise Refusal((ActionName(self.type), " has no opponent."), leave_out("vs"))

    def throw(self, rules: Any, side: Side, bonus: int, dice: Dice) -> Outcome:
        """Roll for one side, whose modifiers add up to `bonus`."""
        raise NotImplementedError

    def contest(self, rules: Any, mine: Outcome, theirs: Outcome) -> Outcome:
        """One side's outcome, judged against the opponent's. A better roll of theirs must never improve it."""
        raise NotImplementedError

    def outcome_chances(self, rules: Any, side: Side, bonus: int) -> Iterable[tuple[Outcome, Fraction]] | None:
        """Each outcome of `throw` with its chance, or None to have the odds found by trying every face."""
        return None

    def numbers_of(self, side: Side, outcome: Outcome) -> dict[str, int]:
        """What an action's steps can read of one side's outcome."""
        numbers = {"natural": sum(outcome.dice), "total": outcome.total, "margin": outcome.margin or 0}
        return numbers | {"success": int(bool(outcome.success))} | face_numbers(outcome.faces())

    def format_needed(self) -> int:
        is_repeated = len(self.sides) > 1 and len(self.actors()) < len(self.sides)
        return 2 if self.rolled_mods or is_repeated else 1

    def actors(self) -> dict[str, str]:
        return {side.who: side.name for side in self.sides}

    def everyone(self) -> tuple[Side, ...]:
        """The sides, and then the opponent if there is one."""
        return (*self.sides, self.against) if self.against else self.sides

    def reads(self) -> Sequence[str]:
        return [*map(_WHO, self.everyone())]

    def rollers(self) -> Iterable[str]:
        return self.reads()

    def hands(self) -> int:
        return len(self.throwers())

    def opponent_rolls(self) -> bool:
        return self.against is not None and self.against.rolls

    def may_hold_opponent_in_mods(self, side: Side) -> bool:
        """Whether a passive opponent's number may be among a side's modifiers, and not only in its target."""
        return bool(side.mods) and not self.opponent_rolls()

    def dice_inputs(self) -> list[str]:
        own = [OWN_DICE] * len(self.sides)
        return [*own, THEIR_DICE] if self.opponent_rolls() else own

    def purposes(self) -> list[Purpose]:
        return [None, *((mod, self.rolled_mods[:place].count(mod)) for place, mod in enumerate(self.rolled_mods))]

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        sides = self.everyone()
        return map(_WHO, sides), map(_SKILL, sides)

    def decide(self, world: World) -> Self:
        rules, against = world.rules, self.against
        if len(self.sides) != 1 or against:
            require_cast(len(self.sides))
            self._require_each_once()
        if self.rolled_mods:
            self.require_rollable_mods()
        if against:
            if self.vs:
                raise Refusal("A roll has a difficulty or an opponent, not both.")
            against = self.opposition(rules, person_in_play(world, against.who), against.skill)
            if against.rolls and len(self.actors()) < len(self.sides):
                raise Refusal("An opponent who rolls is met once.", leave_out("times"))
            opponent = world.character(against.who)
            sides = [
                self.side_against(rules, person_in_play(world, one.who), one.skill, against, opponent)
                for one in self.sides
            ]
        else:
            sides = [self.side_for(rules, person_in_play(world, one.who), one.skill, None) for one in self.sides]
        return replace(self, sides=tuple(sides), against=against)

    def _require_each_once(self) -> None:
        """Only the `roll` event may list a character several times, and nobody opposes themselves."""
        actors = self.actors()
        is_repeated = len(actors) < len(self.sides)
        if (is_repeated and self.type != Check.type) or (self.against and self.against.who in actors):
            raise Refusal("A character can take part in a roll only once.", "Name each of them once.")

    def require_rollable_mods(self) -> None:
        if self.type != Check.type:
            raise Refusal((ActionName(self.type), " takes no dice as a modifier."), "Give a number.")
        for mod in self.rolled_mods:
            validate_expression(mod.dice)
            if not rolls_dice(mod.dice):
                raise Refusal(f"The modifier {mod.dice} has no dice.", "Give it as one number.")

    def without_wording(self) -> Self:
        against = self.against.without_wording() if self.against else None
        return replace(self, sides=tuple(side.without_wording() for side in self.sides), against=against)

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        mods = mods if clear else (*self.mods, *self.rolled_mods, *mods)
        fixed = tuple(mod for mod in mods if isinstance(mod, Mod))
        return replace(self, mods=fixed, rolled_mods=tuple(mod for mod in mods if isinstance(mod, RolledMod)))

    def with_skill(self, skill: str) -> Self:
        """The request with another skill for every side."""
        return replace(self, sides=tuple(replace(side, skill=skill) for side in self.sides))

    def recast(self, who: dict[str, str]) -> Self:
        actors = self.actors()
        if len(who) != len(actors):
            raise Refusal(f"The roll has dice for {len(actors)}, not {len(who)}.", "Name that many characters.")
        in_place_of = dict(zip(actors, who, strict=True))
        return replace(self, sides=tuple(Side(in_place_of[old.who], skill=old.skill) for old in self.sides))

    def bonus(self, side: Side) -> int:
        """The sum of the modifiers that apply to a side."""
        mods = side.mods if side is self.against else side.mods + self.mods
        return sum(map(_AMOUNT, mods)) if mods else 0

    def throwers(self) -> tuple[Side, ...]:
        """Those of `everyone` who roll dice."""
        return (*self.sides, self.against) if self.against and self.against.rolls else self.sides

    def terms(self) -> Self:
        sides = tuple([self._terms_of(side) for side in self.sides])
        against = self._terms_of(self.against) if self.against and self.against.rolls else None
        terms = replace(self, sides=sides, against=against, mods=(), vs="", entered=False, rolled=())
        if not self.rolled_mods:
            return terms
        return replace(terms, rolled_mods=tuple(RolledMod(mod.dice) for mod in self.rolled_mods))

    def _terms_of(self, side: Side) -> Side:
        """A side with no names, and with all its modifiers added up into one."""
        bonus = self.bonus(side)
        mods = (Mod(bonus),) if bonus else ()
        return Side("", "", "", side.value, mods, side.target, "", side.formula, side.measures, side.rolls, side.terms)

    def resolve(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        outcomes = [self.throw_hand(rules, side, dice) for side, dice in zip(self.throwers(), hands, strict=False)]
        if len(outcomes) <= len(self.sides):
            return tuple(outcomes)
        *mine, theirs = outcomes
        return (*[self.contest(rules, outcome, theirs) for outcome in mine], theirs)

    def throw_hand(self, rules: Any, side: Side, dice: Dice) -> Outcome:
        """Roll for one side with all of its modifiers, including those that are dice."""
        bonus = self.bonus(side)
        if not self.rolled_mods or side is self.against:
            return self.throw(rules, side, bonus, dice)
        return throw_with(self.rolled_mods, lambda more, dice: self.throw(rules, side, bonus + more, dice), dice)

    def order(self) -> Iterable[int]:
        """Characters who each roll once, unopposed, for initiative or with no target, are shown highest first."""
        hands, first = range(len(self.rolled)), self.rolled[0]
        is_ranking = first.success is None or names.fold(self.sides[0].skill) == INITIATIVE
        if self.against or not is_ranking or len(self.actors()) < len(self.sides):
            return hands
        scores = [outcome.total if outcome.margin is None else outcome.margin for outcome in self.rolled]
        return sorted(hands, key=lambda index: -scores[index])

    def _is_opponent(self, index: int) -> bool:
        return index >= len(self.sides)

    def winner(self, index: int) -> str | None:
        """The name of whoever won between this side and the opponent, if it had one."""
        if not self.against or self._is_opponent(index):
            return None
        return self.sides[index].name if self.rolled[index].success else self.against.name

    def _fixed_modifiers(self, index: int) -> tuple[Mod, ...]:
        from_sheet = self.everyone()[index].mods
        return from_sheet if self._is_opponent(index) else (*from_sheet, *self.mods)

    def _rolled_modifiers(self, index: int) -> Iterator[tuple[RolledMod, int, Sequence[int]]]:
        """Each rolled modifier of one side, with its amount and its faces."""
        outcome = self.rolled[index]
        for mod, bonus in zip(self.rolled_mods, outcome.bonuses, strict=False):
            yield mod, bonus.amount, outcome.dice[bonus.start : bonus.start + bonus.count]

    def modifiers(self, index: int) -> tuple[Mod, ...]:
        """Every modifier of one side, as `working` shows them: those from its sheet first, and those rolled last."""
        mods = self._fixed_modifiers(index)
        for mod, amount, faces in self._rolled_modifiers(index):
            # The amount already shows the sign, unless that is for only the first part of a sum.
            is_sum = "+" in mod.dice[1:] or "-" in mod.dice[1:]
            dice = mod.dice.lstrip("+" if is_sum else "+-")
            mods += (Mod(amount, f"{mod.reason} ({dice} {faces_text(faces)})".lstrip()),)
        return mods

    def facts_of_hand(self, index: int) -> dict[str, object]:
        side, outcome = self.everyone()[index], self.rolled[index]
        mods: list[object] = [{"amount": mod.amount, "reason": mod.reason} for mod in self._fixed_modifiers(index)]
        for mod, amount, faces in self._rolled_modifiers(index):
            mods.append({"amount": amount, "reason": mod.reason, "expression": mod.dice, "dice": faces})
        facts: dict[str, object] = {
            "character": side.name,
            "skill": side.skill,
            "value": side.value,
            "mods": mods,
            "target": outcome.target,
            "margin": outcome.margin,
            "result": outcome.result or None,
            "success": outcome.success,
            **outcome.effects,
        }
        if winner := self.winner(index):
            facts["winner"] = winner
        return facts

    def heading(self, index: int) -> str:
        side = self.everyone()[index]
        heading = f"{side.name} {side.skill}"
        return f"against {heading}" if self._is_opponent(index) else heading

    def dice_text(self, index: int) -> str:
        """One hand's faces, as `working` shows them."""
        return faces_text(self.rolled[index].own_dice())

    def working(self, index: int) -> str:
        side, outcome = self.everyone()[index], self.rolled[index]
        additions = mods_text((Mod(side.value, "skill"), *self.modifiers(index)))
        text = f"{self.dice_text(index)}{additions} = {outcome.total}"
        return text if outcome.target is None else f"{text} vs {outcome.target}"

    def verdict(self, index: int) -> str:
        outcome = self.rolled[index]
        words = [outcome.result + ("" if outcome.margin is None else f" ({outcome.margin:+})")]
        words += (f"{effect} {amount}" for effect, amount in outcome.effects.items())
        if winner := self.winner(index):
            words.append(f"{winner} wins")
        return ", ".join(filter(None, words))

    def explanations(self) -> Iterable[str]:
        readings = (reading for mod in self.rolled_mods for reading in parse_start(mod.dice).readings)
        return (*remarks_on(self.sides, self.throwers()), *readings)

    def attempt(self, index: int) -> str:
        """What one side is about to try."""
        side, against = self.sides[index], self.against
        text = f"{side.name} {side.skill} {side.value}{mods_text(self._fixed_modifiers(index))}"
        text += rolled_mods_text(self.rolled_mods)
        if against:
            return f"{text} against {against.name} {against.skill} {against.value}"
        return text if side.target is None else f"{text} vs {side.target}"

    def intent(self) -> str:
        return "; ".join(map(self.attempt, range(len(self.sides))))


def remarks_on(sides: Iterable[Side], rollers: Sequence[Side]) -> Iterator[str]:
    """Each side's `basis`. One that is not true of all the `rollers` starts with the names of those it is about."""
    for basis in dict.fromkeys(side.basis for side in sides if side.basis):
        about = [side.name for side in rollers if side.basis == basis]
        yield basis if len(about) == len(rollers) else f"{names.listed(dict.fromkeys(about))}: {basis}"


def condition_mods(character: Character[Any], *skills: str) -> tuple[Mod, ...]:
    """The modifiers that conditions give a check. `skills` are the one rolled, and any group that it belongs to."""
    mods = []
    for condition in character.conditions:
        if condition.mod and (not condition.skills or not set(condition.skills).isdisjoint(skills)):
            mods.append(Mod(condition.mod, condition.text))
    return tuple(mods)
