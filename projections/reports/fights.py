"""The fight that is under way."""

from msgspec import Struct

from ledger.events.counters import readings
from ledger.events.health import health, health_counter
from ledger.events.turn_order import present_turn, still_fighting
from projections.replay.view import View
from projections.reports.characters import AnyCharacter, labels


class Combatant(Struct, frozen=True):
    character: AnyCharacter
    label: str  # a name that tells them apart from the others
    initiative: int | None
    gauges: dict[str, tuple[int, int | None]]  # the value and maximum of each counter that has a maximum
    health: str
    calls_for: str  # an action that their state has a player do on their turn


class FightView(Struct, frozen=True):
    round: int
    # The id and the name of the character whose turn it is. They may have left the order since it began.
    who: str
    turn: str
    order: list[Combatant]

    def beaten_side(self) -> list[Combatant]:
        """The NPCs or the party, if all of them are down and the other side is in the fight."""
        for npc in (True, False):
            side = [one for one in self.order if one.character.npc == npc]
            if 0 < len(side) < len(self.order) and all(one.health for one in side):
                return side
        return []


def gauges_of(view: View, character: AnyCharacter) -> dict[str, tuple[int, int | None]]:
    """The counters that say at a glance how a character is. Spell slots, or a gauge still at 0, are left out."""
    rules, shown = view.rules, {}
    for thing, (value, most) in readings(rules, character).items():
        gauge = rules.gauges.get(thing)
        if gauge is None or thing == health_counter(rules):
            is_shown = most is not None
        else:
            is_shown = value != 0 and not gauge.spent and (thing in character.tracks or not character.npc)
            is_shown = is_shown and (most is not None or not gauge.stacks)
        if is_shown:
            shown[thing] = value, most
    return shown


def _combatant(view: View, character: AnyCharacter, label: str, initiative: int | None) -> Combatant:
    state, states = health(view.rules, character), view.rules.damage.states if view.rules.damage else ()
    calls_for = next((one.calls_for for one in states if one.name == state and not character.npc), "")
    return Combatant(character, label, initiative, gauges_of(view, character), state, calls_for)


def fight_view(view: View) -> FightView | None:
    fight = view.fight
    if fight is None:
        return None
    fighting = [(fighter, one) for fighter in fight.order if (one := still_fighting(view, fighter))]
    names = labels([character for _, character in fighting])
    order = [_combatant(view, one, names[one.id], fighter.initiative) for fighter, one in fighting]
    turn = present_turn(view, fight)
    return FightView(turn.round, turn.who, names.get(turn.who, turn.name), order)
