"""Keeping changes in the order in which they were shared.

Changes are applied in the order of their clocks, and the clone that has seen least has the lowest. So before a clone
shares changes that would go ahead of ones that the table already has, it moves its own behind those.
"""

from collections.abc import Iterable
from typing import ClassVar

from ledger.facts import Facts, Link, World, shared_event, short_id
from ledger.limits import Name
from ledger.refusal import Refusal, counted
from ledger.rights import require_member
from ledger.state import FIGHT, Member, Table


@shared_event
class Defer(Facts, frozen=True, kw_only=True):
    """The changes with the ids in `moves` are applied here, in their own order, and not where they were written."""

    type: ClassVar[str] = "defer"
    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    moves: tuple[Name, ...]

    def format_needed(self) -> int:
        return 2

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        """It uses every grant that the moved changes used, so an event that revokes one meanwhile voids it too."""
        grants = [*(deferrer(world.table, by) or require_member(world.table, by)).grants[-1:]]
        for id in self.moves:
            if not may_defer(world, by, id):
                raise Refusal(f"{short_id(id)} is not a change of its author's that can be moved.")
            grants += world.event(id).grants[1:]
        return tuple(dict.fromkeys(grants))

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.MOVES, id) for id in self.moves]

    def describe(self) -> str:
        return f"Placed {counted(len(self.moves), 'change')} after those that others had synced first"


def deferrer(table: Table, key: str) -> Member | None:
    """The holder of a key that may still defer: a member, someone who left, or one whose key was replaced as lost."""
    if key in table.members:
        return table.members[key]
    person = table.former.get(key)
    return person if person and (person.left or person.was_lost) else None


def may_defer(world: World, by: str, id: str) -> bool:
    """A GM may move their own changes. A player may move theirs to characters that they still have, or to the purse."""
    event = world.event(id)
    if event.by != by or not event.cells or not (facts := world.facts(id)).can_be_deferred():
        return False
    if (author := deferrer(world.table, by)) and author.rank:
        return True
    try:
        grants = {world.character(who).grant for who in event.cells if who != FIGHT}
        return not facts.membership and set(event.grants[1:]) <= grants
    except Refusal:
        # The making of one of the characters has been undone.
        return False
