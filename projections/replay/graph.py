"""The events of a log and how they relate. Nothing here depends on a point of view."""

from collections.abc import Callable
from functools import cached_property

from ledger.events import registry
from ledger.facts import Facts, Link
from ledger.log.envelope import Envelope
from ledger.packs.schema import Pack
from projections.replay.ancestry import Ancestry
from projections.replay.links import Links
from projections.replay.log_index import LogIndex, StaleCache
from projections.replay.records import MEMBERSHIP, Record
from projections.replay.recoveries import recovery_of
from projections.replay.store import ReplayStore
lazy from ledger.events.campaign import pack_of


class _Packs(dict[str, Pack]):
    """The pack that each `init` or `rules` event recorded, by the event's id. Each is decoded when first asked for."""

    def __init__(self, find: Callable[[str], Record]) -> None:
        self.find = find

    def __missing__(self, id: str) -> Pack:
        pack = self[id] = pack_of(self.find(id).facts)
        return pack


class EventGraph:
    def __init__(self, index: LogIndex, store: ReplayStore, system: str = "") -> None:
        """`system` is the campaign's game system, which a replay from scratch learns from the first event."""
        self.index = index
        self.store = store
        self.system = system
        self.ancestry = Ancestry(store)
        self.links = Links(self.ancestry)
        self.packs = _Packs(self.known)

    @cached_property
    def recoveries(self) -> list[Record]:
        """The events that put a new key in a GM's seat, whether or not they are carried."""
        return list(filter(recovery_of, self.ancestry.unseen_by({}, MEMBERSHIP)))

    def known(self, id: str) -> Record:
        """An event that a replayed one refers to, and so must be there."""
        record = self.ancestry.find(id)
        if record is None:
            raise StaleCache
        return record

    def envelope(self, record: Record) -> Envelope:
        return self.index.envelope(record.place, record.id)

    def facts(self, record: Record) -> Facts:
        return record.facts or self.facts_in(self.envelope(record))

    def facts_in(self, envelope: Envelope) -> Facts:
        return registry.facts_of(self.system, envelope.type, envelope.facts, envelope.rolled)

    def subject(self, record: Record) -> Record | None:
        """The event that a dispute, a ruling, a reveal or a step of a witnessed roll is about."""
        for kind, id in record.links():
            if kind is Link.ABOUT:
                return self.known(id)
        return None
