"""The GM's word on a number: a change to it, or a new value."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.events.changes import CharacterChange, character_in_cell
from ledger.events.characters import STOCKS
from ledger.events.counters import counters_of
from ledger.facts import LoggedEvent, World
from ledger.limits import Formula, Name, Number
from ledger.packs.schema import GAUGES
from ledger.refusal import Input, Refusal, action
from ledger.state import Character
from ledger.systems.protocol import system_of, unalias

# A sheet does not note adjustments of these kinds: points that are there to be spent, and what only a GM can enter.
_UNNOTED_KINDS = ("pool", "experience", "modifier")


class Adjust(CharacterChange, frozen=True, kw_only=True):
    """A GM changes one number on a sheet by `amount`, or sets it `to` a value, at no cost."""

    type: ClassVar[str] = "adjust"
    several: ClassVar[bool] = True

    target: Name
    # The part of the sheet that `target` is in, as `targets` names it.
    kind: Name = ""
    amount: Number = 0
    to: Formula | None = None
    # In a request with `to`: make a new value, even if its name is like another's. In the log: whether it did.
    new: bool = False

    # The kind that a new value has.
    new_kind: ClassVar[str] = "skill"

    def targets(self, rules: Any, character: Character[Any]) -> dict[str, str]:
        """The name of each number that can be adjusted, with its kind."""
        raise NotImplementedError

    def value(self, rules: Any, character: Character[Any]) -> int:
        """What the target stands at."""
        raise NotImplementedError

    def with_target(self, rules: Any, character: Character[Any]) -> Character[Any]:
        """The character with the target on their sheet, at 0 if they lacked it."""
        raise NotImplementedError

    def require_within_limits(self, rules: Any, character: Character[Any]) -> None:
        """Refuse to pass any limits that the pack sets on the target. A GM may pass them, but an action may not."""

    def format_needed(self) -> int:
        return 2 if len(self.who) > 1 or self.to is not None or self.new else 1

    def needs_gm(self) -> str:
        return "adjust a sheet"

    def complete(self, world: World, character: Character[Any]) -> Self:
        if self.to is not None:
            return self._complete_setting(world, self.to)
        targets = self.targets(world.rules, character)
        wanted = self.target if self.target in targets else unalias(world.rules, self.target)
        cure = ("Counters change with `", action("track"), "`. For a new value, write NAME=VALUE.")

        def own_targets() -> list[str]:
            own = system_of(world.rules).own_skills(world.rules, character.sheet)
            return [name for name, kind in targets.items() if name in own or kind not in ("skill", "group")]

        target = names.match_loosely(wanted, targets, "number to adjust called", cure, own_targets)
        adjust = replace(self, target=target, kind=targets[target], new=False)
        for other in map(world.character, list(self.who)[1:]):
            if self.targets(world.rules, other).get(target) != adjust.kind:
                raise Refusal(f"{other.name} has no {target} to adjust.", "Name only those who have.")
        if not self.amount and not adjust.may_be_zero():
            raise Refusal("An adjustment of 0 changes nothing.", "Give the change, like +1 or -2.")
        return adjust

    def _complete_setting(self, world: World, to: str) -> Self:
        if self.amount:
            raise Refusal("An adjustment gives a change or a new value, not both.")
        targets: dict[str, str] = {}
        for who in self.who:
            targets |= self.targets(world.rules, world.character(who))
        target = names.same(self.target, targets) or names.same(self.aliased(world.rules), targets)
        if target is None and (counter := names.same(self.target, self.counter_names(world))):
            cure = ("Set it with: ", action("track", ",".join(self.who.values()), f"{counter}={to}"))
            raise Refusal(f"{counter} is a counter.", cure)
        if target is None and not self.new:
            target = names.find_loosely(self.target, targets, "number")
            if target is None and (close := names.misspellings(self.target, targets)):
                hint = f"Did you mean {names.listed(close, 'or')}? If it really is a new one, add "
                raise Refusal(f"{self.name} has no '{self.target}'.", (hint, Input("new"), "."))
        if target is None:
            return replace(self, target=names.new_name(self.target, "value"), kind=self.new_kind, new=True)
        return replace(self, target=target, kind=targets[target], new=False)

    def aliased(self, rules: Any) -> str:
        """The name that the target is an alias of, as Strength is of STR, or else the target itself."""
        return unalias(rules, self.target)

    def counter_names(self, world: World) -> list[str]:
        """The names that a new value may not have, since they are those of counters."""
        return [*counters_of(world, self.who), *GAUGES, *STOCKS]

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        if self.to is not None:
            return self.set(rules, character_in_cell(cell, value), self.to)
        return self._with_adjustment_noted(super().evolve(cell, value, rules, event))

    def set(self, rules: Any, character: Character[Any], to: str) -> Character[Any]:
        """The character with the target brought to a value, by whatever change that takes."""
        if has_die(to):
            cure = ("For a weapon's damage: ", action("item", character.name, self.target, Input("damage"), to))
            raise Refusal(f"{self.target} is a number, and cannot be dice.", cure if self.new else "Give a number.")
        number = limits.whole_number(to, self.target)
        character = self.with_target(rules, character)
        by_difference = replace(self, to=None, amount=number - self.value(rules, character))
        return by_difference._with_adjustment_noted(by_difference.change(rules, character))

    def _with_adjustment_noted(self, character: Character[Any]) -> Character[Any]:
        """Add the amount to `Character.adjusted`, from which a sheet says how much of a number is the GM's doing."""
        if self.kind in _UNNOTED_KINDS:
            return character
        total = character.adjusted.get(self.target, 0) + self.amount
        return replace(character, adjusted=character.adjusted | {self.target: total})

    def may_be_zero(self) -> bool:
        """Whether an amount of 0 does something for this kind of target."""
        return False

    def present_value(self, values: Mapping[str, int]) -> int:
        """The target's entry in `values`. Refuses if it has none.

        That happens when the rules have dropped the target, and the event that put it on the sheet is undone.
        """
        if self.target not in values:
            raise Refusal(f"{self.name} has no {self.target}.")
        return values[self.target]

    def adjusted(self, value: int) -> int:
        """The value after the adjustment. Refuses to take it below 0."""
        if value + self.amount < 0:
            raise Refusal(f"{self.target} is {value}, and cannot go below 0.", f"Take at most {value}.")
        return value + self.amount

    def skills_named(self) -> Iterable[str]:
        return (self.target,)

    def describe(self) -> str:
        change = f"{self.amount:+}" if self.to is None else f"set to {self.to}"
        return f"GM's adjustment: {self.name}'s {self.target} {change}" + (", which is new" if self.new else "")
