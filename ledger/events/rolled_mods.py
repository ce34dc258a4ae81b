"""Modifiers that are dice, such as +1d4 for a blessing."""

from collections.abc import Callable, Sequence

from msgspec.structs import replace

from ledger.dice.evaluate import evaluate
from ledger.dice.sources import Dice, Repeated
from ledger.events.rolls import Bonus, Outcome, RolledMod, dice_and_sides


def throw_with(mods: Sequence[RolledMod], throw: Callable[[int, Dice], Outcome], dice: Dice) -> Outcome:
    """Roll a check's own dice, and then its modifiers. `throw` rolls the check, given what those add up to.

    The check is then worked out again from the same faces. If it now needs one more die, that is rolled last.
    """
    own = throw(0, dice)
    fallen, bonuses = list(own.faces()), []
    for number, mod in enumerate(mods, 1):
        dice.turn_to(number)
        amount = evaluate(mod.dice, dice=dice)
        faces = list(Outcome(*dice.take(), amount).faces())
        bonuses.append(Bonus(len(fallen), len(faces), amount))
        fallen += faces
    dice.turn_to(0)
    outcome = throw(sum(bonus.amount for bonus in bonuses), Repeated(own.dice, dice))
    fallen += Outcome(*dice.take(), 0).faces()
    all_faces, sides = dice_and_sides(fallen)
    return replace(outcome, dice=all_faces, sides=sides, bonuses=tuple(bonuses))
