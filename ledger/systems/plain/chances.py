"""The chance of each way in which a plain check can come out."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations_with_replacement, product
from math import comb, factorial, prod

from ledger.dice import face_numbers
from ledger.dice.distribution import distribution, too_many_outcomes
from ledger.dice.evaluate import Evaluation
from ledger.dice.nodes import faces, pools
from ledger.dice.notation import names_in, parse
from ledger.dice.sources import Given
from ledger.events.rolls import Outcome, Side, SideTerms
from ledger.refusal import Refusal
from ledger.systems.plain.grading import USUAL_TERMS, added_to_dice, own_expression, roll_own_dice, with_result
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sides import ROLL_UNDER

# The most combinations of faces that are tried one by one.
MOST_COMBINATIONS = 100_000


def outcome_chances(rules: Rules, side: Side, bonus: int, is_opposed: bool) -> Iterator[tuple[Outcome, Fraction]]:
    """Each outcome of one side's roll with its chance. The outcomes have totals and results, but no faces."""
    terms, expression = side.terms or USUAL_TERMS, own_expression(side, bonus)
    face_variables = tuple(sorted(rules.result_variables & face_numbers.BLANK.keys()))
    if face_variables or terms.reading:
        throws = _by_faces(expression, terms.reading, face_variables)
    else:
        throws = [({"natural": total}, chance) for total, chance in distribution(expression).items()]
    extras = distribution(terms.extra) if terms.extra else {0: Fraction(1)}
    for (numbers, chance), (extra, share) in product(throws, extras.items()):
        total = numbers["natural"] + added_to_dice(side, bonus) + extra
        yield with_result(rules, side, bonus, Outcome((), (), total), numbers, is_opposed), chance * share


@lru_cache(maxsize=64)
def _by_faces(expression: str, reading: str, face_variables: tuple[str, ...]) -> list[tuple[dict[str, int], Fraction]]:
    """The chance of each natural total together with each value of the `face_variables`, such as `highs`."""
    in_reading = names_in(reading) if reading else ()
    is_ordered = any(map(face_numbers.names_a_die, (*face_variables, *in_reading)))
    # A side that rolls under has nothing added to its dice.
    side = Side("", formula=expression, measures=ROLL_UNDER, terms=SideTerms(reading=reading))
    wanted = ("natural", *face_variables)
    ways: Counter[tuple[int, ...]] = Counter()
    for shown, weight in _combinations(expression, is_ordered):
        numbers = roll_own_dice(side, 0, Given(shown))
        ways[tuple(numbers[name] for name in wanted)] += weight
    return [(dict(zip(wanted, key, strict=True)), Fraction(weight, ways.total())) for key, weight in ways.items()]


def _combinations(expression: str, is_ordered: bool) -> Iterator[tuple[tuple[int, ...], int]]:
    """Every combination of faces, and its weight. Unless their order matters, one stands for all of its orders."""
    rolled = pools(parse(expression))
    sizes = []
    for pool in rolled:
        count, _ = Evaluation(expression).size(pool)
        sizes.append((faces(pool.sides), count))
    counts = (len(die) ** count if is_ordered else comb(len(die) + count - 1, count) for die, count in sizes)
    if any(pool.explode or pool.reroll for pool in rolled):
        cause = "There are no exact odds where results read the faces of dice that explode or are rerolled."
        raise Refusal(cause, "Have the pack's results read `natural` instead.")
    if prod(counts) > MOST_COMBINATIONS:
        raise too_many_outcomes()
    each = [
        product(die, repeat=count) if is_ordered else combinations_with_replacement(die, count) for die, count in sizes
    ]
    for parts in product(*each):
        yield tuple(chain(*parts)), 1 if is_ordered else prod(map(_orders_of, parts))


def _orders_of(shown: tuple[int, ...]) -> int:
    """In how many different orders these faces can be rolled."""
    return factorial(len(shown)) // prod(map(factorial, Counter(shown).values()))
