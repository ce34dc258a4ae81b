import pytest

from tests.ledger.systems.subject import make
from tests.support.game import Game


@pytest.fixture
def game():
    return Game("arg")


@pytest.fixture
def novice(game):
    """The Ragnar of the ARG System's worked example, who has spent nothing yet."""
    return make(game, "Ragnar", {"PHY": 4, "VIT": 3, "MEN": 2, "PER": 3, "SPI": 2}, profession="warrior")


@pytest.fixture
def ragnar(game, novice):
    """Ragnar finished, with Athletics 2 and Swimming 3, in the first session."""
    novice.spend({"Athletics": 3, "Endurance": 3, "Swimming": 1, "Climbing": 1})
    novice.finish()
    game.do("session-start")
    return novice
