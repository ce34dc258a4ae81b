"""Who is at the table, and what each may do."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from ledger import names
from ledger.events.campaign import member_name
from ledger.events.changes import TableChange, in_play
from ledger.facts import Link, LoggedEvent, World, shared_event
from ledger.limits import Name
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action, leave_out
from ledger.rights import require_gm, require_member
from ledger.state import PURSE, TABLE, Claim, Member, Table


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
        """Whether it has a say in whether a recovery is carried."""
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
    """Those who left of their own accord and can still be removed, by their keys."""
    return {key: person for key, person in table.former.items() if person.left and table.format > 1}


def is_for_gm_seat(table: Table, claim: Claim) -> bool:
    return bool(claim.replaces and member_with_id(table, claim.replaces).rank)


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


def _without_keys(table: Table, leaving: dict[str, Member]) -> Table:
    """The table with some of one member's keys retired. Their own claim goes too, as does any claim to replace them."""
    ids = {person.id for person in leaving.values()}
    return replace(
        table,
        members={key: person for key, person in table.members.items() if key not in leaving},
        former=table.former | leaving,
        claims={key: claim for key, claim in table.claims.items() if key not in leaving and claim.replaces not in ids},
    )


def without_claim(table: Table, key: str) -> Table:
    return replace(table, claims={other: claim for other, claim in table.claims.items() if other != key})


def _with_claim_granted(table: Table, key: str, claim: Claim, event: LoggedEvent) -> Table:
    """The table with `key` in place of a member's lost key, or else as the most junior GM."""
    if claim.replaces:
        lost_key = key_of(table, claim.replaces)
        person = table.members[lost_key]
        # A key that moved the log to format 2 was not lost.
        if lost_key not in table.movers:
            table = _without_keys(table, {lost_key: person})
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
        if author.rank:
            raise Refusal(cause, ("See the table: ", action("members")))
        if not self.gm or self.replaces or self.name != author.name:
            raise Refusal(cause, ("To become a GM: ", action("join", author.name, Input("gm"))))

    def decide(self, world: World) -> Self:
        if not self.replaces:
            return replace(self, name=member_name(self.name), revokes=())
        person = member_with_id(world.table, self.replaces)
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
            member_with_id(table, self.replaces)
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
        if self.voids and not (
            self.stolen and {world.event(id).by for id in self.voids} == {key_of(table, claim.replaces)}
        ):
            raise Refusal("Only what a stolen key wrote can be made void.")
        voids_old_key = carries and claim.replaces and (self.stolen or table.format == 1)
        return replace(
            self,
            name=claim.name,
            carries=carries,
            by_vote=is_for_gm_seat(table, claim),
            replaces=claim.replaces if table.format > 1 else "",
            revokes=member_with_id(table, claim.replaces).grants if voids_old_key else (),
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
            return _with_claim_granted(table, self.key, claim, event)
        return replace(table, claims=table.claims | {self.key: claim})

    def describe(self) -> str:
        if not self.carries:
            return f"A vote for {self.name}'s new key"
        if self.replaces or self.revokes:
            return f"{self.name}'s new key replaced the {'stolen' if self.stolen else 'lost'} one"
        return f"{self.name} became a GM"


@shared_event
class Remove(Membership, frozen=True, kw_only=True):
    """Removes the member with `key`, or turns down the claim that was made with it.

    Leaving voids nothing, or a backdated leave would erase its author's own rolls. So from format 2 on a GM can also
    remove someone who has left, which stops them from backdating events to before they did.
    """

    type: ClassVar[str] = "remove"

    key: Name
    name: Name = ""
    # Whether the key is the author's, who is leaving.
    own: bool = False

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if self.own != (by == self.key):
            raise Refusal("Only a member themself can leave.")
        author = require_member(world.table, by) if self.own else require_gm(world.table, by, "remove someone")
        target = world.table.members.get(self.key)
        # Seniority keeps a removed GM from answering with a backdated removal of their own.
        if target and not self.own and 0 < target.rank <= author.rank:
            raise Refusal(f"{target.name} has been a GM for longer than you.", "They can remove themself.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        table = world.table
        if leaving := self._leaving(table):
            grants = (grant for person in leaving.values() for grant in person.grants)
            return replace(self, name=leaving[self.key].name, revokes=() if self.own else tuple(dict.fromkeys(grants)))
        claim = table.claims.get(self.key)
        return replace(self, name=claim.name if claim else "", revokes=())

    def _leaving(self, table: Table) -> dict[str, Member]:
        """The member's keys, each with all the grants that it ever had. There are none if this turns down a claim."""
        gone = leavers(table)
        holders = gone if self.key not in table.members and self.key not in table.claims else table.members
        if self.key not in holders:
            return {}
        target, leaving = holders[self.key], {}
        for key, person in holders.items():
            # A GM who leaves does not take along a key that outranks theirs.
            if key == self.key or (target.outranks(person) if self.own else person.id == target.id):
                earlier = gone[key].grants if key in gone and holders is not gone else ()
                leaving[key] = replace(person, grants=(*earlier, *person.grants), left=self.own)
        return leaving

    def can_be_deferred(self) -> bool:
        return True

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return self.key == recovery.key and not has_seen_it

    def changes_voters(self) -> bool:
        return bool(self.revokes)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if leaving := self._leaving(table):
            target, was_present = leaving[self.key], self.key in table.members
            table = _without_keys(table, leaving)
            if was_present and not any(one.rank and one.id != target.id for one in table.members.values()):
                raise Refusal(f"{self.name} is the only GM.", ("Admit another first: ", action("admit", "NAME")))
            return table
        if self.key not in table.claims:
            raise Refusal("That person is not at the table.", ("See who is: ", action("members")))
        return without_claim(table, self.key)

    def describe(self) -> str:
        return f"{self.name} {'left' if self.own else 'was removed'}"


@shared_event
class Assign(Membership, frozen=True, kw_only=True):
    """Hands a character to a member. `character` and `member` are ids, and `name` and `to` are their names."""

    type: ClassVar[str] = "assign"

    character: Name
    member: Name
    name: Name = ""
    to: Name = ""

    def decide(self, world: World) -> Self:
        character = in_play(world, self.character)
        person = member_with_id(world.table, self.member)
        if self.character == PURSE:
            raise Refusal("The purse belongs to the whole party.", "Name a character.")
        revokes = () if character.owner == person.id else (character.grant,)
        return replace(self, name=character.name, to=person.name, revokes=revokes)

    def can_be_deferred(self) -> bool:
        return True

    def changes_voters(self) -> bool:
        return True

    def cells(self, id: str) -> tuple[str, ...]:
        return TABLE, self.character

    def evolve(self, cell: str, value: Any, rules: Pack, event: LoggedEvent) -> Any:
        if cell == TABLE:
            key = key_of(value, self.member)
            return replace(value, members=value.members | {key: replace(value.members[key], assigned=True)})
        # An assignment cannot be undone. If it refused a missing character, their creation could not be undone either.
        if value is None or value.owner == self.member:
            return value
        return replace(value, owner=self.member, grant=event.id)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return (self.character,), ()

    def describe(self) -> str:
        return f"{self.name} was assigned to {self.to}"


def replaced_keys(table: Table) -> list[Member]:
    """The member behind each key that was claimed as lost. Such a member appears again, under a later key."""
    key_holders = [*table.former.values(), *table.members.values()]
    replaced = []
    for index, person in enumerate(key_holders):
        if any(later.id == person.id for later in key_holders[index + 1 :]):
            replaced.append(person)
    return replaced
