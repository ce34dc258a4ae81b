"""Recovering a GM's seat with a new key, from format 2 on.

A claimant chooses which events their claim has seen, so nothing about a claim is decided in their view. The claim
simply seats the new key, and is in effect only while it is carried. `projections/replay/recoveries.py` works that
out from the events here, among all that a view holds.
"""

from typing import ClassVar, Self

from msgspec.structs import replace

from ledger.events.membership import (
    Membership,
    Recovery,
    is_for_gm_seat,
    member_with_id,
    possible_voters,
    without_claim,
)
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Name
from ledger.names import listed
from ledger.refusal import Refusal, action
from ledger.rights import require_gm, require_member_or_leaver
from ledger.state import Table


class SeatEvent(Membership, frozen=True, kw_only=True):
    """An event about who may hold a GM's seat. None of these takes a right away."""

    def format_needed(self) -> int:
        return 2


@shared_event
class Voters(SeatEvent, frozen=True, kw_only=True):
    """A GM's list of who votes on a claim to any GM's key. Their Rollbook writes one whenever the list changes."""

    type: ClassVar[str] = "voters"
    undone_by_default: ClassVar[bool] = False

    # Their names, by id.
    members: dict[Name, Name]
    # Whether a GM has admitted, assigned or awarded them. Otherwise they have only joined.
    trusted: bool = False
    # The keys whose claims its author knew of. After a loss is repaired, an event seems to have seen more than it had.
    claimants: tuple[Name, ...] = ()

    def decide(self, world: World) -> Self:
        known = possible_voters(world.table)
        if not self.members.keys() <= known.keys():
            raise Refusal("Only members, and those who have left, can be voters.")
        return replace(self, members={id: known[id].name for id in self.members}, revokes=())

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return not (has_seen_it and recovery.key in self.claimants)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        trusted = dict.fromkeys((*table.trusted, *self.members)) if self.trusted else table.trusted
        listers = dict.fromkeys((*table.listers, event.by))
        return replace(table, voters=tuple(self.members), trusted=tuple(trusted), listers=tuple(listers))

    def describe(self) -> str:
        return f"Who may vote on another's claim to a GM's seat: {listed(self.members.values())}"


class Seating(SeatEvent, frozen=True, kw_only=True):
    """An event that can put a new key in the seat of the GM with the id `seat`."""

    seat: Name = ""
    name: Name = ""
    # The grants that the seat already had, if this event seats the key.
    follows: tuple[Name, ...] = ()

    def for_seat(self, table: Table, seat: str) -> Self:
        """The event with its derived fields filled in, for the seat of the GM with this id."""
        holders = [person for person in table.members.values() if person.id == seat]
        follows = dict.fromkeys(grant for person in holders for grant in person.grants)
        return replace(self, seat=seat, name=member_with_id(table, seat).name, follows=tuple(follows), revokes=())

    def seated(self, table: Table, key: str, event: LoggedEvent) -> Table:
        """The table with `key` in the seat. Earlier keys stay, so that a GM whose key was not lost keeps access."""
        if key in table.members and table.members[key].id == self.seat:
            return table
        person = replace(member_with_id(table, self.seat), grants=(*self.follows, event.id))
        return without_claim(replace(table, members=table.members | {key: person}), key)


@shared_event
class SeatClaim(Seating, frozen=True, kw_only=True):
    """Its author says that they are a GM who has lost their key."""

    type: ClassVar[str] = "claim"

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if author := world.table.members.get(by):
            raise Refusal(f"You are already a member, as {author.name}.", ("See the table: ", action("members")))
        # Using the seat's grant makes the claim void if that GM is being removed meanwhile.
        return member_with_id(world.table, self.seat).grants[-1:]

    def decide(self, world: World) -> Self:
        if not member_with_id(world.table, self.seat).rank:
            raise Refusal("Only a GM's key is recovered by a `claim`.")
        return self.for_seat(world.table, self.seat)

    def recovery(self, by: str) -> Recovery:
        return Recovery(by, self.name, self.follows)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        return self.seated(table, event.by, event)

    def describe(self) -> str:
        return f"A new key claimed {self.name}'s seat"


def _recovery_by(world: World, id: str) -> Recovery:
    """The recovery that the event with this id makes. Refuses unless it makes one, and stands or is waiting."""
    facts = world.facts(id)
    is_open = world.stands(id) or world.waits(id)
    recovery = facts.recovery(world.event(id).by) if is_open and isinstance(facts, Membership) else None
    if recovery is None:
        cure = ("See those that are: ", action("status"))
        raise Refusal("That is not a claim to a GM's key that is still open.", cure)
    return recovery


@shared_event
class Vote(Seating, frozen=True, kw_only=True):
    """A member consents to the event `claim`, by which `key` claimed a GM's seat.

    A claim that was left waiting in format 1 seats nobody, so each vote on one does that in its place.
    """

    type: ClassVar[str] = "vote"

    claim: Name
    key: Name = ""
    # The id of the member who votes, who is the author, and whether they are a GM, whose consent is enough.
    voter: Name
    as_gm: bool = False

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        author = require_member_or_leaver(world.table, by)
        if by == world.event(self.claim).by or by == self.key or author.id != self.voter:
            raise Refusal("Nobody votes for their own key, or in another's name.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        table, claimant = world.table, world.event(self.claim).by
        as_gm = any(person.rank and person.id == self.voter for person in table.members.values())
        old_claim = table.claims.get(claimant)
        if old_claim and old_claim.id == self.claim and is_for_gm_seat(table, old_claim):
            return replace(self.for_seat(table, old_claim.replaces), key=claimant, as_gm=as_gm)
        recovery = _recovery_by(world, self.claim)
        return type(self)(claim=self.claim, key=recovery.key, name=recovery.name, voter=self.voter, as_gm=as_gm)

    def recovery(self, by: str) -> Recovery | None:
        return Recovery(self.key, self.name, self.follows) if self.follows else None

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return (self.key, self.name) == (recovery.key, recovery.name)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        return self.seated(table, self.key, event) if self.follows else table

    def describe(self) -> str:
        return f"A vote for {self.name}'s new key"


@shared_event
class Reject(SeatEvent, frozen=True, kw_only=True):
    """A GM turns down the event `claim`, by which `key` claimed a GM's seat.

    From a key that outranks the new one, this undoes the claim and all that the new key did. From any other GM it
    only closes a claim that lacks the votes.
    """

    type: ClassVar[str] = "reject"
    undoable: ClassVar[bool] = True

    claim: Name
    key: Name = ""
    name: Name = ""

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_gm(world.table, by, "turn down a claim").grants[-1:]

    def decide(self, world: World) -> Self:
        recovery = _recovery_by(world, self.claim)
        return replace(self, key=recovery.key, name=recovery.name, revokes=())

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return self.key == recovery.key

    def change(self, table: Table, event: LoggedEvent) -> Table:
        return without_claim(table, self.key)

    def describe(self) -> str:
        return f"A claim to {self.name}'s seat was turned down"
