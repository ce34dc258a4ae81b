import pytest

from ledger.events.rolls import Mod
from ledger.refusal import Input, Refusal, action, leave_out
from tests.ledger.systems.subject import PLAYER, make, text_of, used


@pytest.fixture
def gru(gru):
    """Gru finished, with Climb 9."""
    return gru.finish()


def test_an_experience_check_gains_when_it_falls_short_and_uses_up_the_mark(gru):
    assert gru.roll("Climb", [11], type="improve").effects == {"gain": 0}
    gru.do("mark", skill="Climb")
    assert gru.roll("Climb", [12], type="improve").effects == {"gain": 0}
    gru.do("mark", skill="Climb")
    assert gru.roll("Climb", [11], type="improve").effects == {"gain": 1}
    assert (gru.skill("Climb"), gru.sheet.skills["Climb"].marked) == (10, False)


def test_a_skill_holds_one_mark_and_a_characteristic_none(gru):
    gru.do("mark", skill="Climb")
    assert action("improve", "Gru", "Climb") in gru.refusal("mark", skill="Climb").cure
    assert gru.refusal("mark", skill="ST").cause == ("ST is not a skill that Gru has.",)


@pytest.mark.parametrize(("face", "words"), [(3, "which would have been 10"), (18, "would not have held")])
def test_a_check_stands_only_on_the_skill_and_the_mark_that_it_used(gru, face, words):
    gru.do("mark", skill="Climb")
    check = gru.check("Climb", [face], type="improve")
    with pytest.raises(Refusal, match=words):
        gru.fold_again(check)


def test_an_experience_check_has_no_difficulty_and_only_a_gm_modifies_it(game, gru):
    assert gru.refusal_to_roll("Climb", type="improve", vs="3").cure == leave_out("vs")
    game.do("join", by=PLAYER, name="Alex")
    refusal = gru.refusal_to_roll("Climb", type="improve", by=PLAYER, mods=(Mod(-5),))
    assert text_of(refusal.cause) == "Only a GM may modify an experience check."


def test_a_teacher_needs_half_as_much_again_as_the_pupil(game, gru):
    gru.do("adjust", target="Climb", amount=1)
    lesson = {"target": "Climb", "teacher": "Olga", "tutor": make(game, "Olga", {"Climb": 15}, npc=True).id}
    assert gru.refusal("train", **lesson, teacher_skill=20).cure == leave_out("teacher-skill")
    assert gru.do("train", **lesson).describe() == "Gru trained Climb under Olga (15) for 10 days"
    assert gru.skill("Climb") == 11
    assert "takes 17" in text_of(gru.refusal("train", **lesson).cause)


def test_training_asks_for_the_teacher_and_for_their_skill(gru):
    assert gru.refusal("train", target="Climb").answers == Input("teacher")
    assert gru.refusal("train", target="Climb", teacher="Olga").answers == Input("teacher-skill")
    assert gru.refusal("train", target="Climb", teacher="Gru", tutor=gru.id).cause == ("Gru cannot teach Gru Climb.",)


def test_progress_puts_a_marked_skill_first(gru):
    gru.do("mark", skill="Mace")
    first, second, *_ = gru.progress().values()
    assert (first.name, first.action) == ("Mace", action("improve", "Gru", "Mace"))
    assert first.text == "marked; a check gains on 12 or less; teacher 12+, 8 days"
    assert (second.name, second.ready, second.action) == ("Climb", False, None)


def test_a_mark_is_suggested_once_for_a_special_or_a_critical(gru):
    mark = action("mark", "Gru", "Climb")
    assert gru.suggestion(used("Climb", special=1)) == gru.suggestion(used("Climb", critical=1)) == mark
    assert gru.suggestion(used("Climb", success=3)) is None
    assert gru.suggestion(used("Climb", special=1, awarded=1)) is None
