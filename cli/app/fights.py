"""Starting a fight, taking turns in it, and ending it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader, Recorded, Writer
from cli.app.rolls import GENERATED, RealDice, hands_for
from ledger.events.fights import EndFight, Entrance, JoinFight, LeaveFight, StartFight
from ledger.events.health import fight_rule, health
from ledger.events.rolls import OWN_DICE
from ledger.events.turn_order import require_fight
from ledger.events.turns import NextTurn
from ledger.facts import Facts
from ledger.refusal import Refusal, action
from projections.reports import characters, groups
from projections.reports.fight_recap import FightRecap, recap_of_fight
from projections.reports.fights import FightView, fight_view


class Entrants(Struct, frozen=True):
    """Who comes into a fight, and how they get their places."""

    who: Sequence[str] = ()  # names and groups. With none, it is everyone in play.
    called: Mapping[str, int] = {}  # the initiative that some of them called out
    as_listed: bool = False
    dice: RealDice = GENERATED


class FightChanged(Struct, frozen=True):
    facts: Facts
    recorded: Recorded | None  # None on a dry run that would have rolled dice
    fight: FightView | None


class FightEnded(Struct, frozen=True):
    recorded: Recorded
    rounds: int
    recap: FightRecap


def start(writer: Writer, entrants: Entrants) -> FightChanged:
    return _enter(writer, StartFight(who={}), entrants)


def add(writer: Writer, entrants: Entrants, after: str | None = None) -> FightChanged:
    require_fight(writer.view.fight)
    if after is None:
        return _enter(writer, JoinFight(who={}), entrants)
    return _enter(writer, JoinFight(who={}, after=writer.character(after).id), replace(entrants, as_listed=True))


def remove(writer: Writer, names: Sequence[str]) -> FightChanged:
    """Of a group, those who are not in the fight are left out."""
    fight, who = require_fight(writer.view.fight), writer.who(",".join(names))
    return _record(writer, LeaveFight(who={id: name for id, name in who.items() if fight.has(id)} or who))


def next_turn(writer: Writer) -> FightChanged:
    return _record(writer, NextTurn())


def end(writer: Writer) -> FightEnded:
    facts = writer.decide(EndFight())
    recap = recap_of_fight(writer.view, require_fight(writer.view.fight))
    return FightEnded(writer.record(facts), facts.rounds, recap)


def _record(writer: Writer, request: Facts) -> FightChanged:
    facts = writer.decide(request)
    with writer.recording(facts) as recorded:
        return FightChanged(facts, recorded, fight_view(writer.view))


def _enter(writer: Writer, blank: Entrance, entrants: Entrants) -> FightChanged:
    view, dice = writer.view, entrants.dice
    fight_rule(view.rules)  # refuses a pack that has no rules for fights
    called = {id: total for name, total in entrants.called.items() for id in writer.who(name)}
    who = _coming_in(writer, entrants.who, is_late=isinstance(blank, JoinFight))
    request = replace(blank, who=who, called=called, as_listed=entrants.as_listed, entered=dice.are_given)
    to_roll = request.to_roll(view)
    request = request.with_dice(to_roll, hands_for(dice, [OWN_DICE] * len(to_roll)))
    if writer.dry_run and to_roll and not dice.are_given:
        # The event is tried for the sake of its refusals, but a dry run shows no generated dice.
        with writer.recording(writer.decide(request)):
            return FightChanged(request, None, None)
    return _record(writer, request)


def _coming_in(reader: Reader, typed: Sequence[str], is_late: bool) -> dict[str, str]:
    """A group such as `npcs` leaves out the dead of earlier fights, and anyone who is in this one already."""
    view = reader.view
    who: dict[str, str] = {}
    # With nothing typed there is one empty part, which stands for everyone in play.
    for part in ",".join(typed).split(","):
        if part and not groups.is_group(part.strip()):
            who |= reader.who(part)
            continue
        for one in reader.characters(part) if part else characters.in_play(view):
            is_in = is_late and view.fight is not None and view.fight.has(one.id)
            if not is_in and not (one.npc and health(view.rules, one)):
                who[one.id] = one.name
    if not who:
        cause = "Nobody there can come into the fight: they are down, or in it already."
        raise Refusal(cause if typed else "Nobody in play can fight.", ("See who is in play: ", action("party")))
    return who
