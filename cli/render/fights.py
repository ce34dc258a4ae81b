"""The order of a fight, and whose turn it is."""

from collections.abc import Iterator

from cli.app.access import Recorded
from cli.render.reply import Json, Line, Span, heading, hint, prose, separated
from cli.render.wording import typed_as
from ledger.events.conditions import condition_texts
from ledger.events.counters import readings
from ledger.events.health import health_counter
from ledger.events.turns import NextTurn
from ledger.events.weapons import weapons_in_hand
from projections.reports.fights import Combatant, FightView
from projections.reports.sheet import reading_text

# Marks the fighter whose turn it is.
POINTER = "▶"
GAP = "   "


def fight_json(fight: FightView | None) -> Json | None:
    if fight is None:
        return None
    fighters = [
        {
            "name": one.label,
            "initiative": one.initiative,
            "health": one.health or None,
            "tracks": {thing: value for thing, (value, _) in one.gauges.items()},
            "conditions": [condition.text for condition in one.character.conditions],
        }
        for one in fight.order
    ]
    return {"round": fight.round, "turn": fight.turn, "order": [one.label for one in fight.order], "fighters": fighters}


def turn_text(fight: FightView) -> str:
    return f"Round {fight.round}: {fight.turn}'s turn"


def fight_lines(fight: FightView) -> Iterator[Line]:
    yield heading(turn_text(fight))
    totals = ["" if one.initiative is None else f"{one.initiative} " for one in fight.order]
    total_width = max(map(len, totals), default=0)
    name_width = max((len(one.label) for one in fight.order), default=0)
    for one, total in zip(fight.order, totals, strict=True):
        pointer = POINTER if one.character.id == fight.who else " "
        name: Span = one.label.ljust(name_width), "dim" if one.health else "strong"
        spans: list[Span] = [(f"{pointer} ", "warn"), (total.rjust(total_width), "dim"), name, "  ", *_state(one)]
        yield Line(spans, total_width + name_width + 4)
    yield from advice_lines(fight)


def turn_lines(fight: FightView, recorded: Recorded) -> Iterator[Line]:
    """How things stand for the fighter whose turn has begun, and for anyone who has just bled."""
    bled = {new.id for old, new in recorded.changed if old and old.wear != new.wear}
    facts = recorded.event.facts
    skipped = [turn.who for turn in facts.skipped] if isinstance(facts, NextTurn) else []
    for one in fight.order:
        if one.character.id == fight.who:
            spans = _state(one)
            if weapons := ", ".join(weapons_in_hand(one.character)):
                spans.append((f"{GAP}{weapons}" if spans else weapons, "dim"))
            if spans:
                yield prose((f"{one.label}: ", "dim"), *spans, indent=2)
        elif one.character.id in bled:
            yield prose((f"{one.label}: ", "dim"), *_state(one), indent=2)
        if one.calls_for and one.character.id in skipped:
            yield prose((f"{one.label} is {one.health}: {typed_as('do', one.label, one.calls_for)}", "warn"), indent=2)
    yield from advice_lines(fight)


def advice_lines(fight: FightView | None) -> Iterator[Line]:
    if fight and (side := fight.beaten_side()):
        who = "the NPCs" if side[0].character.npc else "the party"
        yield hint(f"All of {who} are down. To end it: rollbook fight end")
    elif fight and all(one.character.id != fight.who for one in fight.order):
        yield hint(f"{fight.turn} has left the fight. To go on: rollbook next")


def healed_lines(recorded: Recorded) -> Iterator[Line]:
    """Say who gained nothing from healing, and which other counters that damage lowers are still not full."""
    rules = recorded.rules
    healed = health_counter(rules)
    for old, new in recorded.changed:
        if old and readings(rules, old) == readings(rules, new):
            yield hint(f"That changed nothing for {new.name}.")
        for thing, (value, most) in readings(rules, new).items():
            if rules.damage and thing in rules.damage.losses and thing != healed and value != most:
                cure = typed_as("track", new.name, thing, "full")
                yield hint(f"{new.name}'s {thing} is still {reading_text(value, most)}. To restore it: {cure}")


def _state(one: Combatant) -> list[Span]:
    parts: list[list[Span]] = [[f"{thing} {reading_text(*reading)}"] for thing, reading in one.gauges.items()]
    parts += ([(text, "warn")] for text in condition_texts(one.character))
    return separated([*parts, [(one.health, "bad")]] if one.health else parts, GAP)
