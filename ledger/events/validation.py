"""Whether an event was legal, given what its author could see."""

from msgspec import MsgspecError
from msgspec.structs import replace

from ledger.dice.sources import Given
from ledger.events.registry import Enclosed
from ledger.events.rolls import Outcome, Roll
from ledger.facts import Facts, World
from ledger.refusal import Input, Refusal

# A line can hold anything, so the rule code may fail on its facts in any of these ways. Each makes the event a fault.
INVALID_EVENT_ERRORS = (
    Refusal,
    MsgspecError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
)


def as_refusal(error: Exception) -> Refusal:
    """One of `INVALID_EVENT_ERRORS`, as a refusal that can be shown."""
    if isinstance(error, Refusal):
        return error
    return Refusal(f"Its facts are not valid: {error}.", ("Check the command against its ", Input("help"), "."))


def validate_facts(world: World, by: str, facts: Facts) -> tuple[str, ...]:
    """Refuse facts that the author or the rules could not have produced. Returns the grants used."""
    grants = facts.permit(world, by)
    decided = facts.decide(world)
    if decided is not facts and decided != facts:
        raise Refusal(f"The sheet and the rules of that moment give: {decided.describe()}.")
    return grants


def validate_dice(rules: object, roll: Roll, rolled: tuple[Outcome, ...]) -> None:
    """Refuse outcomes that the roll's terms and their own faces do not give."""
    if len(rolled) != roll.hands():
        raise Refusal("The roll does not have one hand of dice for each who rolls.")
    expected = roll.outcomes(rules, [Given(outcome.dice) for outcome in rolled])
    if expected != rolled:
        raise Refusal(f"Its dice give: {replace(roll, rolled=expected).describe()}.")


def open_enclosed(world: World, by: str, enclosed: Enclosed) -> Facts:
    """Decode enclosed facts, and refuse them if they would not have been legal as an event of their own."""
    if enclosed.system != world.rules.system:
        raise Refusal("It belongs to another game system.")
    facts = enclosed.opened()
    validate_facts(world, by, facts)
    return facts
