"""Removing a member, and handing a character to one."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from ledger.events.changes import in_play
from ledger.events.membership import Membership, Recovery, key_of, leavers, member_with_id, without_claim, without_keys
from ledger.facts import LoggedEvent, World, shared_event
from ledger.limits import Name
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, action
from ledger.rights import require_gm, require_member
from ledger.state import PURSE, TABLE, Member, Table


def _as_former(person: Member, earlier: Member | None, left: bool) -> Member:
    """A member's entry in `Table.former`.

    `earlier` is their entry from a previous time that they left. Its grants are kept, so that a removal revokes all.
    """
    return replace(person, grants=(*earlier.grants, *person.grants) if earlier else person.grants, left=left)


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
    # Whether its holder had already left.
    had_left: bool = False

    def format_needed(self) -> int:
        return 2 if self.had_left else 1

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
        departing = self._departing_keys(table)
        grants = () if self.own else (grant for person in departing.values() for grant in person.grants)
        target = departing.get(self.key) or table.claims.get(self.key)
        had_left = bool(departing) and self.key not in table.members
        return replace(
            self, name=target.name if target else "", had_left=had_left, revokes=tuple(dict.fromkeys(grants))
        )

    def _departing_keys(self, table: Table) -> dict[str, Member]:
        """The keys that stop speaking for the member, and their holders from now on. A claim has none."""
        gone = leavers(table)
        if target := table.members.get(self.key):
            keys = [key for key, person in table.members.items() if self._takes_along(target, person)]
            return {key: _as_former(table.members[key], gone.get(key), left=self.own) for key in keys}
        if self.key in gone and self.key not in table.claims:
            return {key: replace(person, left=False) for key, person in gone.items() if person.id == gone[self.key].id}
        return {}

    def _takes_along(self, target: Member, person: Member) -> bool:
        """A removal takes all of a member's keys. A GM who leaves takes only those that they outrank."""
        return person is target or (target.outranks(person) if self.own else person.id == target.id)

    def is_final(self) -> bool:
        return self.had_left

    def can_be_deferred(self) -> bool:
        return True

    def counts_toward(self, recovery: Recovery, has_seen_it: bool) -> bool:
        return self.key == recovery.key and not has_seen_it

    def changes_voters(self) -> bool:
        return bool(self.revokes)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if departing := self._departing_keys(table):
            target, was_present = departing[self.key], self.key in table.members
            table = without_keys(table, departing)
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
