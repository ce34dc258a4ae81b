import pytest

# The Average columns of the source's four tables.
BASIC = {
    "Climb": 6,
    "Fist": 6,
    "First Aid": 4,
    "Hide": 2,
    "Jump": 6,
    "Kick": 4,
    "Knife": 4,
    "Local Lore": 10,
    "Perception": 6,
    "Persuasion": 6,
    "Run": 6,
    "Throw": 6,
    "Sneak": 2,
    "Swim": 4,
    "Wrestle": 6,
}
CULTURES = {
    "medieval": {
        "Craft": 4,
        "Ride Horse": 4,
        "1H Melee Weapon": 6,
        "Shield Parry": 4,
        "Short Bow": 2,
        "Survival, Woods": 4,
    },
    "contemporary": {"Drive Car": 6, "Literacy": 6, "Mechanic": 4, "Pistol": 4, "Streetwise": 4},
    "space": {"Literacy": 6, "Computer Ops": 4, "Free Fall": 4, "Stunner": 4, "Pilot Aircar": 6},
}


def pool(gm, name="Gru"):
    return gm.json(f"sheet {name}")["pools"]["skill"]


@pytest.mark.parametrize("culture", CULTURES)
def test_the_average_columns(gru, culture):
    gru(f"new Plain --culture {culture}")
    skills = {name: skill["value"] for name, skill in gru.json("sheet Plain")["skills"].items()}
    assert skills == BASIC | CULTURES[culture]
    assert (sum(BASIC.values()), sum(CULTURES[culture].values())) == (78, 24)


@pytest.mark.parametrize(
    ("spends", "skill", "value", "paid"),
    [
        (["'First Aid' 4"], "First Aid", 7, 4),
        (["Mace 3"], "Mace", 11, 3),
        (["Mace 3", "Sword 2 --like Mace"], "Sword", 9, 5),
        (["Mace 3", "Sword 6 --like Mace"], "Sword", 11, 9),
        (["Kick 5", "Stomp 6 --base Kick"], "Stomp", 8, 11),
        (["'Throw Dagger' 2 --like Throw"], "Throw Dagger", 9, 2),
        (["'Throw Dagger' 2 --like Throw"], "Throw", 8, 2),
        (["'special lore (Ducks)' 2"], "Special Lore (Ducks)", 4, 2),
        (["'Foreign Lore' 4"], "Foreign Lore", 6, 4),
        (["Literacy 3"], "Literacy", 6, 3),
        (["Stunner 1 --out-of-period", "Stunner 1"], "Stunner", 7, 2),
        (["Boating 3 --base (ST+IN)/4"], "Boating", 7, 3),
        (["Sword 6 --like Mace", "Sword -4"], "Sword", 9, 2),
    ],
)
def test_what_gru_buys(gru, spends, skill, value, paid):
    gru(*(f"spend Gru {spend}" for spend in spends))
    assert (gru.skill("Gru", skill), pool(gru)) == (value, 60 - paid)


def test_what_gru_cannot_buy(gru):
    assert "later era" in gru.refused("spend Gru 'Computer Ops' 2")
    assert "later era" in gru.refused("spend Gru Pistol 2 --like 'Short Bow'")
    assert "Pay 4 or 6" in gru.refused("spend Gru Sword 5 --like Mace")
    assert "not a cultural skill" in gru.refused("spend Gru Stomp 2 --like Kick")
    assert "has 60" in gru.refused("spend Gru Mace 61")
    assert "0 bought ranks" in gru.refused("spend Gru Mace -1")


def test_an_earlier_era_costs_two(gru):
    gru("new Zed --culture space", "spend Zed 'Ride Horse' 4")
    assert (gru.skill("Zed", "Ride Horse"), pool(gru, "Zed")) == (6, 96)


def test_substitutions(gru):
    assert "Maul Parry" in gru.refused("new A --choose '2H Melee Weapon=Maul'")
    assert "Sling" in gru.refused("new A --choose 'Short Bow=Cannon'")
    gru("new A --choose '2H Melee Weapon=Maul' --choose 'Shield Parry=Maul Parry' --choose short=sling --literate")
    skills = gru.json("sheet A")["skills"]
    assert {name: skills[name]["value"] for name in ("Maul", "Maul Parry", "Sling", "Literacy")} == {
        "Maul": 6, "Maul Parry": 4, "Sling": 2, "Literacy": 6,
    }  # fmt: skip
    assert "Short Bow" not in skills


def test_point_buy_traits_and_debt(gru):
    gru("new Ox STR=18 SIZ=12 AG=9")
    assert (pool(gru, "Ox"), gru.skill("Ox", "Hide")) == (-5, 1)
    assert "in debt" in gru.refused("finish Ox --forfeit")
    gru(
        *(f"trait Ox Flaw{number} -2" for number in range(4)), *(f"trait Ox Tic{number} --quirk" for number in range(5))
    )
    assert pool(gru, "Ox") == 8
    assert "most allowed" in gru.refused("trait Ox Brave 1")
    assert "most allowed" in gru.refused("trait Ox Hums --quirk")
    assert "3 to 18" in gru.refused("new Big ST=19")
    gru("new Lump AG=3 SZ=18")
    assert gru.skill("Lump", "Sneak") == 0


@pytest.mark.parametrize(
    ("skill", "options", "dice", "result"),
    [
        *[("Climb", "", "11", "success"), ("Climb", "", "10", "failure"), ("Climb", "", "19", "success")],
        *[
            ("Climb", "", "20,11", "critical"),
            ("Climb", "--mod 5", "20,10", "special"),
            ("Mace", "", "19,9", "critical"),
        ],
        *[("Climb", "--no-critical", "20", "special"), ("Climb", "--mod -10", "20,19", "failure")],
        *[("Climb", "--mod -10", "20,20", "success"), ("Mace", "--mod -11", "19", "failure")],
        *[("Climb", "", "2,10", "fumble"), ("Climb", "", "2,11", "failure"), ("Mace", "", "2", "failure")],
        *[("Climb", "--mod 15", "1,10", "fumble"), ("Climb", "--mod 15", "1,11", "success")],
        *[("Kick", "", "1,1", "fumble"), ("Kick", "", "1,2", "success"), ("Mace", "--while Swim", "2,13", "fumble")],
    ],
)
def test_specials_criticals_and_fumbles(gru, skill, options, dice, result):
    gru("spend Gru Mace=3 Kick=14")
    assert gru.json(f"roll Gru {skill} {options} --dice {dice}")["result"] == result


def test_taking_ten_and_twenty(gru):
    taken = gru.json("roll Gru Run --take 20")
    assert (taken["dice"], taken["total"], taken["result"], taken["paces"]) == ([], 29, "success", 5)
    assert gru.json("roll Gru Climb --take 10")["result"] == "failure"
    for line in ("Climb --take 20", "Knife --take 10", "'First Aid' --take 20", "Run --take 15"):
        assert "cannot take" in gru.refused(f"roll Gru {line}")


def test_gru_at_the_cleft(gru):
    assert gru.json("odds Gru Jump --gap 12")["needs"] == 14
    assert gru.json("odds Gru Jump --gap 9")["needs"] == 11
    assert gru.json("odds Gru Jump --gap 7 --standing")["needs"] == 13
    assert [gru.json(f"roll Gru Jump --fall 4 --dice {die}")["damage"] for die in (14, 11, 10)] == [0, 3, 4]


def test_running_and_racing(gru):
    assert [gru.json(f"roll Gru Run --dice {die}")["paces"] for die in (10, 11, 12, 13)] == [0, 1, 1, 2]
    gru("new Gob --npc --count 4 Run=9", "race Gru Gob1 Gob2 Gob3 Gob4 --dice 1,2/5/15/20,3/20,15")
    assert [one["tracks"]["lead"] for one in gru.json("party")["characters"]] == [-5, -1, 0, 1, 5]


@pytest.mark.parametrize(
    ("mine", "theirs", "winner"), [(13, 3, "Gru"), (14, 15, "Gob"), (14, 16, "Gru"), (15, 16, "Gob")]
)
def test_the_watcher_needs_a_success_and_a_higher_total(gru, mine, theirs, winner):
    gru("new Gob --npc")
    assert gru.json(f"roll Gob Perception --vs Gru:Hide --dice {mine} --their-dice {theirs}")["winner"] == winner


def test_characteristics_idea_and_armour_in_water(gru):
    gru("new Door --npc SZ=13")
    assert gru.json("odds Gru STR --vs Door:SZ")["needs"] == gru.json("odds Gru ST --vs 13")["needs"] == 3
    assert gru.json("roll Gru Idea --dice 13")["total"] == 20
    assert gru.json("roll Gru Swimming --armour 3 --dice 10")["total"] == 13
    assert "goes with Swim" in gru.refused("roll Gru Climb --armour 3")


def test_damage_through_armour_and_its_states(gru):
    def after(line):
        gru(line)
        sheet = gru.json("sheet Gru")
        return sheet["tracks"]["SP"], sheet["tracks"]["HP"], sheet["health"]

    gru("track Gru armour=4")
    assert after("damage Gru 11") == (16, 9, None)
    assert after("damage Gru 3") == (16, 9, None)
    assert after("damage Gru 16 --armor 0") == (0, 1, "unconscious")
    assert after("damage Gru d6 --armour 0 --dice 2") == (-2, 0, "dying")
    assert after("damage Gru 22 --armour 0") == (-24, -11, "dead")
    assert after("track Gru HP +99") == (-24, 11, "unconscious")


def test_a_kick_does_the_damage_modifier_and_two(gru):
    gru("new Gob --npc HP=7")
    assert "adjust" in gru.refused("damage Gob Gru:Kick")
    gru("adjust Gru 'Damage Modifier' +3 -m chart")
    assert gru.json("damage Gob Gru:Kick")["losses"] == {"Gob": {"SP": 5, "HP": 3}}


def test_marks_checks_and_training(gru):
    gru("finish Gru --forfeit")
    assert gru.json("improve Gru Climb --dice 11")["gain"] == 0
    gru("mark Gru Climb", "improve Gru Climb --dice 12", "mark Gru Climb")
    assert gru.json("improve Gru Climb --dice 11")["gain"] == 1
    assert gru.json("sheet Gru")["skills"]["Climb"] == {"value": 10, "marked": False}
    gru("new Olga --npc Climb=15")
    assert "for 10 days" in gru("train Gru Climb --teacher Olga")
    assert "takes 17" in gru.refused("train Gru Climb --teacher Olga")
