"""What all changes of membership have in common."""

from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from ledger.events.changes import TableChange
from ledger.limits import Name
from ledger.refusal import Refusal, action
from ledger.state import Claim, Member, Table


class Recovery(Struct, frozen=True):
    """A new key takes a GM's seat."""

    key: str
    name: str
    # The grants that the seat already had. The keys that hold them outrank the new one.
    follows: tuple[str, ...]
    # Whether it was written in format 1, which decides by rules of its own unless a move to format 2 missed it.
    is_format_1: bool = False


class Membership(TableChange, frozen=True, kw_only=True):
    """An event that changes who is at the table, or what they may do."""

    undoable: ClassVar[bool] = False
    membership: ClassVar[bool] = True

    # The ids of the grants that it takes away. It voids any use of them that its author had not seen.
    revokes: tuple[Name, ...] = ()

    def can_be_deferred(self) -> bool:
        return False

    def recovery(self, by: str) -> Recovery | None:
        """The recovery of a GM's seat that it makes or completes, if it does. `by` is its author's key."""
        return None

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        """Whether it is evidence for or against a recovery. `has_seen_it` says if its author had seen the recovery."""
        return False

    def is_final(self) -> bool:
        """Whether it cannot be voided by an event that uses the grants it revokes, even one from a senior GM."""
        return False

    def changes_voters(self) -> bool:
        """Whether it may change who can vote on a GM's lost key, by the rules of format 1."""
        return False


def key_of(table: Table, id: str) -> str:
    """The earliest present key of the member with this id. Refuses anyone who is not a member."""
    for key, person in table.members.items():
        if person.id == id:
            return key
    raise Refusal("That person is not a member.", ("See who is: ", action("members")))


def member_with_id(table: Table, id: str) -> Member:
    return table.members[key_of(table, id)]


def leavers(table: Table) -> dict[str, Member]:
    """Those who left of their own accord, by their keys. Format 1 does not tell them from those who were removed."""
    return {key: person for key, person in table.former.items() if person.left and table.format > 1}


def possible_voters(table: Table) -> dict[str, Member]:
    """The members and those who have left, by their ids."""
    return {person.id: person for person in (*leavers(table).values(), *table.members.values())}


def key_to_replace(table: Table, id: str) -> tuple[str, Member]:
    """A member's key, and its holder. A player who has left counts too, since a thief may have done that for them."""
    present = any(person.id == id for person in table.members.values())
    for key, person in leavers(table).items():
        if person.id == id and not (present or person.rank or key in table.members):
            return key, person
    return key_of(table, id), member_with_id(table, id)


def is_for_gm_seat(table: Table, claim: Claim) -> bool:
    return any(person.rank and person.id == claim.replaces for person in table.members.values())


def without_keys(table: Table, leaving: dict[str, Member]) -> Table:
    """The table with some of one member's keys moved to `former`, and without any claim by them or to replace them.

    From format 2 on, a claim to replace a player's key outlasts their leaving.
    """
    ids = {person.id for person in leaving.values() if table.format == 1 or person.rank or not person.left}
    return replace(
        table,
        members={key: person for key, person in table.members.items() if key not in leaving},
        former=table.former | leaving,
        claims={key: claim for key, claim in table.claims.items() if key not in leaving and claim.replaces not in ids},
    )


def without_claim(table: Table, key: str) -> Table:
    return replace(table, claims={other: claim for other, claim in table.claims.items() if other != key})


def replaced_keys(table: Table) -> list[Member]:
    """The member behind each key that was claimed as lost. Such a member appears again, under a later key."""
    key_holders = [*table.former.values(), *table.members.values()]
    replaced = []
    for index, person in enumerate(key_holders):
        if any(later.id == person.id for later in key_holders[index + 1 :]):
            replaced.append(person)
    return replaced
