"""Rolling dice."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader, Recorded, Writer
from cli.app.requests import Options
from ledger.dice.sources import Dice, Given
from ledger.events.checks import Check
from ledger.events.rolls import FreeDice, Mod, Roll, Side
from ledger.refusal import Input, Refusal, counted, leave_out
from projections.replay.view import View
from projections.reports import characters


class NamedSkill(Struct, frozen=True):
    """A character and one of their skills, both by name."""

    name: str
    skill: str

    def side(self, view: View) -> Side:
        return Side(characters.named(view, self.name).id, skill=self.skill)


class CheckRequest(Struct, frozen=True):
    who: str  # one character, several, or the party
    skill: str
    mods: tuple[Mod, ...] = ()
    versus: str | NamedSkill = ""  # a difficulty, or an opponent
    options: Options = {}


class DiceRequest(Struct, frozen=True):
    expression: str
    who: str | None = None
    mods: tuple[Mod, ...] = ()


class RealDice(Struct, frozen=True):
    """Faces that were rolled on the table. With neither, the dice are generated."""

    hands: list[tuple[int, ...]] | None = None  # one for each character, or one that they all draw on in turn
    opponent: tuple[int, ...] | None = None

    @property
    def are_given(self) -> bool:
        return self.hands is not None or self.opponent is not None


GENERATED = RealDice()


class Rolled(Struct, frozen=True):
    roll: Roll
    recorded: Recorded | None  # None on a dry run with no real dice, which rolls none
    remarks: tuple[str, ...] = ()  # what the GM should remember


def roll(writer: Writer, request: CheckRequest | DiceRequest, dice: RealDice = GENERATED) -> Rolled:
    return _record(writer, _with_dice(writer, as_roll(writer, request), dice))


def roll_hidden(writer: Writer, request: CheckRequest | DiceRequest, dice: RealDice = GENERATED) -> Rolled:
    from cli.app.secrets import record_hidden

    rolled = _with_dice(writer, as_roll(writer, request), dice)
    return Rolled(rolled, record_hidden(writer, rolled) if rolled.rolled else None)


def roll_witnessed(writer: Writer, request: CheckRequest | DiceRequest, witness: str) -> Recorded:
    """Declare a roll whose dice are made later, by syncs, from the secrets of the roller and the witness."""
    from cli.app.members import member_named
    from ledger.events.witness import declare

    decided = writer.decide(as_roll(writer, request))
    view = writer.view
    return writer.record(
        declare(writer.campaign.key, view.rules.system, decided, member_named(view, witness, in_full=False).id)
    )


def race(writer: Writer, runners: Sequence[NamedSkill], options: Options, dice: RealDice = GENERATED) -> Rolled:
    """One round of a race. A runner with no skill uses the pack's."""
    sides = tuple(Side(id, skill=runner.skill) for runner in runners for id in writer.who(runner.name))
    return _record(writer, _with_dice(writer, writer.request("race", Roll, options, sides=sides), dice))


def damage(writer: Writer, name: str, blow: str | NamedSkill, options: Options, dice: RealDice = GENERATED) -> Rolled:
    """`blow` is a number, dice, or someone's attack."""
    amount, attack = ("0", blow.side(writer.view)) if isinstance(blow, NamedSkill) else (blow or "0", None)
    request = writer.request("damage", Roll, options, who=writer.who(name), amount=amount, attack=attack)
    return _record(writer, _with_dice(writer, request, dice))


def background(writer: Writer, name: str, kind: str, options: Options, dice: RealDice = GENERATED) -> Rolled:
    sides = (NamedSkill(name, kind).side(writer.view),)
    return _record(writer, _with_dice(writer, writer.request("background", Roll, options, sides=sides), dice))


def improve(writer: Writer, name: str, skill: str, dice: RealDice = GENERATED) -> Rolled:
    sides = (NamedSkill(name, skill).side(writer.view),)
    return _record(writer, _with_dice(writer, writer.request("improve", Roll, {}, sides=sides), dice))


def as_roll(reader: Reader, request: CheckRequest | DiceRequest) -> Roll:
    """The facts of a request, with its names turned into ids, and not yet decided."""
    if isinstance(request, DiceRequest):
        free = FreeDice(expression=request.expression, who=reader.who(request.who) if request.who else {})
        return free.modified(request.mods, clear=False)
    difficulty, against = difficulty_or_opponent(reader.view, request.versus)
    sides = tuple(Side(id, skill=request.skill) for id in reader.who(request.who))
    return reader.request(
        "roll", Check, request.options, sides=sides, mods=request.mods, vs=difficulty, against=against
    )


def difficulty_or_opponent(view: View, versus: str | NamedSkill) -> tuple[str, Side | None]:
    """A check's `vs` and `against`."""
    return ("", versus.side(view)) if isinstance(versus, NamedSkill) else (versus, None)


def _with_dice(writer: Writer, request: Roll, dice: RealDice) -> Roll:
    """The roll, decided and thrown. A dry run checks real dice, and generates none."""
    decided = writer.decide(request)
    if writer.dry_run and not dice.are_given and decided.is_roll():
        return decided
    return replace(decided, entered=dice.are_given).with_dice(writer.view.rules, _hands(decided, dice))


def _hands(roll: Roll, dice: RealDice) -> list[Dice]:
    """The dice for each hand of a roll: all real, or all generated."""
    is_opposed = roll.hands() > max(1, len(roll.actors()))
    own_hands = roll.hands() - 1 if is_opposed else roll.hands()
    if dice.opponent is not None and not is_opposed:
        raise Refusal("No opponent rolls here.", leave_out("their-dice"))
    if not dice.are_given:
        return [Dice()] * roll.hands()
    hands: list[Dice] = [Given(faces) for faces in dice.hands or [()]]
    if len(hands) == 1:
        hands *= own_hands
    if len(hands) != own_hands:
        raise Refusal(
            f"The roll has {counted(own_hands, 'hand')} of dice, not {len(hands)}.",
            "A / goes between characters, and a comma between one character's dice.",
        )
    if is_opposed:
        hands.append(Given(dice.opponent or (), Input("their-dice")))
    return hands


def _record(writer: Writer, roll: Roll) -> Rolled:
    if not roll.rolled:
        return Rolled(roll, None)
    with writer.recording(roll) as recorded:
        return Rolled(roll, recorded, tuple(roll.remarks(recorded.rules)) if isinstance(roll, Check) else ())
