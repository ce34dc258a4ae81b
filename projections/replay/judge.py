"""Judging an event by what its author could see. It is done once, so whether an event is a fault never changes."""

from typing import TypeAlias

from msgspec.structs import replace

from ledger.events import registry
from ledger.events.rolls import Outcome, Roll
from ledger.events.validation import validate_dice, validate_facts
from ledger.facts import Facts, World
from projections.replay.lines import LogLine
from projections.replay.records import CHANGE, MEMBERSHIP, NO_IMPACT, SEPARATOR, EventMetadata, Impact
from projections.replay.view import View

# What replay keeps of a legal event: the `metadata`, `result`, `facts` and `cells` of its record.
Verdict: TypeAlias = tuple[EventMetadata, str, Facts | None, tuple[str, ...]]


def is_plain_roll(roll: Roll, id: str) -> bool:
    """Whether a roll changes nothing. Such rolls are most of a log, so their facts are left on disk."""
    return not roll.cells(id) and not roll.links()


def result_of(outcomes: tuple[Outcome, ...]) -> str:
    return SEPARATOR.join([outcome.result for outcome in outcomes])


class Judge:
    def __init__(self) -> None:
        self._metadata: dict[EventMetadata, EventMetadata] = {}

    def judge(self, view: View, line: LogLine) -> Verdict:
        """Raise for an event that its author's rights, the rules or its own dice do not allow."""
        facts = registry.facts_of(view.graph.system, line.type, line.facts, line.rolled)
        if isinstance(facts, Roll):
            is_plain = is_plain_roll(facts, line.id)
            grants = validate_facts(view, line.by, replace(facts, rolled=()) if is_plain else facts)
            validate_dice(view.rules, facts, facts.rolled)
            result = result_of(facts.rolled)
        else:
            is_plain = False
            grants = validate_facts(view, line.by, facts)
            enclosed = facts.enclosed()
            result = result_of(enclosed.rolled) if isinstance(enclosed, Roll) else ""
        cells, impact = facts.cells(line.id), NO_IMPACT
        if cells:
            impact = MEMBERSHIP if facts.membership else CHANGE
        return self.metadata(view, line.by, line.id, facts, grants, impact), result, None if is_plain else facts, cells

    def metadata(
        self, world: World, by: str, id: str, facts: Facts, grants: tuple[str, ...], impact: Impact = NO_IMPACT
    ) -> EventMetadata:
        """A legal event's metadata. Events that have the same share one copy."""
        who, skills = facts.mentions(world, id)
        metadata = EventMetadata(facts.type, by, world.table.rules, grants, tuple(who), tuple(skills), impact)
        return self._metadata.setdefault(metadata, metadata)
