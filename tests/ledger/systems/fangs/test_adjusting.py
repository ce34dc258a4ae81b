from tests.ledger.systems.subject import make, text_of


def test_a_characteristic_moves_what_is_derived_from_it_but_no_skill(gru):
    before = gru.figures()
    gru.do("adjust", target="Intelligence", amount=2)
    assert gru.figures() == before | {"IN": 9, "Idea": 9}


def test_a_skill_cannot_go_below_zero(gru):
    assert "cannot go below 0" in text_of(gru.refusal("adjust", target="Climb", amount=-10).cause)
    gru.do("adjust", target="Climb", amount=-9)
    assert gru.skill("Climb") == 0


def test_only_the_damage_modifier_is_adjusted_by_zero(gru):
    gru.do("adjust", target="DM", amount=0)
    assert gru.sheet.damage_modifier == 0
    assert "changes nothing" in text_of(gru.refusal("adjust", target="ST", amount=0).cause)


def test_a_debt_can_be_eased_but_not_deepened(game):
    ox = make(game, "Ox", {"ST": 18, "SZ": 12})
    ox.do("adjust", target="pool", amount=4)
    assert ox.sheet.pool == -6
    assert "cannot go below 0" in text_of(ox.refusal("adjust", target="pool", amount=-1).cause)
