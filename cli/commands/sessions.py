"""Game sessions."""

from collections.abc import Iterator
from typing import Annotated

from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import BLANK, Block, Line, Reply, heading, prose
from cli.telling import listed
from ledger import limits
from ledger.events.campaign import EndSession, StartSession
from ledger.refusal import Refusal, counted
from projections.sessions import Recap, recap, sessions
from projections.story import Json
from projections.view import View

NOTABLE = 15


@command("session start", "writes", 'session start "The ford"', "session start --number 40")
def start(
    call: Call,
    title: Annotated[list[str] | None, argument("What to call it.", "[TITLE]")] = None,
    number: Annotated[
        str | None, option("Its number, where earlier ones were on paper.", "--number", value="N")
    ] = None,
) -> Reply:
    """Start the next session, closing one that was left open."""
    wanted = 0 if number is None else limits.whole_number(number, "--number")
    if number is not None and wanted < 1:
        raise Refusal("Sessions are numbered from 1.", "Leave out --number to take the next.")
    table = call.view.table
    closed = [prose((f"Session {table.session} was still open, and is now closed.", "dim"), indent=2)] * table.playing
    request = StartSession(number=wanted, title=" ".join(title or ()))
    return call.write(request, lambda view: ({"session": view.table.session}, closed))


def recap_json(told: Recap) -> Json:
    return {
        "events": told.events,
        "rolls": told.rolls,
        "characters": [
            {"name": name, "used": told.usage(who), "awarded": told.awarded.get(who, {})}
            for who, name in told.names.items()
        ],
        "best": told.best and told.best[1].id,
        "worst": told.worst and told.worst[1].id,
        "notable": [{"id": one.id, "text": one.text} for one in told.notable],
    }


def recap_blocks(view: View, told: Recap) -> Iterator[Block]:
    yield prose((f"{counted(told.events, 'event')}, {counted(told.rolls, 'roll')}", "dim"), indent=2)
    party = {who: name for who, name in told.names.items() if not ((one := view.values[who]) and one.npc)}
    width = max(map(len, party.values()), default=0)
    for who, name in party.items():
        used = told.usage(who)
        parts = [
            f"made {sum(one.successes for one in used)} of {counted(sum(one.rolls for one in used), 'check')}"
        ] * bool(used)
        if earned := told.awarded.get(who):
            parts.append("earned " + ", ".join(f"{skill} {amount}".strip() for skill, amount in earned.items()))
        yield Line(["  ", (name.ljust(width), "strong"), "  ", "; ".join(parts)], width + 4)
    for title, extreme in (("Best roll", told.best), ("Worst roll", told.worst)):
        if extreme:
            yield from (BLANK, heading(title), listed(extreme[1], 2))
    if told.notable:
        yield from (BLANK, heading("Also"), *(listed(one, 2) for one in told.notable[-NOTABLE:]))
    if len(told.notable) > NOTABLE:
        yield prose((f"and more before that: rollbook log --session {told.number}", "dim"), indent=2)


@command("session end", "writes", "session end")
def end(call: Call) -> Reply:
    """End the session, with a recap."""

    def sequel(view: View) -> tuple[Json, list[Block]]:
        told = recap(view, view.table.session)
        return {"recap": recap_json(told)}, list(recap_blocks(view, told))

    return call.write(EndSession(), sequel)


@command("session list", "reads", "session list")
def listing(call: Call) -> Reply:
    """List the sessions."""
    found = sessions(call.view)
    lines = (
        Line(
            [
                (f"{one.number:>4}", "strong"),
                (f"  {one.date}  ", "dim"),
                one.title,
                (" (under way)" * one.open, "warn"),
            ],
            18,
        )
        for one in found
    )
    return Reply({"sessions": found}, lines if found else [prose("No session yet. Start one: rollbook session start")])
