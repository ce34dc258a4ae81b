"""The checks that the systems' packs share: of names and formulas, and of the sections that any pack may have."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from ledger import names
from ledger.dice.comparisons import formulas_in
from ledger.dice.evaluate import Evaluation
from ledger.dice.nodes import variables
from ledger.dice.notation import parse, rolls_dice
from ledger.dice.rewriting import with_numbers
from ledger.packs.actions import FROM_CHECK, FROM_ROLL, IT, MARKED, MOD, RESERVED, VALUE, ActionRule, N, Step
from ledger.packs.schema import ANY_GAUGE, GAUGES, Pack, at_key
from ledger.refusal import Refusal


@contextmanager
def under_key(key: str) -> Iterator[None]:
    """Put a TOML key in front of any refusal that is raised inside."""
    try:
        yield
    except Refusal as refusal:
        raise at_key(key, refusal) from None


def require_name(key: str, typed: str, known: Collection[str], what: str) -> None:
    """Refuse a reference to something that the pack does not declare."""
    if typed not in known:
        raise at_key(key, names.unknown(typed, known, what))


def require_distinct(key: str, listed: Collection[str], what: str) -> None:
    """Refuse a name that is not allowed, or that is listed twice in any spelling."""
    seen: set[str] = set()
    for name in listed:
        try:
            folded = names.fold(names.new_name(name, what))
        except Refusal as refusal:
            raise at_key(key, refusal) from None
        if folded in seen:
            raise Refusal(f"{key}: '{name}' is named twice.", "Keep it in one place, and remove it from the other.")
        seen.add(folded)


def require_formula(key: str, formula: str, sample: Mapping[str, int], dice: bool = False) -> None:
    """Refuse a formula that cannot be worked out from the values in `sample`. `dice` allows it to roll."""
    evaluation = Evaluation(formula, sample)
    try:
        for variable in variables(parse(formula)):
            evaluation.spelling(variable)
        if not (dice and rolls_dice(formula)):
            evaluation.total()
    except Refusal as refusal:
        raise at_key(key, refusal) from None


def require_formulas(key: str, formulas: Mapping[str, str], sample: Mapping[str, int]) -> None:
    for name, formula in formulas.items():
        require_formula(f"{key}.{name}", formula, sample)


def require_test(key: str, test: str | None, sample: Mapping[str, int]) -> None:
    with under_key(key):
        formulas = formulas_in(test) if test else ()
    for formula in formulas:
        require_formula(key, formula, sample)


def require_dice(key: str, dice: str, sample: Mapping[str, int]) -> None:
    """Refuse a formula that rolls no dice. It may use the names in `sample`, even for a die's number of sides."""
    with under_key(key):
        dice = with_numbers(dice, {name: max(2, value) for name, value in sample.items()}) if sample else dice
    require_formula(key, dice, sample, dice=True)
    if not rolls_dice(dice):
        raise Refusal(f"{key}: '{dice}' has no dice.", "Write something like d20 or 2d6.")


def require_sound_sections(
    rules: Pack, values: Mapping[str, int], skills: Collection[str], pools: Collection[str] = ()
) -> None:
    """Refuse a mistake in a pack's gauges, damage, fight or actions.

    `values` are those of a blank character, and `skills` what they can roll. An action may also use the `pools`.
    """
    counters = [name for name in (*rules.counters, *rules.gauges) if name != ANY_GAUGE]
    counters += rules.damage.losses if rules.damage else ()
    _check_gauges(rules, values, counters)
    _check_fights(rules, values, counters)
    require_distinct("actions", rules.actions, "action")
    for name, action in rules.actions.items():
        _check_action(rules, f"actions.{name}", action, {**values, **dict.fromkeys(pools, 1)}, skills, counters)


def with_counters(values: Mapping[str, int], counters: Collection[str]) -> dict[str, int]:
    """Sample values for trying a formula, with a 1 added for each counter and for its maximum."""
    return {**values, **dict.fromkeys(counters, 1), **{f"{counter} max": 1 for counter in counters}}


def require_sound_tables(rules: Pack) -> None:
    """Refuse a malformed table. Call this before any other check, since those work out values through tables."""
    for name, table in rules.tables.items():
        require_name("tables", name, rules.may_have_table(), "derived value or counter")
        if not table:
            raise Refusal(f"tables.{name}: it is empty.", "Write it like { 1 = 2, 5 = 3 }.")
        for start in table:
            if not (start.isascii() and start.removeprefix("-").isdigit()):
                raise Refusal(f"tables.{name}: '{start}' is not a whole number.", "Write it like { 1 = 2, 5 = 3 }.")


def _check_gauges(rules: Pack, values: Mapping[str, int], counters: list[str]) -> None:
    require_distinct("gauges", rules.gauges, "counter")
    for name, gauge in rules.gauges.items():
        key = f"gauges.{name}"
        if name not in rules.counters and (close := names.near(name, rules.counters, 0.85)):
            raise Refusal(f"{key}: there is no such counter.", f"Did you mean {names.listed(close, 'or')}?")
        if gauge.start:
            require_formula(f"{key}.start", gauge.start, values)
        if gauge.first:
            require_name(f"{key}.first", gauge.first, [other for other in counters if other != name], "other counter")
        if gauge.fills and name not in (*rules.counters, ANY_GAUGE):
            raise Refusal(f"{key}.fills: it has no maximum to fill to.", "Give it one in [counters].")
        require_test(f"{key}.while", gauge.lasts_while, with_counters(values, counters))


def _check_fights(rules: Pack, values: Mapping[str, int], counters: list[str]) -> None:
    states = rules.damage.states if rules.damage else ()
    if rules.damage:
        require_formulas("damage.losses", rules.damage.losses, {"D": 1, "A": 1})
        require_formula("damage.armour", rules.damage.armour or "A", {**values, "A": 1})
        for counter in rules.damage.losses:
            if counter in rules.gauges and counter not in (*rules.counters, *GAUGES):
                raise Refusal(f"damage.losses: {counter} has no maximum.", "Give it one in [counters].")
    for state in states:
        if not (state.level or state.when):
            raise Refusal(f"damage.states.{state.name}: it always holds.", "Give it a `level` or a `when`.")
        require_formula(f"damage.states.{state.name}", state.level or "0", values)
        require_test(f"damage.states.{state.name}", state.when, with_counters(values, counters))
        if state.calls_for:
            require_name(f"damage.states.{state.name}", state.calls_for, rules.actions, "action")
    if rules.fight:
        require_formula("fight.order", rules.fight.order, values, dice=True)
        if rules.fight.side_dice:
            require_formula("fight.side_dice", rules.fight.side_dice, {}, dice=True)
        if bleeding := rules.fight.bleeding:
            require_name("fight.bleeding.state", bleeding.state, [state.name for state in states], "state")
            require_name("fight.bleeding.counter", bleeding.counter, [state.counter for state in states], "counter")


def _check_action(
    rules: Pack, key: str, action: ActionRule, values: Mapping[str, int], skills: Collection[str], counters: list[str]
) -> None:
    if not (action.steps or action.check):
        raise Refusal(f"{key}: it does nothing.", "Give it `steps`.")
    if action.check and any(step.roll for step in action.steps):
        raise Refusal(f"{key}: it has both a check and a roll.", "Keep one, or make it two actions.")
    if action.check:
        require_name(f"{key}.check", action.check, [*skills, IT], "skill")
    elif action.vs or action.bonus:
        raise Refusal(f"{key}: `vs` and `bonus` go with a check.", "Add `check`, or leave them out.")
    if action.vs and not rules.takes_target():
        raise Refusal(f"{key}.vs: these rules read a check with no target.", "Leave it out, or use `bonus`.")
    if action.check and not action.vs and rules.needs_target() and {"success", "margin"} & {*action.names_used}:
        raise Refusal(f"{key}: its check has no target, so it can neither succeed nor fail.", "Add `vs`.")
    for name in action.names_used:
        if name in RESERVED and (own := names.same(name, (*values, *counters))):
            raise Refusal(f"{key}: in an action, '{name}' cannot mean the pack's {own}.", f"Give {own} another name.")
    if action.vs and not action.vs.isdigit():
        require_name(f"{key}.vs", action.vs, rules.difficulty_names(), "difficulty")
    known = with_counters(values, counters) | dict.fromkeys((VALUE, MARKED, N, MOD), 1)
    require_test(f"{key}.needs", action.needs, known)
    rolled = dict.fromkeys(FROM_CHECK if action.check else (), 1)
    for number, step in enumerate(action.steps, 1):
        step_key = f"{key}.steps, number {number}"
        require_test(f"{step_key}, when", step.when, known | rolled)
        if step.roll:
            require_dice(f"{step_key}, roll", step.roll, known)
            rolled = dict.fromkeys(FROM_ROLL, 1)
        _check_changes(rules, step_key, step, known | rolled, counters, values)


def _check_changes(
    rules: Pack, key: str, step: Step, known: Mapping[str, int], counters: list[str], values: Collection[str]
) -> None:
    for counter in step.fill:
        has_maximum = (*rules.counters, *(rules.damage.losses if rules.damage else ()))
        require_name(f"{key}, fill", counter, has_maximum, "counter with a maximum called")
    for name in step.set:
        require_name(f"{key}, set", name, counters, "counter")
    for name in step.add:
        require_name(f"{key}, add", name, [*counters, *values, IT], "counter or value")
    for condition in (*step.begin, *step.end):
        with under_key(key):
            names.new_name(condition, "condition", forbidden="")
    require_formulas(f"{key}, set", step.set, known)
    require_formulas(f"{key}, add", step.add, known)
