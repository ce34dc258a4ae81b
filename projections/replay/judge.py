"""Judging an event by what its author could see. It is done once, so whether an event is a fault never changes."""

from collections.abc import Callable, Iterable

from msgspec.structs import replace

from ledger.events import registry
from ledger.events.rolls import Outcome, Roll
from ledger.events.validation import validate_dice, validate_facts
from ledger.facts import Facts
from ledger.state import Table
from projections.replay.lines import LogLine
from projections.replay.records import CHANGE, MEMBERSHIP, NO_IMPACT, SEPARATOR, EventMetadata, Impact, Record
from projections.replay.view import View

# The characters and the skills under which a search finds an event.
type Mentions = tuple[Iterable[str], Iterable[str]]
# The types of event by which a key takes a name.
ARRIVALS = ("join", "claim")


def is_plain_roll(roll: Roll, id: str) -> bool:
    """Whether a roll changes nothing. Such rolls are most of a log, so their facts are left on disk."""
    return not roll.cells(id) and not roll.links()


def result_of(outcomes: tuple[Outcome, ...]) -> str:
    return SEPARATOR.join([outcome.result for outcome in outcomes])


class Judge:
    def __init__(self) -> None:
        self.facts_of: Callable[[str, str, bytes, bytes], Facts] = registry.facts_of
        self._metadata: dict[EventMetadata, EventMetadata] = {}

    def judge(self, view: View, table: Table, by: str, line: LogLine, record: Record) -> None:
        """Fill in a legal event's record. Raise if its author's rights, the rules or its dice do not allow it."""
        self.judge_in_full(view, table, by, line, record)

    def judge_in_full(
        self, view: View, table: Table, by: str, line: LogLine, record: Record, are_dice_proved: bool = False
    ) -> None:
        facts = self.facts_of(view.graph.system, line.type, line.facts, line.rolled)
        if isinstance(facts, Roll):
            is_plain = is_plain_roll(facts, line.id)
            grants = validate_facts(view, by, replace(facts, rolled=()) if is_plain else facts)
            if not are_dice_proved:
                validate_dice(view.rules, facts, facts.rolled)
            record.result = result_of(facts.rolled)
        else:
            is_plain = False
            grants = validate_facts(view, by, facts)
            enclosed = facts.enclosed()
            if enclosed and isinstance(enclosed, Roll):
                record.result = result_of(enclosed.rolled)
        impact = NO_IMPACT
        if not is_plain:
            record.facts, record.cells = facts, facts.cells(line.id)
            if record.cells:
                impact = MEMBERSHIP if facts.membership else CHANGE
        mentions = facts.mentions(view, line.id)
        author = getattr(facts, "name", "") if facts.type in ARRIVALS else table.name_of(by)
        record.metadata = self.metadata(facts.type, by, author, table, grants, mentions, impact)

    def metadata(
        self,
        type: str,
        by: str,
        author: str,
        table: Table,
        grants: tuple[str, ...],
        mentions: Mentions,
        impact: Impact = NO_IMPACT,
    ) -> EventMetadata:
        """Events that have the same metadata share one copy."""
        who, skills = mentions
        metadata = EventMetadata(type, by, author, table.rules, table.format, grants, tuple(who), tuple(skills), impact)
        return self._metadata.setdefault(metadata, metadata)
