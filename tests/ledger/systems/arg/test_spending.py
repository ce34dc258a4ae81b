import pytest

from ledger.refusal import Input, action, leave_out
from tests.ledger.systems.subject import adopt, text_of


def group(subject, name):
    return subject.sheet.groups[name].value, subject.sheet.groups[name].unspent


def test_the_sources_worked_example(novice):
    assert group(novice, "Athletics") == (1, 3)
    novice.spend({"Athletics": 3})
    assert group(novice, "Athletics") == (2, 5)
    novice.spend({"Endurance": 3, "Swimming": 1, "Climbing": 1})
    expected = {"Endurance": 5, "Swimming": 3, "Climbing": 3, "Running": 2, "Jumping": 2, "Acrobatics": 2}
    assert {skill: novice.skill(skill) for skill in expected} == expected
    assert novice.sheet.pools["extra"] == 7
    refusal = novice.refusal("spend", points={"Running": 1})
    assert "has 0 unspent" in text_of(refusal.cause)
    assert action("spend", "Ragnar", "Athletics", "N") in refusal.cure


def test_an_optional_group_costs_three_and_starts_at_its_average(novice):
    assert action("buy", "Ragnar", "Artistic") in novice.refusal("spend", points={"Music": 1}).cure
    assert novice.do("buy", group="artistic").describe() == "Ragnar bought Artistic for 3 extra points"
    assert (novice.sheet.pools["extra"], group(novice, "Artistic")) == (7, (1, 2))
    assert novice.refusal("buy", group="Artistic").cause == ("Ragnar already has Artistic.",)


def test_every_third_point_in_another_profession_is_lost(novice):
    novice.spend({"Burgle": 2})
    refusal = novice.refusal("spend", points={"Traps": 1})
    assert "would buy nothing" in text_of(refusal.cause)
    assert action("spend", "Ragnar", "Traps", 2) in refusal.cure
    assert novice.spend({"Traps": 2}).describe() == "Ragnar spent 2 on Traps for +1"
    novice.spend({"Ritual": 1})
    assert [novice.skill(skill) for skill in ("Burgle", "Traps", "Ritual")] == [2, 1, 1]
    novice.spend({"Traps": -2})
    assert novice.sheet.pools["extra"] == 7
    assert "Traps" not in novice.figures()


def test_a_house_rule_can_lose_none(game, novice):
    adopt(game, 'extends = "arg"\ncreation.lost_share = 0')
    assert novice.spend({"Burgle": 6}).gains == {"Burgle": 6}


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ({"Athletics": -3}, "Take 2 back from its skills first"),
        ({"Endurance": -6}, "only 5 bought ranks"),
        ({"Stealth": -1}, "Only 0 extra points"),
        ({"Burgle": -1}, "Only 0 points went into Renegade"),
        ({"Renegade": 1}, "Spend on one of its skills"),
        ({"Running": 0}, "would buy nothing"),
    ],
)
def test_points_that_cannot_move(novice, points, words):
    novice.spend({"Athletics": 3, "Endurance": 5})
    refusal = novice.refusal("spend", points=points)
    assert words in text_of(refusal.cause + refusal.cure)


def test_extra_points_run_out(novice):
    refusal = novice.refusal("spend", points={"Athletics": 11})
    assert refusal.cause == ("That takes 11 extra points, and Ragnar has 10.",)
    assert action("spend", "Ragnar", "TARGET", -1) in refusal.cure


def test_background_skills_come_from_their_own_budget(novice):
    refusal = novice.refusal("spend", points={"Brewing": 1})
    assert refusal.cause == ("That takes 1 background point, and Ragnar has 0.",)
    assert action("adjust", "Ragnar", "background", "+1", Input("note"), "REASON") in refusal.cure
    novice.do("adjust", target="background", amount=3)
    novice.spend({"Brewing": 2})
    novice.spend({"Beekeeping": 1}, group="background")
    assert novice.sheet.pools == {"extra": 10, "background": 0}
    assert (novice.skill("Brewing"), novice.skill("Beekeeping")) == (2, 1)


def test_a_new_skill_is_named_once_with_its_group(novice):
    assert Input("weapon-of") in novice.refusal("spend", points={"Axe": 1}).cure
    novice.spend({"Swim": 1}, group="athletics")
    novice.spend({"Swim": 1})
    assert (novice.skill("Swim"), novice.skill("Swimming")) == (3, 1)


@pytest.mark.parametrize("place", [{"group": "Social"}, {"weapon_of": "Spear"}])
def test_a_listed_skill_cannot_be_put_elsewhere(novice, place):
    assert novice.refusal("spend", points={"Swimming": 1}, **place).cause == ("Swimming is already on the lists.",)


def test_a_weapon_stands_on_its_class(novice):
    novice.spend({"Axe": 1}, weapon_of="one-handed")
    novice.spend({"One-handed": 1})
    assert (novice.skill("Axe"), novice.skill("One-handed Arms")) == (3, 2)
    assert novice.refusal("spend", points={"Pike": 1}, weapon_of="Pole", group="Warrior").cure == leave_out("group")


def test_nothing_is_bought_after_creation(ragnar):
    assert ragnar.refusal("spend", points={"Stealth": 1}).cause == ("Ragnar's creation is finished.",)
    assert ragnar.refusal("buy", group="Medicine").cause == ("Ragnar's creation is finished.",)


@pytest.mark.parametrize("name", ["PHY", "phy", "Physicality", "Extra"])
@pytest.mark.parametrize("place", [{"group": "Athletics"}, {"group": "background"}, {"weapon_of": "One-handed"}])
def test_a_new_skill_cannot_have_the_name_of_an_attribute_or_a_pool(novice, name, place):
    assert "a skill cannot have that name" in text_of(novice.refusal("spend", points={name: 1}, **place).cause)


def test_a_logged_skill_with_an_attributes_name_stands_and_can_be_taken_back(novice):
    novice.spend({"PHY": 1}, group="Athletics", gains={"PHY": 1})
    assert novice.skill("PHY") == 2
    novice.spend({"PHY": -1}, group="Athletics")
    assert "PHY" not in novice.sheet.skills
