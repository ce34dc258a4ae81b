import pytest

from ledger.refusal import Input
from ledger.systems.arg.creation import questions
from tests.ledger.systems.subject import PLAYER, make, refusal_to_make, text_of

THREES = dict.fromkeys(("PHY", "VIT", "MEN", "PER", "SPI"), 3)


def test_groups_start_at_the_average_of_their_attributes_rounded_up(novice):
    starts = {name: group.start for name, group in novice.sheet.groups.items()}
    assert starts == {"Athletics": 4, "Stealth": 3, "Social": 3, "Warrior": 3}
    assert novice.sheet.pools == {"extra": 10, "background": 0}


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        (THREES | {"PHY": 21}, "PHY is 21, and attributes run from 1 to 20."),
        (THREES | {"physicality": 4}, "PHY is given twice."),
        (THREES | {"Swimming": 4}, "There is no attribute 'Swimming'."),
        ({"PHY": 3, "VIT": 3, "MEN": 3}, "Other needs PER and SPI."),
    ],
)
def test_a_character_has_each_attribute_once_and_in_range(game, values, cause):
    assert text_of(refusal_to_make(game, values, profession="warrior").cause) == cause


def test_a_character_needs_a_profession(game):
    assert Input("profession") in refusal_to_make(game, THREES).cure


def test_only_a_gm_sets_the_background_points(game):
    game.do("join", by=PLAYER, name="Alex")
    refusal = refusal_to_make(game, THREES, by=PLAYER, profession="warrior", background_points=2)
    assert Input("background-points") in refusal.cause
    assert make(game, "Eir", THREES, profession="warrior", background_points=2).sheet.pools["background"] == 2


def test_an_npc_has_the_values_that_were_typed(game):
    gob = make(game, "Gob", {"Spear": 8, "Warrior": 5, "PHY": 9, "Howling": 2}, npc=True)
    assert [gob.skill(skill) for skill in ("Spear", "Shield", "Howling")] == [8, 5, 2]
    assert gob.sheet.attributes == THREES | {"PHY": 9}
    assert (gob.character.finished, gob.sheet.pools) == (True, {})


def test_finishing_forfeits_points_only_when_asked_to(novice):
    assert "10 in extra" in text_of(novice.refusal("finish").cause)
    assert novice.do("finish", forfeit=True).forfeited == 19
    assert {group.unspent for group in novice.sheet.groups.values()} == {0}


def test_guided_creation_asks_for_the_profession_and_then_the_attributes(game):
    assert [question.key for question in questions(game.rules)] == ["profession", *THREES]
