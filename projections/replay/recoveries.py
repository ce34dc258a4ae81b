"""Whether each recovery of a GM's seat is carried, among the events that one view holds.

A recovery is decided by evidence: lists of voters, votes, rejections, and moves to format 2. Some evidence rests on
another recovery, and two recoveries that had not seen each other can each be evidence against the other. So verdicts
are reached in three rounds. The first ignores such rivals, and each later one goes by the round before. A rival
therefore counts against a recovery only if nothing counts against the rival.
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

from msgspec import Struct

from ledger.facts import Link
from projections.replay import ancestry
from projections.replay.ancestry import sees
from projections.replay.links import Links
from projections.replay.records import MEMBERSHIP, STANDS, STRUCK, VOID, WAITING, Record, Status, VectorClock, by_key

if TYPE_CHECKING:
    from ledger.events.membership import Recovery

ROUNDS = 3


class Verdict(Struct, frozen=True):
    standing: Status
    # Whether the event takes away the grants that it lists. A recovery does so only by the rules of format 1.
    revokes: bool = False
    # The names of the voters by their ids, and the ids of those in favour.
    voters: dict[str, str] = {}
    votes: frozenset[str] = frozenset()


NO_RECOVERY = Verdict(STANDS, revokes=True)
_NOT_CARRIED = Verdict(VOID)

VerdictOn: TypeAlias = Callable[[Record], Verdict]


def recovery_of(record: Record) -> "Recovery | None":
    if record.metadata.impact is not MEMBERSHIP:
        return None
    from ledger.events.membership import Membership

    return record.facts.recovery(record.by) if isinstance(record.facts, Membership) else None


def verdicts(
    links: Links, seen: VectorClock, holds_given: Callable[[VerdictOn, Record], bool]
) -> dict[Record, Verdict]:
    """`holds_given` says whether an event would count, under some verdicts."""
    recoveries = sorted(filter(recovery_of, links.ancestry.within(ancestry.beyond({}, seen), MEMBERSHIP)), key=by_key)
    last_round: dict[Record, Verdict] = {}
    for _ in range(ROUNDS):
        this_round: dict[Record, Verdict] = {}
        for record in recoveries:
            # The recoveries that this one had seen come before it, and so are already decided.
            known = last_round | {one: found for one, found in this_round.items() if _had_seen(record, one)}
            known.pop(record, None)
            this_round[record] = _verdict(links, seen, record, partial(_counts, holds_given, known))
        last_round = this_round
    return last_round


def _counts(holds_given: Callable[[VerdictOn, Record], bool], known: dict[Record, Verdict], evidence: Record) -> bool:
    """A vote that would also seat the key counts as a vote, whatever becomes of that."""

    def verdict_on(recovery: Record) -> Verdict:
        # No recovery revokes anything here, or it would silence the very key that it claims to be lost.
        return Verdict(STANDS if recovery is evidence else known.get(recovery, _NOT_CARRIED).standing)

    return holds_given(verdict_on, evidence)


def _verdict(links: Links, seen: VectorClock, record: Record, counts: Callable[[Record], bool]) -> Verdict:
    recovery = recovery_of(record)
    assert recovery
    in_view = _sources(links, seen, record, Link.DECIDES)
    evidence = sorted(filter(counts, [record, *in_view]), key=by_key)
    if not recovery.is_format_1 or any(one.type == "format" and not _had_seen(one, record) for one in evidence):
        return _by_votes(record, recovery, evidence)
    # In format 1 a recovery is void beside any change of the voters. Once the log has moved on, that is settled,
    # and only someone who still has the right can reopen it.
    moves = [one for one in in_view if one.type == "format"]
    for rival in _sources(links, seen, record, Link.CONTESTS):
        is_contested = any(_sources(links, seen, one, Link.CONTESTS) for one in links.authorities(rival))
        if not is_contested and (all(_had_seen(move, rival) for move in moves) or counts(rival)):
            return Verdict(VOID, revokes=True)
    return Verdict(STANDS, revokes=True)


def _by_votes(record: Record, recovery: "Recovery", evidence: list[Record]) -> Verdict:
    from ledger.events.joining import Admit
    from ledger.events.members import Remove
    from ledger.events.recovery import Reject, Vote, Voters

    lists = [one.facts.members for one in evidence if isinstance(one.facts, Voters)]
    voters = {id: name for id, name in (lists[-1] if lists else {}).items() if name != recovery.name}
    was_sent_away = any(isinstance(one.facts, Remove | Reject) for one in evidence)
    if any(one.type == Reject.type and _had_seen(record, one) for one in evidence):
        # This is a fresh claim by a key that was turned down before.
        evidence = [one for one in evidence if not _had_seen(record, one)]
    rejections = [one for one in evidence if one.type == Reject.type]
    if any(one.metadata.grants[0] in recovery.follows for one in rejections):
        return Verdict(STRUCK)
    ballots = [one.facts for one in evidence if isinstance(one.facts, Vote | Admit)]
    votes = frozenset(ballot.voter for ballot in ballots if ballot.voter in voters)
    has_consent = any(isinstance(ballot, Vote) and ballot.as_gm for ballot in ballots)
    if has_consent or 2 * len(votes) > len(voters) or not (voters or was_sent_away):
        return Verdict(STANDS, False, voters, votes)
    return Verdict(STRUCK if rejections else WAITING, False, voters, votes)


def _sources(links: Links, seen: VectorClock, target: Record, kind: Link) -> list[Record]:
    return [source for source in links.sources(target).get(kind, ()) if sees(seen, source)]


def _had_seen(record: Record, other: Record) -> bool:
    return sees(ancestry.before(record), other)
