import pytest

from ledger.refusal import Input, action, leave_out
from tests.ledger.systems.subject import text_of, used


def test_training_is_paid_at_the_packs_price(tam):
    tam.spend({"Stealth": 2})
    tam.finish().do("award", amount=200)
    refusal = tam.refusal("train", target="Stealth", cost=1)
    assert (refusal.cause, refusal.cure) == (("The rules price Stealth at 150 XP, not 1.",), leave_out("cost"))
    assert tam.do("train", target="Stealth").describe() == "Tam trained Stealth for 150 XP"
    assert (tam.skill("Stealth"), tam.figures()["XP"]) == (7, 50)
    assert tam.refusal("train", target="Stealth").cure == ("150 more to earn.",)


def test_where_the_pack_sets_no_price_the_request_gives_one(mira):
    mira.finish().do("award", amount=10)
    assert Input("cost") in mira.refusal("train", target="Spot").cure
    assert mira.do("train", target="Spot", cost=4, teacher="Oda").describe() == "Mira trained Spot under Oda for 4 XP"
    assert (mira.skill("Spot"), mira.figures()["XP"]) == (61, 6)


def test_neither_a_derived_value_nor_one_at_its_limit_is_trained(tam):
    tam.finish().do("award", amount=500)
    assert "follows from" in text_of(tam.refusal("train", target="Grace").cause)
    assert tam.refusal("train", target="DEX").cause == ("DEX cannot go above 18.",)
    assert not {"Grace", "DEX"} & tam.progress().keys()


@pytest.mark.parametrize("fields", [{}, {"amount": 0}, {"amount": 5, "skill": "Lore"}])
def test_an_award_is_a_positive_number_and_nothing_else(tam, fields):
    assert action("award", "Tam", 100) in tam.finish().refusal("award", **fields).cure


def test_advancement_waits_for_finish(tam):
    assert tam.refusal("award", amount=5).cause == ("Tam is still being created.",)
    assert tam.refusal("train", target="Lore").cause == ("Tam is still being created.",)


def test_progress_offers_what_can_be_afforded(tam):
    tam.spend({"Stealth": 2})
    tam.finish().do("award", amount=60)
    progress = tam.progress()
    assert progress["Lore"].action == action("train", "Tam", "Lore")
    assert (progress["Stealth"].action, progress["Stealth"].text) == (None, "90 XP short of +1")


def test_no_award_is_suggested(tam):
    assert tam.finish().suggestion(used("Lore", rolls=9, successes=9)) is None
