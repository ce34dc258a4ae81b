"""What was pushed first stands, and one player's act leaves the others' characters alone."""

import pytest

from tests.support.table import clone, publish, synced


@pytest.fixture
def table(gm, once):

    def set_up():
        gm("init --system d20 --me Morgan")
        publish(gm)
        al, alex = clone(gm, "Al"), clone(gm, "Alex")
        for player, hero in ((al, "Ann"), (alex, "Bob")):
            player(f"join {player.name}", f"new {hero}", f"finish {hero} --forfeit", "sync")
        gm("sync", "track purse gold +10")
        return synced(gm, al, alex)

    return once(set_up)


def gold(person):
    return [one["tracks"].get("gold", 0) for one in person.json("party")["characters"]]


@pytest.mark.parametrize("has_pulled", [False, True])
def test_the_later_change_is_the_conflict_however_little_its_clone_had_seen(table, has_pulled):
    gm, _, alex = table
    gm("note one", "note two")
    first = gm.id("give purse Ann gold 10")
    gm("track purse rope +1", "sync")
    late = alex.id("give purse Bob gold 10")
    if has_pulled:
        alex.git("commit -qam play")
        alex.git("pull -q --no-rebase --no-edit")
    told = alex("sync")
    assert late[:7] in told.partition("Not in effect")[2] and f"Morgan's {first[:7]} came first" in told
    for person in (*synced(*table), gm.reader()):
        assert (gold(person), [one["id"] for one in person.json("status")["conflicts"]]) == ([10, 0], [late])
    assert gold(alex) == [10, 0] and alex.json(f"sheet Bob --at {late}")["tracks"]["gold"] == 10
    gm(f"undo {first}")
    assert gold(gm) == [0, 10]


def test_a_late_change_that_fits_afterwards_stands_in_that_order(table):
    gm, _, alex = table
    gm("note one", "track purse gold -8", "track purse gold +20", "sync")
    alex("track purse gold -7", "track purse gold -1", "sync")
    assert [step["value"] for step in alex.json("why purse gold")["steps"]] == [10, 2, 22, 15, 14]
    assert alex.json("why purse gold") == alex.reader().json("why purse gold")


def test_changes_that_meet_nothing_are_left_where_they_are(table):
    gm, _, alex = table
    gm("note one", "track Ann gold +1", "sync")
    alex("track Bob gold +1")
    assert alex.json("sync")["ids"] == []


def test_an_undo_still_reaches_what_it_names(table):
    gm, al, _ = table
    income = al.id("track Ann gold +5")
    synced(al, gm)
    gm("note one", "track Ann gold -5", "sync")
    al(f"undo {income}", "sync")
    assert "Undid" in al.json("status")["conflicts"][0]["reason"] and gold(al) == [0, 0]


def test_nobody_moves_anothers_change(table):
    gm, al, _ = table
    al.forge("defer", {"moves": [gm.json("log --type track")["events"][0]["id"]]})
    assert "that can be moved" in al.json("status")["faults"][0]["problem"]


@pytest.mark.parametrize("is_backdated", [False, True])
def test_nor_their_own_to_a_character_who_is_now_anothers(table, is_backdated):
    gm, al, _ = table
    finish, earlier = al.json("log Ann --type finish")["events"][0]["id"], al.lines()[-1]["id"]
    gm("assign Ann Alex", "award Ann 5")
    al.take_lines_from(gm)
    for _ in range(5):
        earlier = al.forge("note", {"text": "padding"}, [earlier])
    id = al.forge("defer", {"moves": [finish]}, [earlier] if is_backdated else None)
    assert (al.json(f"show {id}")["status"], al.json("sheet Ann")["pools"]["xp"]) == (
        "void" if is_backdated else "fault",
        5,
    )


def test_an_amendment_follows_its_roll_when_that_is_moved(gru):
    gru("finish Gru --forfeit")
    publish(gru)
    laptop = clone(gru, "laptop")
    laptop.attempt("key import", gru("key export").encode())
    gru("note one", "note two", "note three", "track Gru HP=9", "sync")
    laptop("damage Gru d6 --dice 2", "amend --mod +3", "sync")
    # A blow of 5 takes 3 hit points.
    for person in (*synced(gru, laptop), gru.reader()):
        assert person.json("sheet Gru")["tracks"]["HP"] == 6


def test_an_award_that_no_longer_fits_one_reaches_the_others(table):
    gm, al, alex = table
    al("undo")
    award = gm.id("award party 100")
    for person in (*synced(gm, al, alex), gm.reader()):
        sheets = person.json("party")["characters"]
        assert [(one["pools"]["xp"], one["not_in_effect"]) for one in sheets] == [(0, [award]), (100, [])]
    assert "Not in effect" in al("sheet Ann") and al.json(f"show {award}")["status"] == "partial"
    assert gm.json("query 'select character from experience'")["rows"] == [{"character": "Bob"}]
    assert gm.json("status")["conflicts"][0]["cure"] == f"rollbook uphold|undo {award[:7]}"
    gm(f"uphold {award}")
    assert (gm.json("status")["conflicts"], gm.json("sheet Ann")["not_in_effect"]) == ([], [])
    al("redo")
    assert al.json("sheet Ann")["pools"]["xp"] == 100


def test_an_arg_award_counts_toward_the_cap_only_of_those_it_reached(pair):
    gm, alex = pair
    gm("new Gob --npc", "session start")
    alex("finish Ragnar --forfeit")
    synced(gm, alex)
    alex("undo")
    gm("award Ragnar,Gob Climbing 10")
    synced(gm, alex)
    gm("finish Ragnar --forfeit", "award Ragnar Climbing 10")
    assert [gm.json(f"sheet {name}")["groups"]["Athletics"]["ep"] for name in ("Ragnar", "Gob")] == [10, 10]
    assert gm.json("party") == gm.reader().json("party")


def test_a_player_cannot_knowingly_take_an_award_from_the_party(table):
    gm, al, _ = table
    gm("award party 100")
    synced(gm, al)
    assert "no longer hold" in al.refused("undo") and "Only a GM" in al.refused("undo --cascade")


def test_a_give_stays_all_or_nothing(table):
    gm, al, _ = table
    al("track Ann gold +5")
    synced(al, gm)
    al("undo")
    gm("give Ann Bob gold 5")
    synced(gm, al)
    assert gold(gm) == [0, 0]


def test_a_replaced_keys_late_change_is_late_too(table):
    gm, _, alex = table
    clone(gm, "laptop")("join Alex --lost-key", "sync")
    gm("sync", "admit Alex", "give purse Ann gold 10", "sync")
    alex("give purse Bob gold 10", "sync")
    gm("sync")
    assert gold(gm) == [10, 0]


def test_losing_a_character_does_not_bring_forward_ones_other_late_changes(table):
    gm, al, alex = table
    al("note one", "note two", "note three", "give purse Ann gold 10", "track purse rope +1", "sync")
    alex("track purse gold -10", "track Bob torch +1", "give Bob purse torch 1", "sync")
    gm("assign Bob Morgan", "sync")
    assert gold(gm) == [10, 0]


def test_a_late_redo_is_a_late_change(table):
    gm, al, alex = table
    al("give purse Ann gold 10", "undo", "sync")
    alex("sync", "give purse Bob gold 10", "sync")
    al("redo", "sync")
    gm("sync")
    assert gold(gm) == [0, 10]
