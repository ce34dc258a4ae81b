"""The shape of a FANGS pack."""

from ledger.limits import Count, Formula, Name, Number, Positive, Text
from ledger.packs import schema
from ledger.packs.schema import Pack, Section
from ledger.refusal import Refusal

RESULTS = ("fumble", "failure", "success", "special", "critical")
IMPROVED, NO_GAIN = "improved", "no gain"
DIE = 20


class Creation(Section, frozen=True):
    points: Count
    start: Count
    culture: Name
    most_traits: Count
    most_quirks: Count
    quirk_refund: Count
    scores: dict[Name, Number]


class Culture(Section, frozen=True):
    era: Number
    skills: dict[Name, Formula]
    educated: dict[Name, Formula] = {}


class Substitute(Section, frozen=True):
    any: bool = False
    free: tuple[Name, ...] = ()
    consent: tuple[Name, ...] = ()
    instead_of: Name = ""
    parried_in: Name = ""


class Lore(Section, frozen=True):
    formula: Formula
    subject: bool = False


class Costs(Section, frozen=True):
    known: Positive
    out_of_period: Positive
    earlier_era: Positive
    parallel: Positive
    non_standard: Positive


class CheckRule(Section, frozen=True):
    target: Number
    expert: Number
    takes: tuple[Count, ...]
    never_take: dict[Name, tuple[Count, ...]]


class Movement(Section, frozen=True):
    jump: Name
    jump_distance: Formula
    standing_share: Positive
    run: Name
    points_a_pace: Positive
    swim: Name
    throw: Name
    fight_while: tuple[Name, ...]
    race: dict[Name, Number]


class State(Section, frozen=True):
    name: Name
    counter: Name
    level: Formula


class DamageRule(Section, frozen=True):
    losses: dict[Name, Formula]
    attacks: dict[Name, Formula]
    states: tuple[State, ...]


class Advancement(Section, frozen=True):
    mark_bonus: Count
    teacher: Formula
    days: Formula


class Rules(Pack, frozen=True, kw_only=True):
    characteristics: dict[Name, Name]
    aliases: dict[Name, Name]
    creation: Creation
    derived: dict[Name, Formula]
    basic: dict[Name, Formula]
    cultures: dict[Name, Culture]
    substitutes: dict[Name, Substitute]
    lore: dict[Name, Lore]
    costs: Costs
    check: CheckRule
    movement: Movement
    damage: DamageRule
    advancement: Advancement
    reminders: dict[Name, Text]

    def results(self) -> list[str]:
        return [*RESULTS, IMPROVED, NO_GAIN]


def check_pack(rules: Rules) -> None:
    sample = dict.fromkeys(rules.characteristics, rules.creation.start)
    common = [*rules.characteristics, *rules.derived, *rules.basic, *rules.lore]
    schema.require_distinct("basic", common, "skill")
    for key, formulas in (("counters", rules.counters), ("derived", rules.derived), ("basic", rules.basic)):
        schema.require_formulas(key, formulas, sample)
    schema.require_formulas("lore", {name: lore.formula for name, lore in rules.lore.items()}, sample)
    known = set(common)
    for name, culture in rules.cultures.items():
        schema.require_distinct(f"cultures.{name}.skills", [*common, *culture.skills, *culture.educated], "skill")
        schema.require_formulas(f"cultures.{name}.skills", culture.skills | culture.educated, sample)
        known |= {*culture.skills, *culture.educated}
    schema.require_name("creation.culture", rules.creation.culture, rules.cultures, "culture")
    for score in rules.creation.scores:
        if not (score.isascii() and score.isdigit()) or str(int(score)) != score:
            raise Refusal(f"creation.scores.{score}: a score is a whole number.", "Write it like `11 = 5`.")
    schema.require_name("creation.start", str(rules.creation.start), rules.creation.scores, "score")
    slots = (one.instead_of or name for name, one in rules.substitutes.items())
    named = {
        "aliases": rules.aliases.values(),
        "substitutes": [*slots, *filter(None, (one.parried_in for one in rules.substitutes.values()))],
        "check.never_take": rules.check.never_take,
        "movement": [rules.movement.jump, rules.movement.run, rules.movement.swim, rules.movement.throw],
        "movement.fight_while": rules.movement.fight_while,
        "damage.attacks": rules.damage.attacks,
        "reminders": rules.reminders,
    }
    for key, skills in named.items():
        for skill in filter(None, skills):
            schema.require_name(key, skill, known, "skill")
    for result in RESULTS:
        schema.require_name("movement.race", result, rules.movement.race, "distance for the result")
    for result in rules.movement.race:
        schema.require_name("movement.race", result, RESULTS, "result")
    for counter in (*rules.damage.losses, *(state.counter for state in rules.damage.states)):
        schema.require_name("damage", counter, rules.counters, "counter")
    schema.require_formula("movement.jump_distance", rules.movement.jump_distance, sample)
    schema.require_formulas("damage.losses", rules.damage.losses, {"D": 1, "A": 1})
    schema.require_formulas("damage.attacks", rules.damage.attacks, sample | {"DM": 1})
    schema.require_formulas("damage.states", {state.name: state.level for state in rules.damage.states}, sample)
    rule = rules.advancement
    schema.require_formulas("advancement", {"teacher": rule.teacher, "days": rule.days}, {"SKILL": 1})
