import pytest

from ledger.refusal import Input, Refusal, action, leave_out
from tests.ledger.systems.subject import adopt, text_of

ATHLETICS = ("Swimming", "Climbing", "Endurance", "Running", "Jumping")


def earn(subject, sessions, skills=ATHLETICS):
    """10 EP in each of the skills, in each of some new sessions."""
    for _ in range(sessions):
        subject.game.do("session-end")
        subject.game.do("session-start")
        for skill in skills:
            subject.do("award", skill=skill, amount=10)


def test_the_three_steps_come_in_order_and_the_last_drops_the_surplus(ragnar):
    earn(ragnar, 3)
    ragnar.do("award", skill="Acrobatics", amount=7)
    too_soon = ragnar.refusal("train", target="Athletics", teacher="H")
    assert "a skill rises" in text_of(too_soon.cause)
    assert action("train", "Ragnar", "SKILL", Input("teacher"), "H") in too_soon.cure
    ragnar.do("train", target="Swimming", teacher="H")
    ragnar.do("train", target="Rowing", group="Athletics", teacher="H")
    assert ragnar.figures()["Athletics EP"] == 157
    too_late = ragnar.refusal("train", target="Swimming", teacher="H")
    assert "itself that rises" in text_of(too_late.cause)
    assert action("train", "Ragnar", "Athletics", Input("teacher"), "H") in too_late.cure
    assert "dropping 7 surplus EP" in ragnar.do("train", target="Athletics", teacher="H").describe()
    figures = ragnar.figures()
    assert (figures["Athletics"], figures["Athletics unspent"], figures["Athletics EP"]) == (3, 0, 0)
    assert (figures["Swimming"], figures["Rowing"]) == (5, 4)


def test_a_house_rule_keeps_the_surplus(game, ragnar):
    adopt(game, 'extends = "arg"\nadvancement = { skill_steps = [], group_step = 40, keep_surplus = true }')
    earn(ragnar, 1)
    assert ragnar.do("train", target="Athletics", teacher="H").dropped == 0
    assert ragnar.figures()["Athletics EP"] == 10


def test_a_lacking_group_is_gained_at_one(ragnar):
    earn(ragnar, 5, ("Hunting", "Tracking", "Foraging"))
    for target in ("Hunting", "Hunting", "Outdoor"):
        ragnar.do("train", target=target, teacher="H")
    assert (ragnar.skill("Hunting"), ragnar.skill("Navigation")) == (3, 1)


def test_training_needs_the_ep_a_teacher_and_the_right_group(ragnar):
    assert action("progress", "Ragnar") in ragnar.refusal("train", target="Swimming", teacher="H").cure
    assert ragnar.refusal("train", target="Swimming").answers == Input("teacher")
    assert ragnar.refusal("train", target="Swimming", teacher="H", group="Social").cure == leave_out("group")


def test_training_waits_for_finish(novice):
    assert novice.refusal("train", target="Swimming", teacher="H").cause == ("Ragnar is still being created.",)


def test_one_step_cannot_be_taken_twice(ragnar):
    earn(ragnar, 2)
    first = ragnar.do("train", target="Swimming", teacher="H")
    with pytest.raises(Refusal, match="the next one due is at 100"):
        ragnar.fold_again(first)


def test_progress_offers_the_step_that_is_ready(ragnar):
    earn(ragnar, 1)
    progress = ragnar.progress()
    assert progress["Athletics"].action == action("train", "Ragnar", "SKILL", Input("teacher"), "NAME")
    assert (progress["Stealth"].ready, progress["Stealth"].text) == (False, "50 EP short of +1 to a skill")


def test_a_new_skill_with_an_attributes_name_is_refused_unless_a_log_has_it(ragnar):
    earn(ragnar, 1)
    fields = {"target": "PHY", "group": "Athletics", "teacher": "H"}
    assert "PHY is an attribute" in text_of(ragnar.refusal("train", **fields).cause)
    ragnar.do("train", step=50, **fields)
    assert ragnar.skill("PHY") == 3
