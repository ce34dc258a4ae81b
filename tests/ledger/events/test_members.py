import pytest
from msgspec.structs import replace

from ledger.events.membership import replaced_keys
from ledger.refusal import Input, action
from ledger.state import PURSE, TABLE
from tests.support.game import GM

NEW_KEY = "a new key"


def id_of(game, key):
    return game.table.members[key].id


def ranks(game):
    return {person.name: person.rank for person in game.table.members.values()}


def admit(game, key, by=GM):
    return game.do("admit", by=by, key=key, voter=id_of(game, by))


def make_gm(game, key, name):
    game.do("join", by=key, name=name, gm=True)
    admit(game, key)


@pytest.fixture
def format_1(game):
    game.cells[TABLE] = replace(game.table, format=1)


@pytest.fixture
def voters(game, format_1):
    """The keys of two players who have each been assigned a character."""
    for name, character in {"Ann": "Mira", "Bo": "Tam"}.items():
        game.do("join", by=name, name=name)
        game.do("assign", character=game.named(character).id, member=id_of(game, name))
    return "Ann", "Bo"


def test_a_player_joins_at_once(game):
    assert game.do("join", by=NEW_KEY, name=" Alex ").describe() == "Alex joined"
    assert ranks(game) == {"GM": 1, "Alex": 0}


def test_a_name_that_is_taken_is_refused_with_the_ways_to_recover_a_key(game, alex):
    refusal = game.refusal("join", by=NEW_KEY, name="ALEX")
    assert {action("key export"), Input("lost-key")} <= set(refusal.cure)


def test_a_member_joins_again_only_to_become_a_gm_under_the_same_name(game, alex):
    to_become_gm = action("join", "Alex", Input("gm"))
    assert to_become_gm in game.refusal("join", by=alex, name="Alex").cure
    assert to_become_gm in game.refusal("join", by=alex, name="Sam", gm=True).cure
    assert action("members") in game.refusal("join", name="GM", gm=True).cure


def test_a_player_becomes_a_gm_when_a_gm_admits_them(game, alex):
    id = id_of(game, alex)
    assert game.do("join", by=alex, name="Alex", gm=True).describe() == "Alex asked to be a GM"
    assert "admit someone" in game.refusal("admit", by=alex, key=alex, voter=id).cause
    assert admit(game, alex).describe() == "Alex became a GM"
    assert (ranks(game), id_of(game, alex), game.table.claims) == ({"GM": 1, "Alex": 2}, id, {})


def test_only_a_waiting_claim_can_be_admitted(game):
    assert action("status") in game.refusal("admit", key=NEW_KEY, voter=id_of(game, GM)).cure


@pytest.mark.parametrize("stolen", [False, True])
def test_a_gm_replaces_a_players_lost_key_and_revokes_it_only_if_it_was_stolen(game, alex, stolen):
    before = game.table.members[alex]
    assert game.do("join", by=NEW_KEY, name="", replaces=before.id).describe() == "Alex asked to replace a lost key"
    admitted = game.do("admit", key=NEW_KEY, voter=id_of(game, GM), stolen=stolen)
    assert (admitted.carries, admitted.by_vote, admitted.revokes) == (True, False, before.grants * stolen)
    assert (id_of(game, NEW_KEY), alex in game.table.members) == (before.id, False)
    assert [person.id for person in replaced_keys(game.table)] == [before.id]


def test_in_format_1_a_gms_lost_key_is_replaced_at_once_if_nobody_can_vote(game, alex, format_1):
    joined = game.do("join", by=NEW_KEY, name="", replaces=id_of(game, GM))
    assert (joined.describe(), joined.recovery(NEW_KEY).is_format_1) == ("GM replaced a lost key", True)
    assert (game.table.members[NEW_KEY].rank, list(game.table.former)) == (1, [GM])


def test_in_format_1_a_gms_lost_key_needs_more_than_half_of_the_votes(game, voters):
    ann, bo = voters
    game.do("join", by=NEW_KEY, name="", replaces=id_of(game, GM))
    assert admit(game, NEW_KEY, by=ann).describe() == "A vote for GM's new key"
    refusal = game.refusal("admit", by=ann, key=NEW_KEY, voter=id_of(game, ann))
    assert refusal.cause == ("You have already voted for GM.",)
    last_vote = admit(game, NEW_KEY, by=bo)
    assert (last_vote.describe(), last_vote.recovery(bo).is_format_1) == ("GM's new key replaced the lost one", True)
    assert game.table.members[NEW_KEY].rank == 1


def test_nobody_votes_without_an_assigned_character_or_in_anothers_name(game, alex, voters):
    ann, bo = voters
    game.do("join", by=NEW_KEY, name="", replaces=id_of(game, GM))
    assert game.refusal("admit", by=alex, key=NEW_KEY, voter=id_of(game, alex)).cure == ("Ask Ann and Bo.",)
    assert game.refusal("admit", by=ann, key=NEW_KEY, voter=id_of(game, bo)).cure == ("Ask Ann and Bo.",)


def test_removing_a_member_revokes_their_grants_and_drops_any_claim_to_their_key(game, alex):
    before = game.table.members[alex]
    game.do("join", by=NEW_KEY, name="", replaces=before.id)
    removed = game.do("remove", key=alex)
    assert (removed.describe(), removed.revokes) == ("Alex was removed", before.grants)
    assert (ranks(game), game.table.claims, replaced_keys(game.table)) == ({"GM": 1}, {}, [])


def test_leaving_revokes_nothing_and_cannot_be_done_for_someone_else(game, alex):
    assert game.refusal("remove", key=alex, own=True).cause == ("Only a member themself can leave.",)
    left = game.do("remove", by=alex, key=alex, own=True)
    assert (left.describe(), left.revokes) == ("Alex left", ())


def test_removing_a_claim_turns_it_down(game):
    game.do("join", by=NEW_KEY, name="Sam", gm=True)
    assert game.do("remove", key=NEW_KEY).name == "Sam"
    assert game.table.claims == {}
    assert action("members") in game.refusal("remove", key=NEW_KEY).cure


def test_only_a_senior_gm_removes_a_gm_and_a_rank_is_never_used_again(game, alex):
    make_gm(game, alex, "Alex")
    assert game.refusal("remove", by=alex, key=GM).cause == ("GM has been a GM for longer than you.",)
    game.do("remove", key=alex)
    make_gm(game, NEW_KEY, "Sam")
    assert ranks(game) == {"GM": 1, "Sam": 3}


def test_the_only_gm_cannot_leave(game):
    assert action("admit", "NAME") in game.refusal("remove", key=GM, own=True).cure


def test_assigning_revokes_the_last_owners_grant_unless_the_owner_stays_the_same(game, alex):
    before = game.named("Mira")
    assigned = game.do("assign", character=before.id, member=id_of(game, alex))
    assert (assigned.describe(), assigned.revokes) == ("Mira was assigned to Alex", (before.grant,))
    after = game.named("Mira")
    assert (after.owner, game.table.members[alex].assigned) == (id_of(game, alex), True)
    assert game.do("assign", character=before.id, member=id_of(game, alex)).revokes == ()
    assert game.named("Mira") == after


def test_assigning_takes_a_real_character_and_a_member(game, alex):
    refusal = game.refusal("assign", character=PURSE, member=id_of(game, alex))
    assert refusal.cause == ("The purse belongs to the whole party.",)
    assert action("members") in game.refusal("assign", character=game.named("Mira").id, member="no such id").cure
