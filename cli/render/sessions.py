"""The list of sessions, and the recap of one."""

from collections.abc import Iterator

from cli.app.sessions import SessionEnded
from cli.render.events import event_row
from cli.render.fight_recap import downed_json, downed_text
from cli.render.reply import BLANK, Json, Line, Span, heading, hint, prose
from ledger.refusal import counted
from ledger.systems.protocol import system_of
from projections.reports.sessions import Recap, Session

# The most notable events that a recap shows.
NOTABLE = 15


def session_lines(sessions: list[Session]) -> Iterator[Line]:
    for session in sessions:
        spans: list[Span] = [(f"{session.number:>4}", "strong"), (f"  {session.date}  ", "dim"), session.title]
        if session.open:
            spans.append((" (under way)", "warn"))
        yield Line(spans, 18)
    if not sessions:
        yield prose("No session yet. Start one: rollbook session start")


def recap_json(ended: SessionEnded) -> Json:
    recap = ended.recap
    return {
        "events": recap.events,
        "rolls": recap.rolls,
        "characters": [
            {"name": name, "used": recap.skill_uses(who), "awarded": recap.awarded.get(who, {})}
            for who, name in recap.names.items()
        ],
        "best": recap.best.event.id if recap.best else None,
        "worst": recap.worst.event.id if recap.worst else None,
        "notable": [{"id": event.id, "text": event.text} for event in recap.notable],
        "down": list(map(downed_json, ended.downed)),
        "loot": [{"id": event.id, "text": event.text} for event in ended.loot],
    }


def recap_lines(ended: SessionEnded) -> Iterator[Line]:
    recap = ended.recap
    yield hint(f"{counted(recap.events, 'event')}, {counted(recap.rolls, 'roll')}")
    party = {who: name for who, name in recap.names.items() if who not in ended.npcs}
    width = max(map(len, party.values()), default=0)
    for who, name in party.items():
        yield Line(["  ", (name.ljust(width), "strong"), "  ", how_they_fared(recap, who)], width + 4)
    for title, extreme in (("Best roll", recap.best), ("Worst roll", recap.worst)):
        if extreme:
            yield from (BLANK, heading(title), event_row(extreme.event, 2))
    if ended.downed:
        yield from (BLANK, heading("Went down"), prose(downed_text(ended.downed), indent=2))
    if ended.loot:
        yield from (BLANK, heading("Loot"), *(event_row(event, 2) for event in ended.loot[-NOTABLE:]))
    if recap.notable:
        yield from (BLANK, heading("Also"))
        yield from (event_row(event, 2) for event in recap.notable[-NOTABLE:])
    if max(len(recap.notable), len(ended.loot)) > NOTABLE:
        yield hint(f"and more before that: rollbook log --session {recap.number}")


def how_they_fared(recap: Recap, who: str) -> str:
    parts = []
    results = [outcome.success for outcomes in recap.outcomes.get(who, {}).values() for outcome in outcomes]
    untargeted = results.count(None)
    if checks := len(results) - untargeted:
        parts.append(f"made {results.count(True)} of {counted(checks, 'check')}")
    if untargeted:
        parts.append(f"{counted(untargeted, 'roll')} with no target")
    if held := [one for defences in recap.defences.get(who, {}).values() for one in defences]:
        parts.append(f"turned {sum(held)} of {counted(len(held), 'attack')}")
    if earned := recap.awarded.get(who):
        unit = system_of(recap.rules).experience_unit
        awards = (counted(amount, *unit) + (f" in {skill}" if skill else "") for skill, amount in earned.items())
        parts.append(f"earned {', '.join(awards)}")
    return "; ".join(parts)
