"""The shape of a FANGS pack, and what makes one valid."""

from ledger.limits import Count, Formula, Name, Number, Positive, Text
from ledger.packs import schema
from ledger.packs.schema import Pack, State
from ledger.packs.section import Section
from ledger.packs.shared_validation import (
    require_distinct,
    require_formula,
    require_formulas,
    require_name,
    require_sound_sections,
)
from ledger.refusal import Refusal

# The results of a check, from worst to best, and those of an experience check.
RESULTS = ("fumble", "failure", "success", "special", "critical")
IMPROVED, NO_GAIN = "improved", "no gain"
DIE = 20


class Creation(Section, frozen=True):
    # Character points buy scores and traits, and what is left of them is the Skill Pool.
    points: Count
    # The score and the culture of a character who is given none.
    start: Count
    culture: Name
    # The limit on advantages and disadvantages together. Quirks are counted apart.
    most_traits: Count
    most_quirks: Count
    quirk_refund: Count
    # What each score costs. The keys are numbers written as text, as TOML requires.
    scores: dict[Name, Number]


class Culture(Section, frozen=True):
    # A culture with a higher era comes later in history.
    era: Number
    # Its skills, each with the formula for its starting value. Each is a slot, which a substitute may fill.
    skills: dict[Name, Formula]
    # The further skills of a character whom the GM makes literate.
    educated: dict[Name, Formula] = {}


class Substitute(Section, frozen=True):
    """What a player may put in a cultural slot in place of the culture's own skill."""

    # Whether a skill of any name will do. If not, it must be one of `free`, or with the GM's leave of `consent`.
    any: bool = False
    free: tuple[Name, ...] = ()
    consent: tuple[Name, ...] = ()
    # The slot that it fills, if that is not the one with its own name.
    instead_of: Name = ""
    # For a two-handed weapon: the slot that must then hold the same weapon's parry.
    parried_in: Name = ""


class Lore(Section, frozen=True):
    formula: Formula
    # Whether its name takes a subject, as in "Special Lore (Herbs)".
    subject: bool = False


class Costs(Section, frozen=True):
    """The points that one rank costs. `Skill.cost` holds the name of one of these fields."""

    # A basic skill, or one of the character's own culture.
    known: Positive
    # Another era's skill, by the GM's leave.
    out_of_period: Positive
    earlier_era: Positive
    # A lore, or a skill like one that the character has, such as a second weapon.
    parallel: Positive
    non_standard: Positive


class CheckRule(Section, frozen=True):
    # The total that succeeds.
    target: Number
    # From this skill up, a 19 can be special and a 2 cannot fumble.
    expert: Number
    # The numbers that may be taken in place of the die, and those that particular skills may not take.
    takes: tuple[Count, ...]
    never_take: dict[Name, tuple[Count, ...]]


class Movement(Section, frozen=True):
    """`jump`, `run`, `swim` and `throw` name the skills that the rules for those acts apply to."""

    jump: Name
    # The paces that a jump clears with no roll. A standing jump divides them by `standing_share`.
    jump_distance: Formula
    standing_share: Positive
    run: Name
    # A successful run gains one pace for this many points of its margin.
    points_a_pace: Positive
    swim: Name
    throw: Name
    # The ways of moving that limit a fighting skill to their own value.
    fight_while: tuple[Name, ...]
    # The paces that each result gains in a round of a race.
    race: dict[Name, Number]


class DamageRule(schema.DamageRule, frozen=True, kw_only=True):
    losses: dict[Name, Formula]
    states: tuple[State, ...]
    # The damage of each attack that needs no weapon. DM is the attacker's Damage Modifier.
    attacks: dict[Name, Formula]


class Stun(Section, frozen=True):
    """One blow that takes more than `percent` of a counter's maximum calls for a check."""

    counter: Name
    percent: Count
    check: Name


class FightRule(schema.FightRule, frozen=True, kw_only=True):
    # The skill that avoids a blow altogether, and what each point of armour takes off it.
    dodge: Name = ""
    dodge_penalty: Count = 0
    # What an impaling special takes from each counter, in place of `damage.losses`.
    impale: dict[Name, Formula] = {}
    # The SP that an item loses when it parries more damage than it has SP.
    nick: Count = 0
    stun: Stun | None = None


class Advancement(Section, frozen=True):
    # What a Skill Mark takes off the total of an experience check.
    mark_bonus: Count
    # The least skill that a teacher needs, and the days that training takes. SKILL is the pupil's.
    teacher: Formula
    days: Formula


class Rules(Pack, frozen=True, kw_only=True):
    # Each characteristic's short name, and its full one.
    characteristics: dict[Name, Name]
    # Other spellings of characteristics and skills.
    aliases: dict[Name, Name]
    creation: Creation
    # Values that are rolled like skills, but never bought.
    derived: dict[Name, Formula]
    # The skills that everyone has, each with the formula for its starting value.
    basic: dict[Name, Formula]
    cultures: dict[Name, Culture]
    substitutes: dict[Name, Substitute]
    lore: dict[Name, Lore]
    costs: Costs
    check: CheckRule
    movement: Movement
    damage: DamageRule
    advancement: Advancement
    # What the GM is told each time that a skill is rolled.
    reminders: dict[Name, Text]
    fight: FightRule | None = None

    def severity(self, result: str) -> int:
        return RESULTS.index(result) if result in RESULTS else 0

    def result_names(self) -> list[str]:
        return [*RESULTS, IMPROVED, NO_GAIN]


def check_pack(rules: Rules) -> None:
    """Refuse a pack whose sections do not agree with each other, or whose formulas cannot be worked out."""
    scores = dict.fromkeys(rules.characteristics, rules.creation.start)
    known_names = _check_skills(rules, scores)
    _check_creation(rules)
    _check_skill_references(rules, known_names)
    _check_movement_and_damage(rules, scores)
    _check_fights(rules, scores, known_names)
    training = {"teacher": rules.advancement.teacher, "days": rules.advancement.days}
    require_formulas("advancement", training, {"SKILL": 1})


def _check_skills(rules: Rules, scores: dict[str, int]) -> set[str]:
    """Check the names and the formulas of the skills, and return every name that the pack lets a character roll."""
    common = [*rules.characteristics, *rules.derived, *rules.basic, *rules.lore]
    require_distinct("basic", common, "skill")
    require_formulas("counters", rules.counters, scores)
    require_formulas("derived", rules.derived, scores)
    require_formulas("basic", rules.basic, scores)
    require_formulas("lore", {name: lore.formula for name, lore in rules.lore.items()}, scores)
    known_names = set(common)
    for name, culture in rules.cultures.items():
        require_distinct(f"cultures.{name}.skills", [*common, *culture.skills, *culture.educated], "skill")
        require_formulas(f"cultures.{name}.skills", culture.skills | culture.educated, scores)
        known_names |= {*culture.skills, *culture.educated}
    return known_names


def _check_creation(rules: Rules) -> None:
    require_name("creation.culture", rules.creation.culture, rules.cultures, "culture")
    for score in rules.creation.scores:
        if not (score.isascii() and score.isdigit()) or str(int(score)) != score:
            raise Refusal(f"creation.scores.{score}: a score is a whole number.", "Write it like `11 = 5`.")
    require_name("creation.start", str(rules.creation.start), rules.creation.scores, "score")


def _check_skill_references(rules: Rules, known_names: set[str]) -> None:
    slots = [substitute.instead_of or name for name, substitute in rules.substitutes.items()]
    parry_slots = [substitute.parried_in for substitute in rules.substitutes.values()]
    references = {
        "aliases": rules.aliases.values(),
        "substitutes": slots + parry_slots,
        "check.never_take": rules.check.never_take,
        "movement": [rules.movement.jump, rules.movement.run, rules.movement.swim, rules.movement.throw],
        "movement.fight_while": rules.movement.fight_while,
        "damage.attacks": rules.damage.attacks,
        "reminders": rules.reminders,
    }
    for key, skills in references.items():
        for skill in filter(None, skills):
            require_name(key, skill, known_names, "skill")


def _check_movement_and_damage(rules: Rules, scores: dict[str, int]) -> None:
    for result in RESULTS:
        require_name("movement.race", result, rules.movement.race, "distance for the result")
    for result in rules.movement.race:
        require_name("movement.race", result, RESULTS, "result")
    for counter in (*rules.damage.losses, *(state.counter for state in rules.damage.states)):
        require_name("damage", counter, rules.counters, "counter")
    require_formula("movement.jump_distance", rules.movement.jump_distance, scores)
    require_formulas("damage.attacks", rules.damage.attacks, scores | {"DM": 1})


def _check_fights(rules: Rules, scores: dict[str, int], known_names: set[str]) -> None:
    require_sound_sections(rules, scores, known_names)
    if rules.fight is None:
        return
    require_formulas("fight.impale", rules.fight.impale, {"D": 1, "A": 1})
    for counter in rules.fight.impale:
        require_name("fight.impale", counter, rules.counters, "counter")
    if stun := rules.fight.stun:
        require_name("fight.stun.counter", stun.counter, rules.counters, "counter")
        require_name("fight.stun.check", stun.check, known_names, "skill")
