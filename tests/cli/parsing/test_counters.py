"""Counters, conditions, points and awards, as they are typed."""

import pytest

from tests.support.table import RAGNAR, exchange


def tracks(person, name="Ragnar"):
    return person.json(f"sheet {name}")["tracks"]


def test_several_counters_change_in_one_event_which_one_undo_takes_back(table):
    before = tracks(table)
    said = {
        "HP -2 MP -1": {"HP": 8, "MP": 4},
        "HP-2, mp - 1": {"HP": 8, "MP": 4},
        "HP,MP -3 gold = 7": {"HP": 7, "MP": 2, "gold": 7},
        "HP -= 2 and MP-=1": {"HP": 8, "MP": 4},
        "'rope, 50ft' +1 'sword +1' +1": {"rope, 50ft": 1, "sword +1": 1},
        "healing -1d6 HP=3d6 --dice 5,6,6,6": {"healing potion": 0},
        "+10 gold": {"gold": 10},
        "healing potion -1 level 1 slots=2/4": {"healing potion": 1, "level 1 slots": 2},
        "'+1 arrows' +5 'full plate' +1": {"+1 arrows": 5, "full plate": 1},
        "HP -1d6 MP -d4 gold=3d6*10 --dice 4,1,1,2,3": {"HP": 6, "MP": 4, "gold": 60},
        "HP '-(1d6+2)' --dice 4": {"HP": 4},
        "HP '-(1d4-3)' MP -1 --dice 1": {"MP": 4},
    }
    for words, changed in said.items():
        table(f"track Ragnar {words}")
        assert tracks(table) == before | changed, words
        table("undo")
        assert tracks(table) == before
    assert len(table.json("log --type track")["events"]) == len(said) + 1


def test_a_change_that_is_unclear_or_cannot_be_paid_changes_nothing(table):
    said = {
        "HP 5 MP 3": "HP=5",
        "HP -2 fell": "--note",
        "HP -1 hp -1": "twice",
        "HP -1d6+2": "-(1d6+2)",
        "HP -2 healing -3": "Take at most 2",
        "potion -1": "Did you mean healing potion",
        "HP -1 Gob1 HP +3": "another character",
        "max HP +5": "about HP",
        "HP set 8": "or HP=8",
        "HP 8/10": "HP=8/10",
        "HP=+5": "HP +5",
        "HP=2d6/12": "divide",
        "HP -1/1d6": "divide",
        "Climbing +1": "adjust",
        "XP +100": "award",
        "+5 gold -m found in chest": "quotes",
        "HP -2 --dice 3": "No dice",
    }
    for words, cure in said.items():
        message = table.refused(f"track Ragnar {words}")
        assert cure in message and "=-" not in message, words


def test_dice_for_a_counter_are_a_roll_that_can_be_amended(table):
    id = table.id("track Gob1-2 HP -1d6 --dice 4")
    assert table.json("why Gob2 HP")["steps"][-1]["change"] == -4
    table(f"amend {id} --mod -1")
    assert [tracks(table, name)["HP"] for name in ("Gob1", "Gob2", "Gob3")] == [3, 3, 6]
    assert table.everything() == table.reader().everything()


def test_a_merge_applies_several_counters_to_each_character_whole_or_not_at_all(table):
    table("track Gob1-2 gold=5")
    other = table.reader("other")
    other("track Gob1 gold -5")
    table("note first", "track Gob1-2 HP -1 gold -1")
    exchange(table, other)
    assert (tracks(table, "Gob1"), tracks(table, "Gob2")) == ({"HP": 6, "gold": 0}, {"HP": 5, "gold": 4})


def test_a_number_beside_a_condition_is_its_modifier(table):
    for words in ("Blind -2", "'Blind -2'", "-2 Blind", "'Blind (-2)'", "Blind=-2", "Blind \N{MINUS SIGN}2"):
        assert table.json(f"condition Ragnar {words}")["text"] == "Ragnar: Blind (-2 to every check)"
    for words in ("Exhaustion 2", "Blind -2 Climbing", "Blessed +1d4", "Blind -2 --mod -1", "COVID-19"):
        table.refused(f"condition Ragnar {words}")
    for words in ("Blind off", "remove Blind", "Gob1 Prone", "and Gob1 Prone", "Limping Climbing -2", "Blind--clear"):
        table.refused(f"condition Ragnar {words}")
    assert table.json("condition Ragnar 'Half Blind' --dry-run")["text"] == "Ragnar: Half Blind"
    assert table.json("condition Ragnar Exhaustion 2 --mod 0")["text"] == "Ragnar: Exhaustion 2"
    table("condition Ragnar Épée\N{RIGHT SINGLE QUOTATION MARK}s -1", 'condition Ragnar "epee\'s" -3')
    assert table.json("roll climb --dice 9")["total"] == 5


def test_words_that_end_a_condition_do_not_name_a_new_one(table):
    for words in ("Prone off", "Prone OFF", "Prone on", "remove Prone", "no longer Prone"):
        assert "could be about Prone," in table.refused(f"condition Ragnar {words}")
    table("condition Ragnar Off Balance", "condition Ragnar 'Cut off'", "condition Ragnar Spurred on +1")


def test_a_gift_may_be_said_in_any_usual_order(table):
    table("track Ragnar gold +9", "give Ragnar 2 gold to Old Tam", "give Ragnar to Gob1 gold 3", "give me purse 1 gold")
    assert [tracks(table, name)["gold"] for name in ("Ragnar", "Tam", "Gob1")] == [3, 2, 3]
    assert "only one character" in table.refused("give Gob1 5 gold")


def test_several_skills_are_awarded_in_one_event(table):
    shown = table("session start", "award Ragnar Climbing=4 Hiding 6")
    assert "Athletics: 4/" in shown and "Stealth: 6/" in shown
    rows = table.json("query 'select skill, amount from awards order by skill'")["rows"]
    assert rows == [{"skill": "Climbing", "amount": 4}, {"skill": "Hiding", "amount": 6}]
    assert "Hiding already has 6" in table.refused("award Ragnar Running=1 Hiding=5")
    assert "twice" in table.refused("award Ragnar Run=1 Running=2")
    assert "one skill" in table.refused("award Ragnar Running=1 Jumping=1 --frequency 1")


@pytest.mark.parametrize(
    ("system", "new", "points", "message"),
    [
        ("fangs", "new Saul --pool 20", "Climb=7 Short=8 Sneak=4 Run=5", "24 points, and the Skill Pool has 20"),
        ("arg", RAGNAR.replace("Ragnar", "Saul"), "Athletics 6 Climbing 1 Stealth 3 Social 4", "13 extra points"),
        ("arg", RAGNAR.replace("Ragnar", "Saul"), "Climbing=2 Hiding=1 Swimming=2 Running=1", "5 points from Ath"),
        ("percentile", "new Saul", "Spot=60 Brawl=50 Firearms=200 Body=1", "311 points"),
    ],
)
def test_a_refused_spend_gives_the_whole_price(gm, system, new, points, message):
    gm(f"init --system {system} --me Morgan", new)
    assert message in gm.refused(f"spend Saul {points}").replace("\n", " ")


def test_each_npc_rolls_their_own_values(table):
    assert "[real dice]" in table("new Orc --npc --count 2 HP=2d6+2 PHY=d4 --dice 3,4,1/6,6,2")
    sheets = table.json("sheet 'Orc*'")["characters"]
    assert [(one["maxima"]["HP"], one["attributes"]["PHY"]) for one in sheets] == [(9, 1), (14, 2)]
    assert "d6" in table("stats Orc2") and "--count" in table.refused("new Elf --npc count=3")
    assert "[" not in table("new Elf --npc HP=2d6 --dry-run")
    made = table.lines()[-1]["facts"]
    made["throws"][1]["HP"]["total"] += 1
    forged = table.forge("new", made | {"names": ["A", "B"]})
    assert table.json(f"show {forged}")["status"] == "fault"


def test_hints_fit_the_character(table):
    assert "Magery, Renegade or Warrior" in table.refused(RAGNAR.replace("Rag", "B").replace("warrior", "ranger"))
    for line in ("roll Ragnar flying", "condition Ragnar Sore --skill flying", "adjust Ragnar flying +1"):
        message = table.refused(line)
        assert "Brawling" in message and "Burgle" not in message and " more" not in message


def test_a_traits_name_may_start_with_a_number(gru):
    assert "'9 lives' (+2)" in gru("trait Gru 1 eye --quirk", "trait Gru 9 lives 2")
    assert [trait["text"] for trait in gru.json("sheet Gru")["traits"]] == ["1 eye", "9 lives"]
