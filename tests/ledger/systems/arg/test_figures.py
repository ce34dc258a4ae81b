import pytest


@pytest.mark.parametrize(
    ("path", "value", "explanation"),
    [
        (("skills", "Endurance", "value"), 5, "Athletics 2 + 3 specialised"),
        (("skills", "Axe", "value"), 2, "One-handed Arms 1 + 1 specialised"),
        (("skills", "Burgle", "value"), 2, "2 specialised, with no group beneath it"),
        (("groups", "Athletics", "value"), 2, "(4 from attributes + 3 extra points) / 3, rounded down"),
        (
            ("groups", "Athletics", "unspent"),
            2,
            "(4 from attributes + 3 extra points) - 2 to the group - 3 spent or forfeited",
        ),
        (("pools", "extra"), 5, ""),
    ],
)
def test_how_each_number_is_reached(novice, path, value, explanation):
    novice.spend({"Athletics": 3, "Endurance": 3, "Burgle": 2})
    novice.spend({"Axe": 1}, weapon_of="One-handed")
    assert (novice.ask("measure", path), novice.ask("explain", path)) == (value, explanation)


def test_a_skill_is_drawn_under_its_group_and_an_empty_pool_is_not_drawn(novice):
    novice.do("adjust", target="Brewing", amount=1)
    sections = novice.sections()
    assert (sections["Swimming"], sections["Brewing"]) == ("Athletics", "Background")
    assert (sections["extra points"], sections["background points"]) == ("Points left", "")
