"""What is waiting for someone: conflicts, faults, disputes and witnessed rolls."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ledger.events.registry import UNFAMILIAR
from ledger.state import PURSE
from projections.cache import queries
from projections.replay.records import FAULT, PARTIAL, WAITING, Record
from projections.replay.view import View
lazy from ledger.events.rulings import Dispute, open_disputes

_CHARACTER_ID = rf'"([0-9a-f]{{16}}|{PURSE})"'


def troubles(view: View) -> list[Record]:
    """The faults, conflicts and void events that nobody has dealt with."""
    return [record for record in queries.troubled(view) if not _is_settled(view, record)]


def troubles_by_character(view: View) -> dict[str, list[Record]]:
    """The same, by the id of each character whose sheet might differ without them. Unreadable ones are under ""."""
    found: dict[str, list[Record]] = defaultdict(list)
    for record in troubles(view):
        characters: Iterable[str] = view.missed(record.id) or record.cells
        if record.status is FAULT:
            # A fault's facts cannot be relied on to decode, so they are searched for anything like an id.
            characters = re.findall(_CHARACTER_ID, bytes(view.graph.envelope(record).facts).decode(errors="replace"))
            if not characters and UNFAMILIAR in record.trouble.problem:
                characters = [""]
        for who in dict.fromkeys(characters):
            found[who].append(record)
    return found


def _is_settled(view: View, record: Record) -> bool:
    """A waiting claim is listed with the other claims. An event that reached some of its characters can be upheld."""
    status = view.status(record)
    if status is PARTIAL:
        return any(view.event(later.id).type == "uphold" for later in view.about(record.id))
    return status is WAITING or view.undone(record.id) or view.is_disowned(record)


def disputes(view: View) -> list[Record]:
    """The disputes that are open."""
    candidates = queries.maybe_open_disputes(view)
    if not candidates:
        return []
    raised = queries.with_facts(candidates, Dispute)
    still_open = {id for about in {dispute.about for _, dispute in raised} for id in open_disputes(view, about)}
    return [record for record in candidates if record.id in still_open]


def unopened(view: View) -> list[Record]:
    """The witnessed rolls that have no dice yet."""
    calls = queries.maybe_unopened_calls(view)
    return [call for call in calls if all(view.event(step.id).type != "opening" for step in view.about(call.id))]
