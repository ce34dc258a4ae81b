"""A player's character whose numbers are typed in as they stand on a paper sheet."""

from collections.abc import Mapping

from msgspec.structs import replace

from ledger import names
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import Sheet
from ledger.systems.plain.values import validated, values_of
from ledger.systems.protocol import unalias


def split_off_ranks(rules: Rules, typed_values: Mapping[str, str]) -> tuple[dict[str, str], dict[str, int]]:
    """The other values, and the ranks of the skills that were given as a word, such as `proficient`."""
    others, ranks = {}, {}
    for typed, text in typed_values.items():
        skill = names.same(unalias(rules, typed), rules.skills)
        rank = rank_named(rules, skill, text) if skill else None
        if skill and rank is not None:
            ranks[skill] = rank
        else:
            others[typed] = text
    return others, ranks


def rank_named(rules: Rules, skill: str, text: str) -> int | None:
    """The rank that a word means, for a skill that has such ranks."""
    rule = rules.skills.get(skill)
    if rule is None or rule.each is None or not text.strip()[:1].isalpha():
        return None
    return rules.ranks[names.match(text, rules.ranks, f"rank in {skill} called", "Or give its whole value.")]


def with_ranks_found(rules: Rules, sheet: Sheet) -> Sheet:
    """The sheet with each skill's number turned into the highest rank that it covers, plus any remainder.

    A 5e skill that is typed as a whole value then rises with proficiency, as if it had been typed as `proficient`.
    """
    values, numbers, found = values_of(rules, sheet), dict(sheet.numbers), dict(sheet.ranks)
    for skill, number in sheet.numbers.items():
        each = rules.skills[skill].each if skill in rules.skills else None
        worth = rules.value_of(each, values) if each else 0
        if worth > 0 and (fitting := [rank for rank in rules.ranks.values() if 0 < rank * worth <= number]):
            found[skill] = max(fitting)
            numbers[skill] -= found[skill] * worth
    return validated(rules, replace(sheet, numbers=numbers, ranks=found))
