def test_a_value_is_drawn_by_whether_it_has_dice_or_a_formula(mira):
    assert mira.sections() == {
        "DEX": "Attributes",
        "Stealth": "Skills",
        "Spot": "Skills",
        "Pool": "Skills",
        "Half": "Derived",
        "XP": "Experience",
    }
    assert dict(mira.ask("details"))["skills", "Spot", "dice"] == "d100le60"


def test_a_value_is_explained_by_its_formula_and_its_ranks(tam):
    tam.spend({"Stealth": 2})
    paths = [("skills", "Stealth", "value"), ("skills", "Lore", "value"), ("attributes", "DEX"), ("pools", "xp")]
    assert [tam.ask("explain", path) for path in paths] == ["Grace +2", "Reason", "", ""]
