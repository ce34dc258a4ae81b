import pytest

from tests.ledger.systems.subject import make, text_of
from tests.support.game import Game


@pytest.mark.parametrize(
    ("target", "label", "value"), [("DEX", "Grace", 5), ("XP", "XP", 2), ("creation", "creation points", 18)]
)
def test_the_gm_adjusts_a_value_past_its_limit_or_either_pool(tam, target, label, value):
    tam.do("adjust", target=target, amount=2)
    assert tam.figures()[label] == value


def test_an_adjustment_may_not_break_another_value(mira):
    assert "1 to 1,000 dice, not 0" in text_of(mira.refusal("adjust", target="DEX", amount=-3).cause)


def test_the_budget_is_adjusted_only_during_creation(tam):
    assert tam.finish().refusal("adjust", target="creation", amount=1).cause == ("Tam's creation is finished.",)


@pytest.mark.parametrize("npc", [False, True])
@pytest.mark.parametrize("typed", [{}, {"Stealth": 7}])
def test_a_rank_takes_the_place_of_a_whole_value(typed, npc):
    ann = make(Game("5e"), "Ann", {"Level": 5, "DEX": 16, **typed}, npc=npc)
    for to, value in (("9", 9), ("proficient", 6), ("untrained", 3), ("4", 4), ("expert", 9)):
        ann.do("adjust", target="Stealth", to=to)
        assert ann.skill("Stealth") == value
    assert ann.character.adjusted == {"Stealth": 0}


def test_a_rank_keeps_what_was_bought():
    game = Game('extends = "d20"\nranks = { trained = 1 }\nskills.Stealth.each = "5"')
    tam = make(game, "Tam", {"DEX": 10, "Stealth": 2})
    tam.do("adjust", target="Stealth", to="20")
    tam.do("adjust", target="Stealth", to="trained")
    assert tam.skill("Stealth") == 7
