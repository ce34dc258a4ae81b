from fractions import Fraction

import pytest

from ledger.refusal import Input, leave_out
from tests.ledger.systems.subject import make, text_of
from tests.support.game import Game


@pytest.mark.parametrize(
    ("skill", "faces", "options", "success"),
    [
        ("Stealth", [10], {"vs": "16"}, False),
        ("Stealth", [11], {"vs": "16"}, True),
        ("DEX", [10], {}, None),
        ("Spot", [70], {"mod": 10}, True),
        ("Spot", [62], {"mod": 1}, False),
        ("Pool", [8, 9, 1], {"vs": "2"}, True),
        ("Pool", [8, 7, 1], {"vs": "2"}, False),
    ],
)
def test_without_bands_a_roll_reaches_its_target_or_does_not(mira, skill, faces, options, success):
    assert mira.roll(skill, faces, **options).success is success


def test_counted_dice_are_shown_as_they_were_rolled(mira):
    assert mira.check("Spot", [46], mod=10).working(0) == "d100le70 [46] (d100le60 + 10) = 1 vs 1"
    assert mira.check("Spot", [46]).working(0) == "d100le60 [46] = 1 vs 1"
    ann = make(Game('system = "plain"\nname = "Pools"\n[check]\ndice = "3d10ge8"'), "Ann", {"Wits": 2})
    assert ann.check("Wits", [6, 5, 9]).working(0) == "3d10ge6 [6, 5, 9] (3d10ge8 + 2 skill) = 2 vs 1"


def test_what_a_value_with_its_own_dice_cannot_do(mira):
    assert "more than its 1" in text_of(mira.refusal_to_roll("Spot", vs="50").cause)
    assert mira.refusal_to_roll("Spot", mode="advantage").cure == leave_out("with")


def test_a_difficulty_is_a_number_where_the_pack_names_none(mira):
    assert mira.refusal_to_roll("DEX", vs="hard").cause[0] == Input("vs")


def test_an_attribute_uses_its_modifier_against_the_packs_difficulty(tam):
    assert tam.check("DEX", [8]).describe() == "Tam DEX: d20 [8] + 4 skill = 12 vs 12 → success (+0)"
    assert tam.roll("DEX", [8], vs="hard").margin == -4


def test_a_mode_changes_the_dice(tam):
    check = tam.check("DEX", [3, 15], mode="adv")
    assert (check.rolled[0].total, check.sides[0].basis) == (19, "uses Grace with advantage")


@pytest.mark.parametrize(
    ("face", "result"),
    [
        (12, "superb success"),
        (13, "strong success"),
        (30, "strong success"),
        (31, "success"),
        (60, "success"),
        (61, "failure"),
    ],
)
def test_degrees_of_a_percentile_roll(face, result):
    assert make(Game("percentile"), "Quill", {"Nerve": 60}).roll("Nerve", [face]).result == result


def test_a_difficulty_lowers_the_number_to_roll_under():
    outcome = make(Game("percentile"), "Quill", {"Nerve": 60}).roll("Nerve", [41], vs="20")
    assert (outcome.target, outcome.margin, outcome.success) == (40, -1, False)


def test_fixed_bands_read_the_total_and_take_no_difficulty():
    wick = make(Game("2d6"), "Wick", {"Wits": 2})
    assert [wick.roll("Wits", [face, 3]).result for face in (1, 2, 5)] == [
        "setback",
        "success at a price",
        "clean success",
    ]
    assert Input("mod") in wick.refusal_to_roll("Wits", vs="7").cure


@pytest.mark.parametrize(("face", "winner"), [(7, "Tam"), (6, "Orc")])
def test_the_opponents_total_is_the_target(tam, face, winner):
    orc = make(tam.game, "Orc", {"Notice": 1}, npc=True)
    assert tam.check("Stealth", [face], [10], against=orc.side("Notice")).winner(0) == winner


@pytest.mark.parametrize(("mine", "theirs", "winner"), [(50, 30, "Quill"), (51, 30, "Imp"), (61, 99, "Imp")])
def test_between_rolls_with_their_own_targets_the_better_margin_wins(mine, theirs, winner):
    quill = make(Game("percentile"), "Quill", {"Nerve": 60})
    imp = make(quill.game, "Imp", npc=True)
    assert quill.check("Nerve", [mine], [theirs], against=imp.side("Nerve")).winner(0) == winner


def test_the_spread_gives_the_chance_of_success(tam):
    check = tam.check("DEX", [8])
    spread = check.outcome_chances(tam.game.rules, check.sides[0], 0)
    assert sum(chance for outcome, chance in spread if outcome.success) == Fraction(13, 20)
