import pytest

from ledger.refusal import Refusal
from ledger.systems.fangs.sheet import match_skill
from tests.ledger.systems.subject import adopt


@pytest.mark.parametrize(
    ("typed", "name"), [("mace", "Mace"), ("STR", "ST"), ("size", "SZ"), ("swimming", "Swim"), ("wre", "Wrestle")]
)
def test_a_name_is_found_in_any_case_by_alias_or_by_prefix(game, gru, typed, name):
    assert match_skill(game.rules, gru.character, typed) == name


def test_a_prefix_of_two_skills_is_not_guessed(game, gru):
    with pytest.raises(Refusal, match="Perception or Persuasion"):
        match_skill(game.rules, gru.character, "per")


def test_a_basic_skill_that_a_house_rule_adds_starts_from_its_formula(game, gru):
    adopt(game, 'extends = "fangs"\nbasic.Dodge = "AG / 2"')
    assert gru.skill("Dodge") == 6
