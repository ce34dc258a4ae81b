"""One character's side of a plain check: which dice they roll, and what their conditions do to that."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ledger import names
from ledger.dice.comparisons import names_in_test
from ledger.dice.nodes import pools
from ledger.dice.notation import names_in, parse
from ledger.dice.rewriting import names_in_dice, with_numbers
from ledger.events.checks import condition_mods
from ledger.events.counters import numbers_named, reading
from ledger.events.rolls import Mod, Side, SideTerms
from ledger.refusal import Refusal, leave_out
from ledger.systems.plain.pack import ATTACK_KIND, CHECK_KIND, FIXED_TARGETS, ConditionRule, Rules
from ledger.systems.plain.sheet import PlainCharacter
from ledger.systems.plain.values import counted_pool, match_value, rating, values_of, with_bonus
lazy from ledger.dice.sums import added_number, split_sum

# A side's `measures` says what its `value` has to do with the dice in its `formula`.
VALUE_HAS_DICE = "own"  # The dice are the value's own, and already include it.
ADD_VALUE = ""  # The value is added to the dice.
ROLL_UNDER = "under"  # The dice must come to the value or less.
AMOUNT = "amount"  # The same as VALUE_HAS_DICE, for damage or the like, which has no result.
SHAPES_DICE = "shapes"  # The value gave the number or the size of the dice. They may still use the name `mod`.


def side_of(
    rules: Rules,
    character: PlainCharacter,
    typed: str,
    asked: str = "",
    kind: str = "",
    target: PlainCharacter | None = None,
) -> Side:
    """A character's dice and value, before any difficulty. `asked` names modes or conditions for this roll alone."""
    skill = match_value(rules, character, typed, also=rules.rolled_counters)
    used = rules.check.uses.get(skill, skill)
    kind = kind or rules.kind_of(skill)
    is_counter = skill in rules.rolled_counters
    value = reading(rules, character, skill) if is_counter else rating(rules, character.sheet, used)
    own_dice, own_extra = (None, "") if is_counter else _own_dice(rules, character, used)

    # A mode replaces the pack's dice, so a value with dice of its own can be given only conditions.
    if own_dice and asked and not rules.conditions:
        raise _takes_no_mode(skill)
    modes, conditions = modes_and_conditions(rules, asked)
    if own_dice and modes:
        raise _takes_no_mode(skill)
    all_conditions = conditions_of(rules, character) | conditions
    held = {name: rule for name, rule in all_conditions.items() if rule.applies_to(kind, skill)}

    # Each mode that applies, with the reason to show. One that was asked for needs no reason.
    reasons = dict.fromkeys(modes, "") | {rule.mode: name for name, rule in held.items() if rule.mode}
    if target and kind == ATTACK_KIND:
        of_target = (conditions_of(rules, target) | meant_for_target(conditions, skill)).items()
        reasons |= {rule.against: f"{target.name} is {name}" for name, rule in of_target if rule.against}
    mode, mode_text = ("", "") if own_dice else _mode_from(rules, reasons)

    extras = {name: rule.dice for name, rule in held.items() if rule.dice}
    words = ["" if used == skill else f"uses {used}", mode_text]
    words += (f"with {dice} for {name}" for name, dice in extras.items())
    mods = (*condition_mods(character, skill), *(Mod(rule.mod, name) for name, rule in held.items() if rule.mod))
    mods += tuple(_packs_mods(rules, character, value))
    side = Side(character.id, character.name, skill, value, mods, basis=" ".join(filter(None, words)))

    terms = SideTerms(kind if rules.results else CHECK_KIND, own_extra + "".join(map(_signed, extras.values())))
    if own_dice:
        side = replace(side, formula=own_dice, measures=VALUE_HAS_DICE)
    else:
        usual = rules.check.npc if character.npc and rules.check.npc else rules.check.dice
        dice, zero = rules.check.modes.get(mode, usual), rules.check.zero or ""
        if zero and "mod" not in map(str.lower, names_in_dice(dice)):
            # The modifiers do not shape these dice, so the value alone decides.
            if value <= 0:
                dice = zero
            zero = ""
        side = _with_packs_dice(rules, side, dice)
        terms = replace(terms, reading=rules.check.reads.get(mode, ""), zero=zero)
    return replace(side, terms=None if terms == SideTerms() else terms)


def _takes_no_mode(skill: str) -> Refusal:
    return Refusal(f"{skill} has dice of its own.", leave_out("with"))


def _packs_mods(rules: Rules, character: PlainCharacter, value: int) -> Iterator[Mod]:
    """Those of the pack's `check.modifiers` that apply to a roll of this value."""
    for name, modifier in rules.check.modifiers.items():
        wanted = (*names_in(modifier.mod), *(names_in_test(modifier.when) if modifier.when else ()))
        numbers = dict.fromkeys(wanted, 0) | numbers_named(rules, character, wanted) | {"value": value}
        is_due = not modifier.when or rules.passes(modifier.when, numbers)
        if is_due and (amount := rules.value_of(modifier.mod, numbers)):
            yield Mod(amount, name)


def _signed(dice: str) -> str:
    return dice if dice.startswith(("+", "-")) else f"+{dice}"


def _with_packs_dice(rules: Rules, side: Side, dice: str) -> Side:
    if rules.value_shapes_dice:
        return replace(side, formula=_shaped(dice, side), measures=SHAPES_DICE)
    return replace(side, formula=dice, measures=ROLL_UNDER if rules.check.under else ADD_VALUE)


def _shaped(dice: str, side: Side) -> str:
    try:
        return with_numbers(dice, {"value": side.value})
    except Refusal:
        raise Refusal(f"{side.name}'s {side.skill} is {side.value}, which gives no dice.", "Roll another.") from None


def _own_dice(rules: Rules, character: PlainCharacter, name: str) -> tuple[str | None, str]:
    """The dice that a value rolls in place of the pack's, if it has any, and those that it adds to the total.

    In a pack with `results`, d20+5+1d4 counts as the pack's own d20, a value of 5 and an extra d4. It can then take a
    mode, and `natural` is the face of the d20 alone.
    """
    values = values_of(rules, character.sheet)
    dice = values.dice(name)
    if not (dice and rules.results) or rules.check.under or rules.value_shapes_dice or _says_damage(name):
        return dice, ""
    split = split_sum(dice, rules.check.dice)
    if split is None:
        return dice, ""
    if split.is_usual and values[name] == added_number(dice):
        return None, split.extra
    return with_bonus(split.main, added_number(dice)), split.extra


def modes_and_conditions(rules: Rules, typed: str) -> tuple[list[str], dict[str, ConditionRule]]:
    """The modes and the pack's conditions that some names, with commas between them, mean."""
    if not typed:
        return [], {}
    modes = rules.check.modes
    parts = typed.split(",") if "," in typed and rules.revision > 1 else [typed]
    what = "mode or condition" if rules.conditions else "mode"
    found = [names.find(part, modes, "mode") or names.match(part, [*modes, *rules.conditions], what) for part in parts]
    return [one for one in found if one in modes], {one: rules.conditions[one] for one in found if one not in modes}


def meant_for_target(asked: dict[str, ConditionRule], skill: str) -> dict[str, ConditionRule]:
    """Of the conditions that were named for one attack, those that are the target's.

    One that changes its bearer's attack, as Invisible does, is the attacker's. Any other, such as Stunned, is not.
    """
    return {name: rule for name, rule in asked.items() if not rule.changes_roll(ATTACK_KIND, skill)}


def conditions_of(rules: Rules, character: PlainCharacter) -> dict[str, ConditionRule]:
    """Those of a character's conditions that the pack describes."""
    listed = (names.same(condition.text, rules.conditions) for condition in character.conditions)
    return {name: rules.conditions[name] for name in listed if name}


def _mode_from(rules: Rules, reasons: dict[str, str]) -> tuple[str, str]:
    """The mode to roll with, and words that say why. Different modes cancel, unless they are steps that add up."""
    said = names.listed(f"{mode} ({reason})" if reason else mode for mode, reason in reasons.items())
    steps = rules.check.steps
    if len(reasons) > 1 and reasons.keys() <= steps.keys() and (total := sum(steps[mode] for mode in reasons)):
        nearest = min(steps, key=lambda mode: abs(steps[mode] - total))
        return nearest, f"{said} come to {nearest}"
    if len(reasons) > 1:
        return "", f"{said} cancel"
    return next(iter(reasons), ""), f"with {said}" if said else ""


def is_fixed_target(rules: Rules, side: Side) -> bool:
    """Whether an opponent's value is a number to reach, such as AC, and so is not rolled."""
    is_named_so = rules.revision >= 2 and names.same(side.skill, (*FIXED_TARGETS, *rules.check.fixed))
    return bool(is_named_so) and side.measures != VALUE_HAS_DICE


def mods_that_name(character: PlainCharacter, skill: str) -> tuple[Mod, ...]:
    """The modifiers of the conditions that were set on this very value. Only those apply to damage or to an AC."""
    return tuple(Mod(one.mod, one.text) for one in character.conditions if one.mod and skill in one.skills)


def is_amount(rules: Rules, character: PlainCharacter, side: Side) -> bool:
    """Whether a value's own dice give an amount, such as damage or healing, and are not a check.

    They do if the value's name says damage. They also do if they lack the die of the game's checks, as 8d6 lacks a
    d20, provided that the name says healing, or that the pack or the sheet shows that checks really use that die.
    """
    if rules.revision < 2 or side.measures != VALUE_HAS_DICE or counted_pool(parse(side.formula)):
        return False
    if _says_damage(side.skill):
        return True
    values = values_of(rules, character.sheet)
    usual = set() if rules.value_shapes_dice else _sides_in([rules.check.dice])
    is_usual_known = bool(rules.attributes) or not usual.isdisjoint(_sides_in(filter(None, map(values.dice, values))))
    is_healing = not {"heal", "healing", "cure"}.isdisjoint(_words_in(side.skill))
    return (is_usual_known or is_healing) and usual.isdisjoint(_sides_in([side.formula]))


def _words_in(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.lower())


def _says_damage(name: str) -> bool:
    return any(word.endswith(("damage", "dmg")) for word in _words_in(name))


def _sides_in(expressions: Iterable[str]) -> set[int]:
    return {pool.sides for text in expressions for pool in pools(parse(text))}
