"""Attacking, and dealing or healing damage without an attack."""

from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader, Writer
from cli.app.requests import Options, option_fields
from cli.app.rolls import GENERATED, NamedSkill, RealDice, Rolled, record_roll
from ledger.dice.sources import TooFew, die_name
from ledger.events.attacks import Attack
from ledger.events.checks import Check
from ledger.events.damage import Damage
from ledger.events.health import health
from ledger.events.rolls import DAMAGE_DICE, THEIR_DICE, AnyMod, Side
from ledger.events.turn_order import present_turn
from ledger.events.weapons import weapons_in_hand
from ledger.refusal import Refusal, Unanswered, leave_out
from projections.cache import queries
from projections.replay.view import View
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import event_view
from projections.reports.fights import FightView, fight_view

# How many attacks by or on a character are looked through for their last weapon.
ATTACKS_REMEMBERED = 100


class AttackRequest(Struct, frozen=True):
    who: str
    target: str
    weapon: str = ""  # by default, the only one or the last that was used
    mods: tuple[AnyMod, ...] = ()
    versus: str = ""  # a difficulty, in place of the target's defence
    skill: str = ""
    defend: str = ""
    anyway: bool = False
    options: Options = {}


class Attacked(Struct, frozen=True):
    rolled: Rolled
    fight: FightView | None  # after a blow that put its target down


def attack(writer: Writer, request: AttackRequest, dice: RealDice = GENERATED) -> Attacked:
    facts = as_attack(writer, request)
    remarks = _remarks_before(writer.view, facts)
    if dice.opponent is not None:
        target = writer.decide(facts).target
        if not target.rolls:
            raise Refusal(f"{target.name} has no defence to roll.", leave_out(THEIR_DICE))
    try:
        rolled = record_roll(writer, facts, dice)
    except TooFew as lack:
        raise as_question(writer.decide(facts), lack, dice) from None
    rolled = replace(rolled, remarks=(*remarks, *rolled.remarks))
    is_down = bool(health(writer.view.rules, writer.view.character(facts.target.who)))
    return Attacked(rolled, fight_view(writer.view) if is_down else None)


def as_attack(reader: Reader, request: AttackRequest) -> Attack:
    """The facts of a request, with its names turned into ids, and not yet decided."""
    view, attacker, target = reader.view, reader.character(request.who), reader.character(request.target)
    fields = option_fields(view.graph.system, Attack.type, request.options)
    sides = {"sides": (Side(attacker.id),), "against": Side(target.id), "vs": request.versus}
    check = reader.request(Check.type, Check, {}, **sides, **fields).modified(request.mods, clear=False)
    weapon = request.weapon or _last_weapon(view, attacker)
    terms = {"weapon": weapon, "skill": request.skill, "defend": request.defend, "anyway": request.anyway}
    return reader.request(Attack.type, Attack, {}, check=check, **terms)


def _last_weapon(view: View, attacker: AnyCharacter) -> str:
    """Of several weapons that a character carries, the one that they last attacked with."""
    in_hand = weapons_in_hand(attacker)
    latest = queries.latest_changes(view, attacker.id, Attack.type) if len(in_hand) > 1 else ()
    for record in islice(latest, ATTACKS_REMEMBERED):
        facts = event_view(view, record).facts
        if isinstance(facts, Attack) and facts.attacker.who == attacker.id and facts.weapon in in_hand:
            return facts.weapon
    return ""


def _remarks_before(view: View, facts: Attack) -> list[str]:
    remarks, target = [], view.character(facts.target.who)
    if view.fight and (turn := present_turn(view, view.fight)).who != facts.attacker.who:
        remarks.append(f"That is out of turn: it is {turn.name}'s.")
    if state := health(view.rules, target):
        remarks.append(f"{target.name} was already {state}.")
    return remarks


def as_question(decided: Attack, lack: TooFew, dice: RealDice) -> Refusal:
    """Turn a lack of real dice into a question, since people roll defence and damage only when those are needed."""
    name, target = lack.option.name, decided.target
    cause, question = lack.cause, f"The next {die_name(lack.sides)}"
    if name == THEIR_DICE and name not in dice.by_input():
        cause = (f"{target.name} defends with {target.skill or 'nothing'}, and rolls for it.",)
        question = f"{target.name}'s {die_name(lack.sides)} for {target.skill or 'defence'}"
    elif name == DAMAGE_DICE and name not in dice.by_input():
        cause = (f"A hit needs the dice of its damage, which is {lack.expression}.",)
        question = f"Damage dice ({lack.expression})"
    return Unanswered(cause, lack.cure, question, lack.option, so_far="".join(f"{face}," for face in lack.given))


def damage(writer: Writer, name: str, blow: str | NamedSkill, options: Options, dice: RealDice = GENERATED) -> Rolled:
    """`blow` is a number or dice. In FANGS it may be someone's attack with no weapon."""
    request = writer.request(Damage.type, Damage, options, who=writer.who(name))
    if isinstance(blow, str):
        return record_roll(writer, replace(request, amount=blow or "0"), dice)
    if not hasattr(request, "attack"):
        raise Refusal("These rules have no attack with set damage.", "Give a number or dice.")
    return record_roll(writer, replace(request, attack=blow.side(writer)), dice)
