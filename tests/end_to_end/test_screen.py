"""Sealed NPCs, whispers, guests, and joining in one command."""

import shlex

import pytest

from tests.support.table import Person, clone, publish, synced


def test_a_sealed_npc_comes_into_play_as_it_was_fixed(pair):
    gm, alex = pair
    sealed = gm.id("new Rat --npc --hidden --count 2 HP=2d6 Hiding=9 --dice 3,4/1,1 -m lurking")
    synced(gm, alex)
    assert not any(b"Rat" in data or b"lurking" in data for data in alex.log().values())
    assert "Rat" not in gm("party") + alex("log") and "Rat1" in gm("log --grep lurking")
    assert "Only Morgan" in alex.refused(f"reveal {sealed}")
    gm("new Rat1 --npc")
    assert "already in play" in gm.refused(f"reveal {sealed}")
    gm("retire Rat1", f"reveal {sealed}", "track Rat2 HP -1")
    synced(gm, alex)
    for person in (gm, alex, gm.reader()):
        assert [person.json(f"sheet Rat{number}")["tracks"]["HP"] for number in (1, 2)] == [7, 1]
        assert person.json("query \"select count(*) as n from characters where name like 'Rat%'\"")["rows"] == [
            {"n": 3}
        ]
        person("verify", "why Rat2 HP")


def test_only_a_gm_seals_and_only_an_npc(pair):
    gm, alex = pair
    assert "Only a GM" in alex.refused("new Rat --npc --hidden")
    assert "Only an NPC" in gm.refused("new Cy PHY=3 VIT=3 MEN=3 PER=3 SPI=3 --profession warrior --hidden")


def test_a_whisper_is_read_by_its_author_and_its_listeners_alone(pair):
    gm, alex = pair
    bo = clone(gm, "bo")
    bo("join Bo")
    synced(bo, gm, alex)
    roll = alex.id("roll Ragnar Hiding --dice 9 --to Morgan")
    synced(alex, gm, bo)
    for person in (alex, gm):
        (found,) = person.json("log Ragnar --skill Hiding --result failure")["events"]
        assert (found["id"], found["dice"], found["to"]) == (roll, [9], ["Morgan"])
    assert "Hiding" not in bo("log") + bo("log --grep hiding") + gm("export md").partition("hidden")[2]
    assert "Only Alex" in gm.refused(f"reveal {roll}")
    alex(f"reveal {roll}")
    synced(alex, bo)
    assert len(bo.json("log --skill Hiding --type hidden")["events"]) == 1
    assert "--to" in gm.refused("roll d20 to Alex")
    assert "no member" in gm.refused("note Psst --to Nobody")


def test_a_whisper_that_breaks_the_rules_is_not_shown_as_a_roll(pair):
    gm, alex = pair
    alex("roll Ragnar Hiding --to Morgan")
    alex.forge("hidden", alex.lines()[-1]["facts"] | {"commitment": "0" * 64})
    synced(alex, gm)
    forged = gm.json("show last")
    assert forged["text"] == "A hidden roll" and "not a legal roll" in forged["problem"]


def test_a_guest_has_no_vote_and_is_no_witness(pair):
    gm, alex = pair
    gm("invite Cy Ragnar")
    members = {row["name"]: (row["role"], row["votes"], row["characters"]) for row in gm.json("members")["members"]}
    assert members["Cy"] == ("guest", False, ["Ragnar"])
    assert "is a guest" in gm.refused("roll d20 --witness Cy")
    assert "whose key you do not hold" in gm.refused("invite alex")
    assert "Only a GM" in alex.refused("invite Di")


@pytest.mark.parametrize("line", ["invite Cy Nobody", "invite Cy purse", "invite Cy Ragnar --dry-run"])
def test_an_invitation_is_written_whole_or_not_at_all(arg, line):
    log = arg.log()
    arg.attempt(line)
    assert arg.log() == log


def test_a_character_who_is_named_twice_in_an_invitation_is_assigned_once(arg):
    assert arg("invite Cy Ragnar party").count("Ragnar was assigned to Cy") == 1


def test_a_character_who_changes_hands_is_said_to_be_taken_from_their_player(arg):
    assert "taken" not in arg("invite Bo Ragnar")
    for line in ("invite Al Ragnar --dry-run", "invite Al Ragnar"):
        assert "Ragnar was taken from Bo." in arg(line)
    assert "Ragnar was taken from Al." in arg("assign Ragnar Bo")
    assert "taken" not in arg("assign Ragnar Bo")


def test_joining_from_a_remote_leaves_nothing_behind_if_it_fails(arg):
    remote, al = shlex.quote(str(publish(arg))), Person(arg.root, "al")
    assert "already a member" in al.refused(f"join Morgan --from {remote}")
    assert "could not clone" in al.refused("join Al --from nowhere.git")
    assert list(al.folder.iterdir()) == []
    assert "cd remote" in al(f"join Al --from {remote}")
    assert "not an empty folder" in al.refused(f"join Al --from {remote}")
    assert "Al joined" in arg("sync")


def test_undoing_a_revealed_npc_takes_it_out_of_play(arg):
    sealed = arg.id("new Dip --npc --hidden HP=9")
    arg(f"reveal {sealed}", "track Dip HP -1", "query 'select 1'")
    assert "--cascade" in arg.refused(f"undo {sealed}")
    arg(f"undo {sealed} --cascade")
    for person in (arg, arg.reader()):
        assert "Dip" not in person("party") + person("query 'select name from characters'")
        person("verify")
    arg("redo")
    assert arg.json("sheet Dip")["tracks"]["HP"] == 8
