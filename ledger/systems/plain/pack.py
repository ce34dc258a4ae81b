"""The shape of a pack for any other game."""

from functools import cached_property

from ledger import names
from ledger.dice.notation import names_in, rolls_dice
from ledger.limits import Count, Formula, Name, Number
from ledger.packs import schema
from ledger.packs.schema import Band, Pack, Section, at_key
from ledger.refusal import Refusal

SCORE = ("total", "target", "margin")
PRICE = ("value", "ranks")


class Creation(Section, frozen=True):
    """`own_values` lets a character have values that the pack does not list."""

    budget: Count | None = None
    own_values: bool = True


class Rated(Section, frozen=True):
    """A number that is bought. A skill's `base` is added to it."""

    start: Number = 0
    lowest: Number | None = None
    highest: Number | None = None
    cost: Count = 1
    base: Formula = "0"


class CheckRule(Section, frozen=True):
    dice: Formula = "d20"
    under: bool = False
    difficulty: Name = ""
    score: Formula = "margin"
    modes: dict[Name, Formula] = {}
    uses: dict[Name, Name] = {}


class Training(Section, frozen=True):
    cost: Formula | None = None


class Rules(Pack, frozen=True, kw_only=True, dict=True):
    creation: Creation = Creation()
    attributes: dict[Name, Rated] = {}
    derived: dict[Name, Formula] = {}
    skills: dict[Name, Rated] = {}
    check: CheckRule = CheckRule()
    difficulties: dict[Name, Number] = {}
    bands: dict[Name, Band] = {}
    training: Training = Training()

    @cached_property
    def scored_by(self) -> set[str]:
        """Which of the total, the target and the margin the score uses."""
        return set(map(names.fold, names_in(self.check.score)))

    def results(self) -> list[str]:
        return [*self.bands, "success", "failure"]


def check_pack(rules: Rules) -> None:
    from ledger.systems.plain.sheet import Sheet, values_of

    named = [*rules.attributes, *rules.derived, *rules.skills]
    schema.require_distinct("attributes, derived and skills", named, "value")
    values = values_of(rules, Sheet())
    for section in ("attributes", "derived", "skills"):
        for name, rule in getattr(rules, section).items():
            try:
                values.require_sound(name)
            except Refusal as refusal:
                raise at_key(f"{section}.{name}", refusal) from None
            if isinstance(rule, Rated) and clamp(rule, rule.start) != rule.start:
                raise Refusal(f"{section}.{name}: it starts outside its limits.", "Set `start` between them.")
    schema.require_formulas("counters", rules.counters, values)
    for key, dice in {"dice": rules.check.dice, **{f"modes.{k}": v for k, v in rules.check.modes.items()}}.items():
        schema.require_formula(f"check.{key}", dice, {}, dice=True)
        if not rolls_dice(dice):
            raise Refusal(f"check.{key}: '{dice}' has no dice.", "Write something like d20 or 2d6.")
    for name in (*rules.check.uses, *rules.check.uses.values()):
        schema.require_name("check.uses", name, named, "value")
    if rules.check.difficulty:
        schema.require_name("check.difficulty", rules.check.difficulty, rules.difficulties, "difficulty")
    schema.require_formula("check.score", rules.check.score, dict.fromkeys(SCORE, 1))
    if rules.bands:
        schema.require_whole_range(rules.bands)
    if rules.training.cost:
        schema.require_formula("training.cost", rules.training.cost, dict.fromkeys(PRICE, 1))


def clamp(rule: Rated, number: int) -> int:
    number = number if rule.lowest is None else max(rule.lowest, number)
    return number if rule.highest is None else min(rule.highest, number)
