import pytest

from tests.ledger.systems.subject import text_of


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
