"""Items, giving, healing, and values that are set after creation."""

import pytest


@pytest.fixture
def table(ragnar):
    ragnar("new Ann --npc HP=8", "new Bo --npc HP=8", "item Ragnar arrows --count 5")
    return ragnar


def counts(person, name):
    return {item: fields["count"] for item, fields in person.json(f"sheet {name}")["items"].items()}


@pytest.mark.parametrize(
    ("line", "left"),
    [
        ("item Ragnar arrows", 6),
        ("item Ragnar arrow", 6),
        ("item Ragnar arr -2", 3),
        ("item Ragnar ARROWS --count +2", 7),
        ("item Ragnar arrows --count =2", 2),
        ("item Ragnar arrows --drop --count 1", 4),
        ("item Ragnar arrows --drop", None),
        ("track Ragnar arrows -5", None),
        ("give Ragnar Ann arrows", 4),
        ("give Ragnar all arrows to Ann", None),
    ],
)
def test_ways_to_change_a_count(table, line, left):
    table(line)
    assert counts(table, "Ragnar").get("arrows") == left


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("item Ragnar arrows -6", "has 5 arrows, not 6"),
        ("item Ragnar arrows --count 2", "--count +2 for more"),
        ("item Ragnar sword +1", "could be a count"),
        ("item Ragnar 20 bolts", "--count 20"),
        ("item Ragnar sword 1d8", "--damage 1d8"),
        ("item Ragnar Ann rope", "another character"),
        ("item Ragnar sword --damage 1d8+LUCK", "LUCK"),
        ("item Ragnar shield --sp 8", "belongs to FANGS"),
        ("item Ann HP", "is a counter"),
        ("item Ragnar everything", "already means something"),
        ("give Ragnar Ann arrows 6", "has 5 arrows"),
        ("give Ann Bo everything", "no item or stock"),
        ("heal Ragnar 2", "no maximum HP"),
        ("heal Ann -2", "rollbook damage"),
        ("adjust Ragnar Climbing=+1 -m x", "change or a new value"),
        ("adjust Ragnar Climbng=4 -m x", "Did you mean Climbing"),
        ("adjust Ragnar armour=2 -m x", "rollbook track Ragnar armour=2"),
        ("adjust Ann HP=4 -m x", "rollbook track Ann HP=4"),
        ("condition Ann Dazed --rounds 1", "only in a fight"),
    ],
)
def test_bad_input_says_why_and_writes_nothing(table, line, reason):
    assert reason in table.refused(line)


def test_a_note_belongs_to_the_item_unless_it_explains_a_count(table):
    table("item Ragnar potion --count 2 -m 'Smells of tar'", "item Ragnar potion -1 -m Drunk")
    assert "potion  Smells of tar" in table("sheet Ragnar")


def test_a_split_is_even_and_the_remainder_stays(table):
    table("track purse gold +11", "give purse Ann,Bo gold all", "give Ragnar Ann,Bo arrows all")
    assert [table.json(f"sheet {name}")["tracks"]["gold"] for name in ("purse", "Ann", "Bo")] == [1, 5, 5]
    assert [counts(table, name)["arrows"] for name in ("Ragnar", "Ann", "Bo")] == [1, 2, 2]


def test_loot_keeps_unlike_items_apart_and_puts_on_no_armour(table):
    table("item Ann Axe --damage 1d6", "item Bo Axe --damage 1d10", "item Ann mail --armour 3", "track Bo armour=2")
    table("give Ann,Bo Ragnar everything", "track Ragnar HP=9/9")
    sheet = table.json("sheet Ragnar")
    assert [sheet["items"][name]["damage"] for name in ("Axe", "Axe (2)")] == ["1d6", "1d10"]
    assert table.json("damage Ragnar 4")["losses"] == {"Ragnar": {"HP": 4}}
    table("item Ragnar mail --wear")
    assert table.json("damage Ragnar 4")["losses"] == {"Ragnar": {"HP": 1}}


def test_healing_stops_at_the_maximum(table):
    table("damage Ann,Bo 5", "heal Ann 1d8+1 --dice 2", "heal Bo 20")
    assert [table.json(f"sheet {name}")["tracks"]["HP"] for name in ("Ann", "Bo")] == [6, 8]


def test_a_counter_can_be_dropped(table):
    table("track Ragnar torches +1", "track Ragnar torches -1", "track Ragnar torches --drop")
    assert table.json("sheet Ragnar")["tracks"] == {}


def test_items_go_to_paper_and_back(table):
    table("item Ragnar bow --skill Aimed --damage 1d6 --uses arrows -m Old", "sheet Ragnar --toml -o r.toml")
    table("new Twin --from r.toml")
    assert table.json("sheet Twin")["items"] == table.json("sheet Ragnar")["items"]


def test_a_counters_name_is_not_taken_for_the_start_of_an_attributes(arg):
    arg("new Wisp --npc SP=4")
    shown = arg("sheet Wisp")
    assert "SP 4/4" in shown and "SPI" not in shown


def test_an_npcs_sheet_shows_what_was_given(gru):
    gru("new Orc --npc ST=14 Axe=8", "adjust Orc Hide +2 -m Cloak")
    shown = gru("sheet Orc")
    assert all(part in shown for part in ("ST 14", "Axe 8", "Hide", "HP")) and "Swim" not in shown
    assert "Swim" in gru("sheet Orc --all") and "Swim" in gru.json("sheet Orc")["skills"]


@pytest.mark.parametrize(
    ("system", "name"),
    [("arg", "Climbing"), ("arg", "Sailing"), ("fangs", "Climb"), ("fangs", "Dodge"), ("d20", "Lore")],
)
def test_any_value_can_be_set_and_why_shows_it(gm, system, name):
    gm(f"init --system {system}", "new Ann --npc")
    setting = gm.id(f"adjust Ann {name}=7 -m Learned")
    why = gm.json(f"why Ann {name}")
    assert (why["value"], why["steps"][-1]["id"], gm.json(f"roll Ann {name}")["value"]) == (7, setting, 7)


def test_an_attribute_may_be_set_by_its_long_name(ragnar):
    ragnar("adjust Ragnar physicality=7 -m Grown")
    assert ragnar.json("sheet Ragnar")["attributes"]["PHY"] == 7


def test_a_plain_value_can_be_set_to_dice(gm):
    gm("init --system plain", "new Ann DEX=2")
    setting = gm.id("adjust Ann Bow=d8+DEX -m Learned")
    assert gm.json("roll Ann Bow --dice 5")["total"] == 7
    assert gm.json("why Ann Bow")["steps"][-1]["id"] == setting


def test_initiative_is_listed_highest_first(gm):
    gm("init --system plain", "new Ann Initiative=1", "new Bo Initiative=2")
    rolls = gm.json("roll party Initiative --dice 3/15")["rolls"]
    assert [one["character"] for one in rolls] == ["Bo", "Ann"]


@pytest.mark.parametrize(
    ("words", "given"),
    [
        ("Ann Sword +1", {"Sword +1": 1}),
        ("Ann Sword +1 2", {"Sword +1": 2}),
        ("2 Sword +1 to Ann", {"Sword +1": 2}),
        ("Ann Sword 1", {"Sword": 1}),
        ("Ann cure all", {"cure all": 1}),
        ("Ann cure all all", {"cure all": 3}),
    ],
)
def test_giving_takes_an_items_whole_name_before_an_amount(table, words, given):
    table(*(f"item Ragnar '{name}' --count 3" for name in ("Sword", "Sword +1", "cure all")))
    table(f"give Ragnar {words}")
    assert counts(table, "Ann") == given


def test_a_label_on_damage_may_have_a_colon(table):
    assert table.json("damage Ann 2 '[trap: fire]'")["note"] == "trap: fire"
    assert table.json("sheet Ann")["tracks"]["HP"] == 6
