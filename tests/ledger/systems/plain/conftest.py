import pytest

from tests.ledger.systems.subject import make
from tests.support.game import Game


@pytest.fixture
def mira():
    """A character with values of her own, under the pack that lists none."""
    values = {"DEX": 3, "Stealth": "d20+dex+2", "Spot": "d100le60", "Pool": "(DEX)d10ge8", "Half": "DEX/2"}
    return make(Game("plain"), "Mira", values)


@pytest.fixture
def tam():
    """A character under the d20 pack, with Grace 4, Might -2, and 16 points of the budget left."""
    return make(Game("d20"), "Tam", {"DEX": 18, "STR": 6})
