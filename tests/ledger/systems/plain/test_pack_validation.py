import pytest

from ledger.refusal import Refusal
from tests.ledger.systems.subject import text_of
from tests.support.game import pack_from


@pytest.mark.parametrize(
    ("house_rule", "words"),
    [
        ("skills.Might = {}", "'Might' is named twice"),
        ('derived.Grace = "Defence"', "derived.Grace: These values go round in a cycle"),
        ("attributes.STR.start = 19", "attributes.STR: it starts outside its limits"),
        ('check.dice = "10"', "check.dice: '10' has no dice"),
        ('check.modes.lucky = "20"', "check.modes.lucky: '20' has no dice"),
        ('check.uses.STR = "Brawn"', "check.uses: There is no value 'Brawn'"),
        ('check.difficulty = "fair"', "check.difficulty: "),
        ('check.score = "STR"', "check.score: "),
        ("bands.success.success = false", "none of them is a success"),
        ('training.cost = "level"', "training.cost: "),
    ],
)
def test_a_pack_that_disagrees_with_itself_is_refused_at_the_key(house_rule, words):
    with pytest.raises(Refusal) as caught:
        pack_from(f'extends = "d20"\n{house_rule}')
    assert words in text_of(caught.value.cause)
