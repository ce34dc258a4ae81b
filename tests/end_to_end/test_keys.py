"""Nobody takes a GM's seat without consent, and replacing a key loses nothing."""

import pytest

from tests.support.table import Person, clone, exchange, is_gm, publish, synced

CLAIM = "join Morgan --gm --lost-key"


@pytest.fixture
def table(gm, once):
    """Three players made their own characters. The GM has awarded Al and Alex, and has only seen Cy join."""

    def set_up():
        gm("init --system d20 --me Morgan")
        publish(gm)
        gm.git("tag alone")
        gm.git("push -q --tags")
        players = [clone(gm, name) for name in ("Al", "Alex", "Cy")]
        for player, hero in zip(players, ("Ann", "Bob", "Cat"), strict=True):
            player(f"join {player.name}", f"new {hero}", f"finish {hero} --forfeit", "sync")
        gm("sync", "award Ann,Bob 10", "track Bob gold +50")
        return synced(gm, *players)

    return once(set_up)


def backdated(gm, name, *lines):
    """Someone who types these lines on the commit at which the GM was alone, and then syncs."""
    person = clone(gm, name)
    person.git("checkout -q alone")
    person(*lines)
    person.git("checkout -q main")
    person("sync")
    return person


def gold(person):
    return person.json("sheet Bob")["tracks"]["gold"]


def test_the_voters_are_those_awarded_or_else_those_seen(table):
    gm = table[0]

    def voters():
        return {one["name"] for one in gm.json("members")["members"] if one["votes"]}

    assert voters() == {"Morgan", "Al", "Alex"}
    gm("remove Al", "remove Alex")
    assert voters() == {"Morgan", "Cy"}


def test_last_is_never_a_list_of_voters(table):
    gm = table[0]
    assigned = gm.json("assign Cat Cy")
    assert gm.json("log --limit 1")["events"][0]["type"] == "voters"
    assert gm.json("show last")["id"] == assigned["id"]


def test_a_backdated_claim_waits_and_what_it_did_comes_back_with_the_votes(table):
    gm, al, alex, cy = table
    heir = backdated(gm, "heir", CLAIM, "new Rat --npc", "session start")
    assert "waiting for Al and Alex" in heir.refused("note hello")
    status = heir.json("status")
    assert (status["session"], [one["status"] for one in status["conflicts"]]) == (None, ["void", "void"])
    assert [one["cure"] for one in status["pending"]] == ["rollbook admit Morgan"]
    assert "your own request waits" in heir.refused("admit Morgan")
    synced(al, cy)
    assert "Ask Al and Alex" in cy.refused("admit Morgan")
    assert "still waits for Alex" in al("admit Morgan")
    assert "already voted" in al.refused("admit Morgan")
    synced(al, alex, heir)
    assert not is_gm(heir)
    alex("admit Morgan")
    for person in (*synced(alex, heir, gm), gm.reader()):
        assert (person.json("status")["session"], person.json("status")["conflicts"], gold(person)) == (1, [], 50)
    assert is_gm(heir) and is_gm(gm) and gm.json("verify")["recoveries"] == ["Morgan"]


def test_votes_that_had_not_seen_each_other_carry(table):
    gm, al, alex, _ = table
    heir = backdated(gm, "heir", CLAIM)
    for voter in synced(al, alex):
        voter("admit Morgan")
    synced(al, alex, heir)
    assert is_gm(heir)


def test_leaving_does_not_shrink_the_vote(table):
    _, al, alex, _ = table
    alex("remove Alex", "sync")
    al("sync", "remove Al", CLAIM)
    assert not is_gm(al) and al.refused("admit Morgan")


@pytest.mark.parametrize("rejoins", [0, 1, 2])
def test_removing_someone_who_left_stops_them_backdating(table, rejoins):
    gm, al, *_ = table
    al("join Al --gm", "sync")
    gm("sync", "admit Al", "sync")
    al("sync")
    al.git("branch as-gm")
    al("remove Al", *["join Al", "remove Al"] * rejoins, *["join Al"] * (rejoins == 1), "sync")
    gm("sync", "remove Al", "sync")
    assert "no member 'Al'" in gm.refused("remove Al")
    al.git("checkout -q as-gm")
    al("track Bob gold -50")
    al.git("checkout -q -b backdated")
    al.git("add -A")
    al.git("commit -qm play")
    al.git("checkout -q main")
    al.git("merge -q --no-edit backdated")
    for person in synced(al, gm):
        assert gold(person) == 50
        assert [one["status"] for one in person.json("status")["conflicts"]] == ["void"]


def test_a_removed_player_does_not_pass_for_a_gm_who_is_alone(pair):
    gm, alex = pair
    gm("remove Alex", "sync")
    alex("sync", CLAIM)
    assert not is_gm(alex)


def test_a_vote_falls_with_its_voters_removal(table):
    gm, al, alex, _ = table
    gm("remove Al")
    thief = backdated(gm, "thief", CLAIM)
    for voter in (al, alex):
        voter("sync", "admit Morgan", "sync")
    gm("award Cat 1")
    synced(gm, thief)
    assert not is_gm(thief) and thief.json("status")["pending"][0]["reason"] == "It waits for Cy."


def test_puppets_have_no_vote_whatever_the_usurper_makes_of_them(table):
    gm = table[0]
    thief, puppet = clone(gm, "thief"), Person(gm.root, "puppet")
    thief.git("checkout -q alone")
    claim = thief.id(CLAIM)
    puppet.take_lines_from(thief)
    puppet("join Puppet --gm")
    exchange(thief, puppet)
    thief("admit Puppet", "new Mine --npc", "assign Mine Puppet")
    exchange(thief, puppet)
    voter = puppet.json("members")["members"][1]["id"]
    puppet.forge("vote", {"name": "Morgan", "claim": claim, "key": thief.key.public, "voter": voter, "as_gm": True})
    exchange(gm, thief, puppet)
    assert gm.json("status")["faults"] == []
    assert (is_gm(gm), is_gm(thief), is_gm(puppet)) == (True, False, False)


def test_another_gms_consent_is_enough(table):
    gm, al, *_ = table
    al("join Al --gm", "sync")
    gm("sync", "admit Al", "sync")
    heir = backdated(gm, "heir", CLAIM)
    al("sync", "admit Morgan")
    synced(al, heir)
    assert is_gm(heir)


@pytest.fixture
def usurped(gm):
    """A GM who plays alone, and a stranger who has claimed the seat and used it."""
    gm("init --system d20 --me Morgan", "new Bob", "track Bob gold +50")
    publish(gm)
    thief = clone(gm, "thief")
    thief(CLAIM, f"undo {gm.lines()[-1]['id']}", "track Bob gold +999", "sync")
    gm("track Bob gold +1")
    assert "claimed your seat" in gm.attempt("sync").err
    return gm, thief


def test_the_earlier_key_is_told_until_it_admits_the_new_one(usurped):
    gm, thief = usurped
    assert "rollbook remove Morgan" in gm.attempt("sheet Bob").err and not thief.attempt("sheet Bob").err
    gm("admit Morgan")
    assert (gm.attempt("sheet Bob").err, gold(gm), is_gm(gm)) == ("", 1000, True)
    assert "more than one" in gm.refused("remove Morgan")


def test_the_earlier_key_outranks_and_takes_back_all_that_the_new_one_did(usurped):
    gm, thief = usurped
    assert "only GM" in thief.refused("remove Morgan")
    thief("track Bob gold +5")
    assert len(gm.json("remove Morgan")["void"]) == 3
    for person in synced(gm, thief):
        assert (gold(person), person.json("status")["conflicts"]) == (51, [])
    assert (is_gm(gm), is_gm(thief), gm.attempt("party").err) == (True, False, "")
    thief(CLAIM)
    assert not is_gm(thief)
    gm("undo")
    assert gold(gm) == 1005


def test_a_waiting_claim_is_turned_down_and_cannot_be_undone(table):
    gm, al, *_ = table
    thief = backdated(gm, "thief", CLAIM)
    gm("sync")
    assert "cannot be undone" in gm.refused(f"undo {gm.json('status')['pending'][0]['id']}")
    gm("remove Morgan")
    synced(gm, al, thief)
    assert (al.json("status")["pending"], al.json("members")["waiting"], is_gm(thief)) == ([], [], False)


def test_a_recovery_made_alone_is_not_made_again_from_the_same_old_commit(gm):
    gm("init --system d20 --me Morgan")
    publish(gm)
    gm.git("tag alone")
    gm.git("push -q --tags")
    heir, al = clone(gm, "heir"), clone(gm, "al")
    al("join Al", "sync")
    heir(CLAIM, "sync", "new Bob", "track Bob gold +50", "sync")
    thief = backdated(gm, "thief", CLAIM, "session start")
    heir("sync")
    assert (is_gm(heir), is_gm(thief), gold(heir), heir.json("status")["session"]) == (True, False, 50, None)


@pytest.mark.parametrize(("option", "left"), [("", 57), ("--stolen", 51)])
def test_replacing_a_players_key_voids_nothing_unless_it_was_stolen(table, option, left):
    gm, _, alex, _ = table
    alex("track Bob gold +1", "sync")
    laptop = clone(gm, "laptop")
    laptop("join Alex --lost-key", "sync")
    seen = alex.id("track Bob gold +2")
    alex("sync", "track Bob gold +4")
    gm("sync")
    assert (seen[:7] in gm(f"admit Alex {option} --dry-run")) == bool(option)
    gm(f"admit Alex {option}")
    for person in (*synced(gm, alex, laptop), gm.reader()):
        assert gold(person) == left
    assert "no longer speaks" in alex.refused("track Bob gold +1") and laptop("track Bob gold +1")


@pytest.mark.parametrize("has_synced", [False, True])
def test_a_thief_cannot_shake_off_the_owner_by_leaving(table, has_synced):
    gm, _, alex, _ = table
    thief = clone(gm, "thief")
    thief.attempt("key import", alex("key export").encode())
    thief("track Bob gold +500", "remove Alex", "sync")
    assert "rollbook key new" in alex.refused("join Alex --lost-key")
    alex(*["sync"] * has_synced, "key new", "join Alex --lost-key", "sync")
    gm("sync", "admit Alex --stolen")
    for person in (*synced(gm, alex, thief), gm.reader()):
        assert (gold(person), person.json("status")["conflicts"]) == (550 if has_synced else 50, [])
    alex("track Bob gold +1")
    assert "no longer speaks" in thief.refused("track Bob gold +1")


def test_a_new_key_that_leaves_is_still_answerable_to_the_earlier_one(table):
    gm, al, alex, _ = table
    thief = clone(gm, "thief")
    thief(CLAIM, "sync")
    for voter in (al, alex):
        voter("sync", "admit Morgan", "sync")
    al("sync", "join Al --gm", "sync")
    thief("sync", "admit Al", "track Bob gold +500", "remove Morgan", "sync")
    assert "claimed your seat" in gm.attempt("sync").err
    assert not gm.json("members")["members"][0]["key_replaced"]
    gm("remove Morgan")
    synced(gm, al)
    assert (is_gm(gm), is_gm(al), gold(gm)) == (True, False, 50)


def test_a_gms_key_is_never_stolen(table):
    gm, al, *_ = table
    backdated(gm, "heir", CLAIM)
    al("sync")
    assert "right to push" in al.refused("admit Morgan --stolen")


def test_an_events_author_never_changes(table):
    gm, al, *_ = table
    roll = al.id("roll Ann Melee")
    al("remove Al", "join Alex --lost-key", "sync")
    gm("sync", "admit Alex", "sync")
    al("sync", "roll Bob Melee")
    assert (al.json(f"show {roll}")["by"], al.json("show last")["by"]) == ("Al", "Alex")
    assert {"Al", "Alex"} <= al.json("stats")["members"].keys()
    sql = f"select m.name from events e join members m on m.id = e.member where e.id = '{roll}'"
    assert al.json(f'query "{sql}"')["rows"] == [{"name": "Al"}]


@pytest.mark.parametrize("line", ["remove Ale", "assign Ann Ale", "remove Morg"])
def test_what_cannot_be_undone_takes_a_whole_name(table, line):
    assert "whole name" in table[0].refused(line)


def test_so_do_a_claim_and_its_admission(table):
    gm = table[0]
    laptop = clone(gm, "laptop")
    assert "whole name" in laptop.refused("join Ale --lost-key")
    laptop("join alex --lost-key", "sync")
    gm("sync")
    assert "whole name" in gm.refused("admit Al")


def test_a_senior_gm_who_left_cannot_answer_their_removal_with_one(table):
    gm, al, *_ = table
    al("join Al --gm", "sync")
    gm("sync", "admit Al", "sync")
    before_leaving = gm.reader("then")
    gm("remove Morgan", "sync")
    al("sync", "remove Morgan")
    before_leaving("track Bob gold +999", "remove Al")
    al.take_lines_from(before_leaving)
    assert (is_gm(al), gold(al)) == (True, 50)


def test_whoever_the_gm_saw_join_in_a_sync_votes(gm):
    gm("init --system d20 --me Morgan")
    publish(gm)
    clone(gm, "Al")("join Al", "sync")
    gm("sync")
    assert clone(gm, "thief").json(CLAIM)["pending"]


@pytest.mark.parametrize("afterwards", [[], ["join Alex"], ["join Alex", "remove Alex"]])
def test_a_voter_who_leaves_votes_until_they_are_removed(pair, afterwards):
    gm, alex = pair
    clone(gm, "puppet")("join Puppet", "sync")
    alex("remove Alex", *afterwards, "sync")
    gm("sync", "note Goodbye", "sync")
    assert "ask Alex to" in clone(gm, "heir")(CLAIM)
    gm("remove Alex", "sync")
    assert "ask Puppet to" in clone(gm, "later")(CLAIM)


def test_leaving_twice_earns_no_vote(table):
    gm, *_, cy = table
    cy("remove Cy", "join Cy", "remove Cy", "sync")
    gm("sync", "note Goodbye", "sync")
    assert "ask Al and Alex to" in clone(gm, "heir")(CLAIM)


def test_a_list_from_the_gms_other_machine_does_not_drop_the_awarded(gm):
    gm("init --system d20 --me Morgan")
    publish(gm)
    clone(gm, "Al")("join Al", "new Ann", "finish Ann --forfeit", "sync")
    gm("sync")
    laptop = clone(gm, "laptop")
    laptop.attempt("key import", gm("key export").encode())
    gm("award Ann 5")
    clone(gm, "puppet")("join Puppet", "note one", "note two", "sync")
    synced(laptop, gm)
    assert "ask Al to" in clone(gm, "heir")(CLAIM)


def test_a_repaired_loss_hides_no_voter_from_a_backdated_claim(gm):
    gm("init --system d20 --me Morgan", "new Bob", "note one", "note two")
    publish(gm)
    thief, al = clone(gm, "thief"), clone(gm, "Al")
    thief(CLAIM)
    al.forge("join", {"name": "Al"}, parents=["f" * 32], clock=10)
    gm.take_lines_from(al)
    gm("repair", "assign Bob Al", "sync")
    thief("sync")
    assert not is_gm(thief)
