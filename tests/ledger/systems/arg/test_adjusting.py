import pytest

from tests.ledger.systems.subject import text_of


@pytest.mark.parametrize(
    ("target", "changes"),
    [
        ("PHY", {"PHY": 6}),
        ("Swimming", {"Swimming": 5}),
        ("Stealth", {"Stealth": 3, "Hiding": 3, "Searching": 3, "Shadowing": 3, "Sneaking": 3}),
    ],
)
def test_an_adjustment_moves_its_target_and_only_a_group_moves_more(ragnar, target, changes):
    before = ragnar.figures()
    ragnar.do("adjust", target=target, amount=2)
    assert ragnar.figures() == before | changes


def test_a_skill_may_fall_below_its_group_but_not_below_zero(ragnar):
    assert "cannot go below 0" in text_of(ragnar.refusal("adjust", target="Running", amount=-3).cause)
    ragnar.do("adjust", target="Running", amount=-2)
    assert ragnar.skill("Running") == 0


def test_a_pool_is_adjusted_only_during_creation(novice):
    novice.do("adjust", target="extra", amount=-4)
    assert novice.sheet.pools["extra"] == 6
    assert novice.finish().refusal("adjust", target="extra", amount=1).cause == ("Ragnar's creation is finished.",)
