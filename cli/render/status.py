"""Where the campaign stands."""

from collections.abc import Iterator

from cli.app.status import CampaignStatus, PendingItem
from cli.render.events import event_json, event_row
from cli.render.fights import fight_json, turn_text
from cli.render.reply import BLANK, Json, Line, Reply, heading, hint, prose
from cli.render.wording import any_one_of, worded
from ledger import names
from ledger.facts import SHORT_ID
from ledger.refusal import counted
from ledger.state import Table


def status_reply(status: CampaignStatus) -> Reply:
    table = status.table
    data: Json = {"name": table.name, "system": status.rules.system, "session": table.session or None}
    data |= {"title": table.title, "playing": table.playing, "unshared": status.unshared}
    data |= {"format": table.format, "revision": status.rules.revision, "fight": fight_json(status.fight)}
    data |= {name: map(_pending_json, items) for name, items in _lists(status).items()}
    return Reply(data, _status_lines(status))


def pending_lines(items: list[PendingItem]) -> Iterator[Line]:
    for item in items:
        yield event_row(item.event, 2, with_author=True)
        yield prose(worded(item.reason), indent=SHORT_ID + 4)
        yield from (hint(worded((cure,)), indent=SHORT_ID + 4) for cure in item.cures)


def _pending_json(item: PendingItem) -> Json:
    return event_json(item.event) | {"reason": worded(item.reason), "cure": any_one_of(item.cures)}


def _lists(status: CampaignStatus) -> dict[str, list[PendingItem]]:
    return {
        "conflicts": status.conflicts,
        "faults": status.faults,
        "disputes": status.disputes,
        "pending": status.pending,
    }


def _status_lines(status: CampaignStatus) -> Iterator[Line]:
    yield heading(status.table.name, (f"  {status.rules.name} rules", "dim"))
    yield prose(_session_text(status.table))
    size = counted(len(status.party), "player character")
    yield prose(f"{size}: {names.listed(status.party)}" if status.party else size)
    if status.fight:
        yield prose((f"A fight is under way. {turn_text(status.fight)}.", "warn"), (" See: rollbook fight", "dim"))
    if status.unshared:
        yield prose((f"{counted(status.unshared, 'event')} not yet shared", "warn"), (": rollbook sync", "dim"))
    lists = {name: items for name, items in _lists(status).items() if items}
    for name, items in lists.items():
        yield from (BLANK, heading(name.capitalize()), *pending_lines(items))
    if not lists:
        yield prose(("No conflicts, disputes or pending rolls.", "good"))


def _session_text(table: Table) -> str:
    if not table.session:
        return "No session yet. Start one: rollbook session start"
    if not table.playing:
        return f"Session {table.session} has ended"
    under_way = f"Session {table.session} is under way"
    return f"{under_way}: {table.title}" if table.title else under_way
