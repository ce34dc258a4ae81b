"""Working out a plain character's values, which may use each other and may have dice of their own."""

from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial
from typing import overload

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.evaluate import Evaluation, evaluate
from ledger.dice.nodes import Node, Pool, faces, variables
from ledger.dice.notation import format_for, names_in, parse, rolls_dice
from ledger.refusal import Refusal
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import PlainCharacter, Sheet
from ledger.systems.protocol import unalias


class _FixedPart(Evaluation):
    """An expression without its dice. Dice that are added up give 0, and dice that are counted give their threshold."""

    def pool(self, pool: Pool) -> int:
        _, threshold = self.size(pool)
        return threshold


class Values(Mapping[str, int]):
    """A character's values, each worked out once, when it is first asked for."""

    def __init__(self, rules: Rules, sheet: Sheet) -> None:
        self.rules, self.sheet = rules, sheet
        self.names = dict.fromkeys((*rules.attributes, *rules.derived, *rules.skills, *sheet.numbers, *sheet.formulas))
        self._totals: dict[str, int] = {}
        self._dice: dict[str, str | None] = {}
        # The values that are being worked out now. Each one's formula uses the next.
        self._chain: list[str] = []

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)

    def __contains__(self, name: object) -> bool:
        return name in self.names

    def __getitem__(self, name: str) -> int:
        if name not in self._totals:
            self._totals[name] = (self._follow_formula(name, self._fixed_part) or 0) + self.number(name)
        return self._totals[name]

    @overload
    def get(self, name: str, /) -> int | None: ...
    @overload
    def get[T](self, name: str, default: int | T, /) -> int | T: ...
    def get(self, name: str, default: object = None, /) -> object:
        """The inherited `get` would never give the default, because an unknown name works out to 0."""
        return self[name] if name in self.names else default

    def formula(self, name: str) -> str:
        """The sheet's formula for a value, or else the pack's. It is empty if neither has one."""
        if name in self.sheet.formulas:
            return self.sheet.formulas[name]
        rule = self.rules.skills.get(name) or self.rules.attributes.get(name)
        if rule and rule.each and (rank := self.sheet.ranks.get(name)):
            return f"{rule.base} + {rule.each}" if rank == 1 else f"{rule.base} + {rank} * ({rule.each})"
        if rule:
            return "" if rule.base == "0" else rule.base
        return self.rules.derived.get(name, "")

    def number(self, name: str) -> int:
        """The part of a value that is added to its formula."""
        if name in self.sheet.numbers:
            return self.sheet.numbers[name]
        rule = self.rules.rule_for(name)
        return rule.start if rule else 0

    def dice(self, name: str) -> str | None:
        """A value's dice, with every name written out, or None if it is only a number."""
        if name not in self._dice:
            self._dice[name] = self._follow_formula(name, self._written_out)
        return self._dice[name]

    def require_computable(self, name: str) -> None:
        """Refuse a value whose formula cannot be worked out, as with a cycle or an unknown name."""
        self[name]  # Working the value out is the check.
        if dice := self.dice(name):
            _FixedPart(dice).total()

    def _follow_formula[T](self, name: str, work: Callable[[str, str], T]) -> T | None:
        """Call `work` with a value's name and its formula, if it has one. The work may ask for other values."""
        if name in self._chain:
            cycle = " → ".join((*self._chain[self._chain.index(name) :], name))
            raise Refusal(f"These values go round in a cycle: {cycle}.", "Make one of them a plain number.")
        if len(self._chain) == limits.NESTING:
            raise Refusal(f"Values rest on each other at most {limits.NESTING} deep.", f"Shorten the chain to {name}.")
        formula = self.formula(name)
        if not formula:
            return None
        self._chain.append(name)
        try:
            return work(name, formula)
        finally:
            self._chain.pop()

    def _fixed_part(self, name: str, formula: str) -> int:
        formula = self.rules.rounded(formula)
        number = _FixedPart(formula, self).total() if rolls_dice(formula) else evaluate(formula, self)
        is_packs_formula = name in self.rules.derived and name not in self.sheet.formulas
        return self.rules.looked_up(name, number) if is_packs_formula else number

    def _written_out(self, name: str, formula: str) -> str | None:
        """A formula with each name replaced by its number or its dice, or None if that leaves no dice."""
        if not rolls_dice(formula) and all(used in self.names and not self.dice(used) for used in names_in(formula)):
            return None
        formula = self.rules.rounded(formula)
        spelling = Evaluation(formula, self).spelling
        uses = [(variable, spelling(variable)) for variable in variables(parse(formula))]
        dice_used = {used: self.dice(used) for _, used in uses}
        if not rolls_dice(formula) and not any(dice_used.values()):
            return None
        text = formula
        # Working from the right keeps the positions of the earlier names valid.
        for variable, used in reversed(uses):
            replacement = dice_used[used] or str(self[used])
            # After an explosion's mark, as in x>=TN, bare digits would say which faces explode.
            if not replacement.isdigit() or (format_for(formula) > 1 and text[: variable.start].endswith(tuple("<>="))):
                replacement = f"({replacement})"
            text = text[: variable.start] + replacement + text[variable.start + len(variable.name) :]
            parse(text)  # Refuses the text as soon as it grows too long.
        return with_bonus(text, self.number(name))


# Sheets and packs never change, so the values of recent ones are kept. An entry keeps both objects alive,
# which means that no other object can be given their ids.
_recent: dict[tuple[int, int], Values] = {}


def values_of(rules: Rules, sheet: Sheet) -> Values:
    key = id(rules), id(sheet)
    if key not in _recent:
        if len(_recent) > limits.CAST:
            _recent.clear()
        _recent[key] = Values(rules, sheet)
    return _recent[key]


def counted_pool(expression: Node) -> Pool | None:
    """The pool, if the whole expression counts dice against a threshold, as 5d10ge7 does."""
    return expression if isinstance(expression, Pool) and expression.compare else None


def with_bonus(dice: str, bonus: int) -> str:
    """Dice with a bonus added. For dice that are counted against a threshold, it makes that easier to meet."""
    if not bonus:
        return dice
    pool = counted_pool(parse(dice))
    if pool is None:
        return f"{dice}{bonus:+}"
    _, threshold = Evaluation(dice).size(pool)
    # A bonus needs a threshold to move. On a d6, counting 6s is counting 6 or more, and counting 1s is 1 or less.
    compare = pool.compare
    if compare == "eq":
        compare = {faces(pool.sides)[0]: "le", faces(pool.sides)[-1]: "ge"}.get(threshold, "")
        if not compare:
            raise Refusal(
                f"{dice} counts one face in the middle of the die, so no modifier can apply.", "Use >= or <=."
            )
    threshold += bonus if compare == "le" else -bonus
    comparison = f"{compare}{threshold}" if threshold >= 0 else f"{compare}({threshold})"
    later_modifiers = dice[pool.compare_end :].rstrip(") \t")
    return dice[pool.start : pool.compare_start] + comparison + later_modifiers


def rating(rules: Rules, sheet: Sheet, name: str) -> int:
    """A value as a sheet shows it. For one with dice, that is their fixed part."""
    values = values_of(rules, sheet)
    if name not in values:
        return 0
    dice = values.dice(name)
    return _FixedPart(dice).total() if dice else values[name]


def match_value(rules: Rules, character: PlainCharacter, typed: str, also: Collection[str] = ()) -> str:
    """The character's value that a typed name means, or a refusal. It may `also` be one of some other names."""
    known, what = values_of(rules, character.sheet).names, f"value of {character.name}'s called"
    if typed in known:
        return typed
    choices = partial(own_values, rules, character.sheet)
    return names.match_loosely(unalias(rules, typed), [*known, *also], what, choices=choices)


def rollable_names(rules: Rules, sheet: Sheet) -> Collection[str]:
    values = values_of(rules, sheet)
    return [*values, *rules.rolled_counters] if rules.rolled_counters else values


def own_values(rules: Rules, sheet: Sheet) -> list[str]:
    """Every value, with those that the character was given first."""
    return list(dict.fromkeys((*sheet.formulas, *sheet.numbers, *values_of(rules, sheet))))


def validated(rules: Rules, sheet: Sheet) -> Sheet:
    """The same sheet, or a refusal if any of its values cannot be worked out."""
    values = values_of(rules, sheet)
    for name in values:
        values.require_computable(name)
    return sheet


def with_ranks(rules: Rules, sheet: Sheet, name: str, ranks: int, within_limits: bool = True) -> Sheet:
    """The sheet with ranks added to a value's number. Only the GM's adjustment may pass the pack's limits."""
    values = values_of(rules, sheet)
    if name not in values:
        raise Refusal(f"There is no value called {name}.")
    number = values.number(name) + ranks
    if within_limits:
        require_within_limits(rules, name, number)
    return validated(rules, replace(sheet, numbers=sheet.numbers | {name: limits.bounded(number, name)}))


def require_within_limits(rules: Rules, name: str, number: int) -> None:
    rule = rules.rule_for(name)
    limit = rule.clamp(number) if rule else number
    if limit != number:
        subject = f"ranks in {name}" if name in rules.skills else name
        direction = "above" if number > limit else "below"
        raise Refusal(f"{subject} cannot go {direction} {limit}.", "Choose something else.")
