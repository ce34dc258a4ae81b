"""Conditions, such as wounded: modifiers that apply to a character's checks until they are cleared."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import limits, names
from ledger.events.changes import CharacterChange
from ledger.events.turn_order import present_turn, require_fight
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Name, Number, Positive
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action, leave_out
from ledger.state import FIGHT, Character, Condition, Turn
from ledger.systems.protocol import skill_named


@shared_event
class SetCondition(CharacterChange, frozen=True, kw_only=True):
    """Sets the condition called `text`, replacing one of the same name, or clears it."""

    type: ClassVar[str] = "condition"
    several: ClassVar[bool] = True

    text: Name
    mod: Number = 0
    skills: tuple[Name, ...] = ()
    clear: bool = False
    # In a fight, how many rounds it lasts, and the turn at whose start it therefore ends.
    rounds: Positive | None = None
    until: Turn | None = None

    def format_needed(self) -> int:
        return 2 if self.rounds or self.until else 1

    def complete(self, world: World, character: Character[Any]) -> Self:
        existing = [condition.text for who in self.who for condition in world.character(who).conditions]
        if self.clear:
            if self.rounds or self.until:
                raise Refusal((Input("clear"), " ends it now."), leave_out("rounds"))
            if self.mod or self.skills:
                cause = (Input("clear"), " takes no ", Input("mod"), " or ", Input("skill"), ".")
                raise Refusal(cause, "To change a condition, set it again.")
            return replace(self, text=names.match_loosely(self.text, existing, f"condition on {self.name} called"))
        text = names.same(self.text, existing) or names.new_name(self.text, "condition", forbidden="")
        skills = tuple(skill_named(world.rules, character, skill) for skill in self.skills)
        until = self._last_turn(world, self.rounds) if self.rounds else None
        return replace(self, text=text, skills=skills, until=until)

    def _last_turn(self, world: World, rounds: int) -> Turn:
        fight = world.fight
        if fight is None:
            cure = ("Leave out ", Input("rounds"), ", or first: ", action("fight start", "NAME"))
            raise Refusal("Rounds are counted only in a fight.", cure)
        for who, name in self.who.items():
            if fight.place_of(who) is None:
                raise Refusal(f"{name} is not in the fight.", ("Bring them in: ", action("fight add", name)))
        turn = present_turn(world, fight)
        return replace(turn, round=limits.bounded(turn.round + rounds, "The last round"))

    def cells(self, id: str) -> tuple[str, ...]:
        """A condition that lasts some rounds includes the fight's cell, so it is in effect only if that fight is."""
        return (FIGHT, *self.who) if self.until else tuple(self.who)

    def parts(self, id: str) -> list[tuple[str, ...]]:
        return [self.cells(id)] if self.until else super().parts(id)

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Any:
        if cell == FIGHT and self.until:
            return require_fight(value, self.until.fight)
        return super().evolve(cell, value, rules, event)

    def change(self, rules: Pack, character: Character[Any]) -> Character[Any]:
        character = without_condition(character, self.text)
        if self.clear:
            return character
        conditions = (*character.conditions, Condition(self.text, self.mod, self.skills))
        timers = character.timers | {self.text: self.until} if self.until else character.timers
        return replace(character, conditions=conditions, timers=timers)

    def skills_named(self) -> Iterable[str]:
        return self.skills

    def describe(self) -> str:
        if self.clear:
            return f"{self.name}: no longer {self.text}"
        return f"{self.name}: {condition_text(Condition(self.text, self.mod, self.skills), self.until)}"


def without_condition(character: Character[Any], text: str) -> Character[Any]:
    conditions = tuple(condition for condition in character.conditions if condition.text != text)
    timers = {other: turn for other, turn in character.timers.items() if other != text}
    return replace(character, conditions=conditions, timers=timers)


def condition_text(condition: Condition, until: Turn | None = None) -> str:
    effect = f" ({condition.mod:+} to {names.listed(condition.skills) or 'every check'})" if condition.mod else ""
    return condition.text + effect + (f" until {until.name}'s turn in round {until.round}" if until else "")


def condition_texts(character: Character[Any]) -> list[str]:
    return [condition_text(condition, character.timers.get(condition.text)) for condition in character.conditions]
