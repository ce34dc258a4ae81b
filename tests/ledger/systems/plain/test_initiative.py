import pytest

from ledger.dice.sources import Given
from ledger.events.fights import StartFight
from tests.ledger.systems.subject import make
from tests.support.game import Game

GUIDED = 'extends = "5e"\nconditions.Guided = { dice = "1d4" }'


def initiative_in_a_fight(subject, faces):
    request = StartFight(who=subject.game.who(subject.name))
    rolled = request.with_dice(request.to_roll(subject.game), [Given(faces)])
    return rolled.decide(subject.game).fighters[0].initiative


@pytest.mark.parametrize(
    ("pack", "values", "condition", "faces", "total"),
    [
        ("5e", {"DEX": 16}, {"text": "Poisoned"}, [17, 4], 7),
        ("5e", {"DEX": 16}, {"text": "Bless"}, [17], 20),
        ("5e", {"DEX": 16}, {"text": "Weary", "mod": -2}, [17], 18),
        (GUIDED, {"DEX": 16}, {"text": "Guided"}, [17, 4], 24),
        ("plain", {"Initiative": "d20+1"}, {"text": "Weary", "mod": -2}, [17], 16),
        ("plain", {"Initiative": "d6", "Bow": "d20"}, {"text": "Weary", "mod": -2}, [5], 5),
    ],
)
def test_a_fight_rolls_initiative_as_a_check_does(pack, values, condition, faces, total):
    ann = make(Game(pack), "Ann", values)
    ann.do("condition", **condition)
    assert initiative_in_a_fight(ann, faces) == ann.roll("Initiative", faces).total == total


def test_initiative_is_the_bare_value_where_checks_roll_under():
    game = Game("percentile")
    make(game, "Ann", {"Initiative": 40}, npc=True)
    assert StartFight(who=game.who("Ann")).decide(game).fighters[0].initiative == 40
