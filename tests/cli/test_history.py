"""Time travel, replay, amendments and undo."""

from datetime import date, timedelta

import pytest


def test_every_kind_of_ref(ragnar):
    marks = [ragnar.id("track Ragnar gold +1"), ragnar.id("tag rich")]
    ragnar(
        "sync",
        "track Ragnar gold +1",
        "session start",
        "track Ragnar gold +1",
        "session end",
        "track Ragnar gold +1",
        "note x",
    )
    refs = {marks[0]: 1, marks[1][:8].upper(): 1, "RICH": 1, "git:HEAD": 1, "session:1": 2, "session:2": 3}
    refs |= {"last": 4, "last:rag": 4, str(date.today() + timedelta(1)): 4}
    assert {ref: ragnar.json(f"sheet Ragnar --at {ref}")["tracks"]["gold"] for ref in refs} == refs
    assert ragnar.json("diff Ragnar rich session:2")["changes"] == [{"name": "gold", "from": 1, "to": 3}]


@pytest.mark.parametrize(
    ("ref", "words"),
    [
        ("ric", "riches"),
        ("rihces", "riches"),
        ("session:9", "from 1 to 1"),
        ("1999-01-01", "No event"),
        ("git:--all", "no commit"),
        ("2031-13-01", "not a date"),
    ],
)
def test_a_bad_ref_is_refused_with_the_candidates(ragnar, ref, words):
    ragnar("tag riches", "tag rice")
    assert words in ragnar.refused(f"sheet Ragnar --at {ref}")


def test_each_filter_of_the_log(ragnar):
    ragnar("new Gob --npc")
    swim, climb = (
        ragnar.id("roll Ragnar Swimming --dice 15 -m 'the FÖRD'"),
        ragnar.id("roll Ragnar Climbing --dice 3"),
    )
    ragnar("session start")
    hide = ragnar.id("roll Gob Hiding --dice 3")

    def found(filters):
        return [event["id"] for event in ragnar.json(f"log {filters}")["events"]]

    assert found("--type roll") == [swim, climb, hide]
    assert found("Ragnar --type roll") == found("--session 1 --type roll") == [swim, climb]
    assert found("--skill swim --type roll") == found("--result success") == found("--grep förd") == [swim]
    assert found(f"--since {swim} --type roll") == found("--limit 2 --type roll") == [climb, hide]
    ragnar(f"amend {climb} --skill Endurance --mod 10")
    assert found("--result success --type roll") == [swim, climb]
    assert (found("--skill Endurance --type roll"), found("--skill Climbing --type roll")) == ([climb], [])


def test_replay_uses_the_sheet_and_conditions_of_the_moment(ragnar):
    gift, sore = ragnar.id("adjust Ragnar Climbing +2 -m gift"), ragnar.id("condition Ragnar Sore --mod -1")
    roll = ragnar.id("roll Ragnar Climbing --mod 1 --dice 9")
    ragnar(f"undo {gift}", "condition Ragnar Sore --clear", "rename Ragnar Rolf")
    replay = ragnar.json(f"replay {roll}")
    assert (replay["matches"], replay["replayed"]["total"], replay["rests_on_undone"]) == (True, 14, [gift])
    assert "since been undone" in ragnar(f"replay {roll}")
    what_ifs = {
        "--mod 2": 16,
        "--clear-mods": 13,
        f"--without {gift}": 12,
        f"--without {sore}": 15,
        "--skill Running": 11,
    }
    assert {what: ragnar.json(f"replay {roll} {what}")["replayed"]["total"] for what in what_ifs} == what_ifs


def test_a_die_that_was_never_rolled_must_be_given(gru):
    gru("spend Gru Mace 3")
    roll = gru.id("roll Gru Mace --dice 2")
    assert "--dice 2,N" in gru.refused(f"replay {roll} --skill Climb")
    assert gru.json(f"replay {roll} --skill Climb --dice 2,5")["replayed"]["result"] == "fumble"
    assert "keeps its dice" in gru.refused(f"amend {roll} --dice 15")
    gru(f"amend {roll} --skill Climb --dice 15", f"amend {roll} --skill Mace", f"amend {roll} --skill Run")
    assert gru.json(f"show {roll}")["dice"] == [2, 15]


def test_each_ruling_closes_a_dispute_and_undoing_it_reopens_it(ragnar):
    roll = ragnar.id("roll Ragnar Climbing --dice 9")
    ragnar(f"dispute {roll} No")
    for ruling in (f"uphold {roll}", f"amend {roll} --mod 1", f"undo {roll}"):
        ragnar(ruling)
        assert ragnar.json("status")["disputes"] == []
        ragnar("redo" if ruling.startswith("undo") else "undo")
        assert len(ragnar.json("status")["disputes"]) == 1
    assert [one["type"] for one in ragnar.json(f"show {roll}")["later"]] == [
        "dispute",
        "uphold",
        "undo",
        "amend",
        "undo",
        "undo",
        "redo",
    ]


def test_amending_a_roll_that_a_sheet_rests_on(gru):
    gru("finish Gru --forfeit")
    first = gru.id("improve Gru Climb --dice 5")
    second, gold = gru.id("improve Gru Climb --dice 5"), gru.id("track Gru gold +1")
    assert second[:7] in gru.refused(f"amend {first} --skill Run")
    amended = gru.json(f"amend {first} --skill Run --cascade")
    assert (amended["struck"], amended["untouched"]) == ([second], [gold])
    assert (gru.skill("Gru", "Climb"), gru.skill("Gru", "Run")) == (9, 10)
    gru(f"undo {amended['id']}")
    assert (gru.skill("Gru", "Climb"), gru.skill("Gru", "Run")) == (11, 9)


def test_points_never_come_back_while_the_skill_stays(arg):
    group, skill = arg.id("spend Ragnar Athletics 6"), arg.id("spend Ragnar Swimming 7")
    assert skill[:7] in arg.refused(f"undo {group}")
    arg(f"undo {group} --cascade")
    assert (arg.json("sheet Ragnar")["pools"]["extra"], arg.skill("Ragnar", "Swimming")) == (10, 1)
    respent = arg.id("spend Ragnar Warrior 10")
    assert respent[:7] in arg.refused("redo")
    arg("redo --cascade")
    assert (arg.json("sheet Ragnar")["pools"]["extra"], arg.skill("Ragnar", "Swimming")) == (4, 10)


def test_undo_walks_back_and_stops_at_the_start(arg):
    arg("track Ragnar gold +1", "track Ragnar gold +2", "undo", "undo", "redo")
    assert arg.json("sheet Ragnar")["tracks"] == {"gold": 1}
    arg("undo", "undo")
    assert arg.json("party")["characters"] == []
    assert "cannot be undone" in arg.refused("undo")


def test_undoing_a_gift_reaches_whoever_spent_it(ragnar):
    ragnar("new Gob --npc")
    found = ragnar.id("track Ragnar gold +5")
    ragnar("give Ragnar Gob gold 5", "give Gob purse gold 3")
    assert len(ragnar.json(f"undo {found} --cascade")["struck"]) == 3
    assert ragnar.json("party")["purse"] == {}


def test_the_cure_under_a_what_if_can_be_pasted(gru):
    roll = gru.id("roll Gru Jump --gap 12 --dice 11")
    gru(gru(f"replay {roll} --skill Climb").splitlines()[-1].strip().removeprefix("rollbook "))
    assert gru.json(f"show {roll}")["success"] is True
    gru("new Gob --npc", "roll Gru Perception --vs Gob:Hide --dice 19 --their-dice 10")
    assert "would have been the same" in gru("replay last --their-dice 19")
