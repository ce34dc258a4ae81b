"""Named values that an event rolls without being a `Roll`: a new NPC's HP=2d6+2, or each fighter's initiative."""

from collections.abc import Mapping
from contextlib import suppress

from ledger.dice.evaluate import evaluate, validate_expression
from ledger.dice.notation import Expression, parse_start
from ledger.dice.sources import Dice, Given
from ledger.events.rolls import Outcome, faces_text
from ledger.refusal import Refusal

# The outcome of each value, by its name. Events log these in a field called `throws`.
type RolledValues = dict[str, Outcome]


def as_expression(value: str) -> Expression | None:
    """The expression that a typed value starts with, or None if it does not parse."""
    with suppress(Refusal):
        return parse_start(value)
    return None


def roll_values(expressions: Mapping[str, str], dice: Dice) -> RolledValues:
    return {name: _roll(expression, dice) for name, expression in expressions.items()}


def validate_rolled_values(expressions: Mapping[str, str], throws: RolledValues) -> None:
    """Refuse totals that their own faces do not give."""
    if not throws or throws.keys() != expressions.keys():
        raise Refusal("It does not have dice for just those values that are rolled.")
    for name, outcome in throws.items():
        if _roll(expressions[name], Given(outcome.dice)) != outcome:
            raise Refusal(f"The dice of {name} do not give {outcome.total}.")


def rolled_values_text(throws: RolledValues) -> str:
    return ", ".join(f"{name} {faces_text(outcome.dice)} = {outcome.total}" for name, outcome in throws.items())


def _roll(expression: str, dice: Dice) -> Outcome:
    validate_expression(expression)
    total = evaluate(expression, dice=dice)
    return Outcome(*dice.take(), total)
