import pytest
from msgspec.structs import replace

from tests.ledger.systems.subject import make, refusal_to_make, text_of


def test_an_unfinished_character_comes_back_from_paper_with_their_points(game, novice):
    novice.spend({"Athletics": 3, "Endurance": 2, "Burgle": 2})
    novice.spend({"Axe": 1}, weapon_of="One-handed")
    paper = replace(novice.ask("to_paper"), finished=False)
    assert paper.homes == {"Axe": "One-handed Arms"}
    assert make(game, "Twin", paper=paper).figures() == novice.figures()


def test_experience_and_steps_come_in_from_paper(game, ragnar):
    paper = replace(ragnar.ask("to_paper"), ep={"swimming": 40, "Running": 20}, steps_taken={"Athletics": 1})
    athletics = make(game, "Twin", paper=paper).progress()["Athletics"]
    assert (athletics.have, athletics.need) == (60, 100)


@pytest.mark.parametrize(
    ("fields", "start"),
    [
        ({"attributes": {"PHY": 4}}, "attributes: VIT, MEN, PER and SPI is missing"),
        ({"groups": {"Athletics": 2, "Stealth": 1, "Social": 1}}, "groups: Warrior is missing"),
        ({"profession": "Cook"}, "profession or background_rolls: "),
        ({"skills": {"Swiming": 3}}, "skills.Swiming: "),
        ({"homes": {"Rowing": "Boats"}}, "homes.Rowing: "),
        ({"homes": {"PHY": "Athletics"}, "skills": {"PHY": 3}}, "PHY is an attribute"),
        ({"unspent": {"extra": 1}}, "unspent: a finished character"),
        ({"steps_taken": {"Athletics": 3}}, "steps_taken.Athletics: a group has 2 steps"),
        ({"steps_taken": {"Athletics": 1}}, "steps_taken.Athletics: that takes 50 EP"),
    ],
)
def test_a_mistake_on_paper_is_refused_at_its_key(game, ragnar, fields, start):
    paper = replace(ragnar.ask("to_paper"), **fields)
    assert text_of(refusal_to_make(game, paper=paper).cause).startswith(start)
