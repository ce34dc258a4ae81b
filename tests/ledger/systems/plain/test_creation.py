import pytest

from ledger.systems.plain.creation import questions
from tests.ledger.systems.subject import adopt, make, refusal_to_make, text_of


def test_what_is_typed_is_paid_for_and_a_low_value_pays_back(tam):
    assert (tam.sheet.paid, tam.sheet.pool) == ({"STR": -4, "DEX": 8}, 16)


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"STR": 18, "DEX": 18, "CON": 18}, "That costs 24 points, and the budget is 20."),
        ({"STR": 5}, "STR cannot go below 6."),
        ({"Lore": 7}, "ranks in Lore cannot go above 6."),
        ({"Lore": -1}, "cannot be sold"),
        ({"Might": 3}, "Might follows from"),
        ({"Luck": 3}, "There is no value 'Luck'."),
    ],
)
def test_characters_that_the_pack_refuses(tam, values, words):
    assert words in text_of(refusal_to_make(tam.game, values).cause)


def test_an_npc_has_the_whole_values_that_were_typed(tam):
    values = {"STR": 30, "Melee": 4, "Defence": 15, "Howl": 2}
    figures = make(tam.game, "Ogre", values, npc=True).figures()
    assert {name: figures[name] for name in values} == values


def test_points_are_spent_and_taken_back(tam):
    assert tam.spend({"ste": 2, "CON": -2}).describe() == "Tam spent 2 on Stealth and -2 on CON"
    tam.spend({"Stealth": -1})
    assert (tam.skill("Stealth"), tam.figures()["CON"], tam.sheet.pool) == (5, 8, 17)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ({"DEX": 1}, "above 18"),
        ({"Lore": -1}, "no more than was paid"),
        ({"CON": 17}, "Tam has 16"),
        ({"Might": 1}, "no price at creation"),
        ({"Notice": 3}, "Pay a multiple of 2"),
    ],
)
def test_spending_that_is_refused(tam, points, words):
    adopt(tam.game, 'extends = "d20"\nskills.Notice.cost = 2')
    refusal = tam.refusal("spend", points=points)
    assert words in text_of(refusal.cause + refusal.cure)


def test_finishing_empties_the_budget_if_there_is_one(tam, mira):
    assert "16 in the budget" in text_of(tam.refusal("finish").cause)
    assert (tam.finish().sheet.pool, mira.finish().sheet.pool) == (0, None)


def test_guided_creation_offers_each_attributes_start(tam):
    defaults = {question.key: question.default for question in questions(tam.game.rules)}
    assert defaults == dict.fromkeys(("STR", "DEX", "CON", "INT", "WIS", "CHA"), "10")
