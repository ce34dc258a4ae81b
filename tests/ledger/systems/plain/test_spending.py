"""Refunds, after a house rule has changed the price of a rank."""

import pytest
from msgspec.structs import replace

from tests.ledger.systems.subject import adopt, text_of


def price(tam, cost):
    adopt(tam.game, f'extends = "d20"\nskills.Stealth.cost = {cost}')


def ranks_and_pool(tam):
    return tam.skill("Stealth") - tam.figures()["Grace"], tam.sheet.pool


def test_the_latest_ranks_go_back_at_what_was_paid(tam):
    tam.spend({"Stealth": 2})
    price(tam, 3)
    tam.spend({"Stealth": 3})
    price(tam, 2)
    assert ranks_and_pool(tam) == (3, 11)
    assert "was bought at 3 a rank" in text_of(tam.refusal("spend", points={"Stealth": -2}).cause)
    tam.spend({"Stealth": -4})
    assert ranks_and_pool(tam) == (1, 15)
    tam.spend({"Stealth": -1})
    assert ranks_and_pool(tam) == (0, 16)


@pytest.mark.parametrize(("revision", "ranks"), [(1, -2), (2, 0)])
def test_a_cheaper_rank_is_not_refunded_below_the_start(tam, revision, ranks):
    price(tam, 3)
    tam.spend({"Stealth": 3})
    price(tam, 1)
    tam.game.rules = replace(tam.game.rules, revision=revision)
    tam.spend({"Stealth": -3})
    assert ranks_and_pool(tam) == (ranks, 16)


def test_what_was_paid_at_creation_is_refunded_too(tam):
    adopt(tam.game, 'extends = "d20"\nattributes.DEX.cost = 4')
    tam.spend({"DEX": -8})
    assert (tam.figures()["DEX"], tam.sheet.pool) == (10, 24)
