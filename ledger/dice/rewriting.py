"""Making one expression out of another: with numbers in place of its names, or with more dice."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from ledger import names
from ledger.dice.evaluate import Evaluation, evaluate, validate_expression
from ledger.dice.nodes import Pool, pools, variables
from ledger.dice.notation import names_in, parse
from ledger.dice.sources import die_name

# In a pack, a die whose number of sides is a formula, as in d(hit_die) or d(max(value, 4)).
_DIE_OF_NAMED_SIZE = re.compile(r"(?<![^\W\d])d\(((?:[^()]|\([^()]*\))*)\)", re.IGNORECASE)
# A count of dice that is a sum of numbers, as in (2+1)d6.
_SUMMED_COUNT = re.compile(r"(?<![\w)])\(((?:[-+*\d ]|\(-\d+\))+)\)(?=d\d)")


def written_out(text: str, values: Mapping[str, int]) -> str:
    """An expression with a number in place of each name. Refuses one that cannot be rolled."""
    return _written_out(text, tuple(values.items()))


@lru_cache(maxsize=4096)
def _written_out(text: str, pairs: tuple[tuple[str, int], ...]) -> str:
    """This is cached because replay writes out a weapon's damage at every attack."""
    values = dict(pairs)
    text = with_sizes(text, values)
    spelling = Evaluation(text, values).spelling
    for variable in variables(parse(text)):
        spelling(variable)  # Refuses a name that has no value.
    text = with_numbers(text, values)
    validate_expression(text)
    return text


def has_named_size(text: str) -> bool:
    return _DIE_OF_NAMED_SIZE.search(text) is not None


def with_sizes(text: str, values: Mapping[str, int]) -> str:
    """An expression in which each die like d(hit_die) has become one like d8."""
    return _DIE_OF_NAMED_SIZE.sub(lambda die: f"d{evaluate(die[1], values)}", text)


def with_pools_rewritten(text: str, rewrite: Callable[[Pool], str]) -> str:
    # Working from the right keeps the positions of the earlier pools valid.
    for pool in sorted(pools(parse(text)), key=lambda pool: -pool.start):
        text = text[: pool.start] + rewrite(pool) + text[pool.end :]
    return text


@lru_cache(maxsize=1024)
def without_empty_pools(text: str) -> str:
    """An expression with 0 in place of each pool that has no dice."""

    def unless_empty(pool: Pool) -> str:
        is_empty = not variables(pool.count) and Evaluation(text).exact(pool.count) <= 0
        return "0" if is_empty else text[pool.start : pool.end]

    return with_pools_rewritten(text, unless_empty) if text else ""


def with_numbers(text: str, values: Mapping[str, int]) -> str:
    """An expression with a number in place of each of these names. Any other name stays."""
    text = with_sizes(text, values)
    # Working from the right keeps the positions of the earlier names valid.
    for variable in reversed(variables(parse(text))):
        name = variable.name if variable.name in values else names.same(variable.name, values)
        if name is not None:
            before, after = text[: variable.start], text[variable.start + len(variable.name) :]
            # After a comparison, as in x>=TN, bare digits could be read as the faces that explode.
            needs_brackets = values[name] < 0 or before.endswith(("<", ">", "="))
            text = before + (f"({values[name]})" if needs_brackets else str(values[name])) + after
    return _SUMMED_COUNT.sub(lambda count: str(max(0, evaluate(count[1]))), text)


def names_in_dice(text: str) -> tuple[str, ...]:
    """The names that a pack's dice use, with those that give a die its sides."""
    of_sides = (name for size in _DIE_OF_NAMED_SIZE.findall(text) for name in names_in(size))
    return tuple(dict.fromkeys((*of_sides, *names_in(_DIE_OF_NAMED_SIZE.sub("d2", text)))))


@lru_cache(maxsize=1024)
def with_dice_multiplied(text: str, times: int) -> str:
    """An expression that rolls each of its dice this many times. Its numbers count once, and it may have no names."""

    def multiplied(pool: Pool) -> str:
        has_modifiers = pool != Pool(pool.count, pool.sides, pool.start, pool.end)
        if has_modifiers:
            copies = [text[pool.start : pool.end]] * times
            return f"({'+'.join(copies)})"
        count, _ = Evaluation(text).size(pool)
        return f"{count * times}{die_name(pool.sides)}"

    return with_pools_rewritten(text, multiplied)
