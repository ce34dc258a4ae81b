"""Standing modifiers, which rolls apply and itemise."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.changes import CharacterChange
from ledger.facts import World, shared_event
from ledger.limits import Name, Number
from ledger.refusal import Refusal
from ledger.state import Character, Condition
from ledger.systems.protocol import skill_named


@shared_event
class SetCondition(CharacterChange, frozen=True, kw_only=True):
    """Sets a standing modifier, replacing one of the same name, or clears it."""

    type: ClassVar[str] = "condition"
    several: ClassVar[bool] = True

    text: Name
    mod: Number = 0
    skills: tuple[Name, ...] = ()
    clear: bool = False

    def complete(self, world: World, character: Character[Any]) -> Self:
        held = [one.text for who in self.who for one in world.character(who).conditions]
        if self.clear:
            if self.mod or self.skills:
                raise Refusal("--clear takes no --mod or --skill.", "To change a condition, set it again.")
            return replace(self, text=names.match(self.text, held, f"condition on {self.name} called"))
        text = names.same(self.text, held) or names.new_name(self.text, "condition", "")
        return replace(self, text=text, skills=tuple(skill_named(world.rules, character, one) for one in self.skills))

    def change(self, rules: Any, character: Character[Any]) -> Character[Any]:
        kept = tuple(one for one in character.conditions if one.text != self.text)
        if not self.clear:
            kept += (Condition(self.text, self.mod, self.skills),)
        return replace(character, conditions=kept)

    def skills_named(self) -> Iterable[str]:
        return self.skills

    def describe(self) -> str:
        if self.clear:
            return f"{self.name}: no longer {self.text}"
        return f"{self.name}: {condition_text(Condition(self.text, self.mod, self.skills))}"


def condition_text(condition: Condition) -> str:
    if not condition.mod:
        return condition.text
    return f"{condition.text} ({condition.mod:+} to {names.listed(condition.skills) or 'every check'})"
