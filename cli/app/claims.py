"""The requests that wait for an answer: to be a GM, to replace a player's key, or to recover a GM's seat."""

from collections.abc import Callable, Iterator

from msgspec import Struct

from ledger import names
from ledger.events.joining import Join, is_carried, voters
from ledger.events.membership import is_for_gm_seat, possible_voters
from ledger.facts import Facts, Link, short_id
from ledger.refusal import Message, Refusal, action
from ledger.state import Member, Table
from projections.replay.records import IN_EFFECT, STANDS, WAITING, Record, by_key
from projections.replay.recoveries import recovery_of
from projections.replay.view import View
from projections.reports.characters import ID_SHOWN


class OpenClaim(Struct, frozen=True):
    id: str  # of the event that made it
    key: str
    name: str
    is_lost_key: bool  # otherwise it asks to be a GM
    is_for_seat: bool  # whether the lost key is a GM's
    # The names of those who could still vote for it, by id. With none, it takes a GM.
    yet_to_vote: dict[str, str] = {}
    votes_needed: int = 0  # from among those
    is_carried: bool = False  # whether it has enough votes already
    # The keys that have admitted it, or voted for it.
    answered_by: frozenset[str] = frozenset()

    @property
    def label(self) -> str:
        """A name that means this claim even where several bear the same one."""
        return f"{self.name}#{self.id[:ID_SHOWN]}"


def waiting_claims(view: View) -> list[OpenClaim]:
    """One for each key that waits, oldest first."""
    claims = {claim.key: claim for claim in _claims_at_table(view.table)}
    for record in sorted(view.graph.recoveries, key=by_key, reverse=True):
        if view.status(record) is WAITING:
            claim = _recovery_claim(view, record)
            claims[claim.key] = claim
    return [claim for claim in claims.values() if not (claim.is_for_seat and claim.key in view.table.members)]


def outranked_claims(view: View, key: str) -> list[OpenClaim]:
    """The claims that put a new key in the seat which this key already had, even if the new key has since left."""
    holder = view.table.members.get(key)
    if holder is None:
        return []
    claims: dict[str, OpenClaim] = {}
    for record in sorted(view.graph.recoveries, key=by_key):
        recovery = recovery_of(record)
        assert recovery
        if holder.grants[-1] in recovery.follows and recovery.key != key and view.status(record) in IN_EFFECT:
            claims.setdefault(recovery.key, _recovery_claim(view, record))
    return list(claims.values())


def rival_claims(view: View, key: str) -> list[OpenClaim]:
    """The claims that put another key in this key's seat, where neither had seen the other's."""
    members = view.table.members
    holder, found = members.get(key), []
    for person in members.values():
        if holder and person is not holder and person.id == holder.id:
            is_ranked = holder.outranks(person) or person.outranks(holder)
            if not is_ranked and recovery_of(record := view.event(person.grants[-1])):
                found.append(_recovery_claim(view, record))
    return found


def reminders(view: View, own_key: Callable[[], str | None]) -> Iterator[Message]:
    """What a GM must be told: that another key claims their seat, and they have not answered."""
    table, waiting = view.table, [claim for claim in waiting_claims(view) if claim.is_for_seat]
    if not waiting and not view.graph.recoveries:
        return
    key = own_key() or ""
    if key not in table.members:
        return
    theirs = [claim for claim in waiting if claim.name == table.members[key].name] + outranked_claims(view, key)
    unanswered = [claim for claim in theirs if key not in claim.answered_by]
    for claim in unanswered:
        name = claim.name if len(theirs) == 1 else claim.label
        state = "was given it" if claim.is_carried else "waits for votes"
        yield (
            f"Another key, {claim.key[:8]}, claimed your seat in {short_id(claim.id)}, and {state}.\nIf it is yours: ",
            action("admit", name),
            "\nIf not: ",
            action("remove", name),
        )
    for claim in rival_claims(view, key):
        if key not in claim.answered_by:
            yield (
                f"Another key, {claim.key[:8]}, recovered your seat in {short_id(claim.id)}, unaware of yours.\n",
                "If it is yours: ",
                action("admit", claim.label),
                "\nIf not, take away its owner's right to push, and undo what it did.",
            )


def require_not_waiting(view: View, key: str, request: Facts) -> None:
    """Refuse a key whose claim to a GM's seat waits. The rules would take it for a stranger's."""
    if isinstance(request, Join) and not request.replaces:
        return
    for claim in waiting_claims(view):
        if claim.key == key and claim.is_for_seat:
            cause = f"Your claim to {claim.name}'s seat is still waiting for {waits_for(claim)}."
            raise Refusal(cause, ("They sync, and give it with: ", action("admit", claim.name)))


def waits_for(claim: OpenClaim) -> str:
    """Whose consent a claim still needs, in words."""
    voters, needed = sorted(claim.yet_to_vote.values()), claim.votes_needed
    if needed >= len(voters):
        return names.listed(voters) or "a GM"
    return names.listed(voters, "or") if needed <= 1 else f"{needed} of {names.listed(voters)}"


def _claims_at_table(table: Table) -> Iterator[OpenClaim]:
    """The claims that came with a `join`, which the table's cell holds."""
    for key, claim in table.claims.items():
        is_for_seat = is_for_gm_seat(table, claim)
        # From format 2 a claim to a GM's seat is a recovery, so one that is still here was made before the upgrade.
        is_from_format_1 = is_for_seat and table.format > 1
        electorate = _present_voters(table, claim.replaces) if is_from_format_1 else voters(table, claim) or []
        yet_to_vote = {voter.id: voter.name for voter in electorate if voter.id not in claim.votes}
        carried = table.format == 1 and is_carried(table, claim)
        if is_from_format_1 and not yet_to_vote:
            # Its votes came in format 1, and it takes one more to seat the key.
            yet_to_vote = {voter.id: voter.name for voter in electorate}
        needed = _votes_needed(len(electorate), len(electorate) - len(yet_to_vote))
        yield OpenClaim(claim.id, key, claim.name, bool(claim.replaces), is_for_seat, yet_to_vote, needed, carried)


def _votes_needed(voters: int, in_favour: int) -> int:
    return voters // 2 + 1 - in_favour


def _present_voters(table: Table, seat: str) -> list[Member]:
    return [person for id, person in possible_voters(table).items() if id in table.voters and id != seat]


def _recovery_claim(view: View, record: Record) -> OpenClaim:
    recovery, verdict = recovery_of(record), view.timeline.standings.verdict_on(record)
    assert recovery
    evidence = view.graph.links.sources(record).get(Link.DECIDES, [])
    votes = [one for one in (record, *evidence) if one.type == "vote" and view.status(one) in (*IN_EFFECT, WAITING)]
    return OpenClaim(
        record.id,
        recovery.key,
        recovery.name,
        is_lost_key=True,
        is_for_seat=True,
        yet_to_vote={id: name for id, name in verdict.voters.items() if id not in verdict.votes},
        votes_needed=_votes_needed(len(verdict.voters), len(verdict.votes)),
        is_carried=verdict.standing is STANDS,
        answered_by=frozenset(vote.by for vote in votes),
    )
