"""Who is at the table, and what each may do."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger import names
from ledger.events.campaign import member_name
from ledger.events.changes import TableChange, in_play
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Name
from ledger.refusal import Refusal, command
from ledger.rights import gm, member
from ledger.state import PURSE, TABLE, Claim, Member, Table


class Membership(TableChange, frozen=True, kw_only=True):
    """`revokes` lists the grants taken away. Their uses that this event had not seen are void."""

    undoable: ClassVar[bool] = False
    membership: ClassVar[bool] = True

    revokes: tuple[Name, ...] = ()

    def recovers_gm(self) -> bool:
        """Whether it hands a GM's seat to a new key, on the word of the voters that it could see."""
        return False

    def changes_voters(self) -> bool:
        return False


def member_with_id(table: Table, id: str) -> tuple[str, Member]:
    """The key and the member with this id."""
    for key, one in table.members.items():
        if one.id == id:
            return key, one
    raise Refusal("That person is not a member.", "See who is: rollbook members")


def voters(table: Table, claim: Claim) -> list[Member] | None:
    """Who votes on a GM's lost key. Any other claim takes one GM's word."""
    if not claim.replaces or not member_with_id(table, claim.replaces)[1].rank:
        return None
    return [one for one in table.members.values() if one.assigned and one.id != claim.replaces]


def is_carried(table: Table, claim: Claim) -> bool:
    electorate = voters(table, claim)
    if electorate is None:
        return bool(claim.votes)
    return not electorate or 2 * sum(one.id in claim.votes for one in electorate) > len(electorate)


def _without(table: Table, key: str) -> Table:
    gone = table.members[key]
    return replace(
        table,
        members={other: one for other, one in table.members.items() if other != key},
        former=table.former | {key: gone},
        claims={other: one for other, one in table.claims.items() if other != key and one.replaces != gone.id},
    )


def _grant(table: Table, key: str, claim: Claim, event: LoggedEvent) -> Table:
    if claim.replaces:
        old, person = member_with_id(table, claim.replaces)
        table = _without(table, old)
    else:
        person = table.members.get(key) or Member(claim.id, claim.name, 0, ())
        ranks = [one.rank for one in (*table.members.values(), *table.former.values())]
        person = replace(person, rank=max(ranks) + 1)
    return replace(
        table,
        members=table.members | {key: replace(person, grants=(*person.grants, event.id))},
        claims={other: one for other, one in table.claims.items() if other != key},
    )


@shared_event
class Join(Membership, frozen=True, kw_only=True):
    """A player is in at once. `gm` waits for a GM, and `replaces` names the member who lost their key."""

    type: ClassVar[str] = "join"

    name: Name
    gm: bool = False
    replaces: Name = ""

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        table = world.table
        me = table.members.get(by)
        if me and (me.rank or not self.gm or self.replaces or me.name != self.name):
            cure = "" if me.rank else f"To become a GM: {command('join', me.name, '--gm')}"
            raise Refusal(f"You are already a member, as {me.name}.", cure or "See the table: rollbook members")
        if not (me or self.replaces) and names.same(self.name, (one.name for one in table.members.values())):
            raise Refusal(
                f"{self.name} is already a member, with another key.",
                "Choose another name. If that is you, copy your key over with `rollbook key export`, "
                "or add --lost-key.",
            )
        return me.grants[-1:] if me else ()

    def decide(self, world: World) -> Self:
        if not self.replaces:
            return replace(self, name=member_name(self.name), revokes=())
        old = member_with_id(world.table, self.replaces)[1]
        at_once = is_carried(world.table, Claim("", old.name, old.id))
        return replace(self, name=old.name, gm=bool(old.rank), revokes=old.grants if at_once else ())

    def recovers_gm(self) -> bool:
        return bool(self.revokes)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        claim = Claim(event.id, self.name, self.replaces)
        if self.revokes:
            return _grant(table, event.by, claim, event)
        if self.replaces:
            member_with_id(table, self.replaces)
        if self.gm or self.replaces:
            return replace(table, claims=table.claims | {event.by: claim})
        if event.by in table.members:
            raise Refusal(f"This key had already joined, as {table.members[event.by].name}.")
        return replace(table, members=table.members | {event.by: Member(event.id, self.name, 0, (event.id,))})

    def describe(self) -> str:
        if self.replaces:
            return f"{self.name} {'replaced' if self.revokes else 'asked to replace'} a lost key"
        return f"{self.name} asked to be a GM" if self.gm else f"{self.name} joined"


@shared_event
class Admit(Membership, frozen=True, kw_only=True):
    """A vote for the claim made with `key`. The one that `carries` it puts it into effect."""

    type: ClassVar[str] = "admit"

    key: Name
    voter: Name
    name: Name = ""
    carries: bool = False
    by_vote: bool = False

    def claim(self, table: Table) -> Claim:
        if self.key not in table.claims:
            raise Refusal("Nobody is waiting to be admitted with that key.", "See who is: rollbook status")
        claim = table.claims[self.key]
        return replace(claim, votes=tuple(dict.fromkeys((*claim.votes, self.voter))))

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        electorate = voters(world.table, self.claim(world.table))
        author = member(world.table, by) if electorate else gm(world.table, by, "admit someone")
        if author.id != self.voter or (electorate and author not in electorate):
            ask = names.listed(one.name for one in electorate or [author])
            raise Refusal("Only members who were assigned a character vote on a GM's lost key.", f"Ask {ask}.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        table = world.table
        claim = self.claim(table)
        carries = is_carried(table, claim)
        if not carries and claim == table.claims[self.key]:
            raise Refusal(f"You have already voted for {claim.name}.", "See who has not: rollbook status")
        revokes = member_with_id(table, claim.replaces)[1].grants if carries and claim.replaces else ()
        by_vote = voters(table, claim) is not None
        return replace(self, name=claim.name, carries=carries, revokes=revokes, by_vote=by_vote)

    def recovers_gm(self) -> bool:
        return self.carries and self.by_vote

    def change(self, table: Table, event: LoggedEvent) -> Table:
        claim = self.claim(table)
        if self.carries:
            return _grant(table, self.key, claim, event)
        return replace(table, claims=table.claims | {self.key: claim})

    def describe(self) -> str:
        if not self.carries:
            return f"A vote for {self.name}'s new key"
        return f"{self.name}'s new key replaced the lost one" if self.revokes else f"{self.name} became a GM"


@shared_event
class Remove(Membership, frozen=True, kw_only=True):
    """Takes a member off the table, or turns a claim down. `own` is a member who leaves."""

    type: ClassVar[str] = "remove"

    key: Name
    name: Name = ""
    own: bool = False

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        if self.own != (by == self.key):
            raise Refusal("Only a member themself can leave.")
        author = member(world.table, by) if self.own else gm(world.table, by, "remove someone")
        target = world.table.members.get(self.key)
        # Seniority keeps a removed GM from answering with a backdated removal of their own.
        if target and not self.own and 0 < target.rank <= author.rank:
            raise Refusal(f"{target.name} has been a GM for longer than you.", "They can remove themself.")
        return author.grants[-1:]

    def decide(self, world: World) -> Self:
        table = world.table
        if target := table.members.get(self.key):
            # Leaving voids nothing, or a backdated leave would erase its author's own rolls.
            return replace(self, name=target.name, revokes=() if self.own else target.grants)
        claim = table.claims.get(self.key)
        return replace(self, name=claim.name if claim else "", revokes=())

    def changes_voters(self) -> bool:
        return bool(self.revokes)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if self.key in table.members:
            table = _without(table, self.key)
            if not any(one.rank for one in table.members.values()):
                raise Refusal(f"{self.name} is the only GM.", "Admit another first: rollbook admit NAME")
            return table
        if self.key not in table.claims:
            raise Refusal("That person is not at the table.", "See who is: rollbook members")
        return replace(table, claims={key: one for key, one in table.claims.items() if key != self.key})

    def describe(self) -> str:
        return f"{self.name} {'left' if self.own else 'was removed'}"


@shared_event
class Assign(Membership, frozen=True, kw_only=True):
    type: ClassVar[str] = "assign"

    character: Name
    member: Name
    name: Name = ""
    to: Name = ""

    def decide(self, world: World) -> Self:
        character, person = in_play(world, self.character), member_with_id(world.table, self.member)[1]
        if self.character == PURSE:
            raise Refusal("The purse belongs to the whole party.", "Name a character.")
        revokes = () if character.owner == person.id else (character.grant,)
        return replace(self, name=character.name, to=person.name, revokes=revokes)

    def changes_voters(self) -> bool:
        return True

    def cells(self, id: str) -> tuple[str, ...]:
        return TABLE, self.character

    def evolve(self, cell: str, value: Any, rules: Any, event: LoggedEvent) -> Any:
        if cell == TABLE:
            key, person = member_with_id(value, self.member)
            return replace(value, members=value.members | {key: replace(person, assigned=True)})
        # Membership cannot be undone, so it must not stand in the way of undoing the character.
        if value is None or value.owner == self.member:
            return value
        return replace(value, owner=self.member, grant=event.id)

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return (self.character,), ()

    def describe(self) -> str:
        return f"{self.name} was assigned to {self.to}"


def replaced_keys(table: Table) -> list[Member]:
    """The member behind each key that was retired as lost."""
    everyone = [*table.former.values(), *table.members.values()]
    return [
        one
        for index, one in enumerate(table.former.values(), 1)
        if any(one.id == later.id for later in everyone[index:])
    ]
