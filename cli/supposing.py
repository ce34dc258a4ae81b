"""An old roll on the terms that `replay` or `amend` was given."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from cli import typed
from cli.call import Call, require_in_bounds
from ledger.events.checks import Check
from ledger.events.rolls import Roll
from ledger.events.validation import INVALID_EVENT_ERRORS, as_refusal
from ledger.events.versions import rolls_in, version_history
from ledger.refusal import Refusal
from projections import cast, whatif
from projections.records import Record
from projections.view import View


class WhatIf(Struct, frozen=True):
    mods: list[str] | None
    clear_mods: bool
    vs: str | None
    skill: str | None
    without: list[str] | None
    who: str | None
    dice: str | None
    their_dice: str | None


class Replayed(Struct, frozen=True):
    world: View
    without: tuple[str, ...]
    recorded: Roll
    replayed: Roll


def _request(call: Call, world: View, roll: Roll, what: WhatIf) -> Roll:
    if what.mods or what.clear_mods:
        roll = roll.modified(typed.mods(what.mods), what.clear_mods)
    if what.who:
        roll = roll.recast(cast.several(world, what.who))
    if isinstance(roll, Check):
        if what.skill:
            roll = roll.with_skill(what.skill)
        if what.vs:
            level, against = typed.versus(world, what.vs)
            roll = replace(roll, vs=level, against=against)
    elif what.skill or what.vs:
        raise Refusal("That roll was not a check, so it has no skill or difficulty.", "Leave out --skill and --vs.")
    roll = replace(roll, **call.system_fields(roll.type))
    require_in_bounds(roll)
    return roll


def replayed(call: Call, record: Record, what: WhatIf, keep_dice: bool) -> Replayed:
    view = call.view
    try:
        every = rolls_in(version_history(view, record.id), record.id)
        amendments: list[Any] = [
            view.facts(one.id) for one in view.about(record.id) if view.event(one.id).type == "amend"
        ]
        without = (*(amendments[-1].without if amendments else ()), *(call.event(ref).id for ref in what.without or ()))
        world, recorded = view.before(record.id, without), every[-1]
        # An amendment may have had no use for a die that the next one needs again.
        kept = [
            max((one.rolled[index].dice for one in every if index < len(one.rolled)), key=len)
            for index in range(max(len(one.rolled) for one in every))
        ]
        request = _request(call, world, recorded, what)
        extra = typed.faces(what.dice)
        if what.their_dice:
            extra = (extra + [()] * len(request.actors()))[: len(request.actors())] + typed.faces(what.their_dice)[:1]
        recorded.describe()
        return Replayed(world, without, recorded, whatif.reroll(world, request, kept, extra, keep_dice))
    except INVALID_EVENT_ERRORS as error:
        raise as_refusal(error) from None
