"""The rules of `5e`, `d100` and `forged`, row by row, and their odds against icepool's."""

from fractions import Fraction

import icepool
import pytest
from icepool import d6, d10, d20, d100


def counters(person, name):
    return person.json(f"sheet {name}")["tracks"]


def value(person, name, label):
    return person.json(f"why {name} '{label}'")["value"]


def assert_odds(person, line, die):
    """`die` is icepool's, with the names of results as its outcomes."""
    expected = {result: float(die.probability(result)) for result in die if die.quantity(result)}
    assert person.json(f"odds {line}")["results"] == pytest.approx(expected)


@pytest.fixture
def fifth(gm):
    gm("init --system 5e", "new Orc --npc AC=13 HP=15 Axe=5 --weapon Axe=1d12+3")
    gm("new Ann Level=3 STR=16 INT=9 CON=14 hit_die=10 HP=28 caster=Level --weapon Sword:Melee=1d8+STR")
    return gm


class TestFifthEdition:
    def test_modifiers(self, fifth):
        assert [fifth.json(f"roll Ann {score}")["value"] for score in ("INT", "STR", "strength")] == [-1, 3, 3]

    @pytest.mark.parametrize(("level", "bonus"), [(1, 2), (4, 2), (5, 3), (9, 4), (13, 5), (17, 6), (20, 6)])
    def test_skills_and_saves_take_none_one_or_two_of_proficiency(self, fifth, level, bonus):
        fifth("new Bo DEX=16 Stealth=7 DEX_save=proficient Acrobatics=6", f"adjust Bo Level={level} -m Milestone")
        skills = {name: skill["value"] for name, skill in fifth.json("sheet Bo")["skills"].items()}
        wanted = {"Sleight of Hand": 3, "DEX save": 3 + bonus, "Stealth": 3 + 2 * bonus, "Acrobatics": 4 + bonus}
        assert wanted.items() <= skills.items()

    def test_an_npcs_values_are_as_typed(self, fifth):
        fifth("new Imp --npc DEX=17 Stealth=5 AC=11", "adjust Imp Level=9 -m Grown")
        assert (value(fifth, "Imp", "Stealth"), value(fifth, "Imp", "AC")) == (5, 11)

    def test_ac_and_dc_are_not_rolled_and_a_tie_hits(self, fifth):
        assert [fifth.json(f"attack Ann Orc --dice {face} --damage-dice 1")["hit"] for face in (7, 8)] == [False, True]
        save = fifth.json("roll Orc WIS save --vs 'Ann:spell DC' --dice 10")
        assert (save["target"], save["success"]) == (10, True)

    def test_a_natural_20_and_1_matter_only_on_an_attack(self, fifth):
        assert fifth.json("attack Ann Orc -20 --dice 20 --damage-dice 4,5")["damage"] == 12
        assert fifth.json("attack Ann Orc +20 --dice 1")["hit"] is False
        assert fifth.json("roll Ann Athletics vs 30 --dice 20")["success"] is False
        assert fifth.json("roll Ann STR save vs 2 --dice 1")["success"] is True

    def test_a_bonus_that_is_typed_as_dice_still_has_its_natural_20(self, fifth):
        fifth("adjust Ann Club=d20+4 -m Found", "item Ann Club --damage 1d4")
        assert fifth.json("attack Ann Orc Club --with advantage --dice 3,20 --damage-dice 1,2")["damage"] == 3

    def test_any_advantage_and_disadvantage_cancel(self, fifth):
        assert fifth.json("roll Ann Stealth --with advantage --dice 3,17")["total"] == 17
        fifth("condition Ann poisoned", "condition Ann Frightened")
        assert fifth.json("roll Ann Stealth --dice 3,17")["total"] == 3
        assert fifth.json("roll Ann Stealth --with advantage --dice 9")["total"] == 9
        assert fifth.json("roll Ann DEX save --dice 9")["total"] == 9
        fifth("condition Orc Stunned")
        assert fifth.json("attack Ann Orc --dice 2")["total"] == 7

    def test_bless_falls_on_attacks_and_saves_alone(self, fifth):
        fifth("condition Ann Bless", "adjust Ann Shatter=3d8 -m Learned", "condition Ann Weary -2")
        attack = fifth.json("attack Ann Orc --dice 10,4 --damage-dice 2")
        assert (attack["total"], attack["damage"]) == (17, 5)
        assert fifth.json("roll Ann WIS save --dice 10,3")["total"] == 11
        assert fifth.json("roll Ann Stealth --dice 10")["total"] == 8
        assert fifth.json("roll Ann Shatter --dice 1,2,3")["total"] == 6

    def test_temporary_hp_go_first_and_do_not_stack(self, fifth):
        fifth("track Ann temp HP +5", "track Ann temp HP +3", "damage Ann 7")
        assert {"HP": 26, "temp HP": 0}.items() <= counters(fifth, "Ann").items()

    def test_hp_stops_at_0_and_resistance_halves_rounding_down(self, fifth):
        fifth("damage Orc 40", "heal Orc 9", "condition Orc Resistant", "damage Orc 7")
        assert counters(fifth, "Orc")["HP"] == 6
        assert fifth.json("attack Orc Ann --with resistant --dice 15 --damage-dice 2")["lost"] == {"HP": 2}

    def test_slots_hit_dice_and_arrows_cannot_go_below_0(self, fifth):
        fifth("item Ann arrows --count 2")
        for line in ("track Ann slot2 -3", "track Ann slot3 -1", "do Ann short rest 4", "track Ann arrows -3"):
            assert "Ann has" in fifth.refused(line)

    @pytest.mark.parametrize(("level", "regained"), [(1, 1), (3, 1), (5, 2)])
    def test_rests(self, fifth, level, regained):
        fifth(f"adjust Ann Level={level} -m Milestone", "track Ann HP=1", "do Ann short rest --dice 6")
        assert counters(fifth, "Ann")["HP"] == 9
        fifth("track Ann hit_dice=0 slot1=0", "do Ann long rest")
        sheet = fifth.json("sheet Ann")
        assert sheet["tracks"]["hit dice"] == regained
        assert all(sheet["tracks"][name] == sheet["maxima"][name] for name in ("HP", "slot1"))

    @pytest.mark.parametrize(
        ("faces", "health", "hp"),
        [((10, 9, 10, 10), "stable", 0), ((9, 1), "dead", 0), ((1, 20), None, 1), ((1, 19, 19), "down", 0)],
    )
    def test_death_saves(self, fifth, faces, health, hp):
        assert "cannot do" in fifth.refused("do Ann death save")
        fifth("damage Ann 99", *(f"do Ann death save --dice {face}" for face in faces))
        sheet = fifth.json("sheet Ann")
        assert (sheet["health"], sheet["tracks"]["HP"]) == (health, hp)
        assert (fifth.attempt("do Ann death save --dice 10").code == 0) == (health == "down")
        fifth("heal Ann 1")
        assert counters(fifth, "Ann")["death failures"] == (3 if health == "dead" else 0)

    def test_levels_come_with_xp_and_keep_the_history(self, fifth):
        fifth("new Bo")
        for xp in (300, 600, 1800, 3800):
            fifth(f"award Bo {xp - 1}")
            assert "1 XP short" in fifth("progress Bo") and "cannot do" in fifth.refused("do Bo level up")
            fifth("award Bo 1", "do Bo level up")
        assert [step["value"] for step in fifth.json("why Bo max HP")["steps"]] == [8, 13, 18, 23, 28]

    def test_initiative_is_a_d20_and_the_dex_modifier(self, fifth):
        fifth("new Bo DEX=18")
        assert [one["initiative"] for one in fifth.json("fight start Bo Ann --dice 10/13")["fight"]["fighters"]] == [
            14,
            13,
        ]

    def test_odds(self, fifth):
        fifth("condition Ann Bless")

        def result(natural, bless):
            if natural in (1, 20):
                return "critical" if natural == 20 else "natural 1"
            return "success" if natural + bless + 5 >= 18 else "failure"

        die = icepool.map(result, d20.highest(2), icepool.d4)
        assert_odds(fifth, "Ann Melee vs 18 --with advantage", die)

    def test_a_sheet_goes_to_paper_and_back(self, fifth):
        fifth(
            "adjust Ann Stealth=expert -m Feat", "damage Ann 3", "sheet Ann --toml -o a.toml", "new Twin --from a.toml"
        )
        fifth("adjust Ann,Twin Level=5 -m Milestone")
        ann, twin = fifth.json("sheet Ann,Twin")["characters"]
        assert all(ann[part] == twin[part] for part in ("skills", "attributes", "maxima", "items"))


@pytest.fixture
def horror(gm):
    gm("init --system d100", "new Ada POW=65 Spot=61 Dodge=45 Luck=40", "new Bo --npc Spot=70")
    return gm


def percentile_result(roll, skill, target):
    if roll == 1:
        return "critical"
    if roll == 100 or (roll >= 96 and target < 50):
        return "fumble"
    if roll > target:
        return "failure"
    return "extreme success" if roll <= skill // 5 else "hard success" if roll <= skill // 2 else "success"


class TestPercentile:
    def test_results(self, horror):
        results = {face: horror.json(f"roll Ada Spot --dice {face}")["result"] for face in (1, 12, 13, 30, 31, 99, 100)}
        assert list(results.values()) == [
            *("critical", "extreme success", "hard success", "hard success", "success", "failure", "fumble")
        ]
        assert [horror.json(f"roll Ada Dodge --dice {face}")["result"] for face in (95, 96)] == ["failure", "fumble"]

    def test_hard_and_extreme_set_the_target(self, horror):
        assert [horror.json(f"roll Ada Spot vs {level}")["target"] for level in ("hard", "extreme")] == [30, 12]
        assert horror.json("roll Ada Spot vs hard --dice 96")["result"] == "fumble"

    @pytest.mark.parametrize(
        ("mode", "faces", "total"),
        [
            ("bonus", "64,2", 24),
            ("penalty", "64,2", 64),
            ("bonus", "70,0", 70),
            ("penalty", "70,0", 100),
            ("bonus", "74,0", 4),
        ],
    )
    def test_another_tens_die(self, horror, mode, faces, total):
        assert horror.json(f"roll Ada Spot --with {mode} --dice {faces}")["total"] == total

    def test_san_and_luck_are_rolled_at_their_present_value(self, horror):
        horror("track Ada SAN -7 Luck -10")
        assert [horror.json(f"roll Ada {name}")["target"] for name in ("Sanity", "Luck")] == [58, 30]

    @pytest.mark.parametrize(
        ("mine", "theirs", "winner"), [(30, 36, "Ada"), (5, 14, "Bo"), (61, 71, "Ada"), (62, 71, "Bo")]
    )
    def test_the_better_result_wins_and_then_the_higher_skill(self, horror, mine, theirs, winner):
        assert horror.json(f"roll Ada Spot vs Bo:Spot --dice {mine} --their-dice {theirs}")["winner"] == winner

    @pytest.mark.parametrize(("skill", "faces", "gain"), [(61, "61", 0), (61, "62,7", 7), (98, "96,3", 3)])
    def test_improvement(self, horror, skill, faces, gain):
        horror(f"adjust Ada Spot={skill} -m Set", "roll Ada Spot --dice 99", "roll Ada Spot --hidden --dice 5")
        assert "not marked" in horror.refused("improve Ada Spot")
        horror("roll Ada Spot --dice 5", f"improve Ada Spot --dice {faces}")
        assert horror.skill("Ada", "Spot") == skill + gain
        assert "not marked" in horror.refused("improve Ada Spot")

    def test_an_amendment_moves_the_mark(self, horror):
        horror("roll Ada Spot --dice 65", "amend +5 lamp")
        assert horror.json("sheet Ada")["marked"] == ["Spot"]

    def test_odds(self, horror):
        assert_odds(horror, "Ada Spot vs hard", d100.map(lambda roll: percentile_result(roll, 61, 30)))

        def worse(units, first, second):
            return max((tens - 1) * 10 + units - 1 or 100 for tens in (first, second))

        rolls = icepool.map(worse, d10, d10, d10)
        assert_odds(horror, "Ada Spot --with penalty", rolls.map(lambda roll: percentile_result(roll, 61, 61)))


@pytest.fixture
def score(gm):
    gm("init --system forged", "new Vex Prowl=2 Finesse=1")
    return gm


class TestForged:
    @pytest.mark.parametrize(
        ("words", "result"),
        [
            ("Prowl --dice 3,1", "failure"),
            ("Prowl --dice 1,4", "partial success"),
            ("Prowl --dice 6,5", "success"),
            ("Prowl --dice 6,6", "critical"),
            ("Sway --dice 6,6", "success"),
            ("Sway --dice 6,2", "failure"),
            ("Prowl -3 --dice 6,6", "success"),
            ("Sway +1 --dice 5", "partial success"),
            ("Prowl +1 --dice 6,2,6", "critical"),
        ],
    )
    def test_an_action(self, score, words, result):
        assert score.json(f"roll Vex {words}")["result"] == result

    def test_a_push_is_one_die_for_2_stress(self, score):
        assert score.json("do Vex push Prowl --dice 1,2,5")["result"] == "partial success"
        assert counters(score, "Vex")["stress"] == 2
        score("track Vex stress=9")
        assert "stress is full" in score.refused("do Vex push Prowl")

    @pytest.mark.parametrize(
        ("words", "stress"), [("Prowess --dice 2,4", 5), ("Prowess --dice 6,6", 2), ("Insight --dice 6,6", 3)]
    )
    def test_resistance(self, score, words, stress):
        score("track Vex stress=3", f"do Vex resist {words}")
        assert counters(score, "Vex")["stress"] == stress

    def test_an_amended_resistance_puts_the_stress_right(self, score):
        score("do Vex resist Prowess --dice 2,3", "amend +1 --dice 5")
        assert counters(score, "Vex")["stress"] == 1

    def test_clocks_fill_and_say_so(self, score):
        score("track purse Alarm=0/4", "track purse Alarm -1")
        assert "is full" not in score("track purse Alarm +3")
        assert "Alarm is full" in score("track purse Alarm +2")
        score("track purse Alarm=4/6")
        assert counters(score, "purse") == {"Alarm": 4}

    @pytest.mark.parametrize("dice", [1, 2, 5])
    def test_odds(self, score, dice):
        def result(faces):
            if faces.count(6) > 1:
                return "critical"
            return "success" if 6 in faces else "partial success" if max(faces) > 3 else "failure"

        assert_odds(score, f"Vex Sway +{dice}", d6.pool(dice).expand().map(result, star=False))
        assert score.json("odds Vex Sway")["exactly"] == str(Fraction(1, 4))


@pytest.mark.parametrize("system", ["5e", "d100", "forged"])
def test_every_roll_of_a_demo_replays_and_its_site_is_built(gm, system):
    gm(f"demo . --system {system}")
    rolls = [event["id"] for event in gm.json("log --limit 0")["events"] if "entered" in event]
    assert len(rolls) > 3 and all(gm.json(f"replay {id}")["matches"] for id in rolls)
    gm("report site", "stats")
    assert gm.everything() == gm.reader().everything()


def test_the_dead_stay_dead_until_their_failures_are_cleared(gm):
    gm("init --system 5e", "new Ann Level=3 XP=2700", "damage Ann 100")
    assert "do Ann 'death save'" in gm.refused("roll Ann death save").replace('"', "'")
    assert "dying or dead" in gm.refused("do Ann long rest")
    gm(*["do Ann death save --dice 1"] * 2)
    assert "HP > 0" in gm.refused("do Ann level up")
    assert "dead" in gm("heal Ann 5")
    assert "dead" not in gm("track Ann 'death failures'=0")


def test_arrows_with_a_maximum_cannot_go_below_0(gm):
    gm("init --system 5e", "new Fay", "track Fay arrows=20/20")
    assert "20 arrows, not 25" in gm.refused("track Fay arrows -25")


def test_an_attack_bonus_is_not_taken_for_the_dc(gm):
    gm("init --system 5e", "new Ilsa INT=16", "new Imp --npc Sting=5")
    assert "spell DC" in gm.refused("roll Imp DEX save vs Ilsa:spell")
    assert gm.json("roll Imp DEX save vs Ilsa:spell_DC")["target"] == 13


def test_each_success_earns_its_own_mark(gm):
    gm("init --system d100", "new Bo Spot=40")
    first = gm.json("roll Bo Spot --dice 5")["id"]
    assert "marked" not in gm("roll Bo Spot --dice 6")
    gm(f"undo {first}")
    assert gm.json("sheet Bo")["marked"] == ["Spot"]
    assert "cannot be done with SAN" in gm.refused("do Bo mark SAN")


@pytest.mark.parametrize(("modes", "total"), [("two bonus,penalty", 15), ("two penalty,bonus", 55)])
def test_bonus_and_penalty_dice_cancel_one_for_one(gm, modes, total):
    gm("init --system d100", "new Bo")
    assert gm.json(f"roll Bo Spot --with '{modes}' --dice 55,1")["total"] == total


def test_sanity_does_not_follow_a_later_change_to_pow(gm):
    gm("init --system d100", "new Ada POW=65 Credit_Rating=30", "adjust Ada POW -20 -m drained")
    assert gm.json("sheet Ada")["tracks"]["SAN"] == 65
    assert "Credit Rating" in gm("sheet Ada")


def test_a_modifier_can_be_written_as_a_die_of_the_pool(gm):
    gm("init --system forged", "new Vex Prowl=1")
    assert gm.json("roll Vex Prowl +1d help --dice 2,6")["result"] == "success"


def test_a_roll_against_an_armour_class_has_the_targets_conditions(gm):
    gm("init --system 5e --me Morgan", "new Ann STR=14", "new Gob --npc AC=15 HP=7", "condition Gob Restrained")
    assert "advantage (Gob is Restrained)" in gm("roll Ann Melee vs Gob:AC --dice 3,17")
    assert gm.json("replay last")["matches"] and gm.json("verify")["faults"] == []


def test_a_critical_asks_for_its_doubled_dice(gm):
    gm("init --system 5e --me Morgan", "new Ann", "new Gob --npc AC=5 HP=7", "item Ann Club --skill Melee --damage 1d4")
    assert "which is 1d4." in gm.refused("attack Ann Gob --dice 19")
    assert "which is 2d4." in gm.refused("attack Ann Gob --dice 20")
