import pytest

from tests.ledger.systems.subject import make
from tests.support.game import Game


@pytest.fixture
def game():
    return Game("fangs")


@pytest.fixture
def gru(game):
    """The Gru of the FANGS examples, with 60 points in his Skill Pool."""
    return make(game, "Gru", {"ST": 15, "AG": 12, "IN": 7, "SZ": 11}, choose=("1H Melee Weapon=Mace",))
