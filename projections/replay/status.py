"""An event's standing: what undos, amendments and lost rights do to it, among the events that one view holds.

Standing is the status before folding. A change that stands may still turn out to be a conflict, in `timeline.py`.
"""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ledger.facts import Link
from projections.replay.ancestry import sees
from projections.replay.links import Links
from projections.replay.records import (
    CONFLICT,
    FAULT,
    IN_EFFECT,
    REPLACED,
    STANDS,
    STRUCK,
    UNSEEN,
    VOID,
    Record,
    Status,
    VectorClock,
)

# The events whose standing is being worked out. Two removals can each void the other, so one that is met again
# on the way is passed over.
Chain: TypeAlias = tuple[Record, ...]
# Real chains of undos and removals are a few long. What lies deeper than this counts for nothing.
DEEPEST = 40


def standing_of(status: Status) -> Status:
    return STANDS if status is CONFLICT else status


class Standings:
    def __init__(self, links: Links, seen: VectorClock, later: "Standings | None" = None) -> None:
        """`later` holds more events, and answers for any whose standing has not been doubted here."""
        self.links = links
        self.seen = seen
        self.later = later
        # Whether each record's own `status` is its status here, as it is in the present once replay has settled.
        self.match_records = False
        self.doubted: set[Record] = set()
        self._known: dict[Record, Status] = {}

    def of(self, record: Record) -> Status:
        """An event's standing. It is worked out only if neither its record, a memo nor a later timeline can say."""
        if not sees(self.seen, record):
            return UNSEEN
        # Nothing bears on most events. An amendment always depends on its original.
        if not (record.is_linked or self.links.any_void or record.metadata.type == "amend"):
            return FAULT if record.status is FAULT else STANDS
        if self.match_records:
            return standing_of(record.status)
        if record in self._known:
            return self._known[record]
        if self.later and record not in self.doubted:
            return self.later.of(record)
        standing = self._work_out(record, ())
        if record.is_linked:
            self._known[record] = standing
        return standing

    def doubt(self, records: Iterable[Record]) -> None:
        """Have these worked out afresh, because something that bears on them has come into view or left it."""
        self.match_records = False
        for record in records:
            self.doubted.add(record)
            self._known.pop(record, None)

    def is_struck(self, record: Record) -> bool:
        """Whether a standing event strikes it. Unlike its standing, this can also be true of a fault."""
        return self.of(record) in (STRUCK, FAULT) and self._any_in_effect(record, Link.STRIKES, ())

    def _work_out(self, record: Record, chain: Chain) -> Status:
        if not sees(self.seen, record):
            return UNSEEN
        if record.status is FAULT:
            return FAULT
        within = (*chain, record)
        # An event that nothing depends on cannot be met again. With no chain, the memo in `of` can be used below it.
        can_recur = bool(chain or self.links.dependents(record))
        onward = within if can_recur else ()
        if self._any_in_effect(record, Link.STRIKES, onward) or self._lacks_original(record, within):
            return STRUCK
        if self.links.any_void and self._is_void(record, within):
            return VOID
        return REPLACED if self._any_in_effect(record, Link.REPLACES, onward) else STANDS

    def _any_in_effect(self, target: Record, kind: Link, chain: Chain) -> bool:
        """Whether any event with this kind of link to the target counts. The newest is the likeliest to."""
        if len(chain) >= DEEPEST:
            return False
        for source in reversed(self.links.sources(target).get(kind, ())):
            if source in chain:
                continue
            standing = self._work_out(source, chain) if chain else self.of(source)
            if standing in IN_EFFECT:
                return True
        return False

    def _lacks_original(self, record: Record, chain: Chain) -> bool:
        """Whether it amends an event that no longer counts."""
        for kind, id in record.links():
            original = self.links.ancestry.find(id) if kind is Link.NEEDS else None
            if original and original not in chain and self._work_out(original, chain) not in IN_EFFECT:
                return True
        return False

    def _is_void(self, record: Record, chain: Chain) -> bool:
        for authority in self._authorities(record):
            if any(self._may_contest(rival) for rival in self._contesting(authority)):
                return True
            if self._any_in_effect(authority, Link.VOIDS, (*chain, authority)):
                return True
        return False

    def _authorities(self, record: Record) -> Iterator[Record]:
        """An event, the events that gave its author the right to write it, and theirs in turn."""
        found, pending = {record}, [record]
        while pending:
            record = pending.pop()
            yield record
            grants = set(filter(None, map(self.links.ancestry.find, record.metadata.grants))) - found
            found |= grants
            pending += grants

    def _contesting(self, recovery: Record) -> list[Record]:
        """The events that changed the voters while a GM's key was being recovered."""
        return [source for source in self.links.sources(recovery).get(Link.CONTESTS, ()) if sees(self.seen, source)]

    def _may_contest(self, record: Record) -> bool:
        """Someone whose own place at the table is contested cannot contest another's."""
        return not any(self._contesting(authority) for authority in self._authorities(record))
