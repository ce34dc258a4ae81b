"""An old roll worked out afresh, as it was or on other terms, by the code that rolled it."""

from typing import TypeAlias

from msgspec import Struct
from msgspec.structs import replace

from ledger.dice.sources import Given, TooFew
from ledger.events.checks import Check
from ledger.events.rolls import Mod, Roll, Side
from ledger.refusal import Input, Refusal
from ledger.state import Condition
from projections.replay.records import IN_EFFECT, Record
from projections.replay.view import View
from projections.reports import sheet
from projections.reports.why import why

# The faces of each hand of a roll.
Faces: TypeAlias = list[tuple[int, ...]]


class Source(Struct, frozen=True):
    """An event behind one of a roll's numbers."""

    record: Record
    change: int
    since_undone: bool


def reroll(then: View, request: Roll, kept: Faces, extra: Faces, must_keep: bool) -> Roll:
    """Decide a roll again, and apply the faces that it had.

    `extra` supplies a die that was never rolled, alone or after the kept ones. Where no die is lacking, it takes
    their place, unless they must be kept.
    """
    roll = replace(request, rolled=()).decide(then)
    kept, extra = for_hands(kept, roll.hands()), for_hands(extra, roll.hands())
    try:
        as_it_fell = _with_faces(then, roll, kept)
    except TooFew:
        faces = [_extended(old, new) for old, new in zip(kept, extra, strict=True)]
    else:
        if all(new in ((), outcome.dice) for new, outcome in zip(extra, as_it_fell.rolled, strict=True)):
            return as_it_fell
        if must_keep:
            cure = ("Leave out ", Input("dice"), ", or undo the roll.")
            raise Refusal("An amendment keeps its dice, and none is lacking.", cure)
        faces = [new or old for old, new in zip(kept, extra, strict=True)]
    rerolled = _with_faces(then, roll, faces)
    for new, given, outcome in zip(extra, faces, rerolled.rolled, strict=True):
        if new and given != outcome.dice:
            raise Refusal(f"The roll uses {len(outcome.dice)} of those {len(given)} dice.", "Give only what it lacks.")
    return rerolled


def for_hands(faces: Faces, count: int) -> Faces:
    """The faces for exactly this many hands. A hand that was given none has none."""
    return [faces[hand] if hand < len(faces) else () for hand in range(count)]


def _extended(old: tuple[int, ...], new: tuple[int, ...]) -> tuple[int, ...]:
    """The new faces may be given alone, or after the old ones."""
    repeats_old = len(new) > len(old) and new[: len(old)] == old
    return new if repeats_old else old + new


def _with_faces(then: View, roll: Roll, faces: Faces) -> Roll:
    hands = [Given(hand) for hand in faces]
    if isinstance(roll, Check) and roll.against and roll.against.rolls:
        hands[-1] = Given(faces[-1], Input("their-dice"))
    return replace(roll, rolled=roll.outcomes(then.rules, hands))


def sources(now: View, then: View, roll: Roll) -> dict[str, list[Source]]:
    """Under a title for each, the events behind a check's skills and conditions."""

    def source(record: Record, change: int) -> Source:
        return Source(record, change, now.status(record) not in IN_EFFECT)

    found: dict[str, list[Source]] = {}
    if not isinstance(roll, Check):
        return found
    for side in roll.everyone():
        character = then.character(side.who)
        if path := _path_of_skill(then, side):
            title = f"Why {side.name}'s {side.skill} was {sheet.measure(then.rules, character, path)}"
            steps = why(then, side.who, [path])[path]
            found[f"{title} ({side.basis})" if side.basis else title] = [
                source(one.record, one.change) for one in steps
            ]
        if side.basis and not any(side.basis in title for title in found):
            found[f"{side.name}'s {side.skill}: {side.basis}"] = []
        if character.conditions:
            set_by = _events_that_set_conditions(then, side.who)
            found[f"{side.name}'s conditions"] = [
                source(set_by[condition.text], condition.mod if Mod(condition.mod, condition.text) in side.mods else 0)
                for condition in character.conditions
            ]
    return found


def _path_of_skill(then: View, side: Side) -> tuple[str, ...] | None:
    figures = sheet.figures(then.rules, then.character(side.who))
    return next((one.path for one in figures if one.label == side.skill and one.path[0] != sheet.TRACKS), None)


def _events_that_set_conditions(then: View, who: str) -> dict[str, Record]:
    set_by: dict[str, Record] = {}
    earlier: tuple[Condition, ...] = ()
    for record, character in then.history(who):
        if character and character.conditions is not earlier:
            set_by |= {condition.text: record for condition in character.conditions if condition not in earlier}
            earlier = character.conditions
    return set_by
