"""Rolls. `decide` works out a roll's terms from the sheet, and `resolve` applies the dice to those terms.

A hand is the dice that one character rolls. A roll has a hand for each who rolls, and an outcome for each hand.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger.dice.sources import Dice, require_all_used
from ledger.events.changes import require_owner
from ledger.facts import Facts, World
from ledger.limits import Formula, Name, Number
from ledger.refusal import Input, Refusal, leave_out
from ledger.state import Character
lazy from ledger.dice.counts import require_clear_counts

# The inputs that give real dice: for those who roll, for an opponent, and for damage.
OWN_DICE, THEIR_DICE, DAMAGE_DICE = "dice", "their-dice", "damage-dice"


class RollPart(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """The base of the structs inside a roll's facts."""


class Mod(RollPart, frozen=True):
    """A modifier to a roll."""

    amount: Number
    reason: Name = ""


class RolledMod(RollPart, frozen=True):
    """A modifier that is dice. They start with their sign."""

    dice: Formula
    reason: Name = ""


type AnyMod = Mod | RolledMod
# The sides and the face of each of some dice.
type DieFaces = tuple[tuple[int, int], ...]
# What some dice of a hand were rolled for: a modifier, with how many like it came before, or None for the roll itself.
type Purpose = tuple[RolledMod, int] | None

# Each character that an event changed, before and after.
type Changed = Sequence[tuple[Character[Any] | None, Character[Any]]]


class Bonus(RollPart, frozen=True):
    """What a rolled modifier came to, and where its faces are among those of the hand."""

    start: int
    count: int
    amount: int


class SideTerms(RollPart, frozen=True):
    """The further terms that a side can have in the plain system."""

    # The kind of roll, such as attack or save.
    kind: Name = "check"
    # Dice that conditions add, each with its sign.
    extra: str = ""
    # A formula of the faces, which is read in place of their sum.
    reading: str = ""
    # The dice to roll instead when the value and the modifiers come to 0 or less.
    zero: str = ""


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
    terms: SideTerms | None = None
    # Whether a success marks the skill.
    marks: bool = False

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
    # One for each of a check's rolled modifiers.
    bonuses: tuple[Bonus, ...] = ()

    def faces(self) -> Iterable[tuple[int, int]]:
        """Each die's sides and face."""
        return zip(self.sides or (20,) * len(self.dice), self.dice, strict=False)

    def own_faces(self) -> DieFaces:
        """The sides and faces of the dice that no rolled modifier has."""
        fallen = tuple(self.faces())
        if not self.bonuses:
            return fallen
        return fallen[: self.bonuses[0].start] + fallen[self.bonuses[-1].start + self.bonuses[-1].count :]

    def own_dice(self) -> Sequence[int]:
        return [face for _, face in self.own_faces()] if self.bonuses else self.dice


class Roll(Facts, frozen=True, kw_only=True):
    """An event with dice. An `index` in its methods is the number of a hand, from 0."""

    # Whether the faces came from real dice.
    entered: bool = False
    # The outcomes, which are empty in a request. A line of the log holds them beside the facts, not in them.
    rolled: tuple[Outcome, ...] = ()

    def is_roll(self) -> bool:
        return True

    def has_real_dice(self) -> bool:
        return self.entered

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

    def dice_inputs(self) -> list[str]:
        """The name of the input by which each hand's real dice are given."""
        return [OWN_DICE] * self.hands()

    def must_use_all(self, index: int, outcome: Outcome) -> bool:
        """Whether it is a mistake to have given more faces for a hand than this outcome used."""
        return True

    def was_rolled(self, index: int) -> bool:
        """Whether a hand came into play. The damage of an attack that missed did not."""
        return True

    def purposes(self) -> list[Purpose]:
        """What a hand's dice are for, in the order in which they are rolled."""
        return [None]

    def faces_by_purpose(self, index: int) -> dict[Purpose, DieFaces]:
        """One hand's faces, by what they were rolled for.

        A what-if or an amendment uses a face again only for the same purpose.
        """
        outcome = self.rolled[index]
        fallen = tuple(outcome.faces())
        of_mods = [fallen[bonus.start : bonus.start + bonus.count] for bonus in outcome.bonuses]
        return dict(zip(self.purposes(), [outcome.own_faces(), *of_mods], strict=False))

    def keeps_faces_of(self, original: Self, index: int) -> bool:
        """Whether an amended hand has its old faces. It may use more dice or fewer."""
        new_faces = self.faces_by_purpose(index)
        return all(
            old == new
            for purpose, old_faces in original.faces_by_purpose(index).items()
            for old, new in zip(old_faces, new_faces.get(purpose, ()), strict=False)
        )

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

    def modified(self, mods: Sequence[AnyMod], clear: bool) -> Self:
        """The request with these modifiers added to its own or, with `clear`, in place of them."""
        raise NotImplementedError

    def without_changes(self, rules: Any) -> Self:
        """The request as it can be hidden or witnessed, which is without any side effect on a sheet."""
        return self

    def recast(self, who: dict[str, str]) -> Self:
        """The request for other characters."""
        return replace(self, who=who)

    def outcomes(self, rules: Any, hands: Sequence[Dice]) -> tuple[Outcome, ...]:
        """What the dice come to. New rolls, what-ifs and validation all use this, so that they agree."""
        return self.terms().resolve(rules, hands)

    def with_dice(self, rules: Any, hands: Sequence[Dice]) -> Self:
        """The roll with its outcomes filled in. Refuses given faces that it did not use."""
        rolled = self.outcomes(rules, hands)
        require_all_used(hand for index, hand in enumerate(hands) if self.must_use_all(index, rolled[index]))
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

    def went_well(self, index: int) -> bool | None:
        """Whether a hand's verdict is good news for whoever rolled it, if it is either."""
        return self.rolled[index].success

    def losses(self, who: str) -> dict[str, int]:
        """What the roll's damage takes from each of one character's counters."""
        return {}

    def aftermath(self, rules: Any, changed: Changed) -> Iterable[str]:
        """What the table should be told, now that the roll has taken effect."""
        return ()

    def explanations(self) -> Iterable[str]:
        """Sentences to show under the roll, about anything unusual in how it was worked out."""
        return ()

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


class SharedRoll(Roll, frozen=True, kw_only=True):
    """One hand of dice that changes each of `who`, which maps ids to names. The dice belong to none of them."""

    who: dict[str, Name]

    def actors(self) -> dict[str, str]:
        return self.who

    def rollers(self) -> tuple[str]:
        return ("",)

    def hands(self) -> int:
        return 1

    def cells(self, id: str) -> tuple[str, ...]:
        return tuple(self.who)


def dice_and_sides(fallen: Sequence[tuple[int, int]]) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """An outcome's `dice` and `sides`, given each die's sides and face. It is the reverse of `Outcome.faces`."""
    if not fallen:
        return (), ()
    sides, dice = zip(*fallen, strict=True)
    return dice, () if set(sides) == {20} else sides


def require_rolled_here(given: Iterable[str], inputs: Collection[str]) -> None:
    """Refuse real dice that are given by an input which none of a roll's hands has."""
    causes = {OWN_DICE: "No dice are rolled here.", THEIR_DICE: "No opponent rolls here."}
    for name in given:
        if name not in inputs:
            raise Refusal(causes.get(name, "No damage is rolled here."), leave_out(name))


def faces_text(dice: Iterable[int]) -> str:
    """Faces as text: [3, 5]."""
    return f"[{', '.join(map(str, dice))}]"


def total_text(expression: str, outcome: Outcome) -> str:
    """An amount that may have been rolled: "2d6 [3, 5] = 8", or only "8"."""
    return f"{expression} {faces_text(outcome.dice)} = {outcome.total}" if outcome.dice else str(outcome.total)


def mods_text(mods: Iterable[Mod]) -> str:
    """Modifiers as text that continues a sum: " + 2 rope - 1 dark"."""
    return "".join(f" {'-' if mod.amount < 0 else '+'} {abs(mod.amount)} {mod.reason}".rstrip() for mod in mods)


def rolled_mods_text(mods: Iterable[RolledMod]) -> str:
    """Modifiers that have yet to be rolled, as text that continues a sum: " +1d4 blessing"."""
    return "".join(f" {mod.dice} {mod.reason}".rstrip() for mod in mods)


def with_mods(expression: str, mods: Sequence[AnyMod], clear: bool) -> str:
    """A dice expression with modifiers appended, for `modified` of a roll that has no list of them."""
    if clear:
        raise Refusal("Free dice keep their modifiers in the expression.", ("Cancel one with ", Input("mod"), "."))
    added = "".join(mod.dice if isinstance(mod, RolledMod) else f"{mod.amount:+}" for mod in mods)
    if added:
        require_clear_counts(expression + added, "For an old roll, undo it, and enter its faces again.")
    return expression + added
