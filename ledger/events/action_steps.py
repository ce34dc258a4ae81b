"""Running the steps of an action, and applying their effects to a character.

The effects are logged in `Outcome.effects`, under keys like "add HP". The first word of a key, its verb, is a field of
`Step`, or else "unmark".
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import evaluate
from ledger.dice.face_numbers import face_numbers
from ledger.dice.sources import Dice
from ledger.events.adjusting import Adjust
from ledger.events.conditions import without_condition
from ledger.events.counters import (
    as_spelled_by,
    changed_by,
    counter_names,
    is_stock,
    maximum,
    reading,
    require_stock,
    with_value,
)
from ledger.events.registry import event_class
from ledger.events.rolls import Outcome, dice_and_sides
from ledger.packs.actions import FROM_ROLL, IT, Step
from ledger.packs.schema import Pack
from ledger.refusal import Refusal
from ledger.state import Character, Condition


def run_steps(
    rules: Pack, steps: Sequence[Step], numbers: Mapping[str, int], skill: str, rolls: Sequence[str], dice: Dice
) -> Outcome:
    """Run each step whose test holds, and collect the effects. The outcome's total is that of the last roll.

    `rolls` has the dice of each step, with numbers in place of their names.
    """
    numbers = FROM_ROLL | dict(numbers)
    effects: Counter[str] = Counter()
    fallen: list[tuple[int, int]] = []
    for number, step in enumerate(steps):
        if step.when and not rules.passes(step.when, numbers):
            continue
        if step.roll:
            total = effects[f"roll {number}"] = evaluate(rules.rounded(rolls[number]), dice=dice)
            faces = list(Outcome(*dice.take(), total).faces())
            numbers |= face_numbers(faces) | {"roll": total}
            fallen += faces
        for key in _overruled_by(step, skill):
            effects.pop(key, None)
        for name, formula in step.set.items():
            effects[f"set {name}"] = rules.value_of(formula, numbers)
        for name, formula in step.add.items():
            effects[f"add {skill if name == IT else name}"] += rules.value_of(formula, numbers)
        effects.update(dict.fromkeys(_without_amounts(step, skill), 0))
    return Outcome(*dice_and_sides(fallen), numbers["roll"], effects=dict(effects))


def _overruled_by(step: Step, skill: str) -> Iterator[str]:
    """The keys of the earlier effects that a step cancels, as setting HP cancels an earlier gain of HP.

    With those gone, `with_effects` can apply the rest verb by verb, without knowing the order of the steps.
    """
    for counter in (*step.fill, *step.set):
        yield from (f"{verb} {counter}" for verb in ("fill", "set", "add"))
    yield from (f"begin {condition}" for condition in step.end)
    if step.mark is not None:
        yield from (f"mark {skill}", f"unmark {skill}")


def _without_amounts(step: Step, skill: str) -> Iterator[str]:
    """The keys of a step's effects that have no amount."""
    if step.say:
        yield f"say {step.say}"
    yield from (f"fill {counter}" for counter in step.fill)
    yield from (f"end {condition}" for condition in step.end)
    yield from (f"begin {condition}" for condition in step.begin)
    if step.mark is not None:
        yield f"{'mark' if step.mark else 'unmark'} {skill}"


def effects_of(effects: Mapping[str, int], verb: str) -> dict[str, int]:
    """The effects that have one verb, by the rest of their keys: for "add", {"add HP": 2} gives {"HP": 2}."""
    prefix = f"{verb} "
    return {key.removeprefix(prefix): amount for key, amount in effects.items() if key.startswith(prefix)}


def with_effects(
    rules: Pack, character: Character[Any], effects: Mapping[str, int], left_to_dice: Collection[str]
) -> Character[Any]:
    """The character after an action's effects.

    Refuses a loss that a counter or a value cannot pay. For a stock in `left_to_dice`, the loss stops at 0 instead.
    """
    for name in effects_of(effects, "fill"):
        thing = as_spelled_by(rules, character, name)
        character = with_value(rules, character, thing, _maximum_of(rules, character, thing))
    for name, value in effects_of(effects, "set").items():
        thing = as_spelled_by(rules, character, name)
        if value < 0 and is_stock(rules, character, thing):
            stock = reading(rules, character, thing)
            require_stock(character, thing, stock, stock - value)
        character = with_value(rules, character, thing, value)
    for name, amount in effects_of(effects, "add").items():
        counter = names.same(name, counter_names(rules, character))
        if counter and name in left_to_dice and is_stock(rules, character, counter):
            amount = max(amount, -reading(rules, character, counter))
        character = _added_to(rules, character, name, amount)
    for name in (*effects_of(effects, "end"), *effects_of(effects, "begin")):
        held = names.same(name, (condition.text for condition in character.conditions))
        character = without_condition(character, held or name)
    conditions = (*character.conditions, *map(Condition, effects_of(effects, "begin")))
    kept = (skill for skill in character.marks if f"unmark {skill}" not in effects)
    return replace(character, conditions=conditions, marks=tuple(dict.fromkeys((*kept, *effects_of(effects, "mark")))))


def _maximum_of(rules: Pack, character: Character[Any], thing: str) -> int:
    most = maximum(rules, character, thing)
    if most is None:
        raise Refusal(f"{character.name} has no maximum {thing}.", "Give them one first.")
    return most


def adjustment_of(rules: Pack, character: Character[Any], name: str, amount: int = 0) -> Adjust | None:
    """An `Adjust` of the number on the sheet that has this name, or None if there is no such number.

    It is never logged. Actions use it because each game system's `Adjust` knows how to read and move its numbers.
    """
    blank = event_class(rules.system, Adjust.type)(who={character.id: character.name}, target=name)
    assert isinstance(blank, Adjust)
    targets = blank.targets(rules, character)
    target = names.same(name, targets)
    return replace(blank, target=target, kind=targets[target], amount=amount) if target else None


def _added_to(rules: Pack, character: Character[Any], name: str, amount: int) -> Character[Any]:
    is_counter = names.same(name, counter_names(rules, character))
    adjustment = None if is_counter else adjustment_of(rules, character, name, limits.bounded(amount, name))
    if adjustment is None:
        return changed_by(rules, character, as_spelled_by(rules, character, name), amount)
    adjustment.require_within_limits(rules, character)
    changed: Character[Any] = adjustment.change(rules, character)
    return changed
