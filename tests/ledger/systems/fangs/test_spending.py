import pytest

from ledger.refusal import Input, action
from tests.ledger.systems.subject import PLAYER, adopt, make, text_of


def spend(skill, points, **options):
    return {"points": {skill: points}, **options}


@pytest.mark.parametrize(
    ("spends", "skill", "value", "paid"),
    [
        ([spend("First Aid", 4)], "First Aid", 7, 4),
        ([spend("Mace", 3)], "Mace", 11, 3),
        ([spend("Mace", 3), spend("Sword", 2, like="Mace")], "Sword", 9, 5),
        ([spend("Mace", 3), spend("Sword", 6, like="Mace")], "Sword", 11, 9),
        ([spend("Kick", 5), spend("Stomp", 6, base="Kick")], "Stomp", 8, 11),
        ([spend("Throw Dagger", 2, like="Throw")], "Throw Dagger", 9, 2),
        ([spend("Throw Dagger", 2, like="Throw")], "Throw", 8, 2),
        ([spend("special lore (Ducks)", 2)], "Special Lore (Ducks)", 4, 2),
        ([spend("Foreign Lore", 4)], "Foreign Lore", 6, 4),
        ([spend("Literacy", 3)], "Literacy", 6, 3),
        ([spend("Stunner", 1, out_of_period=True), spend("Stunner", 1)], "Stunner", 7, 2),
        ([spend("Boating", 3, base="(ST+IN)/4")], "Boating", 7, 3),
        ([spend("Sword", 6, like="Mace"), spend("Sword", -4)], "Sword", 9, 2),
    ],
)
def test_what_gru_buys(gru, spends, skill, value, paid):
    for fields in spends:
        gru.do("spend", **fields)
    assert (gru.skill(skill), gru.sheet.pool) == (value, 60 - paid)


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        (spend("Computer Ops", 2), "later era"),
        (spend("Pistol", 2, like="Short Bow"), "later era"),
        (spend("Sword", 5, like="Mace"), "Pay 4 or 6"),
        (spend("Stomp", 2, like="Kick"), "not a cultural skill"),
        (spend("Mace", 61), "has 60"),
        (spend("Mace", -1), "0 bought ranks"),
        (spend("Stomp", 6, like="Mace", base="Kick"), "one price"),
        (spend("Idea", 3, base="Kick"), "not a skill"),
        (spend("Special Lore", 2), "takes a subject"),
        (spend("Foreign Lore (Franks)", 2), "takes no subject"),
    ],
)
def test_what_gru_cannot_buy(gru, fields, words):
    refusal = gru.refusal("spend", **fields)
    assert words in text_of(refusal.cause + refusal.cure)


def test_a_cure_names_the_way_to_buy_the_skill(gru):
    assert Input("out-of-period") in gru.refusal("spend", **spend("Stunner", 2)).cure
    assert {Input("like"), Input("base")} <= {*gru.refusal("spend", **spend("Boating", 2)).cure}
    assert action("spend", "Gru", "Kick", 2) in gru.refusal("spend", **spend("Kick", 2, like="Mace")).cure


def test_an_earlier_era_costs_two(game):
    zed = make(game, "Zed", culture="space")
    zed.spend({"Ride Horse": 4})
    assert (zed.skill("Ride Horse"), zed.sheet.pool) == (6, 96)


def test_a_learned_skill_goes_with_its_last_rank(gru):
    gru.spend({"Sword": 2}, like="Mace")
    assert gru.spend({"Sword": -2}).describe() == "Gru spent -2 on Sword for -1"
    assert "Sword" not in gru.sheet.skills


def test_a_refund_is_of_the_price_that_was_paid(game, gru):
    gru.spend({"Mace": 2})
    adopt(game, 'extends = "fangs"\ncosts.known = 2')
    gru.spend({"Mace": -1})
    assert (gru.skill("Mace"), gru.sheet.pool) == (9, 59)


def test_a_non_standard_skill_takes_a_gm(game):
    game.do("join", by=PLAYER, name="Alex")
    ulf = make(game, "Ulf", by=PLAYER)
    assert Input("base") in ulf.refusal("spend", by=PLAYER, **spend("Stomp", 3, base="Kick")).cause


@pytest.mark.parametrize("typed", ["special (herbs)", "Special Lore(HERBS)", "spec ( herbs"])
def test_a_lore_in_another_spelling_is_the_same_skill(gru, typed):
    gru.spend({"Special Lore (Herbs)": 2})
    before = gru.skill("Special Lore (Herbs)")
    assert gru.spend({typed: 2}).points == {"Special Lore (Herbs)": 2}
    assert gru.skill("Special Lore (Herbs)") == before + 1


def test_two_spellings_of_a_new_lore_are_refused_unless_a_log_has_them(gru):
    points = {"Special Lore (Herbs)": 2, "Special Lore (herbs)": 2}
    assert gru.refusal("spend", points=points).cause == ("Special Lore (Herbs) is given twice.",)
    gru.spend(points, gains=dict.fromkeys(points, 1))
