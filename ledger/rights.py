"""Who counts as a member, who as a GM, and what the log's format lets them write."""

from ledger import names
from ledger.refusal import Message, Refusal, action, as_message
from ledger.state import Member, Table


def is_gm(table: Table, key: str) -> bool:
    return key in table.members and table.members[key].rank > 0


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


def require_member_or_leaver(table: Table, by: str) -> Member:
    """Like `require_member`, but someone who left of their own accord will do too."""
    if by not in table.members and by in table.former and table.former[by].left:
        return table.former[by]
    return require_member(table, by)


def require_gm(table: Table, by: str, deed: str | Message) -> Member:
    """The GM whose key is `by`. Anyone else is told "Only a GM may", followed by `deed`."""
    author = require_member(table, by)
    if not author.rank:
        gms = names.listed((person.name for person in table.people().values() if person.rank), "or")
        raise Refusal(("Only a GM may ", *as_message(deed), "."), f"Ask {gms}.")
    return author


def require_format(table: Table, version: int) -> None:
    """Refuse something that the log's format cannot hold, since others at the table might not be able to read it."""
    if table.format < version:
        cause = f"That takes log format {version}, and this campaign is still in format {table.format}."
        raise Refusal(
            cause, ("A GM's next event moves it. Ask them to write one, such as a note, then: ", action("sync"))
        )
