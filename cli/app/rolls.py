"""Rolling dice."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader, Recorded, Writer
from cli.app.requests import Options, system_event
from ledger.dice.sources import Dice, Given
from ledger.events.checks import Check
from ledger.events.counters import LEAD
from ledger.events.free_dice import FreeDice
from ledger.events.health import health
from ledger.events.rolls import DAMAGE_DICE, OWN_DICE, THEIR_DICE, AnyMod, Roll, SharedRoll, Side, require_rolled_here
from ledger.refusal import Input, Refusal, action, counted
from ledger.systems.protocol import skill_named
from projections.replay.view import View
from projections.reports import characters
lazy from cli.app.members import member_named
lazy from cli.app.secrets import record_hidden
lazy from ledger.events.tracking import DropCounter
lazy from ledger.events.witness import declare


class NamedSkill(Struct, frozen=True):
    """A character and one of their skills, both by name."""

    name: str
    skill: str

    def side(self, reader: Reader) -> Side:
        return Side(reader.character(self.name).id, skill=self.skill)


class CheckRequest(Struct, frozen=True):
    who: str  # one character, several, or the party
    skill: str
    mods: tuple[AnyMod, ...] = ()
    versus: str | NamedSkill = ""  # a difficulty, or an opponent
    options: Options = {}
    times: int = 1


class DiceRequest(Struct, frozen=True):
    expression: str
    who: str | None = None
    mods: tuple[AnyMod, ...] = ()
    times: int = 1
    # The totals that succeed, if there is a target.
    at_least: int | None = None
    at_most: int | None = None


class RealDice(Struct, frozen=True):
    """Faces that were rolled on the table. With none, the dice are generated."""

    hands: list[tuple[int, ...]] | None = None  # one for each character, or one that they all draw on in turn
    opponent: tuple[int, ...] | None = None
    damage: tuple[int, ...] | None = None

    @property
    def are_given(self) -> bool:
        return self != GENERATED

    def by_input(self) -> dict[str, list[tuple[int, ...]]]:
        """The hands that each input gave."""
        given = {} if self.hands is None else {OWN_DICE: self.hands}
        single = {THEIR_DICE: self.opponent, DAMAGE_DICE: self.damage}
        return given | {name: [faces] for name, faces in single.items() if faces is not None}


GENERATED = RealDice()


class Rolled(Struct, frozen=True):
    roll: Roll
    recorded: Recorded | None  # None on a dry run with no real dice, which rolls none
    remarks: tuple[str, ...] = ()  # what the GM should remember


def roll(writer: Writer, request: CheckRequest | DiceRequest, dice: RealDice = GENERATED) -> Rolled:
    wanted = as_roll(writer, request)
    if isinstance(wanted, Check):
        _require_no_action_due(writer.view, wanted)
    rolled = record_roll(writer, wanted, dice)
    against = rolled.roll.against if isinstance(rolled.roll, Check) else None
    versus = request.versus if isinstance(request, CheckRequest) else ""
    if against and isinstance(versus, NamedSkill) and len(writer.who(versus.name)) > 1:
        remark = f"{against.name} is the best of them at {against.skill}, and opposes for them all."
        return replace(rolled, remarks=(remark, *rolled.remarks))
    return rolled


def action_due(view: View, character: characters.AnyCharacter, skill: str) -> str:
    """The action that a character's state calls for, if that is what a roll of this skill would be."""
    rules = view.rules
    states = rules.damage.states if rules.damage else ()
    action_by_state = {state.name: state.calls_for for state in states if state.calls_for}
    if not action_by_state:
        return ""
    name = action_by_state.get(health(rules, character), "")
    return name if name and skill_named(rules, character, skill) == rules.actions[name].check else ""


def _require_no_action_due(view: View, check: Check) -> None:
    """A death save that was rolled by itself would count for nothing."""
    for side in check.sides:
        character = view.character(side.who)
        if name := action_due(view, character, side.skill):
            cure = ("So that it counts: ", action("do", character.name, name))
            raise Refusal(f"{character.name} is {health(view.rules, character)}, so that roll is an action.", cure)


def roll_hidden(
    writer: Writer, request: CheckRequest | DiceRequest, dice: RealDice = GENERATED, to: Sequence[str] = ()
) -> Rolled:
    """Make a roll that only its author, and the members named in `to`, can read."""
    rolled = _with_dice(writer, as_roll(writer, request).without_changes(writer.view.rules), dice)
    recorded = record_hidden(writer, rolled, to) if rolled.rolled else None
    return Rolled(rolled, recorded, _downed_rollers(writer.view, rolled))


def roll_witnessed(writer: Writer, request: CheckRequest | DiceRequest, witness: str) -> Recorded:
    """Declare a roll whose dice are made later, by syncs, from the secrets of the roller and the witness."""
    decided = writer.decide(as_roll(writer, request).without_changes(writer.view.rules))
    view = writer.view
    person = member_named(view, witness, in_full=False)
    if person.host:
        raise Refusal(f"{person.name} is a guest, and has no secret of their own to add.", "Name another member.")
    return writer.record(declare(writer.campaign.key, view.rules.system, decided, person.id))


def race(writer: Writer, runners: Sequence[NamedSkill], options: Options, dice: RealDice = GENERATED) -> Rolled:
    """One round of a race. A runner with no skill uses the pack's."""
    sides = tuple(Side(id, skill=runner.skill) for runner in runners for id in writer.who(runner.name))
    return record_roll(writer, writer.request("race", Roll, options, sides=sides), dice)


def end_race(writer: Writer) -> Recorded:
    """Take the lead off every sheet that has one, so that the next race starts level."""
    system_event(writer.view.rules.system, "race")
    who = {one.id: one.name for one in characters.in_play(writer.view) if LEAD in one.tracks}
    if not who:
        raise Refusal("No race is under way.", ("Start one: ", action("race", "NAME", "NAME")))
    return writer.record(DropCounter(who=who, thing=LEAD))


def background(writer: Writer, name: str, kind: str, options: Options, dice: RealDice = GENERATED) -> Rolled:
    sides = (NamedSkill(name, kind).side(writer),)
    return record_roll(writer, writer.request("background", Roll, options, sides=sides), dice)


def improve(writer: Writer, name: str, skill: str, dice: RealDice = GENERATED) -> Rolled:
    sides = (NamedSkill(name, skill).side(writer),)
    return record_roll(writer, writer.request("improve", Roll, {}, sides=sides), dice)


def as_roll(reader: Reader, request: CheckRequest | DiceRequest) -> Roll:
    """The facts of a request, with its names turned into ids, and not yet decided."""
    if isinstance(request, DiceRequest):
        who = reader.who(request.who) if request.who else {}
        free = FreeDice(expression=request.expression, who=who, times=request.times)
        free = replace(free, at_least=request.at_least, at_most=request.at_most)
        return free.modified(request.mods, clear=False)
    sides = tuple(Side(id, skill=request.skill) for id in reader.who(request.who) for _ in range(request.times))
    check = reader.request("roll", Check, request.options, sides=sides).modified(request.mods, clear=False)
    return with_versus(reader, reader.view, check, request.versus)


def with_versus(reader: Reader, view: View, check: Check, versus: str | NamedSkill) -> Check:
    """A check with a difficulty or an opponent. Of several opponents, the best at the skill opposes for them all."""
    if not isinstance(versus, NamedSkill):
        return replace(check, vs=versus, against=None)
    named = list(reader.who(versus.name, view))
    opponents = [id for id in named if id not in check.actors()] or named
    checks = [replace(check, vs="", against=Side(id, skill=versus.skill)) for id in opponents]
    return checks[0] if len(checks) == 1 else max(checks, key=lambda one: _resistance(view, one))


def _resistance(view: View, check: Check) -> float:
    """How strongly a check's opponent resists. One who cannot is the weakest."""
    with suppress(Refusal):
        if against := check.decide(view).against:
            return against.resistance()
    return float("-inf")


def _with_dice(writer: Writer, request: Roll, dice: RealDice) -> Roll:
    """The roll, decided and thrown. A dry run checks real dice, and generates none."""
    decided = writer.decide(request)
    if writer.dry_run and not dice.are_given and decided.is_roll():
        return decided
    hands = hands_for(dice, decided.dice_inputs())
    return replace(decided, entered=dice.are_given).with_dice(writer.view.rules, hands)


def hands_for(dice: RealDice, inputs: list[str]) -> list[Dice]:
    """The dice for each hand, given the input that each belongs to. They are all real, or all generated."""
    if not dice.are_given:
        return [Dice()] * len(inputs)
    given = dice.by_input()
    require_rolled_here(given, inputs)
    hands: list[Dice] = []
    for name, count in Counter(inputs).items():
        of_input: list[Dice] = [Given(faces, Input(name)) for faces in given.get(name, [()])]
        if len(of_input) not in (1, count):
            raise Refusal(
                f"The roll has {counted(count, 'hand')} of dice, not {len(of_input)}.",
                "A / goes between characters, and a comma between one character's dice.",
            )
        hands += of_input * count if len(of_input) == 1 else of_input
    return hands


def record_roll(writer: Writer, request: Roll, dice: RealDice) -> Rolled:
    roll = _with_dice(writer, request, dice)
    warnings = _downed_rollers(writer.view, roll)
    if not roll.rolled:
        return Rolled(roll, None)
    with writer.recording(roll) as recorded:
        return Rolled(roll, recorded, (*warnings, *roll.aftermath(recorded.rules, recorded.changed)))


def _downed_rollers(view: View, roll: Roll) -> tuple[str, ...]:
    """A warning for each who rolls while they are down."""
    if isinstance(roll, SharedRoll) or roll.type == "do":
        return ()
    rollers = map(view.character, roll.actors())
    return tuple(f"{one.name} is {state}." for one in rollers if (state := health(view.rules, one)))
