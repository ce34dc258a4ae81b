"""An old roll worked out afresh, as it was or on other terms, by the code that rolled it."""

from msgspec import Struct
from msgspec.structs import replace

from ledger.dice.sources import Given, TooFew
from ledger.events.checks import Check
from ledger.events.rolls import Mod, Roll
from ledger.refusal import Refusal
from ledger.state import Condition
from projections import reasons, sheet
from projections.records import Record, Status
from projections.view import View


class Source(Struct, frozen=True):
    """An event behind one of a roll's numbers."""

    record: Record
    change: int
    since_undone: bool


def reroll(world: View, asked: Roll, kept: list[tuple[int, ...]], extra: list[tuple[int, ...]], keep: bool) -> Roll:
    """Decide the roll again, and apply the kept faces.

    `extra` supplies a die that was never rolled, alone or after the kept ones.
    Where no die is lacking it replaces them, unless they must be kept.
    """
    roll = replace(asked, rolled=()).decide(world)
    count = roll.hands()
    kept, extra = (kept + [()] * count)[:count], (extra + [()] * count)[:count]
    against = isinstance(roll, Check) and roll.against is not None and roll.against.rolls

    def attempt(faces: list[tuple[int, ...]]) -> Roll:
        options = ["--their-dice" if against and index == count - 1 else "--dice" for index in range(count)]
        return replace(
            roll, rolled=roll.outcomes(world.rules, [Given(*hand) for hand in zip(faces, options, strict=True)])
        )

    try:
        plain = attempt(kept)
    except TooFew:
        hands = [
            new if new[: len(old)] == old and len(new) > len(old) else old + new
            for old, new in zip(kept, extra, strict=True)
        ]
    else:
        if all(new in ((), outcome.dice) for new, outcome in zip(extra, plain.rolled, strict=True)):
            return plain
        if keep:
            raise Refusal("An amendment keeps its dice, and none is lacking.", "Leave out --dice, or undo the roll.")
        hands = [new or old for old, new in zip(kept, extra, strict=True)]
    found = attempt(hands)
    for new, given, outcome in zip(extra, hands, found.rolled, strict=True):
        if new and given != outcome.dice:
            raise Refusal(f"The roll uses {len(outcome.dice)} of those {len(given)} dice.", "Give only what it lacks.")
    return found


def sources(now: View, world: View, roll: Roll) -> dict[str, list[Source]]:
    """Under a title for each, the events behind a check's skills and conditions."""

    def source(record: Record, change: int) -> Source:
        return Source(record, change, now.status(record) > Status.REPLACED)

    found: dict[str, list[Source]] = {}
    for side in roll.everyone() if isinstance(roll, Check) else ():
        character = world.character(side.who)
        figures = [one for one in sheet.figures(world.rules, character) if one.path[0] != sheet.TRACKS]
        for path, steps in reasons.why(
            world, side.who, [one.path for one in figures if one.label == side.skill][:1]
        ).items():
            title = f"Why {side.name}'s {side.skill} was {sheet.measure(world.rules, character, path)}"
            found[title + f" ({side.basis})" * bool(side.basis)] = [source(one.record, one.change) for one in steps]
        if side.basis and not any(side.basis in title for title in found):
            found[f"{side.name}'s {side.skill}: {side.basis}"] = []
        if character.conditions:
            setters = _setters(world, side.who)
            found[f"{side.name}'s conditions"] = [
                source(setters[one.text], one.mod if Mod(one.mod, one.text) in side.mods else 0)
                for one in character.conditions
            ]
    return found


def _setters(world: View, who: str) -> dict[str, Record]:
    """The event that last set each of a character's conditions."""
    found: dict[str, Record] = {}
    held: tuple[Condition, ...] = ()
    for record, character in world.history(who):
        if character and character.conditions is not held:
            found |= {one.text: record for one in character.conditions if one not in held}
            held = character.conditions
    return found
