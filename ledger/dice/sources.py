"""Where faces come from: the system's generator, real dice, or a seed that two people made."""

import os
from collections.abc import Iterable
from hashlib import sha256

from ledger import limits
from ledger.dice.nodes import FUDGE, faces
from ledger.refusal import Input, Refusal, counted, leave_out

_DICE_INPUT = Input("dice")


def die_name(sides: int) -> str:
    return "dF" if sides == FUDGE else f"d{sides}"


class Dice:
    """Fair dice from the operating system. They keep a record of what they roll until `take` collects it."""

    def __init__(self) -> None:
        self.shown: list[int] = []
        self.sides: list[int] = []

    def roll(self, sides: int) -> int:
        if len(self.shown) == limits.DICE:
            raise Refusal(f"That is over {limits.DICE:,} dice, explosions and rerolls included.", "Roll fewer.")
        face = self.face(sides)
        self.shown.append(face)
        self.sides.append(sides)
        return face

    def turn_to(self, purpose: int) -> None:
        """A hook for subclasses: the next dice are for a check's nth rolled modifier, or with 0 for the check."""

    def drop(self, places: range) -> None:
        """A hook for subclasses: the faces at these places in `shown` were rerolled or dropped."""

    def take(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The faces rolled since the last take, and the sides of their dice. The sides are empty if all are d20s."""
        shown, sides = self.shown, self.sides
        self.shown, self.sides = [], []
        if sides.count(20) == len(sides):
            return tuple(shown), ()
        return tuple(shown), tuple(sides)

    def face(self, sides: int) -> int:
        """The next face, without making a record of it."""
        choices = faces(sides)
        # Draws above the last whole multiple would favour the low faces.
        fair = 2**32 - 2**32 % len(choices)
        while (draw := int.from_bytes(self.draw())) >= fair:
            pass
        return choices[draw % len(choices)]

    def draw(self) -> bytes:
        """Four random bytes."""
        return os.urandom(4)


class Seeded(Dice):
    """Dice that anyone who knows the seed can roll again."""

    def __init__(self, seed: bytes) -> None:
        super().__init__()
        self.seed = seed
        self.draws = 0

    def draw(self) -> bytes:
        self.draws += 1
        return sha256(self.seed + self.draws.to_bytes(4)).digest()[:4]


class Repeated(Dice):
    """Dice that show the faces in `first`, and after those are rolled by `rest`."""

    def __init__(self, first: Iterable[int], rest: Dice) -> None:
        super().__init__()
        self.first = iter(first)
        self.rest = rest

    def face(self, sides: int) -> int:
        face = next(self.first, None)
        return self.rest.roll(sides) if face is None else face


class TooFew(Refusal):
    """The given faces ran out. `sides` is the die that the roll needs next."""

    def __init__(self, given: tuple[int, ...], sides: int, option: Input) -> None:
        faces_so_far = [str(face) for face in given]
        after = f" after {', '.join(faces_so_far)}" if given else ""
        example = ",".join([*faces_so_far, "N"])
        cure = ("Roll it and add it: ", option, f" {example}")
        super().__init__(f"The roll needs another {die_name(sides)}{after}.", cure)
        self.sides = sides
        self.option = option
        self.given = given
        # The expression that was being rolled, where the roll has a choice of them.
        self.expression = ""


class Given(Dice):
    """Faces that were rolled already, on the table or earlier in the log. `option` is the input that gave them."""

    def __init__(self, given: Iterable[int], option: Input = _DICE_INPUT) -> None:
        super().__init__()
        self.given = tuple(given)
        self.option = option
        self.used = 0
        self.last_sides = 0

    def face(self, sides: int) -> int:
        if self.used == len(self.given):
            raise TooFew(self.given, sides, self.option)
        face, choices = self.given[self.used], faces(sides)
        # The highest face of a real d10 is marked 0, and that of a d100 is 00.
        if face == 0 and sides in (10, 100):
            face = sides
        if face not in choices:
            cure = f"Its faces run from {choices[0]} to {choices[-1]}."
            raise Refusal(f"A {die_name(sides)} cannot show {face}.", cure)
        self.used, self.last_sides = self.used + 1, sides
        return face

    def require_all_used(self) -> None:
        if self.used == len(self.given):
            return
        cause = f"The roll takes {counted(self.used, 'die', 'dice')}, not {len(self.given)}."
        if not self.used:
            raise Refusal(cause, leave_out(self.option.name))
        # A real d100 is two dice, and people may type them as two faces, such as 70,3.
        *_, tens, units = (0, *self.given)
        if self.last_sides == 100 and len(self.given) == self.used + 1 and tens % 10 == 0 and 0 <= units < 10:
            raise Refusal(cause, f"Give a d100 as one number, such as {tens % 100 + units or 100}.")
        used_faces = ",".join(map(str, self.given[: self.used]))
        raise Refusal(cause, ("Give only those: ", self.option, f" {used_faces}"))


def require_all_used(hands: Iterable[Dice]) -> None:
    """Refuse any faces that were given for a roll, and that it did not need."""
    for hand in hands:
        if isinstance(hand, Given):
            hand.require_all_used()
