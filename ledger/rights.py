"""Who counts as a member, and who as a GM."""

from ledger import names
from ledger.refusal import Message, Refusal, as_message
from ledger.state import Member, Table


def member(table: Table, by: str) -> Member:
    if by in table.members:
        return table.members[by]
    if by in table.claims:
        raise Refusal("Your request to join is still waiting.", "See who can admit you: rollbook status")
    if by in table.former:
        cause = f"This key no longer speaks for {table.former[by].name}: it was removed or replaced."
        raise Refusal(cause, "See who is at the table: rollbook members")
    raise Refusal("You are not a member of this campaign, so you can only read it.", "Join it: rollbook join NAME")


def gm(table: Table, by: str, deed: str | Message) -> Member:
    found = member(table, by)
    if not found.rank:
        gms = names.listed((one.name for one in table.members.values() if one.rank), "or")
        raise Refusal(("Only a GM may ", *as_message(deed), "."), f"Ask {gms}.")
    return found
