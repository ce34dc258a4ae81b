import pytest

from tests.support.game import Game


@pytest.fixture
def game():
    """A plain game with two characters of the GM's. Mira has 10 hit points, and Tam has no counter."""
    game = Game("plain")
    game.new("Mira", {"DEX": 3, "Stealth": 2, "HP": 10})
    game.new("Tam", {"DEX": 1})
    return game


@pytest.fixture
def alex(game):
    """The key of a player who has joined, and has no character."""
    game.do("join", by="Alex's key", name="Alex")
    return "Alex's key"
