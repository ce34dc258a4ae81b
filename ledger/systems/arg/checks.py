"""ARG's open-ended check, and the two background rolls."""

from typing import Annotated, Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.changes import evolved, require_finished
from ledger.events.checks import condition_mods
from ledger.events.rolls import Mod, Outcome, Side
from ledger.facts import LoggedEvent, World
from ledger.limits import Count, Name, Number
from ledger.packs.schema import band_of
from ledger.refusal import Refusal
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import Hero, Skill, home, named, rating, skills, with_ranks
from ledger.systems.protocol import Flag

UNLISTED = "For a skill that no list has, add --untrained."


def open_ended(rules: Rules, dice: Dice) -> int:
    """The highest face adds a second die, the lowest subtracts one, and there is never a third."""
    sides = rules.check.die
    first = dice.roll(sides)
    if first == sides:
        return first + dice.roll(sides)
    return first - dice.roll(sides) if first == 1 else first


def graded(rules: Rules, dice: tuple[int, ...], sides: tuple[int, ...], total: int, target: int) -> Outcome:
    result = band_of(rules.bands, total - target)
    return Outcome(dice, sides, total, target, total - target, result, rules.bands[result].success)


class OpenEnded(checks.Check, frozen=True, kw_only=True):
    shift: Annotated[Number, Flag("Move the difficulty, for a good or a bad plan.", "N")] = 0

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total = open_ended(rules, dice) + side.value + bonus
        if side.target is None:
            return Outcome(*dice.take(), total)
        return graded(rules, *dice.take(), total, side.target)

    def dice_text(self, index: int) -> str:
        first, *second = self.rolled[index].dice
        return f"[{first}]" + "".join(f" {'-' if first == 1 else '+'} [{face}]" for face in second)


class Check(OpenEnded, frozen=True, kw_only=True):
    both_roll: Annotated[bool, Flag("The opponent rolls too, in place of the flat 10.")] = False
    untrained: Annotated[bool, Flag("Try a skill that no list has.")] = False

    def difficulty(self, rules: Rules, against: Side | None) -> int:
        if against:
            # When both roll, the opponent's total is added once it is known.
            return 0 if against.rolls else rules.check.opposed_base + against.resistance()
        if self.both_roll:
            raise Refusal("--both-roll needs an opponent.", "Add --vs NAME:SKILL.")
        level = self.vs or rules.check.difficulty
        if level in rules.difficulties:
            return rules.difficulties[level]
        if level.lstrip("+-")[:1].isdigit():
            return limits.whole_number(level, "The difficulty")
        cure = "A number or NAME:SKILL works too."
        return rules.difficulties[names.match("-".join(level.split()), rules.difficulties, "difficulty", cure)]

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        sheet = hero.sheet
        if self.untrained:
            skill = names.same(skill, skills(rules, sheet)) or names.new_name(skill, "skill")
        else:
            skill = named(rules, sheet, skill, UNLISTED)
        value, target, basis = rating(rules, sheet, skill), self.difficulty(rules, against) + self.shift, ""
        if value is None:
            group = rules.groups.get(home(rules, sheet, skill) or skill)
            if group and not group.untrained:
                raise Refusal(
                    f"{hero.name} has no training in {skill}, and it cannot be tried without.", "Roll another."
                )
            value, target = 0, target + rules.check.untrained_penalty
            basis = f"untrained: difficulty +{rules.check.untrained_penalty}"
        return Side(hero.id, hero.name, skill, value, _mods(rules, hero, skill), target, basis)

    def opposition(self, rules: Rules, hero: Hero, skill: str) -> Side:
        skill = named(rules, hero.sheet, skill)
        value = rating(rules, hero.sheet, skill) or 0
        return Side(hero.id, hero.name, skill, value, _mods(rules, hero, skill), rolls=self.both_roll)

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        return graded(rules, mine.dice, mine.sides, mine.total, (mine.target or 0) + theirs.total)


def _mods(rules: Rules, hero: Hero, skill: str) -> tuple[Mod, ...]:
    mods: tuple[Mod, ...] = ()
    if hero.conditions:
        held = hero.sheet.skills.get(skill)
        mods = condition_mods(hero, skill, home(rules, hero.sheet, skill) or "", held.weapon_of if held else "")
    if rules.weapons.penalty and skill in rules.weapons.classes:
        mods += (Mod(-rules.weapons.penalty, "no weapon points"),)
    return mods


class Background(OpenEnded, frozen=True, kw_only=True):
    """A roll of the group's value, made once, that may give ranks in Literacy or Swimming."""

    type: ClassVar[str] = "background"

    social_class: Annotated[Count | None, Flag("The Social Class level, for literacy.", "N", ("class",))] = None
    locale: Annotated[Count | None, Flag("The Native Locale number, for swimming.", "N")] = None
    language: Annotated[tuple[Name, ...], Flag("Spend a Literacy point on another language.", "L")] = ()

    def kind(self) -> str:
        return "literacy" if self.locale is None else "swimming"

    def decide(self, world: World) -> Self:
        if self.vs or len(self.sides) != 1:
            raise Refusal("A background roll is one character's, at a fixed difficulty.", "Leave out --vs.")
        languages = tuple(dict.fromkeys(names.new_name(one, "language") for one in self.language))
        return checks.Check.decide(replace(self, language=languages), world)

    def stance(self, rules: Rules, hero: Hero, skill: str, against: Side | None) -> Side:
        rule = rules.background_rolls
        kinds = {"literacy": rule.literacy, "swimming": rule.swimming}
        skill = skill if skill in kinds.values() else kinds[names.match(skill, kinds, "background roll")]
        if skill == rule.literacy:
            if self.social_class is None or self.locale is not None:
                raise Refusal("Literacy adds the Social Class level, and no locale.", "Give --class N.")
            mods = [Mod(self.social_class, "class")]
        else:
            if self.locale is None or self.social_class is not None or self.language:
                raise Refusal("Swimming adds the Native Locale number, and nothing else.", "Give --locale N alone.")
            mods = [Mod(self.locale, "locale")]
            mods += [Mod(rule.locale_bonus, "near water")] * (self.locale >= rule.locale_threshold)
        self.require_open(hero)
        value, group = self.group_value(rules, hero, skill)
        target = rules.difficulties[rule.difficulty] + self.shift
        return Side(hero.id, hero.name, skill, value, tuple(mods), target, f"rolls {group}")

    def group_value(self, rules: Rules, hero: Hero, skill: str) -> tuple[int, str]:
        group = home(rules, hero.sheet, skill)
        if group is None:
            raise Refusal(f"These rules have no skill {skill}.", "Name one under [background_rolls].")
        return (hero.sheet.groups[group].value if group in hero.sheet.groups else 0), group

    def require_open(self, hero: Hero) -> None:
        require_finished(hero)
        if self.kind() in hero.sheet.rolled:
            raise Refusal(f"{hero.name} has already rolled for {self.kind()}.", "A GM can amend or undo that roll.")

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        outcome = super().throw(rules, side, bonus, dice)
        return replace(outcome, effects={"gain": rules.background_rolls.ranks.get(outcome.result, 0)})

    def cells(self, id: str) -> tuple[str, ...]:
        return (self.sides[0].who,)

    def evolve(self, cell: str, value: Any, rules: Rules, event: LoggedEvent) -> Hero:
        hero: Hero = evolved(cell, value)
        self.require_open(hero)
        side, outcome = self.sides[0], self.rolled[0]
        now, group = self.group_value(rules, hero, side.skill)
        if now != side.value:
            raise Refusal(f"The roll used {group} {side.value}, which would have been {now}.")
        sheet, gain = replace(hero.sheet, rolled=(*hero.sheet.rolled, self.kind())), outcome.effects["gain"]
        for language in self.language[:gain]:
            sheet = with_ranks(sheet, f"{side.skill} ({language})"[: limits.NAME], Skill(group), 1)
        if (rest := gain - len(self.language)) > 0:
            sheet = with_ranks(sheet, side.skill, Skill(group), rest)
        if outcome.success and not gain:
            sheet = replace(sheet, notes=(*sheet.notes, f"{side.skill}: only the rudiments"))
        return replace(hero, sheet=sheet)
