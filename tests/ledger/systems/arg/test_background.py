import pytest

from ledger.refusal import Input, Refusal, leave_out
from tests.ledger.systems.subject import text_of


@pytest.mark.parametrize(("faces", "gain"), [([8], 0), ([9], 0), ([11], 1), ([20, 1], 2), ([20, 7], 3)])
def test_the_swimming_roll_uses_the_group_and_the_locale(ragnar, faces, gain):
    check = ragnar.check("swimming", faces, type="background", locale=2, shift=-1)
    assert (check.sides[0].value, check.rolled[0].effects, ragnar.skill("Swimming")) == (2, {"gain": gain}, 3 + gain)
    assert ragnar.sheet.notes == (("Swimming: only the rudiments",) if faces == [9] else ())
    assert "already rolled" in text_of(ragnar.refusal_to_roll("swimming", type="background", locale=2).cause)


def test_a_wet_locale_adds_one_and_literacy_may_buy_a_language(ragnar):
    assert ragnar.roll("swimming", [10], type="background", locale=3).total == 16
    ragnar.roll("literacy", [20, 3], type="background", social_class=5, language=("Elvish",))
    assert (ragnar.skill("Literacy"), ragnar.skill("Literacy (Elvish)")) == (2, 2)


def test_each_roll_takes_its_own_number_and_no_difficulty(ragnar):
    assert Input("class") in ragnar.refusal_to_roll("literacy", type="background", locale=1).cure
    assert Input("locale") in ragnar.refusal_to_roll("swimming", type="background", social_class=1).cure
    assert ragnar.refusal_to_roll("swimming", type="background", locale=1, vs="easy").cure == leave_out("vs")


def test_the_rolls_wait_for_finish(novice):
    refusal = novice.refusal_to_roll("literacy", type="background", social_class=1)
    assert refusal.cause == ("Ragnar is still being created.",)


def test_a_roll_does_not_stand_on_another_value_of_the_group(game, ragnar):
    before = dict(game.cells)
    roll = ragnar.check("swimming", [10], type="background", locale=1)
    game.cells = before
    ragnar.do("adjust", target="Athletics", amount=1)
    with pytest.raises(Refusal, match="used Athletics 2, which would have been 3"):
        ragnar.fold_again(roll)
