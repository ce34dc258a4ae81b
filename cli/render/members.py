"""Who is at the table."""

from collections.abc import Iterator

from cli.app.members import Members, MembershipPlan
from cli.render.reply import Line, Span, heading, hint, prose
from cli.render.undo import event_rows
from ledger import names
from ledger.events.joining import Admit
from ledger.events.members import Remove
from ledger.refusal import counted

# How much of a public key is shown.
SHORT_KEY = 8


def member_lines(found: Members) -> Iterator[Line]:
    width = max(len(row.name) for row in found.members)
    for row in found.members:
        role = "GM" if row.role == "gm" else row.role
        spans: list[Span] = [(row.name.ljust(width), "strong"), f"  {role:<6}  "]
        spans += ((f"key {row.key[:SHORT_KEY]}  ", "dim"), ", ".join(row.characters))
        if row.key_replaced:
            spans.append(("  replaced a lost key", "warn"))
        yield Line(spans, width + 2)
        if row.earlier_keys:
            keys = names.listed(key[:SHORT_KEY] for key in row.earlier_keys)
            yield hint(f"An earlier key still counts, and outranks that one: {keys}", indent=width + 2)
    for claim in found.waiting:
        aim = "replace a lost key" if claim.lost_key else "be a GM"
        yield prose((f"{claim.name} waits to {aim}, with key {claim.key[:SHORT_KEY]}", "warn"))
    if voters := [row.name for row in found.members if row.votes] + found.former_voters:
        yield hint(f"Who may vote on another's claim to a GM's seat: {names.listed(voters)}", indent=0)
    if found.former:
        yield hint(f"No longer at the table: {names.listed(found.former)}", indent=0)


def taken_from_lines(players: dict[str, str]) -> Iterator[Line]:
    for character, player in players.items():
        yield prose((f"{character} was taken from {player}.", "warn"))


def question_about(plan: MembershipPlan) -> str:
    """What to ask before a plan is carried out, if it is one that deserves a second thought."""
    facts = plan.facts
    if isinstance(facts, Remove) and facts.own:
        return "Leave the table yourself? That cannot be undone."
    if isinstance(facts, Remove):
        return f"Remove {facts.name}? That cannot be undone."
    return "Go ahead?" if plan.taken_out.ids else ""


def taken_out_lines(plan: MembershipPlan) -> Iterator[Line]:
    if count := len(plan.taken_out.ids):
        yield heading(f"This takes {counted(count, 'event')} out of effect")
        yield from event_rows(plan.taken_out)
    if isinstance(plan.facts, Admit) and plan.facts.stolen:
        yield prose(("Whatever the old key wrote that this clone has not seen yet will be void.", "warn"))
