"""Moving a log to a later format."""

from typing import ClassVar, Self

from msgspec.structs import replace

from ledger.events.campaign import require_known_format
from ledger.events.membership import Membership, Recovery
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Positive
from ledger.refusal import NeedsUpgrade
from ledger.state import Table


@shared_event
class NewFormat(Membership, frozen=True, kw_only=True):
    """Moves the log to the format `version`, and so tells every Rollbook that cannot read that to stop.

    Every release must be able to decode this event, so it may never gain a field.
    """

    type: ClassVar[str] = "format"
    undone_by_default: ClassVar[bool] = False

    version: Positive

    def decide(self, world: World) -> Self:
        return replace(self, revokes=())

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return recovery.is_format_1 and self.version > 1

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if self.version == 1:
            return table
        try:
            require_known_format(self.version)
        except NeedsUpgrade as too_new:
            table = replace(table, too_new=too_new.cause)
        table = replace(table, format=max(table.format, self.version), movers=(*table.movers, event.by))
        return _with_key_restored(table, event.by)

    def describe(self) -> str:
        return f"The log moved to format {self.version}"


def _with_key_restored(table: Table, key: str) -> Table:
    """Give a GM's key its seat back, if a recovery replaced it meanwhile. A key that still signs was not lost."""
    holder = table.former.get(key)
    if holder is None or not any(holder.outranks(person) for person in table.members.values()):
        return table
    former = {other: person for other, person in table.former.items() if other != key}
    return replace(table, members={key: holder} | table.members, former=former)
