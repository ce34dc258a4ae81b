"""Who is at the table."""

from collections.abc import Iterator

from cli.app.members import Members
from cli.render.reply import Line, Span, hint, prose
from ledger import names

# How much of a public key is shown.
SHORT_KEY = 8


def member_lines(found: Members) -> Iterator[Line]:
    width = max(len(row.name) for row in found.members)
    for row in found.members:
        role = "GM" if row.role == "gm" else "player"
        spans: list[Span] = [(row.name.ljust(width), "strong"), f"  {role:<6}  "]
        spans += ((f"key {row.key[:SHORT_KEY]}  ", "dim"), ", ".join(row.characters))
        if row.key_replaced:
            spans.append(("  replaced a lost key", "warn"))
        yield Line(spans, width + 2)
    for claim in found.waiting:
        aim = "replace a lost key" if claim.lost_key else "be a GM"
        yield prose((f"{claim.name} waits to {aim}, with key {claim.key[:SHORT_KEY]}", "warn"))
    if found.former:
        yield hint(f"No longer at the table: {names.listed(found.former)}", indent=0)
