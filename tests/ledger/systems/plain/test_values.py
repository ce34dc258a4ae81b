import pytest

from ledger.systems.plain.values import values_of, with_bonus
from tests.ledger.systems.subject import make, refusal_to_make, text_of
from tests.support.game import Game


def test_values_use_each_other_and_are_rounded_up(mira):
    values = values_of(mira.game.rules, mira.sheet)
    assert (values["Half"], values.dice("Half"), values.get("Luck")) == (2, None, None)
    assert [values.dice(name) for name in ("Stealth", "Pool")] == ["d20+3+2", "(3)d10ge8"]


def test_a_value_with_dice_is_rated_by_its_fixed_part_or_its_threshold(mira):
    assert [mira.skill(name) for name in ("Stealth", "Spot", "Pool")] == [5, 60, 8]


def test_a_value_takes_in_the_dice_of_another():
    brute = make(Game("plain"), "Brute", {"Axe": "d6+1", "Rage": "Axe*2"})
    assert values_of(brute.game.rules, brute.sheet).dice("Rage") == "(d6+1)*2"


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"A": "B", "B": "A"}, "cycle: A → B → A"),
        ({"DEX": 1, "A": "d6+DEXX"}, "Did you mean DEX"),
        ({f"V{depth}": f"V{depth + 1}" for depth in range(21)} | {"V21": 1}, "at most 20 deep"),
    ],
)
def test_values_that_cannot_be_worked_out(values, words):
    refusal = refusal_to_make(Game("plain"), values)
    assert words in text_of(refusal.cause + refusal.cure)


@pytest.mark.parametrize(
    ("dice", "bonus", "expected"),
    [
        ("2d6", 0, "2d6"),
        ("2d6", -1, "2d6-1"),
        ("d100le60", 10, "d100le70"),
        ("5d10ge8", 1, "5d10ge7"),
        ("5d10ge8", 9, "5d10ge(-1)"),
    ],
)
def test_a_bonus_adds_to_a_total_or_eases_a_threshold(dice, bonus, expected):
    assert with_bonus(dice, bonus) == expected
