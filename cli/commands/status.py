"""Where the campaign stands, and what is waiting for someone."""

from collections.abc import Iterator
from typing import Any

from cli.call import Call
from cli.declare import command
from cli.reply import BLANK, Block, Reply, heading, prose
from cli.telling import listed
from ledger import names
from ledger.events.members import is_carried, voters
from ledger.events.witness import turns_taken
from ledger.refusal import command as typed
from ledger.refusal import counted
from projections import attention, cast
from projections.records import Record, Status
from projections.story import SHORT_ID, Json, Story, story, story_json
from projections.view import View

Item = tuple[Story, str, str]


def trouble(view: View, record: Record) -> Item:
    told = story(view, record)
    reason = told.problem
    if told.status is Status.CONFLICT and (rival := attention.rival(view, record)):
        other = story(view, rival)
        reason += f" {other.by}'s {rival.id[:SHORT_ID]} came first: {other.text}."
    return told, reason, typed("undo", record.id[:SHORT_ID])


def _disputes(view: View) -> Iterator[Item]:
    for record in attention.disputes(view):
        told: Any = story(view, record)
        about = told.facts.about
        yield (told, story(view, view.event(about)).text, f"rollbook replay|uphold|amend|undo {about[:SHORT_ID]}")


def _pending(view: View) -> Iterator[Item]:
    for record in attention.unopened(view):
        call: Any = story(view, record)
        turn = call.by if "answer" in turns_taken(view, record.id) else call.facts.name
        yield call, f"It waits for {turn}.", "rollbook sync"
    for claim in view.table.claims.values():
        electorate = voters(view.table, claim)
        waiting = names.listed((one.name for one in electorate or () if one.id not in claim.votes), "or") or "a GM"
        reason = (
            "It has the votes: one voter repeats theirs."
            if is_carried(view.table, claim)
            else f"It waits for {waiting}."
        )
        yield story(view, view.event(claim.id)), reason, typed("admit", claim.name)


def item_blocks(item: Item) -> Iterator[Block]:
    told, reason, cure = item
    yield listed(told, 2, with_author=True)
    yield prose(reason, indent=SHORT_ID + 4)
    yield prose((cure, "dim"), indent=SHORT_ID + 4)


def item_json(item: Item) -> Json:
    return story_json(item[0]) | {"reason": item[1], "cure": item[2]}


@command("status", "reads", "status")
def status(call: Call) -> Reply:
    """Show the session, and any conflicts, disputes and pending rolls."""
    view = call.view
    table = view.table
    troubles = [trouble(view, record) for record in attention.troubles(view)]
    lists = {
        "conflicts": [item for item in troubles if item[0].status is not Status.FAULT],
        "faults": [item for item in troubles if item[0].status is Status.FAULT],
        "disputes": list(_disputes(view)),
        "pending": list(_pending(view)),
    }

    def blocks() -> Iterator[Block]:
        yield heading(table.name, (f"  {view.rules.name} rules", "dim"))
        title = f": {table.title}" if table.title else ""
        if table.session:
            yield prose(
                f"Session {table.session} is under way{title}"
                if table.playing
                else f"Session {table.session} has ended"
            )
        else:
            yield prose("No session yet. Start one: rollbook session start")
        party = list(cast.labels(cast.in_play(view, npcs=False)).values())
        yield prose(f"{counted(len(party), 'player character')}" + (f": {names.listed(party)}" if party else ""))
        if not any(lists.values()):
            yield prose(("No conflicts, disputes or pending rolls.", "good"))
        for name, items in lists.items():
            if items:
                yield from (BLANK, heading(name.capitalize()))
                yield from (block for item in items for block in item_blocks(item))

    data: Json = {"name": table.name, "system": view.rules.system, "session": table.session or None}
    data |= {"title": table.title, "playing": table.playing}
    return Reply(data | {name: list(map(item_json, items)) for name, items in lists.items()}, blocks())
