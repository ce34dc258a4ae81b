"""Whether an event was legal, given what its author could see."""

from msgspec import MsgspecError
from msgspec.structs import replace

from ledger.dice.sources import Given
from ledger.events.registry import UNFAMILIAR, Enclosed
from ledger.events.rolls import Outcome, Roll
from ledger.facts import Facts, World, short_id
from ledger.packs.recording import is_unknown_field
from ledger.refusal import Input, Refusal
from ledger.rights import require_format

# What decoding and the rules raise for facts that are not legal. Each makes the event a fault.
INVALID_EVENT_ERRORS = (Refusal, MsgspecError, UnicodeError)
# What a mistake in our own code raises. None of these may decide an event's status.
CODE_ERRORS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    NameError,
    RuntimeError,
    TypeError,
    ValueError,
)
# A fault's facts may make no sense at all, so showing one or replaying its dice can raise any of these.
UNCHECKED_FACTS_ERRORS = (*INVALID_EVENT_ERRORS, *CODE_ERRORS)


class RuleFailure(Exception):
    """The rule code failed on an event. It stops the command, since any sheet would lack that event."""

    def __init__(self, event_id: str, type: str, error: Exception) -> None:
        super().__init__(f"Rollbook's own code failed on the {type} event {short_id(event_id)}: {error!r}.")


def as_refusal(error: Exception) -> Refusal:
    """An error that some facts caused, as a refusal that can be shown."""
    if isinstance(error, Refusal):
        return error
    if is_unknown_field(error):
        return Refusal((UNFAMILIAR, f" {error}."))
    return Refusal(f"Its facts are not valid: {error}.", ("Check the command against its ", Input("help"), "."))


def agree(recorded: Facts, decided: Facts) -> bool:
    """Whether two sets of facts differ in nothing but their wording."""
    return recorded is decided or recorded == decided or recorded.without_wording() == decided.without_wording()


def validate_facts(world: World, by: str, facts: Facts) -> tuple[str, ...]:
    """Refuse facts that the author or the rules could not have produced. Returns the grants used."""
    grants = facts.permit(world, by)
    require_format(world.table, facts.format_needed())
    decided = facts.decide(world)
    if not agree(facts, decided):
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
