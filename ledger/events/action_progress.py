"""How near a character is to the actions by which they advance, such as going up a level."""

from collections.abc import Iterable, Iterator
from typing import Any

from ledger import names
from ledger.dice.comparisons import names_in_test, parse_test
from ledger.events.actions import numbers_for, require_needs
from ledger.packs.actions import MARKED, MOD, N
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.state import Character
from ledger.systems.protocol import Prospect

# With more skills than this to choose from, an action is offered once.
MOST_SKILLS_LISTED = 4


def action_prospects(rules: Pack, character: Character[Any], skills: Iterable[str]) -> Iterator[Prospect]:
    """How near a character is to each action that has `progress` set.

    An action that takes a skill is offered once for each of the `skills` that it can be done with.
    """
    for name, rule in rules.actions.items():
        if not rule.progress:
            continue
        have, need, counted = _have_and_need(rules, name, character)
        choices = [[skill] for skill in skills] if rule.takes_skill() else [[]]
        ready = [choice for choice in choices if _can_do(rules, name, character, *choice)]
        if len(ready) > MOST_SKILLS_LISTED and MARKED not in rule.names_used:
            ready = [["SKILL"]]
        for choice in ready:
            yield Prospect(
                " ".join((name, *choice)), "ready", True, have, need, action("do", character.name, name, *choice)
            )
        if not ready:
            short = 0 if have is None or need is None else need - have
            yield Prospect(name, f"{short:,} {counted} short" if short > 0 else "not now", False, have, need)


def _can_do(rules: Pack, name: str, character: Character[Any], skill: str = "") -> bool:
    try:
        require_needs(rules, name, character, skill)
    except Refusal:
        return False
    return True


def _have_and_need(rules: Pack, name: str, character: Character[Any]) -> tuple[int | None, int | None, str]:
    """For a test that starts like `XP >= 300`: what they have, what it takes, and what is counted."""
    needs = rules.actions[name].needs
    if needs is None:
        return None, None, ""
    first_alternative, *_ = parse_test(needs)
    first, *_ = first_alternative
    if first.sign != ">=":
        return None, None, ""
    numbers = numbers_for(rules, character, map(names.fold, names_in_test(needs)), "") | {N: 1, MOD: 0}
    return rules.value_of(first.left, numbers), rules.value_of(first.right, numbers), first.left.replace("_", " ")
