from ledger.systems.arg.sheet import attributes_of, group_of, rating
from tests.ledger.systems.subject import adopt


def test_a_skill_with_neither_ranks_nor_a_group_is_untrained(game, ragnar):
    assert [rating(game.rules, ragnar.sheet, skill) for skill in ("Running", "Hunting")] == [2, None]


def test_ranks_follow_a_house_rule_only_into_a_group_that_the_character_has(game, ragnar):
    adopt(
        game,
        """extends = "arg"
        groups.Athletics.skills = { remove = ["Swimming", "Climbing"] }
        groups.Stealth.skills = { add = ["Swimming"] }
        groups.Artistic.skills = { add = ["Climbing"] }""",
    )
    assert [group_of(game.rules, ragnar.sheet, skill) for skill in ("Swimming", "Climbing")] == ["Stealth", "Athletics"]
    assert (ragnar.skill("Swimming"), ragnar.skill("Climbing")) == (2, 3)


def test_an_attribute_that_a_house_rule_adds_starts_as_an_npcs(game, ragnar):
    adopt(game, 'extends = "arg"\nattributes.LUK = "Luck"')
    assert attributes_of(game.rules, ragnar.sheet)["LUK"] == 3
