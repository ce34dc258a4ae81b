import pytest

from ledger.dice.rewriting import with_dice_multiplied, without_empty_pools


@pytest.mark.parametrize(
    ("text", "doubled"),
    [
        ("d8 + 2D6 + 3", "2d8 + 4d6 + 3"),
        ("ceil(5/2)d6-dF", "6d6-2dF"),
        ("(2)d6kh1 + 1", "((2)d6kh1+(2)d6kh1) + 1"),
        ("3d6 >= (2+3)", "(3d6 >= (2+3)+3d6 >= (2+3))"),
        ("7", "7"),
    ],
)
def test_each_pool_is_multiplied_whole(text, doubled):
    assert with_dice_multiplied(text, 2) == doubled


@pytest.mark.parametrize(
    ("text", "left"), [("0d6kh1+2", "0+2"), ("(1//2)d6+d4", "0+d4"), ("(1/2)d6", "(1/2)d6"), ("(n)d6", "(n)d6")]
)
def test_a_pool_with_no_dice_becomes_0(text, left):
    assert without_empty_pools(text) == left
