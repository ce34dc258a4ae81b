"""Joining the table, becoming a GM, and replacing a lost key."""

from collections.abc import Iterable
from typing import ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.campaign import member_name
from ledger.events.membership import Membership, Recovery, is_for_gm_seat, key_to_replace, without_claim, without_keys
from ledger.facts import Link, LoggedEvent, World, shared_event
from ledger.limits import Name
from ledger.refusal import Input, Refusal, action, leave_out
from ledger.rights import require_gm, require_member
from ledger.state import Claim, Member, Table


def voters(table: Table, claim: Claim) -> list[Member] | None:
    """In format 1, the members who vote on a claim to a GM's key. None for any other claim, which a GM admits."""
    if not is_for_gm_seat(table, claim):
        return None
    return [person for person in table.members.values() if person.assigned and person.id != claim.replaces]


def is_carried(table: Table, claim: Claim) -> bool:
    """Whether a claim has the votes that it needs. A GM's lost key needs a majority, unless nobody can vote."""
    electorate = voters(table, claim)
    if electorate is None:
        return bool(claim.votes)
    in_favour = [voter for voter in electorate if voter.id in claim.votes]
    return not electorate or 2 * len(in_favour) > len(electorate)


def _require_format_1(table: Table, claim: Claim) -> None:
    if table.format > 1 and is_for_gm_seat(table, claim):
        raise Refusal("From format 2 on, a GM's key is recovered by a `claim` and a `vote`.")


def _with_claim_granted(table: Table, key: str, claim: Claim, event: LoggedEvent, was_lost: bool = False) -> Table:
    """The table with `key` in place of a member's old key, or else as the most junior GM.

    `was_lost` says that the old key was lost and not stolen, so nothing that it wrote becomes void.
    """
    if claim.replaces:
        lost_key, holder = key_to_replace(table, claim.replaces)
        person = replace(holder, left=False, host="")
        # A GM's key that moved the log to format 2 was not lost.
        if not (person.rank and lost_key in table.movers):
            table = without_keys(table, {lost_key: replace(person, was_lost=was_lost, host=holder.host)})
    else:
        person = table.members.get(key) or Member(claim.id, claim.name, rank=0, grants=())
        ranks = [other.rank for other in (*table.members.values(), *table.former.values())]
        person = replace(person, rank=max(ranks) + 1)
    person = replace(person, grants=(*person.grants, event.id))
    return without_claim(replace(table, members=table.members | {key: person}), key)


@shared_event
class Join(Membership, frozen=True, kw_only=True):
    """A player joins at once. A request to be a GM, or to replace a lost key, becomes a claim that waits.

    In format 1, a GM's lost key on which nobody can vote is replaced at once, and `revokes` is filled in.
    """

    type: ClassVar[str] = "join"

    name: Name
    gm: bool = False
    # The id of the member whose key is lost.
    replaces: Name = ""

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        members = world.table.members
        if author := members.get(by):
            self._require_promotion(author)
            return author.grants[-1:]
        if not self.replaces and names.same(self.name, (person.name for person in members.values())):
            advice = "Choose another name. If that is you, copy your key over with `"
            cure = (advice, action("key export"), "`, or add ", Input("lost-key"), ".")
            raise Refusal(f"{self.name} is already a member, with another key.", cure)
        return ()

    def _require_promotion(self, author: Member) -> None:
        """A member may join again only as a player who asks, under the same name, to become a GM."""
        cause = f"You are already a member, as {author.name}."
        if self.replaces == author.id and not author.rank:
            raise Refusal(
                f"{cause} This key still works.", ("If it was stolen, first make another: ", action("key new"))
            )
        if author.rank:
            raise Refusal(cause, ("See the table: ", action("members")))
        if not self.gm or self.replaces or self.name != author.name:
            raise Refusal(cause, ("To become a GM: ", action("join", author.name, Input("gm"))))

    def decide(self, world: World) -> Self:
        if not self.replaces:
            return replace(self, name=member_name(self.name), revokes=())
        _, person = key_to_replace(world.table, self.replaces)
        claim = Claim(id="", name=person.name, replaces=person.id)
        _require_format_1(world.table, claim)
        needs_no_vote = is_carried(world.table, claim)
        return replace(self, name=person.name, gm=bool(person.rank), revokes=person.grants if needs_no_vote else ())

    def recovery(self, by: str) -> Recovery | None:
        return Recovery(by, self.name, self.revokes, is_format_1=True) if self.revokes else None

    def change(self, table: Table, event: LoggedEvent) -> Table:
        claim = Claim(event.id, self.name, self.replaces)
        if self.revokes:
            return _with_claim_granted(table, event.by, claim, event)
        if self.replaces:
            # This refuses the claim if that member has been removed in the meantime.
            key_to_replace(table, self.replaces)
        if self.gm or self.replaces:
            return replace(table, claims=table.claims | {event.by: claim})
        if event.by in table.members:
            raise Refusal(f"This key had already joined, as {table.members[event.by].name}.")
        player = Member(event.id, self.name, rank=0, grants=(event.id,))
        return replace(table, members=table.members | {event.by: player})

    def describe(self) -> str:
        if self.replaces:
            return f"{self.name} {'replaced' if self.revokes else 'asked to replace'} a lost key"
        return f"{self.name} asked to be a GM" if self.gm else f"{self.name} joined"


@shared_event
class Admit(Membership, frozen=True, kw_only=True):
    """A GM grants the claim that was made with `key`. In format 1 it is also a vote on a GM's lost key."""

    type: ClassVar[str] = "admit"

    key: Name
    # The id of the member who votes, who is the author.
    voter: Name
    # The name of the person who made the claim.
    name: Name = ""
    # Whether this vote puts the claim into effect.
    carries: bool = False
    # Whether the claim is to a GM's lost key, on which the members vote.
    by_vote: bool = False
    # The id of the member whose key was lost, and whether it was stolen. Format 1 takes every lost key as stolen.
    replaces: Name = ""
    stolen: bool = False
    # The ids of a stolen key's events that are void too, although the GM has seen them.
    voids: tuple[Name, ...] = ()

    def format_needed(self) -> int:
        return 2 if self.replaces or self.stolen else 1

    def links(self) -> Iterable[tuple[Link, str]]:
        return [(Link.VOIDS, id) for id in self.voids]

    def claim(self, table: Table) -> Claim:
        """The claim, with this vote counted."""
        if self.key not in table.claims:
            raise Refusal("Nobody is waiting to be admitted with that key.", ("See who is: ", action("status")))
        claim = table.claims[self.key]
        return replace(claim, votes=tuple(dict.fromkeys((*claim.votes, self.voter))))

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        claim = self.claim(world.table)
        _require_format_1(world.table, claim)
        electorate = voters(world.table, claim)
        author = require_member(world.table, by) if electorate else require_gm(world.table, by, "admit someone")
        if author.id != self.voter or (electorate and author not in electorate):
            ask = names.listed(voter.name for voter in electorate or [author])
            raise Refusal("Only members who were assigned a character vote on a GM's lost key.", f"Ask {ask}.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        table = world.table
        claim = self.claim(table)
        carries = is_carried(table, claim)
        if not carries and claim == table.claims[self.key]:
            raise Refusal(f"You have already voted for {claim.name}.", ("See who has not: ", action("status")))
        if self.stolen and not claim.replaces:
            raise Refusal(f"{claim.name} asks to be a GM, and has lost no key.", leave_out("stolen"))
        old_key, holder = key_to_replace(table, claim.replaces) if claim.replaces else ("", None)
        if self.voids and not (self.stolen and {world.event(id).by for id in self.voids} == {old_key}):
            raise Refusal("Only what a stolen key wrote can be made void.")
        voids_old_key = carries and (self.stolen or table.format == 1)
        return replace(
            self,
            name=claim.name,
            carries=carries,
            by_vote=is_for_gm_seat(table, claim),
            replaces=claim.replaces if table.format > 1 else "",
            revokes=holder.grants if holder and voids_old_key else (),
        )

    def can_be_deferred(self) -> bool:
        return not self.by_vote

    def recovery(self, by: str) -> Recovery | None:
        is_recovery = self.carries and self.by_vote
        return Recovery(self.key, self.name, self.revokes, is_format_1=True) if is_recovery else None

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return self.by_vote and (self.key, self.name) == (recovery.key, recovery.name)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        claim = self.claim(table)
        if self.carries:
            return _with_claim_granted(table, self.key, claim, event, was_lost=not self.revokes)
        return replace(table, claims=table.claims | {self.key: claim})

    def describe(self) -> str:
        if not self.carries:
            return f"A vote for {self.name}'s new key"
        if self.replaces or self.revokes:
            return f"{self.name}'s new key replaced the {'stolen' if self.stolen else 'lost'} one"
        return f"{self.name} became a GM"
