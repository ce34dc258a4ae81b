import pytest

ATHLETICS = ("Swimming", "Climbing", "Endurance", "Running", "Jumping")


def fifty(gm, skills=ATHLETICS):
    gm("session start", *(f"award Ragnar {skill} 10" for skill in skills))


def test_the_sources_worked_example(arg):
    assert arg.json("sheet Ragnar")["groups"]["Athletics"] == {"value": 1, "unspent": 3, "ep": 0}
    arg("spend Ragnar Athletics 3")
    assert arg.json("sheet Ragnar")["groups"]["Athletics"] == {"value": 2, "unspent": 5, "ep": 0}
    arg("spend Ragnar Endurance=3 Swimming=1 Climbing=1")
    sheet = arg.json("sheet Ragnar")
    values = {skill: sheet["skills"][skill]["value"] for skill in (*ATHLETICS, "Acrobatics")}
    assert values == {"Endurance": 5, "Swimming": 3, "Climbing": 3, "Running": 2, "Jumping": 2, "Acrobatics": 2}
    assert sheet["pools"]["extra"] == 7
    assert "has 0 unspent" in arg.refused("spend Ragnar Running 1")


def test_an_optional_group_costs_three_and_starts_at_its_average(arg):
    assert "rollbook buy Ragnar Artistic" in arg.refused("spend Ragnar Music 1")
    arg("buy Ragnar artistic")
    sheet = arg.json("sheet Ragnar")
    assert (sheet["pools"]["extra"], sheet["groups"]["Artistic"]) == (7, {"value": 1, "unspent": 2, "ep": 0})
    assert "already has" in arg.refused("buy Ragnar Artistic")


def test_every_third_point_in_another_profession_is_lost(arg):
    arg("spend Ragnar Burgle 2")
    assert "would buy nothing" in arg.refused("spend Ragnar Traps 1")
    arg("spend Ragnar Traps 2", "spend Ragnar Ritual 1")
    assert [arg.skill("Ragnar", skill) for skill in ("Burgle", "Traps", "Ritual")] == [2, 1, 1]
    arg("spend Ragnar Traps -2")
    sheet = arg.json("sheet Ragnar")
    assert (sheet["pools"]["extra"], "Traps" in sheet["skills"]) == (7, False)


def test_points_cannot_come_back_from_under_the_skills_that_use_them(arg):
    arg("spend Ragnar Athletics=3 Endurance=5")
    assert "from its skills first" in arg.refused("spend Ragnar Athletics -3")
    assert "only 5 bought ranks" in arg.refused("spend Ragnar Endurance -6")
    assert "Only 0 extra points" in arg.refused("spend Ragnar Stealth -1")


def test_background_skills_come_from_their_own_budget(arg):
    assert "0" in arg.refused("spend Ragnar Brewing 1")
    arg(
        "adjust Ragnar background +3 -m farmer",
        "spend Ragnar Brewing 2",
        "spend Ragnar Beekeeping 1 --group background",
    )
    sheet = arg.json("sheet Ragnar")
    assert sheet["pools"] == {"extra": 10, "background": 0}
    assert (sheet["skills"]["Brewing"]["value"], sheet["skills"]["Beekeeping"]["value"]) == (2, 1)


def test_a_new_skill_is_named_once_with_its_group(arg):
    arg("spend Ragnar Swim 1 --group athletics", "spend Ragnar Swim 1")
    assert (arg.skill("Ragnar", "Swim"), arg.skill("Ragnar", "Swimming")) == (3, 1)


def test_a_weapon_stands_on_its_class_and_the_penalty_falls_on_the_class(arg):
    (arg.folder / "house.toml").write_text('extends = "arg"\nweapons.penalty = 2')
    arg("spend Ragnar Axe 1 --weapon-of one-handed", "spend Ragnar One-handed 1", "rules adopt house.toml")
    assert arg.json("roll Ragnar Axe --dice 10")["total"] == 13
    assert arg.json("roll Ragnar One-handed --dice 10")["total"] == 10


@pytest.mark.parametrize(
    ("margin", "result"),
    [
        *[(-30, "critical failure"), (-19, "critical failure"), (-18, "extreme failure"), (-13, "extreme failure")],
        *[(-12, "failure"), (-3, "failure"), (-2, "limited failure"), (0, "limited failure")],
        *[(1, "limited success"), (2, "limited success"), (3, "success"), (12, "success")],
        *[(13, "extreme success"), (18, "extreme success"), (19, "critical success"), (30, "critical success")],
    ],
)
def test_the_edges_of_each_band(ragnar, margin, result):
    check = ragnar.json(f"roll Ragnar Swimming --dice 10 --mod {margin}")
    assert (check["margin"], check["result"], check["success"]) == (margin, result, margin > 0)


@pytest.mark.parametrize(("dice", "total"), [("20,20", 43), ("20,1", 24), ("1,20", -16), ("1,1", 3), ("19", 22)])
def test_the_die_is_open_ended_once(ragnar, dice, total):
    assert ragnar.json(f"roll Ragnar Swimming --dice {dice}")["total"] == total
    assert "not" in ragnar.refused(f"roll Ragnar Swimming --dice {dice},5")


def test_untrained_checks(ragnar):
    assert ragnar.json("roll Ragnar Hunting --dice 9")["target"] == 15
    assert ragnar.json("roll Ragnar Juggling --untrained --vs easy --dice 9")["target"] == 13
    assert "--untrained" in ragnar.refused("roll Ragnar Juggling")
    assert "cannot be tried" in ragnar.refused("roll Ragnar Ritual --untrained")


def test_a_tie_goes_to_the_defender(ragnar):
    ragnar("new Gob --npc Searching=4")
    assert ragnar.json("roll Ragnar Swimming --vs Gob:Searching --dice 11")["winner"] == "Gob"
    assert ragnar.json("roll Ragnar Swimming --vs Gob:Searching --dice 12")["winner"] == "Ragnar"
    both = ragnar.json("roll Ragnar Swimming --vs Gob:Searching --both-roll --dice 19 --their-dice 20,2")
    assert (both["target"], both["winner"]) == (26, "Gob")


@pytest.mark.parametrize(("dice", "gain"), [("8", 0), ("9", 0), ("11", 1), ("20,1", 2), ("20,7", 3)])
def test_the_swimming_roll_uses_the_group_and_the_locale(ragnar, dice, gain):
    check = ragnar.json(f"background Ragnar swimming --locale 2 --shift -1 --dice {dice}")
    assert (check["value"], check["gain"], ragnar.skill("Ragnar", "Swimming")) == (2, gain, 3 + gain)
    assert bool(ragnar.json("sheet Ragnar")["notes"]) == (dice == "9")
    assert "already rolled" in ragnar.refused("background Ragnar swimming --locale 2")


def test_a_wet_locale_adds_one_and_literacy_may_buy_a_language(ragnar):
    assert ragnar.json("background Ragnar swimming --locale 3 --dice 10")["total"] == 16
    ragnar("background Ragnar literacy --class 5 --language Elvish --dice 20,3")
    assert (ragnar.skill("Ragnar", "Literacy"), ragnar.skill("Ragnar", "Literacy (Elvish)")) == (2, 2)


def test_advancement_waits_for_finish(arg):
    for line in (
        "award Ragnar Swimming 1",
        "background Ragnar literacy --class 1",
        "train Ragnar Swimming --teacher H",
    ):
        assert "rollbook finish Ragnar" in arg.refused(line)
    assert "10 in extra" in arg.refused("finish Ragnar")


def test_the_cap_follows_the_session_that_an_award_is_for(ragnar):
    ragnar("award Ragnar Swimming --frequency 3 --relevance 3 --highlight", "session end")
    assert "at most 3" in ragnar.refused("award Ragnar Swimming 4")
    ragnar("session start", "award Ragnar Swimming 10", "award Ragnar Swimming 3 --session 1")
    assert "cap is 10" in ragnar.refused("award Ragnar Swimming 1 --session 1")
    assert "1 to 10" in ragnar.refused("award Ragnar Running 11")
    assert ragnar.json("why Ragnar Athletics EP")["value"] == 20


def test_the_three_steps_come_in_order_and_the_last_drops_the_surplus(ragnar):
    for _ in range(3):
        fifty(ragnar)
    ragnar("award Ragnar Acrobatics 7")
    assert "a skill rises" in ragnar.refused("train Ragnar Athletics --teacher H")
    ragnar("train Ragnar Swimming --teacher H", "train Ragnar Rowing --group Athletics --teacher H")
    assert ragnar.json("sheet Ragnar")["groups"]["Athletics"]["ep"] == 157
    assert "itself that rises" in ragnar.refused("train Ragnar Swimming --teacher H")
    assert "dropping 7 surplus EP" in ragnar("train Ragnar Athletics --teacher H")
    assert ragnar.json("sheet Ragnar")["groups"]["Athletics"] == {"value": 3, "unspent": 0, "ep": 0}
    assert (ragnar.skill("Ragnar", "Swimming"), ragnar.skill("Ragnar", "Rowing")) == (5, 4)


def test_a_lacking_group_is_gained_at_one(ragnar):
    for _ in range(5):
        fifty(ragnar, ("Hunting", "Tracking", "Foraging"))
    ragnar(*(f"train Ragnar {target} --teacher H" for target in ("Hunting", "Hunting", "Outdoor")))
    assert (ragnar.skill("Ragnar", "Hunting"), ragnar.skill("Ragnar", "Navigation")) == (3, 1)


def test_suggestions_are_a_script_that_runs(ragnar):
    ragnar(*["roll Ragnar Swimming --dice 15"] * 4, "roll Ragnar Running --dice 2")
    assert len(ragnar.json(f"award --suggest --at {ragnar.lines()[-2]['id']}")["suggestions"]) == 1
    script = ragnar("award --suggest --script")
    assert ragnar.attempt("run -", script.encode()).code == 0
    assert ragnar.json("sheet Ragnar")["experience"] == {"Athletics": {"Swimming": 3, "Running": 1}}


def test_a_condition_on_a_group_or_a_class_reaches_its_skills(arg):
    arg(
        "spend Ragnar Axe 1 --weapon-of One-handed",
        "condition Ragnar Tired --mod -2 --skill Athletics --skill One-handed",
    )
    assert [len(arg.json(f"roll Ragnar {skill}")["mods"]) for skill in ("Climbing", "Axe", "Spear")] == [1, 1, 0]
