"""An old roll worked out afresh, as it was or on other terms, by the code that rolled it."""

from contextlib import suppress
from functools import cache
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.dice.sources import Dice, Given, TooFew
from ledger.events.attacks import Attack
from ledger.events.checks import Check
from ledger.events.counters import ARMOUR
from ledger.events.rolls import DieFaces, Mod, Purpose, Roll, Side, require_rolled_here
from ledger.refusal import Input, Refusal
from ledger.state import Condition
from ledger.systems.protocol import FigurePath
from projections.replay.records import IN_EFFECT, Record
from projections.replay.view import View
from projections.reports import sheet
from projections.reports.characters import AnyCharacter
from projections.reports.why import History, steps_in

# The faces of each hand of a roll.
type Faces = list[tuple[int, ...]]
# The faces of one hand, by what they were rolled for.
type ByPurpose = dict[Purpose, DieFaces]


class Source(Struct, frozen=True):
    """An event behind one of a roll's numbers."""

    record: Record
    change: int
    since_undone: bool


class _Reused(Dice):
    """The dice that a hand rolled, each used again only for its own purpose and kind. `new` faces make up any lack."""

    def __init__(self, old: list[DieFaces], new: tuple[int, ...], option: Input, may_repeat: bool) -> None:
        """`old` has the faces for each purpose. With `may_repeat`, the new ones may start with those used so far."""
        super().__init__()
        self.old = [list(fallen) for fallen in old]
        self.new = Given(new, option)
        self.may_repeat = may_repeat
        self.purpose = 0
        # The faces that were used before any was lacking.
        self.reused: tuple[int, ...] = ()
        self.has_lacked = False

    def turn_to(self, purpose: int) -> None:
        self.purpose = purpose

    def face(self, sides: int) -> int:
        unused = self.old[self.purpose]
        for old_sides, face in unused:
            if old_sides == sides:
                unused.remove((sides, face))
                if not self.has_lacked:
                    self.reused += (face,)
                return face
        if not self.has_lacked:
            self.has_lacked = True
            self._put_reused_first()
        return self.new.face(sides)

    def _put_reused_first(self) -> None:
        """Put the old faces in front of the new, so that a refusal lists them all as they should be typed."""
        given, count = self.new.given, len(self.reused)
        is_repeated = self.may_repeat and len(given) > count and given[:count] == self.reused
        self.new.given, self.new.used = given if is_repeated else self.reused + given, count


def reroll(then: View, request: Roll, kept: list[ByPurpose], given: dict[str, Faces], must_keep: bool) -> Roll:
    """Decide a roll again, and apply the faces that it had.

    `given` has faces by input. They supply a die that was never rolled, alone or after the kept ones. Where no die is
    lacking, they take their place, unless those must be kept.
    """
    roll = replace(request, rolled=()).decide(then)
    kept = [kept[hand] if hand < len(kept) else {} for hand in range(roll.hands())]
    extra = _by_hand(given, roll.dice_inputs())
    try:
        as_it_fell = _with_faces(then, roll, kept, [()] * len(kept))
    except TooFew:
        return _with_lacking_dice(then, roll, kept, extra)
    differing = [
        hand
        for hand, outcome in enumerate(as_it_fell.rolled)
        if extra[hand] not in ((), outcome.dice) and roll.must_use_all(hand, outcome)
    ]
    if not differing:
        return as_it_fell
    if must_keep:
        cure = ("Leave out ", Input(roll.dice_inputs()[differing[0]]), ", or undo the roll.")
        raise Refusal("An amendment keeps its dice, and none is lacking.", cure)
    return _with_faces(then, roll, [{} if new else old for old, new in zip(kept, extra, strict=True)], extra)


def _by_hand(given: dict[str, Faces], inputs: list[str]) -> Faces:
    """The faces for each hand. One that was given none has none."""
    require_rolled_here(given, inputs)
    unused = {name: iter(faces) for name, faces in given.items()}
    return [next(unused[name], ()) if name in unused else () for name in inputs]


def _with_lacking_dice(then: View, roll: Roll, kept: list[ByPurpose], extra: Faces) -> Roll:
    """New faces that start like the old ones are taken to repeat those, unless that leaves too few."""
    try:
        return _with_faces(then, roll, kept, extra)
    except TooFew:
        with suppress(Refusal):
            return _with_faces(then, roll, kept, extra, may_repeat=False)
        raise


def _with_faces(then: View, roll: Roll, kept: list[ByPurpose], extra: Faces, may_repeat: bool = True) -> Roll:
    hands = []
    for old, new, name in zip(kept, extra, roll.dice_inputs(), strict=True):
        hands.append(_Reused([old.get(purpose, ()) for purpose in roll.purposes()], new, Input(name), may_repeat))
    rolled = roll.outcomes(then.rules, hands)
    for index, (hand, outcome) in enumerate(zip(hands, rolled, strict=True)):
        # A hand that lacks nothing may be given its own faces again, beside another that does.
        if hand.new.given != outcome.dice and roll.must_use_all(index, outcome):
            hand.new.require_all_used()
    return replace(roll, rolled=rolled)


def sources(now: View, then: View, roll: Roll) -> dict[str, list[Source]]:
    """Under a title for each, the events behind a check's skills and conditions."""

    def source(record: Record, change: int) -> Source:
        return Source(record, change, now.status(record) not in IN_EFFECT)

    @cache
    def history(who: str) -> History:
        return list(then.history(who))

    found: dict[str, list[Source]] = {}
    check = roll.check if isinstance(roll, Attack) else roll
    if not isinstance(check, Check):
        return found
    for side in check.everyone():
        character = then.character(side.who)
        if path := _path_of_skill(then, side):
            title = f"Why {side.name}'s {side.skill} was {sheet.measure(then.rules, character, path)}"
            steps = steps_in(then, history(side.who), [path])[path]
            found[f"{title} ({side.basis})" if side.basis else title] = [
                source(one.record, one.change) for one in steps
            ]
        if side.basis and not any(side.basis in title for title in found):
            found[f"{side.name}'s {side.skill}: {side.basis}"] = []
        if character.conditions:
            set_by = _events_that_set_conditions(history(side.who))
            found[f"{side.name}'s conditions"] = [
                source(set_by[condition.text], condition.mod if Mod(condition.mod, condition.text) in side.mods else 0)
                for condition in character.conditions
            ]
    if isinstance(roll, Attack) and roll.armour:
        target = then.character(roll.target.who)
        steps = list(chain(*steps_in(then, history(target.id), _paths_of_armour(then, target)).values()))
        found[f"Why {target.name}'s armour was {roll.armour}"] = [source(one.record, one.change) for one in steps]
    return found


def _paths_of_armour(then: View, character: AnyCharacter) -> list[FigurePath]:
    worn = [(sheet.ITEMS, name, "armour") for name, item in character.items.items() if item.armour and not item.stowed]
    figures = sheet.figures(then.rules, character)
    return [*worn, *(one.path for one in figures if names.same(one.label, ARMOUR) and one.path[0] != sheet.ITEMS)]


def _path_of_skill(then: View, side: Side) -> tuple[str, ...] | None:
    figures = sheet.figures(then.rules, then.character(side.who))
    return next((one.path for one in figures if one.label == side.skill and not sheet.is_held(one.path)), None)


def _events_that_set_conditions(history: History) -> dict[str, Record]:
    set_by: dict[str, Record] = {}
    earlier: tuple[Condition, ...] = ()
    for record, character in history:
        if character and character.conditions is not earlier:
            set_by |= {condition.text: record for condition in character.conditions if condition not in earlier}
            earlier = character.conditions
    return set_by
