"""Comparisons that a person may not have meant as a count of successes, such as 2d6>=7 or d100le50+10.

Only new rolls are checked for these. A logged expression keeps the meaning that the parser gives it.
"""

import re
from math import ceil

from ledger.dice.evaluate import Evaluation, evaluate, score, worth
from ledger.dice.nodes import Pool, faces, pools, variables
from ledger.dice.notation import names_in, parse, parse_start, rolls_dice
from ledger.dice.scanner import choose_between, refusal_at
from ledger.refusal import Refusal

_COMPARISON = re.compile(r"\s*([<>]=?|==?|[gl]e(?=[\d(]))\s*", re.IGNORECASE)


def counted_pools(text: str) -> list[Pool]:
    return [pool for pool in pools(parse(text)) if pool.compare]


def is_foregone(text: str, pool: Pool) -> bool:
    """Whether every face of a counted pool meets its threshold, or none does. False if the threshold uses a name."""
    if variables(pool.threshold):
        return False
    threshold = ceil(Evaluation(text).exact(pool.threshold))
    return len({score(pool, threshold, worth(pool, face)) for face in faces(pool.sides)}) == 1


def require_no_target(name: str, value: str) -> None:
    """Refuse a character's value whose comparison would count dice, where it must have been meant for the total."""
    node = parse_start(value).node
    # With a single die, counting it and comparing its total come to the same thing.
    is_one_die = isinstance(node, Pool) and node.count == 1 and node.compare
    if (comparison := comparison_of_total(value)) and not is_one_die:
        cure = f"Write {name}={value[: comparison.start()]}, and give the target when you roll."
        raise Refusal(f"{name} compares a total with a number, and a value can only count dice.", cure)
    require_clear_counts(value)


def comparison_of_total(text: str) -> re.Match[str] | None:
    """The comparison in some text that is meant for the total, and not for counting dice, if there is one.

    It is meant for the total if it follows a sum, or if every face or no face would meet it.
    """
    expression = parse_start(text)
    if after_the_end := _COMPARISON.match(text, expression.end):
        return after_the_end
    counted = [pool for pool in pools(expression.node) if pool.compare]
    if len(counted) != 1 or counted[0].failures:
        return None
    (pool,) = counted
    before = text[: pool.compare_start]
    is_in_brackets = before.count("(") + before.count("{") > before.count(")") + before.count("}")
    if is_in_brackets:
        return None
    is_about_total = not isinstance(parse(before), Pool) or is_foregone(text, pool)
    # A comparison that is written with `cs` always counts dice, so the pattern does not match it.
    return _COMPARISON.match(text, pool.compare_start) if is_about_total else None


def require_clear_counts(text: str, more_cure: str = "") -> None:
    """Refuse arithmetic straight after a comparison, as in d100le50+10. Counts may be added to each other."""
    counted = counted_pools(text)
    for pool in counted:
        rest = text[pool.compare_end :].strip()
        is_last = pool.start == max(other.start for other in counted)
        up_to_next_bracket, _, _ = rest.partition("(")
        if is_last and rest.startswith(("+", "-", "*", "/", "%")) and ")" not in up_to_next_bracket:
            raise _two_meanings(text, pool, rest, more_cure)


def _two_meanings(text: str, pool: Pool, rest: str, more_cure: str) -> Refusal:
    head = text[: pool.compare_end]
    threshold = re.sub(r"(?i)^\s*(ge|le|cs)?[<>= ]*", "", head[pool.compare_start :])
    meanings = {}
    # The number to meet cannot be rolled.
    if threshold and not rolls_dice(moved := f"({threshold}{rest})"):
        if not names_in(moved) and evaluate(moved) >= 0:
            moved = str(evaluate(moved))
        meanings["change the number that the dice must meet"] = head.removesuffix(threshold) + moved
    meanings["change the count of successes"] = f"{text[: pool.start]}({head[pool.start :]}){rest}"
    cause = f"{rest} could change the number that the dice must meet, or the count of successes."
    return refusal_at(text, pool.compare_end, cause, f"{choose_between(meanings)}\n{more_cure}".strip())
