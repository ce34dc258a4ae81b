import pytest

from ledger.refusal import Input, action
from tests.ledger.systems.subject import text_of, used


def test_the_cap_follows_the_session_that_an_award_is_for(game, ragnar):
    award = ragnar.do("award", skill="Swimming", frequency=3, relevance=3, highlight=True)
    assert award.describe() == "Ragnar: 7 EP in Swimming (frequency 3, relevance 3, highlight)"
    game.do("session-end")
    assert ragnar.refusal("award", skill="Swimming", amount=4).cure == ("Award at most 3.",)
    game.do("session-start")
    ragnar.do("award", skill="Swimming", amount=10)
    ragnar.do("award", skill="Swimming", amount=3, session=1)
    refusal = ragnar.refusal("award", skill="Swimming", amount=1, session=1)
    assert refusal.cause == ("Ragnar's Swimming already has 10 EP for session 1, and the cap is 10.",)
    assert action("session start") in refusal.cure
    assert ragnar.figures()["Athletics EP"] == 20


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"skill": "Running", "amount": 11}, "1 to 10"),
        ({"skill": "Running", "amount": 0}, "1 to 10"),
        ({"skill": "Running"}, "has no size"),
        ({"skill": "Running", "roleplay": 4}, "0 to 3, not 4"),
        ({"skill": "Running", "roleplay": 2, "amount": 3}, "add up to 2, not 3"),
        ({"skill": "Running", "highlight": True, "amount": 3}, "by itself makes 1 EP, not 3"),
        ({"skill": "Running", "amount": 1, "session": 2}, "has not happened"),
        ({"skill": "Athletics", "amount": 1}, "not a skill"),
        ({"amount": 1}, "goes on a skill"),
    ],
)
def test_awards_that_are_refused(ragnar, fields, words):
    assert words in text_of(ragnar.refusal("award", **fields).cause)


def test_awards_wait_for_finish(novice):
    assert novice.refusal("award", skill="Swimming", amount=1).cause == ("Ragnar is still being created.",)
    assert novice.suggestion(used("Swimming")) is None


@pytest.mark.parametrize(
    ("rolls", "successes", "frequency", "relevance"), [(1, 0, 1, 0), (3, 1, 1, 1), (4, 4, 2, 1), (8, 0, 3, 0)]
)
def test_a_suggestion_follows_the_rolls_and_the_successes(ragnar, rolls, successes, frequency, relevance):
    factors = (Input("frequency"), frequency, Input("relevance"), relevance, Input("roleplay"), 0)
    assert ragnar.suggestion(used("Swimming", rolls, successes)) == action("award", "Ragnar", "Swimming", *factors)


@pytest.mark.parametrize("use", [used("Swimming", awarded=2), used("Athletics")])
def test_nothing_is_suggested_twice_or_for_a_group(ragnar, use):
    assert ragnar.suggestion(use) is None
