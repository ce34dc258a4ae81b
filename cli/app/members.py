"""Who is at the table."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from cli.app.access import Reader, Recorded, Writer
from cli.app.claims import OpenClaim, outranked_claims, rival_claims, waiting_claims, waits_for
from cli.app.undo import SomeEvents, some_events
from ledger import names
from ledger.events.joining import Admit, Join
from ledger.events.members import Assign, Remove
from ledger.events.membership import key_of, key_to_replace, leavers, replaced_keys
from ledger.events.recovery import Reject, SeatClaim, Vote
from ledger.facts import Facts
from ledger.refusal import Input, Message, Refusal, action
from ledger.rights import require_member, require_member_or_leaver
from ledger.state import Member
from projections.replay import ancestry
from projections.replay.records import IN_EFFECT, NO_IMPACT, by_key
from projections.replay.view import View
from projections.reports import characters


class Joined(Struct, frozen=True):
    recorded: Recorded
    waits_for: str  # those who have to admit them, if anyone does


class MembershipPlan(Struct, frozen=True):
    """An admission or a removal that is ready to be recorded, and the events that it would take out of effect."""

    facts: Facts
    taken_out: SomeEvents


class MemberRow(Struct, frozen=True):
    name: str
    id: str
    key: str  # their latest
    role: str
    characters: list[str]
    key_replaced: bool
    earlier_keys: list[str]  # those of a GM that still count
    votes: bool  # on a claim to a GM's key


class ClaimRow(Struct, frozen=True):
    name: str
    key: str
    lost_key: bool  # otherwise they wait to be a GM


class Members(Struct, frozen=True):
    members: list[MemberRow]
    waiting: list[ClaimRow]
    former: list[str]
    former_voters: list[str]  # those who left, and vote until a GM removes them


def join(writer: Writer, name: str, as_gm: bool = False, lost_key: bool = False) -> Joined:
    request: Facts = Join(name=name, gm=as_gm)
    if lost_key:
        _, leaver = _leaver_named(writer.view, name)
        person = leaver or member_named(writer.view, name)
        is_seat_claim = person.rank and writer.view.table.format > 1
        request = SeatClaim(seat=person.id) if is_seat_claim else Join(name=name, gm=as_gm, replaces=person.id)
    with writer.recording(writer.decide(request)) as recorded:
        return Joined(recorded, still_awaited(writer.view, writer.author))


def still_awaited(view: View, key: str) -> str:
    """Whose consent a key's claim still waits for, if it does."""
    return next((waits_for(claim) for claim in waiting_claims(view) if claim.key == key), "")


def plan_admission(writer: Writer, name: str, stolen: bool = False) -> MembershipPlan:
    """Grant a claim, or vote for one. If a player's old key was `stolen`, what it did behind their back is void."""
    writer.upgrade_format()
    view, key = writer.view, writer.author
    if key not in view.table.members and (awaited := still_awaited(view, key)):
        raise Refusal("You cannot admit anyone while your own request waits.", f"Sync, and ask {awaited} to run this.")
    carried = (*outranked_claims(view, key), *rival_claims(view, key))
    claims = [*waiting_claims(view), *(claim for claim in carried if key not in claim.answered_by)]
    claim = _named(claims, name, "waiting claim from", ("A player needs no admitting. See: ", action("status")))
    if stolen and claim.is_for_seat:
        cure = "Take away the thief's right to push to the remote, which is the only cure."
        raise Refusal((Input("stolen"), " is for a player's key. A GM's earlier key is never locked out."), cure)
    if claim.is_for_seat and view.table.format > 1:
        return _plan(writer, _vote(view, key, claim))
    voids = _unseen_by_claim(view, claim) if stolen and claim.is_lost_key else ()
    return _plan(writer, Admit(key=claim.key, voter=require_member(view.table, key).id, stolen=stolen, voids=voids))


def plan_removal(writer: Writer, name: str) -> MembershipPlan:
    """Take a member off the table, or turn down a claim."""
    writer.upgrade_format()
    view, key = writer.view, writer.author
    author = view.table.members.get(key)
    claims = [*waiting_claims(view), *outranked_claims(view, key)]
    # A GM who must answer a claim to their seat means that claim by their own name, and not that they are leaving.
    is_challenged = author and any(
        claim.is_for_seat and claim.name == author.name and key not in claim.answered_by for claim in claims
    )
    people = [one for one in view.table.people().values() if not (is_challenged and author and one.id == author.id)]
    candidates: list[Member | OpenClaim] = [*claims, *people]
    left_key, leaver = _leaver_named(view, name)
    if leaver and not names.same(name, (claim.name for claim in claims)):
        return _plan(writer, Remove(key=left_key))
    target = _named(candidates, name, "member", ("See who there is: ", action("members")))
    if isinstance(target, Member):
        is_own = author is not None and target.id == author.id
        return _plan(writer, Remove(key=key if is_own else key_of(view.table, target.id), own=is_own))
    is_at_table = any(claim.id == target.id for claim in view.table.claims.values())
    return _plan(writer, Remove(key=target.key) if is_at_table else Reject(claim=target.id))


def record_plan(writer: Writer, plan: MembershipPlan) -> Recorded:
    with writer.recording(plan.facts, may_displace=True) as recorded:
        return recorded


def assign(writer: Writer, character: str, to: str) -> Recorded:
    return writer.record(Assign(character=writer.character(character).id, member=member_named(writer.view, to).id))


def taken_from(writer: Writer, assignments: Iterable[Recorded]) -> dict[str, str]:
    """By the name of each character that changed hands, the member who had them, unless that was the author."""
    members = writer.view.table.members
    others = {person.id: person.name for person in members.values() if person.id != members[writer.author].id}
    changed = (pair for recorded in assignments for pair in recorded.changed)
    return {
        new.name: others[old.owner] for old, new in changed if old and new.owner != old.owner and old.owner in others
    }


def list_members(reader: Reader) -> Members:
    table, party = reader.view.table, characters.party(reader.view)
    replaced = {person.id for person in replaced_keys(table)}
    rows = []
    for label, person in by_label(table.people().values()).items():
        *earlier_keys, key = (key for key, holder in table.members.items() if holder.id == person.id)
        theirs = [character.name for character in party if character.owner == person.id]
        votes = person.id in table.voters if table.format > 1 else person.assigned
        # If the new key has left again, the one that is shown is not a replacement.
        is_new_key = person.id in replaced and not any(map(table.members[key].outranks, table.former.values()))
        rows.append(MemberRow(label, person.id, key, _role_of(person), theirs, is_new_key, earlier_keys, votes))
    claims = by_label(waiting_claims(reader.view))
    waiting = [ClaimRow(label, claim.key, claim.is_lost_key) for label, claim in claims.items()]
    present = {person.id for person in table.members.values()}
    former = {person.id: person.name for person in table.former.values() if person.id not in present}
    return Members(rows, waiting, list(former.values()), [name for id, name in former.items() if id in table.voters])


def _role_of(person: Member) -> str:
    if person.rank:
        return "gm"
    return "guest" if person.host else "player"


def member_named(view: View, name: str, in_full: bool = True) -> Member:
    cure = ("Someone who has just joined appears after: ", action("sync"))
    return _named(list(view.table.people().values()), name, "member", cure, in_full)


def by_label[Person: Member | OpenClaim](people: Iterable[Person]) -> dict[str, Person]:
    """People by name. Where two names are alike, each has the start of its id after it."""
    people = list(people)
    bearers = Counter(names.fold(person.name) for person in people)
    return {_with_id(one) if bearers[names.fold(one.name)] > 1 else one.name: one for one in people}


def _leaver_named(view: View, name: str) -> tuple[str, Member | None]:
    """The key and the person who last left under a name, unless someone at the table has either now."""
    table = view.table
    if not names.same(name, (person.name for person in table.members.values())):
        for key, person in reversed(leavers(table).items()):
            if names.same(name, [person.name]) and key not in table.members:
                return key, person
    return "", None


def _with_id(person: Member | OpenClaim) -> str:
    return f"{person.name}#{person.id[: characters.ID_SHOWN]}"


def _named[Person: Member | OpenClaim](
    people: list[Person], typed: str, what: str, cure: Message, in_full: bool = True
) -> Person:
    """The person that a typed name means.

    What cannot be undone takes the name `in_full`, since a prefix would mean Alex as soon as Al had been removed.
    """
    labelled = by_label(people)
    known = {_with_id(person): person for person in people} | labelled
    if label := names.same(typed, known):
        return known[label]
    label = names.match(typed, labelled, what, cure)
    if in_full:
        raise Refusal(f"There is no {what} '{typed}', and this takes a whole name.", f"If you mean {label}, type that.")
    return labelled[label]


def _plan(writer: Writer, request: Facts) -> MembershipPlan:
    facts = writer.decide(request)
    with writer.campaign.trial(facts, may_displace=True) as staged:
        ids = [record.id for record in staged.taken_out()]
    return MembershipPlan(facts, some_events(writer.view, ids))


def _vote(view: View, key: str, claim: OpenClaim) -> Vote:
    voter = require_member_or_leaver(view.table, key)
    if key in claim.answered_by:
        raise Refusal(f"You have already voted for {claim.name}.", ("See who has not: ", action("status")))
    if not voter.rank and voter.id not in claim.yet_to_vote:
        raise Refusal(f"You have no vote left to give on {claim.name}'s key.", f"Ask {waits_for(claim)}.")
    return Vote(claim=claim.id, voter=voter.id)


def _unseen_by_claim(view: View, claim: OpenClaim) -> tuple[str, ...]:
    """What the old key wrote that its owner had not seen when they claimed a new one."""
    old_key, _ = key_to_replace(view.table, view.table.claims[claim.key].replaces)
    unseen = view.graph.ancestry.unseen_by(ancestry.before(view.event(claim.id)), NO_IMPACT)
    return tuple(one.id for one in sorted(unseen, key=by_key) if one.by == old_key and one.status in IN_EFFECT)
