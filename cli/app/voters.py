"""Keeping the log's list of who votes on a claim to a GM's key in step with what this GM has seen and done."""

from collections.abc import Iterable

from cli.app.campaign import Campaign


def stage_voters(campaign: Campaign, awarded: Iterable[str] = ()) -> None:
    """Stage a new list, if it has changed. `awarded` are the ids of characters to whom the GM gives experience.

    The voters are the GMs, and the members whom a GM has admitted, assigned or awarded. Nobody votes on their own
    seat, so while there is only one of those, everyone who has joined votes.
    """
    view = campaign.present
    table = view.table
    if len(table.members) == 1 and not table.voters:
        return
    people = table.people().values()
    vouched_for = {*table.trusted, *(character.owner for character in filter(None, map(view.find_character, awarded)))}
    # A second grant is a GM's admission of a new key.
    trusted = [one for one in people if one.rank or one.assigned or len(one.grants) > 1 or one.id in vouched_for]
    are_enough = len(trusted) > 1
    voters = {person.id: person.name for person in (trusted if are_enough else people)}
    is_recorded = voters.keys() == set(table.voters) and (not are_enough or voters.keys() <= set(table.trusted))
    if not is_recorded and (table.voters or len(voters) > 1):
        from ledger.events.recovery import Voters

        campaign.stage(Voters(members=voters, trusted=are_enough))
