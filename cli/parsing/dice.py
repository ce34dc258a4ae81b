"""Free dice as they are typed: an expression, perhaps a target for its total, and labels."""

import re

from msgspec import Struct

from ledger import limits
from ledger.dice.counts import comparison_of_total, counted_pools, is_foregone, require_clear_counts
from ledger.dice.notation import parse_start
from ledger.dice.scanner import choose_between, refusal_at

_SYMBOLS = str.maketrans({"\xd7": "*", "\xf7": "/", "\u2265": ">=", "\u2264": "<=", "\u2212": "-"})
_INLINE_ROLL = r"\[\[(.*?)\]\]"
_LABEL = r"\s*\[([^\[\]]*)\]"


class TypedDice(Struct, frozen=True):
    expression: str
    # The totals that succeed, if it was compared with a number.
    at_least: int | None
    at_most: int | None
    labels: list[str]  # from square brackets, and after a #
    rest: str  # any words after the expression

    @property
    def has_target(self) -> bool:
        return self.at_least is not None or self.at_most is not None


def read_dice(typed: str) -> TypedDice:
    text, _, comment = re.sub(_INLINE_ROLL, r"\1", typed).partition("#")
    labels = [label.strip() for label in (*re.findall(_LABEL, text), comment) if label.strip()]
    # A label between two digits must not join them into one number.
    text = re.sub(_LABEL, "", re.sub(rf"{_LABEL}(?=\d)", " ", text)).strip().translate(_SYMBOLS)
    comparison = comparison_of_total(text)
    at_least = at_most = None
    if comparison:
        expression = text[: comparison.start()].strip()
        at_least, at_most, end = _target(text, comparison)
    else:
        end = parse_start(text).end
        expression = text[:end].strip()
    if end < len(text) and not text[end - 1].isspace():
        raise refusal_at(text, end, f"'{text[end]}' does not belong here.")
    require_meaningful_counts(expression)
    return TypedDice(expression, at_least, at_most, labels, text[end:])


def require_meaningful_counts(expression: str) -> None:
    require_clear_counts(expression)
    for pool in counted_pools(expression):
        if is_foregone(expression, pool) and not pool.compound:
            cause = "Every face meets that, or none does, so the count would always be the same."
            raise refusal_at(expression, pool.compare_start, cause, "To compare the total, write it like 2d6>=7.")


def _target(text: str, comparison: re.Match[str]) -> tuple[int | None, int | None, int]:
    """The least and the most total that succeed, and the offset at which the target ends."""
    start, sign = comparison.end(), comparison[1].lower()
    target = re.match(r"-?\d+(?![\d.d])", text[start:], re.IGNORECASE)
    if target is None:
        raise refusal_at(text, start, "The target must be a whole number.", "Write it like 1d20+5>=15.")
    number, after = limits.whole_number(target[0], "The target"), text[start + target.end() :]
    if added := re.match(r"\s*([+-])\s*(\d+)\s*$", after):
        head, amount = text[: comparison.start()], added[1] + added[2]
        moved = number + limits.whole_number(amount, "A modifier")
        meanings = {
            "change the roll": head + amount + comparison[1] + target[0],
            "change the target": f"{head}{comparison[1]}{moved}",
        }
        cause = f"{amount} could be for the roll, or for the target."
        raise refusal_at(text, start + target.end(), cause, choose_between(meanings))
    at_least = {">": number + 1, ">=": number, "ge": number, "=": number, "==": number}.get(sign)
    at_most = {"<": number - 1, "<=": number, "le": number, "=": number, "==": number}.get(sign)
    return at_least, at_most, len(text) - len(after.lstrip())
