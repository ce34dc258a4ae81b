"""ARG's check: an open-ended die and a skill, against a difficulty or an opponent."""

from typing import Annotated

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.sources import Dice
from ledger.events import checks
from ledger.events.checks import condition_mods
from ledger.events.rolls import Mod, Outcome, Side
from ledger.limits import Number
from ledger.packs.schema import band_of
from ledger.refusal import Input, Refusal
from ledger.systems.arg.pack import Rules
from ledger.systems.arg.sheet import ArgCharacter, existing_or_new_skill, group_of, match_skill, rating
from ledger.systems.protocol import Flag

_UNLISTED_SKILL_CURE = ("For a skill that no list has, add ", Input("untrained"), ".")


def _roll_open_ended(rules: Rules, dice: Dice) -> int:
    """The highest face adds a second die, the lowest subtracts one, and there is never a third."""
    sides = rules.check.die
    first = dice.roll(sides)
    if first == sides:
        return first + dice.roll(sides)
    return first - dice.roll(sides) if first == 1 else first


def _graded(rules: Rules, faces: tuple[int, ...], sides: tuple[int, ...], total: int, target: int) -> Outcome:
    """An outcome whose result is the band that its margin falls in."""
    margin = total - target
    result = band_of(rules.bands, margin)
    return Outcome(faces, sides, total, target, margin, result, rules.bands[result].success)


class OpenEnded(checks.Check, frozen=True, kw_only=True):
    """The dice that a check and a background roll share."""

    shift: Annotated[Number, Flag("Move the difficulty, for a good or a bad plan.", "N", for_attacks=True)] = 0

    def throw(self, rules: Rules, side: Side, bonus: int, dice: Dice) -> Outcome:
        total = _roll_open_ended(rules, dice) + side.value + bonus
        faces, sides = dice.take()
        if side.target is None:
            return Outcome(faces, sides, total)
        return _graded(rules, faces, sides, total, side.target)

    def dice_text(self, index: int) -> str:
        first, *second = self.rolled[index].own_dice()
        sign = "-" if first == 1 else "+"
        return f"[{first}]" + "".join(f" {sign} [{face}]" for face in second)


class Check(OpenEnded, frozen=True, kw_only=True):
    both_roll: Annotated[bool, Flag("The opponent rolls too, in place of the flat 10.", for_attacks=True)] = False
    untrained: Annotated[bool, Flag("Try a skill that no list has.", for_attacks=True)] = False

    def side_for(self, rules: Rules, character: ArgCharacter, skill: str, against: Side | None) -> Side:
        sheet = character.sheet
        if self.untrained:
            skill = existing_or_new_skill(rules, sheet, skill)
        else:
            skill = match_skill(rules, sheet, skill, _UNLISTED_SKILL_CURE)
        value = rating(rules, sheet, skill)
        target = self._difficulty(rules, against) + self.shift
        basis = ""
        if value is None:
            group = rules.groups.get(group_of(rules, sheet, skill) or skill)
            if group and not group.untrained:
                cause = f"{character.name} has no training in {skill}, and it cannot be tried without."
                raise Refusal(cause, "Roll another.")
            value = 0
            target += rules.check.untrained_penalty
            basis = f"untrained: difficulty +{rules.check.untrained_penalty}"
        return Side(character.id, character.name, skill, value, _sheet_mods(rules, character, skill), target, basis)

    def may_hold_opponent_in_mods(self, side: Side) -> bool:
        return False

    def _difficulty(self, rules: Rules, against: Side | None) -> int:
        if against:
            # When both roll, `contest` adds the opponent's total once it is known.
            return 0 if against.rolls else rules.check.opposed_base + against.resistance()
        if self.both_roll:
            raise Refusal((Input("both-roll"), " needs an opponent."), ("Add ", Input("vs"), " NAME:SKILL."))
        difficulty = self.vs or rules.check.difficulty
        if difficulty in rules.difficulties:
            return rules.difficulties[difficulty]
        if difficulty.lstrip("+-")[:1].isdigit():
            return limits.whole_number(difficulty, "The difficulty")
        hyphenated = "-".join(difficulty.split())
        cure = "A number or NAME:SKILL works too."
        return rules.difficulties[names.match(hyphenated, rules.difficulties, "difficulty", cure)]

    def opposition(self, rules: Rules, character: ArgCharacter, skill: str) -> Side:
        skill = match_skill(rules, character.sheet, skill)
        value = rating(rules, character.sheet, skill) or 0
        mods = _sheet_mods(rules, character, skill)
        return Side(character.id, character.name, skill, value, mods, rolls=self.both_roll)

    def contest(self, rules: Rules, mine: Outcome, theirs: Outcome) -> Outcome:
        graded = _graded(rules, mine.dice, mine.sides, mine.total, (mine.target or 0) + theirs.total)
        return replace(graded, bonuses=mine.bonuses)


def _sheet_mods(rules: Rules, character: ArgCharacter, name: str) -> tuple[Mod, ...]:
    """Conditions on a skill, its group or its weapon class, and the penalty for rolling a bare class."""
    mods: tuple[Mod, ...] = ()
    if character.conditions:
        skill = character.sheet.skills.get(name)
        group = group_of(rules, character.sheet, name) or ""
        mods = condition_mods(character, name, group, skill.weapon_of if skill else "")
    if rules.weapons.penalty and name in rules.weapons.classes:
        mods += (Mod(-rules.weapons.penalty, "no weapon points"),)
    return mods
