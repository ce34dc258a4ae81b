"""What came of a fight."""

from collections.abc import Iterator

from cli.render.reply import Json, Line, hint, prose
from cli.render.wording import typed_as
from ledger import names
from ledger.events.health import losses_text
from ledger.refusal import counted
from projections.reports.fight_recap import Downed, FighterTotals, FightRecap


def fight_recap_json(rounds: int, recap: FightRecap) -> Json:
    fighters = [
        {"name": one.character.name, "attacks": one.attacks, "hits": one.hits, "dealt": one.dealt, "taken": one.taken}
        for one in recap.totals
    ]
    return {"rounds": rounds, "fighters": fighters, "down": list(map(downed_json, recap.downed))}


def downed_json(downed: Downed) -> Json:
    return {"name": downed.character.name, "id": downed.record.id, "health": downed.health or None}


def fight_recap_lines(recap: FightRecap) -> Iterator[Line]:
    totals = [one for one in recap.totals if one.attacks or one.taken]
    width = max((len(one.character.name) for one in totals), default=0)
    for one in totals:
        yield Line(["  ", (one.character.name.ljust(width), "strong"), "  ", _totals_text(one)], width + 4)
    if recap.downed:
        yield prose(("Went down: ", "strong"), downed_text(recap.downed), indent=2)
    fallen = [one.character for one in recap.downed if one.character.npc and one.health]
    if looted := [one.name for one in fallen if one.items or one.tracks]:
        yield hint(f"To loot them: {typed_as('give', ','.join(looted), 'NAME', 'everything')}")


def downed_text(downed: list[Downed]) -> str:
    return names.listed((one.character.name + _how_now(one) for one in downed), most=len(downed))


def _how_now(downed: Downed) -> str:
    return "" if downed.health == "down" else f" ({downed.health or 'up again'})"


def _totals_text(one: FighterTotals) -> str:
    parts = [f"hit with {one.hits} of {counted(one.attacks, 'attack')}"] if one.attacks else []
    if one.dealt:
        parts.append(f"dealt {losses_text(one.dealt)}")
    if one.taken:
        parts.append(f"took {losses_text(one.taken)}")
    return "; ".join(parts)
