"""Each of FANGS's commands and options reaches its rule. The rules themselves are tested under tests/ledger."""

import pytest


def test_creation(gru):
    gru("new Zed --culture space --pool 7")
    assert (gru.skill("Zed", "Stunner"), gru.json("sheet Zed")["pools"]) == (4, {"skill": 7})
    gru("new Ulf --choose '2H Melee Weapon=Maul' --choose 'Shield Parry=Maul Parry' --literate")
    assert [gru.skill("Ulf", skill) for skill in ("Maul", "Maul Parry", "Literacy")] == [6, 4, 6]


def test_spending_and_traits(gru):
    gru("spend Gru Mace=3 Kick=5", "spend Gru Sword 6 --like Mace", "spend Gru Boating 3 --base (ST+IN)/4")
    gru("spend Gru Stunner 1 --out-of-period", "trait Gru Lame -10", "trait Gru Hums --quirk")
    assert [gru.skill("Gru", skill) for skill in ("Mace", "Sword", "Boating", "Stunner")] == [11, 11, 7, 6]
    assert gru.json("why Gru Sword")["value"] == 11
    assert "is finished, forfeiting 53 unspent" in gru("finish Gru --forfeit")


@pytest.mark.parametrize(
    ("roll", "expected"),
    [
        ("Climb --no-critical --dice 20", {"result": "special"}),
        ("Climb --mod 5 --dice 20,10", {"total": 34, "result": "special"}),
        ("Run --take 20", {"dice": [], "total": 29, "paces": 5}),
        ("Jump --fall 4 --dice 11", {"damage": 3}),
        ("Mace --while Swim --dice 10", {"value": 6}),
        ("Swimming --armour 3 --dice 10", {"total": 13}),
        ("Swim --armor 2 --dice 10", {"total": 14}),
        ("Hide --vs Gob:Perception --dice 17 --their-dice 14", {"winner": "Gru"}),
    ],
)
def test_checks(gru, roll, expected):
    gru("new Gob --npc")
    check = gru.json(f"roll Gru {roll}")
    assert {key: check[key] for key in expected} == expected


def test_odds(gru):
    gru("new Door --npc SZ=13")
    checks = {
        "Jump --gap 12": 14,
        "Jump --gap 9": 11,
        "Jump --gap 7 --standing": 13,
        "STR --vs Door:SZ": 3,
        "ST --vs 13": 3,
    }
    assert {check: gru.json(f"odds Gru {check}")["needs"] for check in checks} == checks


def test_a_race(gru):
    gru("new Gob --npc --count 4 Run=9", "race Gru Gob1 Gob2 Gob3 Gob4 --dice 1,2/5/15/20,3/20,15")
    gru("race Gru:Swim --no-critical --dice 20")
    assert [runner["tracks"]["lead"] for runner in gru.json("party")["characters"]] == [-4, -1, 0, 1, 5]


def test_damage(gru):
    assert gru.json("damage Gru 11 --armour 4")["losses"] == {"Gru": {"SP": 7, "HP": 2}}
    gru("track Gru armour=4", "damage Gru 3d6 --armor 0 --dice 6,6,4")
    sheet = gru.json("sheet Gru")
    assert (sheet["tracks"]["SP"], sheet["tracks"]["HP"], sheet["health"]) == (0, 1, "unconscious")
    gru("new Gob --npc HP=7", "adjust Gru 'Damage Modifier' +3 -m chart")
    assert gru.json("damage Gob Gru:Kick")["losses"] == {"Gob": {"SP": 5, "HP": 3}}
    assert gru.json("sheet Gob")["health"] is None


def test_marks_and_experience_checks(gru):
    gru("finish Gru --forfeit", "roll Gru Climb --dice 20,3")
    assert "mark Gru Climb" in gru("award --suggest --script")
    gru("mark Gru Climb")
    assert gru.json("improve Gru Climb --dice 11")["gain"] == 1
    assert gru.json("sheet Gru")["skills"]["Climb"] == {"value": 10, "marked": False}


def test_a_teacher_is_found_by_name_or_else_described(gru):
    gru("finish Gru --forfeit", "new Olga --npc Climb=15")
    assert "under Olga (15) for 9 days" in gru("train Gru Climb --teacher olg")
    assert "under Olga (15) for 10 days" in gru("train Gru Climb --teacher Olga")
    assert "takes 17" in gru.refused("train Gru Climb --teacher Olga")
    assert "under Sven (17) for 11 days" in gru("train Gru Climb --teacher Sven --teacher-skill 17")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("new Ulf --choose '2H Melee Weapon=Maul'", 'Add --choose "Shield Parry=Maul Parry".'),
        ("new Ulf Climb=9", "Skills are bought with `spend`."),
        ("spend Gru Stunner 2", "A GM can allow it with --out-of-period."),
        ("spend Gru Stomp 2 --like Kick", "A GM can allow --base Kick."),
        ("roll Gru Climb --armour 3", "--armour goes with Swim, not Climb."),
        ("roll Gru ST --vs hard", "--vs must be a whole number, not 'hard'."),
        ("damage Gru Gru:Kick", "rollbook adjust Gru 'Damage Modifier' +2 --note REASON"),
        ("train Gru Climb --teacher Sven", "Give their Climb: --teacher-skill N"),
    ],
)
def test_a_refusal_is_worded_as_it_would_be_typed(gru, line, words):
    assert words in gru.refused(line)
