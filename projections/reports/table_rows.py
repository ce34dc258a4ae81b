"""The rows of the documented tables, whose columns are in `tables.py`."""

from collections.abc import Iterable, Iterator
from functools import cache

from ledger.events.attacks import DAMAGE, Attack
from ledger.events.campaign import StartSession
from ledger.events.changes import CharacterChange
from ledger.events.imports import ImportedRoll
from ledger.events.rolls import Outcome, Roll
from projections.cache import queries
from projections.replay.records import FAULT, Record
from projections.replay.view import View
from projections.reports.characters import AnyCharacter
from projections.reports.dropped_dice import dropped_in
from projections.reports.event_view import EventView, event_view
from projections.reports.sessions import sessions
from projections.reports.sheet import sheet_of
from projections.reports.statistics import THROWING, thrown_values

# The name of a table, and the values of one row for it.
type Row = tuple[str, tuple[object, ...]]
# By the name of each table, some rows for it.
type Batch = dict[str, list[tuple[object, ...]]]


def _listed(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


class TableRows:
    def __init__(self, view: View, wanted: set[str]) -> None:
        """It may also give rows of the tables that are not `wanted`, where those cost little."""
        self.view, self.wanted = view, wanted
        self._character = cache(self._find_character)
        self._author = cache(self._find_author)
        self.people = [*view.table.former.values(), *view.table.members.values()]
        # Events keep the number of a session whose start was undone, so that needs a row too.
        undone = queries.with_facts(queries.out_of_effect_now(view, "session-start"), StartSession)
        self._sessions = {start.number: (start.number, "", "") for _, start in undone}
        self._sessions |= {one.number: (one.number, one.title, one.date.isoformat()) for one in sessions(view)}

    def by_table(self, rows: Iterable[Row]) -> Batch:
        """Rows sorted into the wanted tables."""
        batch: Batch = {table: [] for table in self.wanted}
        for table, values in rows:
            if table in batch:
                batch[table].append(values)
        return batch

    def of_table(self) -> Iterator[Row]:
        """The members and the sessions. A member who replaced a key has one row, for the newer."""
        members = {person.id: (person.id, person.name, "former") for person in self.people}
        for person in self.view.table.members.values():
            members[person.id] = person.id, person.name, "gm" if person.rank else "player"
        yield from (("members", row) for row in members.values())
        yield from (("sessions", row) for row in self._sessions.values())

    def of_characters(self, characters: Iterable[AnyCharacter]) -> Iterator[Row]:
        member_ids = {person.id for person in self.people}
        for one in characters:
            owner = one.owner if one.owner in member_ids else None
            yield "characters", (one.id, one.name, owner, one.npc, one.finished, one.retired)
            if self.wanted.isdisjoint(("attributes", "skills", "counters", "items")):
                continue
            sheet = sheet_of(self.view, one)
            for figure, value in sheet.numbers.items():
                section, name, *_ = figure.path
                if section in ("attributes", "skills"):
                    yield section, (one.id, name, value)
            for thing, (value, maximum) in sheet.readings().items():
                yield "counters", (one.id, thing, value, maximum)
            for name, item in one.items.items():
                yield "items", (one.id, name, item.count, item.skill or None, item.damage, item.armour, item.note)

    def of_events(self, records: Iterable[Record]) -> Iterator[Row]:
        """Each step is taken for all the events before the next, which is a third quicker than one event at a time."""
        records = list(records)
        if self.wanted.isdisjoint(("events", "rolls", "throws")):
            # Most events are plain rolls, whose records hold no facts. They are in no other table.
            records = [record for record in records if record.facts]
        events = [event_view(self.view, record) for record in records]
        if "events" in self.wanted:
            yield from map(self._in_events, events)
        if self.wanted != {"events"}:
            for event in events:
                yield from self._details(event)

    def _in_events(self, event: EventView) -> Row:
        record = event.record
        member, at = self._author(record.by, event.author), event.envelope.at.isoformat()
        origin = record.id, record.clock, record.type, member, at, self._session(record.session)
        return "events", (*origin, event.status_name, event.text, event.note)

    def _details(self, event: EventView) -> Iterator[Row]:
        record = event.record
        if roll := event.roll:
            yield from self._of_roll(event, roll)
        elif isinstance(event.facts, ImportedRoll) and event.status is not FAULT:
            yield from self._of_imported(event, event.facts)
        elif record.type in THROWING and event.facts and event.status is not FAULT:
            for who, outcome in thrown_values(record.id, event.facts):
                yield self._throw(event, who, outcome, ())
        elif record.metadata.impact and isinstance(event.facts, CharacterChange):
            yield from self._of_award(event, event.facts)

    def _of_roll(self, event: EventView, roll: Roll) -> Iterator[Row]:
        is_amended = len(event.versions) > 1
        dropped = (
            dropped_in(self.view.graph.packs[event.record.metadata.rules], roll) if "throws" in self.wanted else []
        )
        for index, (who, outcome) in enumerate(zip(roll.rollers(), roll.rolled, strict=False)):
            if not roll.was_rolled(index):
                continue
            hand = roll.facts_of_hand(index)
            terms = self._character(who), hand.get("skill") or hand.get("expression"), hand.get("value")
            dice = _listed(outcome.dice), roll.entered
            result = outcome.total, outcome.target, outcome.margin, outcome.result or None, outcome.success
            yield "rolls", (event.id, *terms, *dice, *result, is_amended, event.counts)
            if dropped and outcome.dice:
                yield self._throw(event, who, outcome, dropped[index])
        if isinstance(roll, Attack):
            sides = self._character(roll.attacker.who), self._character(roll.target.who)
            blow = roll.hit, roll.rolled[DAMAGE].total, roll.armour, roll.losses_text()
            yield "attacks", (event.id, *sides, roll.weapon, *blow, event.counts)

    def _throw(self, event: EventView, who: str, outcome: Outcome, dropped: Iterable[int]) -> Row:
        dice, sides = _listed(outcome.dice), _listed(outcome.sides or (20,) * len(outcome.dice))
        return "throws", (event.id, self._character(who), None, dice, sides, _listed(dropped))

    def _of_imported(self, event: EventView, roll: ImportedRoll) -> Iterator[Row]:
        """Its dice are left out if its import was undone, as `stats` leaves them out."""
        start, speaker, dice = (event.id, self._character(roll.who)), roll.speaker or None, _listed(roll.dice)
        captions, origin = (roll.label or None, roll.formula or None), (roll.at or None, roll.source)
        yield "imports", (*start, speaker, *captions, dice, roll.total, *origin, event.counts)
        skill, no_verdict = roll.label or roll.formula or None, (None, None, None, None)
        yield "rolls", (*start, skill, None, dice, False, roll.total, *no_verdict, False, event.counts)
        if dice and (event.counts or self.view.stands(roll.batch)):
            yield "throws", (*start, speaker, dice, _listed(roll.sides), _listed(roll.dropped))

    def _of_award(self, event: EventView, award: CharacterChange) -> Iterator[Row]:
        for skill, amount, counted_toward in award.experience():
            session = self._session(event.record.session if counted_toward is None else counted_toward)
            for who in award.who:
                counts = event.counts and who not in event.missed
                yield "awards", (event.id, self._character(who), skill or None, amount, session, counts)

    def _find_author(self, key: str, name: str) -> str | None:
        """The id of the member who wrote an event. A key may have left, and come back as another member's."""
        table = self.view.table
        holders = filter(None, (table.members.get(key), table.former.get(key)))
        return next((person.id for person in holders if person.name == name), None)

    def _find_character(self, who: str) -> str | None:
        """A reference to a character, unless there is none or their making was undone."""
        return who if who and self.view.find_character(who) else None

    def _session(self, number: int) -> int | None:
        return number if number in self._sessions else None
