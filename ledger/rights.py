"""Who counts as a member, and who as a GM."""

from ledger import names
from ledger.refusal import Message, Refusal, action, as_message
from ledger.state import Member, Table


def require_member(table: Table, by: str) -> Member:
    """The member whose key is `by`. Refuses anyone else."""
    if by in table.members:
        return table.members[by]
    if by in table.claims:
        raise Refusal("Your request to join is still waiting.", ("See who can admit you: ", action("status")))
    if by in table.former:
        cause = f"This key no longer speaks for {table.former[by].name}: it was removed or replaced."
        raise Refusal(cause, ("See who is at the table: ", action("members")))
    cause = "You are not a member of this campaign, so you can only read it."
    raise Refusal(cause, ("Join it: ", action("join", "NAME")))


def require_gm(table: Table, by: str, deed: str | Message) -> Member:
    """The GM whose key is `by`. Anyone else is told "Only a GM may", followed by `deed`."""
    author = require_member(table, by)
    if not author.rank:
        gms = names.listed((person.name for person in table.members.values() if person.rank), "or")
        raise Refusal(("Only a GM may ", *as_message(deed), "."), f"Ask {gms}.")
    return author
