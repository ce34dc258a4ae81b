import pytest

from ledger.events.rolls import Mod
from ledger.refusal import Input
from tests.ledger.systems.subject import adopt, make, text_of

BANDS = {
    "critical failure": (-30, -19),
    "extreme failure": (-18, -13),
    "failure": (-12, -3),
    "limited failure": (-2, 0),
    "limited success": (1, 2),
    "success": (3, 12),
    "extreme success": (13, 18),
    "critical success": (19, 30),
}


@pytest.mark.parametrize(("margin", "result"), [(edge, result) for result, edges in BANDS.items() for edge in edges])
def test_the_edges_of_each_band(ragnar, margin, result):
    outcome = ragnar.roll("Swimming", [10], mod=margin)
    assert (outcome.margin, outcome.result, outcome.success) == (margin, result, margin > 0)


@pytest.mark.parametrize(("faces", "total"), [([20, 20], 43), ([20, 1], 24), ([1, 20], -16), ([1, 1], 3), ([19], 22)])
def test_the_die_is_open_ended_once(ragnar, faces, total):
    assert ragnar.roll("Swimming", faces).total == total
    assert f"not {len(faces) + 1}" in text_of(ragnar.refusal_to_roll("Swimming", [*faces, 5]).cause)


def test_the_second_die_is_shown_with_its_sign(ragnar):
    assert [ragnar.check("Swimming", [first, 7]).dice_text(0) for first in (1, 20)] == ["[1] - [7]", "[20] + [7]"]


@pytest.mark.parametrize(("vs", "shift", "target"), [("", 0, 13), ("very h", 0, 19), ("16", 0, 16), ("easy", -2, 9)])
def test_a_difficulty_is_a_name_or_a_number(ragnar, vs, shift, target):
    assert ragnar.roll("Swimming", [10], vs=vs, shift=shift).target == target


def test_untrained_checks(ragnar):
    assert ragnar.roll("Hunting", [9]).target == 15
    assert ragnar.roll("Juggling", [9], untrained=True, vs="easy").target == 13
    assert Input("untrained") in ragnar.refusal_to_roll("Juggling").cure
    assert "cannot be tried" in text_of(ragnar.refusal_to_roll("Ritual", untrained=True).cause)


def test_a_tie_goes_to_the_defender(game, ragnar):
    searching = make(game, "Gob", {"Searching": 4}, npc=True).side("Searching")
    assert ragnar.check("Swimming", [11], against=searching).winner(0) == "Gob"
    assert ragnar.check("Swimming", [12], against=searching).winner(0) == "Ragnar"
    both = ragnar.check("Swimming", [19], [20, 2], against=searching, both_roll=True)
    assert (both.rolled[0].target, both.winner(0)) == (26, "Gob")


def test_both_can_roll_only_if_there_is_an_opponent(ragnar):
    refusal = ragnar.refusal_to_roll("Swimming", both_roll=True)
    assert Input("both-roll") in refusal.cause
    assert Input("vs") in refusal.cure


def test_the_weapon_penalty_falls_on_the_class_and_not_on_its_weapons(game, novice):
    novice.spend({"Axe": 1}, weapon_of="one-handed")
    novice.spend({"One-handed": 1})
    adopt(game, 'extends = "arg"\nweapons.penalty = 2')
    assert (novice.roll("Axe", [10]).total, novice.roll("One-handed", [10]).total) == (13, 10)


def test_a_condition_on_a_group_or_a_class_reaches_its_skills(novice):
    novice.spend({"Axe": 1}, weapon_of="One-handed")
    novice.do("condition", text="Tired", mod=-2, skills=("Athletics", "One-handed"))
    mods = [novice.check(skill, [10]).modifiers(0) for skill in ("Climbing", "Axe", "Spear")]
    assert mods == [(Mod(-2, "Tired"),), (Mod(-2, "Tired"),), ()]
