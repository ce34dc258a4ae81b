import pytest

from ledger.refusal import Refusal
from tests.ledger.systems.subject import text_of
from tests.support.game import pack_from


@pytest.mark.parametrize(
    ("house_rule", "words"),
    [
        ('groups.Social.average = ["CHA"]', "groups.Social.average: There is no attribute 'CHA'"),
        ('groups.Social.skills = { add = ["Hiding"] }', "'Hiding' is named twice"),
        ("groups = { Magery = false, Renegade = false, Warrior = false }", "groups: there is no profession"),
        ("creation.lowest_attribute = 21", "creation.lowest_attribute: it is above"),
        ('weapons.classes = ["Guns"]', "weapons.classes: There is no skill 'Guns'"),
        ('check.difficulty = "fair"', "check.difficulty: "),
        ('background_rolls.difficulty = "fair"', "background_rolls.difficulty: "),
        ("background_rolls.ranks.triumph = 4", "background_rolls.ranks: "),
        ("advancement.group_step = 100", "advancement.skill_steps: the steps do not rise"),
        ('counters.HP = "CON * 2"', "counters.HP: "),
    ],
)
def test_a_pack_that_disagrees_with_itself_is_refused_at_the_key(house_rule, words):
    with pytest.raises(Refusal) as caught:
        pack_from(f'extends = "arg"\n{house_rule}')
    assert words in text_of(caught.value.cause)
