"""Replaying old rolls, and ruling on them."""

from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any

from msgspec.structs import astuple

from cli.call import Call
from cli.commands.undoing import some, strike
from cli.declare import argument, command, option
from cli.replaying import conclusion, replay_blocks
from cli.reply import Block, Reply, heading, line, prose
from cli.supposing import WhatIf, replayed
from cli.telling import listed, roll_lines, short
from cli.typed import Cascade, EventId, Mods, RealDice, TheirDice, Versus
from ledger.events.registry import enclose
from ledger.events.rulings import Amend, Dispute, Uphold
from ledger.refusal import Refusal
from ledger.refusal import command as as_typed
from projections import audit, whatif
from projections.records import Record
from projections.story import SHORT_ID, Json, roll_json, story
from projections.view import View

ROLLS = ("roll", "background", "race", "damage")

Skill = Annotated[str | None, option("What if it had been this skill.", "--skill", value="S")]
Without = Annotated[list[str] | None, option("What if this event had not happened.", "--without", value="ID")]
ClearMods = Annotated[bool, option("Drop the roll's own modifiers.", "--clear-mods")]
For = Annotated[str | None, option("What if it had been this character's.", "--for", value="NAME")]


@command(
    "replay", "reads", "replay 3fa9c1d", "replay 3fa9c1d --mod +2:rope", "replay last --without 77b02e4", events=ROLLS
)
def replay(
    call: Call,
    ref: EventId,
    mods: Mods = None,
    clear_mods: ClearMods = False,
    vs: Versus = None,
    skill: Skill = None,
    without: Without = None,
    who: For = None,
    dice: RealDice = None,
    their_dice: TheirDice = None,
) -> Reply:
    """Work an old roll out again as things then stood, with any what-if."""
    view, record = call.view, call.event(ref)
    what = WhatIf(mods, clear_mods, vs, skill, without, who, dice, their_dice)
    found = replayed(call, record, what, keep_dice=False)
    supposed = bool(call.options) or any(astuple(what))
    sources = whatif.sources(view, found.world, found.replayed)
    data: Json = {
        "recorded": roll_json(record.id, found.recorded),
        "replayed": roll_json(record.id, found.replayed),
        "matches": found.replayed == found.recorded,
        "rests_on_undone": [one.record.id for held in sources.values() for one in held if one.since_undone],
    }
    options = (word for word in call.words if word != ref)
    cure = "" if dice or their_dice or call.at else as_typed("amend", record.id[:SHORT_ID], *options)
    told, rolls = story(view, record), (found.recorded, found.replayed)
    return Reply(
        data,
        chain(replay_blocks(view, found.world, told, *rolls, sources, supposed), conclusion(*rolls, supposed, cure)),
    )


@command("dispute", "writes", 'dispute 3fa9c1d "He had a rope"')
def dispute(call: Call, ref: EventId, text: Annotated[list[str], argument("The reason.", "TEXT")]) -> Reply:
    """Challenge an event, until a GM upholds, amends or undoes it."""
    record = call.event(ref)
    return call.write(
        Dispute(about=record.id, text=" ".join(text)),
        lambda view: ({}, [listed(story(view, view.event(record.id)), 2)]),
    )


def _subject(call: Call, ref: str) -> Record:
    """The event named, or the one that it disputes or amends."""
    record = call.event(ref)
    follows: Any = record.facts if record.type in ("dispute", "amend", "reveal", "opening") else None
    return call.view.event(follows.about) if follows else record


@command("uphold", "writes", 'uphold 3fa9c1d --note "The rope was in the boat"')
def uphold(call: Call, ref: EventId) -> Reply:
    """Rule that a disputed event stands."""
    record = call.event(ref)
    disputed = record if any(one.type == "dispute" for _, one in call.view.later(record)) else _subject(call, ref)
    return call.write(Uphold(about=disputed.id))


def _last_roll(call: Call) -> Record:
    if record := audit.last_roll(call.view):
        return record
    raise Refusal("There is no roll to amend.", "Make one: rollbook roll NAME SKILL")


@command(
    "amend", "writes", 'amend 3fa9c1d --mod +2:rope --note "The rope counts"', "amend --skill Climbing", events=ROLLS
)
def amend(
    call: Call,
    ref: Annotated[str | None, argument("The roll. By default, the last one.", "[ID]")] = None,
    mods: Mods = None,
    clear_mods: ClearMods = False,
    vs: Versus = None,
    skill: Skill = None,
    without: Without = None,
    who: For = None,
    dice: RealDice = None,
    their_dice: TheirDice = None,
    cascade: Cascade = False,
) -> Reply:
    """Correct a roll. It keeps its dice, and the original stays on show."""
    record = _subject(call, ref) if ref else _last_roll(call)
    found = replayed(call, record, WhatIf(mods, clear_mods, vs, skill, without, who, dice, their_dice), keep_dice=True)
    request = Amend(about=record.id, roll=enclose(call.view.rules.system, found.replayed), without=found.without)

    def blocks(view: View, amendment: Record, struck: list[str], untouched: list[str]) -> Iterator[Block]:
        yield line(f"Amended {record.id[:SHORT_ID]}  ", short(amendment.id))
        yield prose(("was ", "dim"), (found.recorded.describe(), "struck"), indent=2)
        yield from (
            prose(("now ", "dim"), *one.spans, indent=2)
            for one in list(roll_lines(found.replayed, []))[: len(found.replayed.rolled)]
        )
        if struck:
            yield from (heading("Undone, because it rested on the old result"), *some(view, struck))
        if untouched:
            yield from (heading("Later changes, left as they are"), *some(view, untouched))

    def tell(view: View, amendment: Record, struck: list[str]) -> tuple[Json, list[Block]]:
        untouched = audit.changes_after(view, record, {*found.recorded.actors(), *found.replayed.actors()}, amendment)
        data = {"recorded": roll_json(record.id, found.recorded), "amended": roll_json(record.id, found.replayed)}
        return data | {"untouched": untouched}, list(blocks(view, amendment, struck, untouched))

    return strike(call, request, cascade, "repeat the command with", tell)
