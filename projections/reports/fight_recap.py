"""What came of some fighting: who hit whom, who went down, and the loot."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from ledger.events.attacks import Attack
from ledger.events.giving import Give, Transfer
from ledger.events.health import health
from ledger.events.rolls import Roll
from ledger.events.turn_order import characters_in
from ledger.state import Character, Fight, is_character_cell
from projections.cache import queries
from projections.replay.records import IN_EFFECT, Record
from projections.replay.view import View
from projections.reports.characters import AnyCharacter, is_npc
from projections.reports.event_view import EventView, event_view


class Downed(Struct, frozen=True):
    """Someone who went down, and the last event that put them there."""

    character: AnyCharacter
    health: str  # as it is now, so it is empty if they are up again
    record: Record


class FighterTotals(Struct):
    """How one fighter did."""

    character: AnyCharacter
    attacks: int
    hits: int
    dealt: Counter[str]  # by counter
    taken: Counter[str]


class FightRecap(Struct, frozen=True):
    totals: list[FighterTotals]
    downed: list[Downed]


def recap_of_fight(view: View, fight: Fight) -> FightRecap:
    records = list(queries.after(view, view.event(fight.id)))
    totals = {one.id: FighterTotals(one, 0, 0, Counter(), Counter()) for one in characters_in(view, fight)}
    for record in records:
        if record.cells and (event := event_view(view, record)).counts and event.roll:
            _add_roll(totals, event.roll)
    return FightRecap(list(totals.values()), went_down(view, records))


def _add_roll(totals: dict[str, FighterTotals], roll: Roll) -> None:
    for who in totals.keys() & roll.cells(""):
        totals[who].taken += roll.losses(who)
    if isinstance(roll, Attack) and (attacker := totals.get(roll.attacker.who)):
        attacker.attacks += 1
        attacker.hits += roll.hit
        attacker.dealt += roll.losses(roll.target.who)


def went_down(view: View, records: list[Record]) -> list[Downed]:
    """Those who went down in the course of some events, in the order in which they last did."""
    ids, downed = {record.id for record in records}, []
    start = min((record.clock for record in records), default=0)
    for who in {cell for record in records for cell in record.cells if is_character_cell(cell)}:
        falls = [record for record in _falls(view, who, start) if record.id in ids]
        if falls:
            character = view.character(who)
            downed.append(Downed(character, health(view.rules, character), falls[-1]))
    return sorted(downed, key=lambda one: (one.record.key, one.character.name))


def _falls(view: View, who: str, clock: int) -> Iterator[Record]:
    """The changes from some clock on that took a character from up to down."""

    def is_down(value: object) -> bool:
        return isinstance(value, Character) and bool(health(view.rules, value))

    was_down = is_down(view.cells.value_before(who, clock))
    for change in view.cells.history(who, clock):
        if change.record and change.key >= (clock, ""):
            now_down = is_down(change.value)
            if now_down and not was_down:
                yield change.record
            was_down = now_down


def loot_in(view: View, records: list[Record]) -> list[EventView]:
    """The events in which NPCs parted with something."""
    loot = []
    for record in records:
        facts = record.facts
        if isinstance(facts, Give | Transfer) and view.status(record) in IN_EFFECT:
            givers = facts.givers if isinstance(facts, Transfer) else (facts.giver,)
            if any(is_npc(view, who) for who in givers):
                loot.append(event_view(view, record))
    return loot
