"""One event as people see it: what it turned out to be, and what later happened to it."""

from typing import Any

from msgspec import Struct

from ledger.events.checks import Check
from ledger.events.rolls import Roll
from ledger.events.validation import INVALID_EVENT_ERRORS
from ledger.facts import Facts, Link
from ledger.log.envelope import Envelope
from ledger.state import Table
from projections.records import Record, Status
from projections.view import View

Json = dict[str, Any]
SHORT_ID = 7


class Story(Struct, frozen=True):
    """`versions` is the event, or what it disclosed, and then each amendment. A fault may have none."""

    record: Record
    line: Envelope
    by: str
    status: Status
    undone: bool
    problem: str
    versions: tuple[Facts, ...]
    note: str
    later: tuple[Record, ...]
    secret: bool = False

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def facts(self) -> Facts | None:
        return self.versions[-1] if self.versions else None

    @property
    def roll(self) -> Roll | None:
        """The roll as it now stands. A fault's numbers cannot be relied on to be drawn."""
        facts = self.facts
        return facts if isinstance(facts, Roll) and self.status is not Status.FAULT else None

    @property
    def counts(self) -> bool:
        return self.status <= Status.REPLACED

    @property
    def standing(self) -> str:
        return "undone" if self.undone else "stands" if self.counts else self.status.name.lower()

    @property
    def text(self) -> str:
        try:
            return self.facts.describe() if self.facts else f"An unreadable '{self.record.type}' event"
        except INVALID_EVENT_ERRORS:
            return f"An invalid '{self.record.type}' event"

    @property
    def marks(self) -> list[str]:
        """What a reader must know before taking it at face value."""
        if not self.status and not self.later and not self.secret:
            return []
        state = "" if self.counts else self.standing
        disclosed = {"hidden": "hidden" if self.secret else "revealed", "call": "witnessed"}.get(self.record.type, "")
        opened = self.facts is not None and self.facts.type != self.record.type
        return list(filter(None, [state, "amended" * (len(self.versions) > 1), disclosed * opened]))


def author(table: Table, key: str) -> str:
    person = table.members.get(key) or table.former.get(key) or table.claims.get(key)
    return person.name if person else f"unknown key {key[:8]}"


def story(view: View, record: Record) -> Story:
    replay = view.replay
    line, links = replay.line(record), view.later(record)
    note, versions = line.note, []
    try:
        versions = [record.facts or replay.facts_in(line)]
    except INVALID_EVENT_ERRORS:
        links = [link for link in links if link[0] is not Link.ABOUT]
    disclosed = False
    for link, source in links:
        if link is Link.ABOUT and view.status(source) <= Status.REPLACED:
            facts: Any = replay.facts(source)
            if source.type == "amend":
                versions.append(facts.enclosed())
            elif not disclosed and (inner := facts.enclosed()):
                versions[0], disclosed = inner, True
                note = facts.secret.note if source.type == "reveal" else note
    status = view.status(record)
    undone = status is Status.STRUCK or (bool(links) and replay.standing.is_struck(record, view.cut))
    later = tuple(dict.fromkeys(source for _, source in links)) if links else ()
    problem = view.problem(record) if status else ""
    return Story(record, line, author(view.table, record.by), status, undone, problem, tuple(versions), note, later)


def roll_json(id: str | None, roll: Roll) -> Json:
    """One roller's hand is at the top level. Several are a list, `rolls`."""
    hands = [
        {**roll.facts_of_hand(index), "dice": roll.rolled[index].dice, "total": roll.rolled[index].total}
        for index in roll.order()
    ]
    found: Json = {"id": id, "entered": roll.entered}
    if isinstance(roll, Check) and roll.against:
        against = roll.against
        found["against"] = (
            hands.pop()
            if against.rolls
            else {"character": against.name, "skill": against.skill, "value": against.value}
        )
    return found | (hands[0] if len(hands) == 1 else {"rolls": hands})


def story_json(told: Story) -> Json:
    record = told.record
    found: Json = {
        "id": record.id,
        "type": record.type,
        "by": told.by,
        "at": told.line.at,
        "session": record.session,
        "text": told.text,
        "note": told.note,
        "undone": told.undone,
        "status": told.standing,
    }
    if record.type == "hidden":
        found["hidden"] = told.secret or (told.facts is not None and told.facts.type == "hidden")
    if told.problem:
        found["problem"] = told.problem
    if roll := told.roll:
        found |= roll_json(record.id, roll)
        if len(told.versions) > 1 and isinstance(original := told.versions[0], Roll):
            found["original"] = roll_json(record.id, original)
    return found
