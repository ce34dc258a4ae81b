"""Replaying a roll, and ruling on it."""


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


def test_the_cure_under_a_what_if_can_be_pasted(gru):
    roll = gru.id("roll Gru Jump --gap 12 --dice 11")
    gru(gru(f"replay {roll} --skill Climb").splitlines()[-1].strip().removeprefix("rollbook "))
    assert gru.json(f"show {roll}")["success"] is True
    gru("new Gob --npc", "roll Gru Perception --vs Gob:Hide --dice 19 --their-dice 10")
    assert "would have been the same" in gru("replay last --their-dice 19")
