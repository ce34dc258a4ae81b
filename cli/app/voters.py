"""Keeping the log's list of who votes on a claim to a GM's key in step with what this GM has seen and done."""

from collections.abc import Iterable

from cli.app.campaign import Campaign
from ledger.state import Member, Table
from projections.replay.recoveries import recovery_of
lazy from ledger.events.recovery import Voters


def stage_voters(campaign: Campaign, awarded: Iterable[str] = ()) -> str | None:
    """Stage a new list, if one is due, and give its id. `awarded` are the characters that get experience, by id.

    The voters are the GMs, and the members whom a GM has admitted, assigned or awarded. Nobody votes on their own
    seat, so while there is only one of those, everyone who has joined votes. Leaving does not end a vote.
    A guest has none, since their key is lost along with their host's.
    """
    view, key = campaign.present, campaign.key.public
    table = view.table
    if len(table.members) == 1 and not table.voters and not table.former:
        return None
    leavers = (person for other, person in table.former.items() if person.left and other not in table.members)
    people = {person.id: person for person in (*leavers, *table.members.values()) if not person.host}
    owners = {character.owner for character in filter(None, map(view.find_character, awarded))}
    trusted = _trusted_ids(table, owners) & people.keys()
    are_enough = len(trusted) > 1
    voters = {id: person.name for id, person in people.items() if id in trusted or not are_enough}
    is_recorded = voters.keys() == set(table.voters) and (not are_enough or voters.keys() <= set(table.trusted))
    # A recovered key writes a list of its own, which defends it against claims that are backdated to before it.
    is_defended = key in table.listers or len(table.members[key].grants) == 1
    is_needed = bool(table.voters) or len(voters) > 1
    if not is_needed or (is_recorded and is_defended):
        return None
    claimants = {recovery.key for recovery in filter(None, map(recovery_of, view.graph.recoveries))}
    return campaign.stage(Voters(members=voters, trusted=are_enough, claimants=tuple(sorted(claimants)))).record.id


def _trusted_ids(table: Table, awarded: set[str]) -> set[str]:
    vouched_for = {*table.trusted, *awarded}

    def is_trusted(person: Member) -> bool:
        # A leaver's grants start with the ids under which that key had been a member before.
        return bool(person.rank or person.assigned or not vouched_for.isdisjoint((person.id, *person.grants)))

    # A second grant is a GM's admission of a new key.
    trusted = {person.id for person in table.members.values() if is_trusted(person) or len(person.grants) > 1}
    for key, person in table.former.items():
        if person.left and is_trusted(person):
            trusted.add(table.members.get(key, person).id)
    return trusted
