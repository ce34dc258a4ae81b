import pytest

from ledger.refusal import Refusal
from tests.ledger.systems.subject import text_of
from tests.support.game import pack_from


@pytest.mark.parametrize(
    ("house_rule", "words"),
    [
        ('basic.Climb = "(AGI + ST) / 5"', "basic.Climb: 'AGI' is not"),
        ('basic.Craft = "IN"', "cultures.medieval.skills: 'Craft' is named twice"),
        ('creation.culture = "bronze"', "creation.culture: "),
        ("creation.scores.high = 200", "creation.scores.high: a score is a whole number"),
        ("creation.start = 2", "creation.start: "),
        ('movement.run = "Dash"', "movement: There is no skill 'Dash'"),
        ("movement.race.fumble = false", "movement.race: There is no distance for the result 'fumble'"),
        ('damage.losses.Luck = "D"', "damage: There is no counter 'Luck'"),
        ('advancement.days = "IN"', "advancement.days: "),
    ],
)
def test_a_pack_that_disagrees_with_itself_is_refused_at_the_key(house_rule, words):
    with pytest.raises(Refusal) as caught:
        pack_from(f'extends = "fangs"\n{house_rule}')
    assert words in text_of(caught.value.cause)
