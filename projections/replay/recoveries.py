"""Whether each recovery of a GM's seat is carried, among the events that one view holds.

A recovery is decided by evidence: lists of voters, votes, rejections, and moves to format 2. Evidence may itself rest
on another recovery, so verdicts are reached twice. The first time, each recovery heeds only those that it had seen.

The second time it also heeds any rival that has more to show. Rivals are recoveries that had not seen each other, as
when a claim is backdated to before a GM's real recovery. Where two have as much to show, the log cannot tell which is
real. Neither then counts against the other, so neither is locked out.
"""

from collections.abc import Callable

from msgspec import Struct

from ledger.facts import Link
from projections.replay import ancestry
from projections.replay.ancestry import sees
from projections.replay.links import Links
from projections.replay.records import MEMBERSHIP, STANDS, STRUCK, VOID, WAITING, Record, Status, VectorClock, by_key
lazy from ledger.events.joining import Admit
lazy from ledger.events.membership import Membership, Recovery
lazy from ledger.events.recovery import Vote, Voters


class Verdict(Struct, frozen=True):
    standing: Status
    # Whether the event takes away the grants that it lists. A recovery does so only by the rules of format 1.
    revokes: bool = False
    # The names of the voters by their ids, and the ids of those in favour.
    voters: dict[str, str] = {}
    votes: frozenset[str] = frozenset()


NO_RECOVERY = Verdict(STANDS, revokes=True)

type VerdictOn = Callable[[Record], Verdict]


def recovery_of(record: Record) -> Recovery | None:
    if record.metadata.impact is not MEMBERSHIP:
        return None
    return record.facts.recovery(record.by) if isinstance(record.facts, Membership) else None


class Recoveries:
    def __init__(self, links: Links, seen: VectorClock, holds_given: Callable[[VerdictOn, Record], bool]) -> None:
        """`holds_given` says whether an event would count, under some verdicts."""
        self.links = links
        self.seen = seen
        self.holds_given = holds_given
        changes = links.ancestry.within(ancestry.beyond({}, seen), MEMBERSHIP)
        # In this order, a recovery comes after all those that it had seen.
        self.records = sorted(filter(recovery_of, changes), key=by_key)
        # The verdicts of the first time round, in which no recovery heeds a rival.
        self.first: dict[Record, Verdict] = {}

    def verdicts(self) -> dict[Record, Verdict]:
        self.first = self._decide_all(with_rivals=False)
        return self._decide_all(with_rivals=True) if len(self.records) > 1 else self.first

    def _decide_all(self, with_rivals: bool) -> dict[Record, Verdict]:
        found: dict[Record, Verdict] = {}
        for record in self.records:
            heeded = {other: verdict for other, verdict in found.items() if _had_seen(record, other)}
            if with_rivals:
                heeded |= {other: self.first[other] for other in self.records if self._prevails(other, record)}
            found[record] = self._verdict(record, heeded)
        return found

    def _prevails(self, rival: Record, record: Record) -> bool:
        if _had_seen(record, rival) or _had_seen(rival, record) or rival is record:
            return False
        return self._case_against(record, rival) > self._case_against(rival, record)

    def _case_against(self, record: Record, rival: Record) -> tuple[bool, bool]:
        """Whether a rival's keys removed someone who voted for a recovery, and whether they listed voters."""
        evidence = self._sources(record, Link.DECIDES)
        ballots = (one for one in (record, *evidence) if one.type in ("vote", "admit"))
        removals = (removal for ballot in ballots for removal in self._sources(ballot, Link.VOIDS))
        lists = (one for one in evidence if one.type == "voters")

        def is_rivals(event: Record) -> bool:
            return event is not rival and rival in self.links.authorities(event)

        return any(map(is_rivals, removals)), any(map(is_rivals, lists))

    def _counts(self, evidence: Record, record: Record, heeded: dict[Record, Verdict]) -> bool:
        """Whether some evidence about a recovery is in effect, if only the heeded recoveries can be carried."""
        standings = {other: verdict.standing for other, verdict in heeded.items()}
        if evidence.type in ("vote", "reject"):
            # An answer from a recovered key cannot lock anyone out, so that key need not be among the heeded.
            others = (one for one in self.links.authorities(evidence) if one in self.first and one is not record)
            standings = {other: self.first[other].standing for other in others} | standings
        # A vote that would also seat the key counts as a vote, whether or not it does seat it.
        standings[evidence] = STANDS
        # No recovery revokes anything here, or it would silence the very key that it claims to be lost.
        return self.holds_given(lambda other: Verdict(standings.get(other, VOID)), evidence)

    def _verdict(self, record: Record, heeded: dict[Record, Verdict]) -> Verdict:
        recovery = recovery_of(record)
        assert recovery
        in_view = self._sources(record, Link.DECIDES)
        evidence = sorted((one for one in (record, *in_view) if self._counts(one, record, heeded)), key=by_key)
        if not recovery.is_format_1 or any(one.type == "format" and not _had_seen(one, record) for one in evidence):
            return _by_votes(record, recovery, evidence)
        # In format 1 a recovery is void beside any change of the voters. Once the log has moved on, that is settled,
        # and only someone who still has the right can reopen it.
        moves = [one for one in in_view if one.type == "format"]
        for change in self._sources(record, Link.CONTESTS):
            is_contested = any(self._sources(one, Link.CONTESTS) for one in self.links.authorities(change))
            is_before_move = all(_had_seen(move, change) for move in moves)
            if not is_contested and (is_before_move or self._counts(change, record, heeded)):
                return Verdict(VOID, revokes=True)
        return Verdict(STANDS, revokes=True)

    def _sources(self, target: Record, kind: Link) -> list[Record]:
        return [source for source in self.links.sources(target).get(kind, ()) if sees(self.seen, source)]


def _by_votes(record: Record, recovery: Recovery, evidence: list[Record]) -> Verdict:
    """A recovery carries with a GM's consent, with most of the votes, or where there is nobody to ask."""
    voters = {id: name for id, name in _voters_in(evidence).items() if name != recovery.name}
    was_sent_away = any(one.type in ("remove", "reject") for one in evidence)
    # A key that was turned down before starts afresh with a new claim.
    is_afresh = any(one.type == "reject" and _had_seen(record, one) for one in evidence)
    answers = [one for one in evidence if not (is_afresh and _had_seen(record, one))]
    rejections = [one for one in answers if one.type == "reject"]
    if any(one.metadata.grants[0] in recovery.follows for one in rejections):
        return Verdict(STRUCK)
    ballots = [one.facts for one in answers if isinstance(one.facts, Vote | Admit)]
    votes = frozenset(ballot.voter for ballot in ballots if ballot.voter in voters)
    has_consent = any(isinstance(ballot, Vote) and ballot.as_gm for ballot in ballots)
    if has_consent or 2 * len(votes) > len(voters) or not (voters or was_sent_away):
        return Verdict(STANDS, voters=voters, votes=votes)
    return Verdict(STRUCK if rejections else WAITING, voters=voters, votes=votes)


def _voters_in(evidence: list[Record]) -> dict[str, str]:
    """The members of the latest lists. Of lists that had not seen each other, those of trusted members prevail."""
    latest: dict[Record, Voters] = {}
    for one in reversed(evidence):
        if isinstance(one.facts, Voters) and not any(_had_seen(later, one) for later in latest):
            latest[one] = one.facts
    lists = [facts for facts in latest.values() if facts.trusted] or list(latest.values())
    return {id: name for facts in lists for id, name in facts.members.items()}


def _had_seen(record: Record, other: Record) -> bool:
    return sees(ancestry.before(record), other)
