import pytest
from msgspec.structs import replace

from ledger import limits
from ledger.events.counters import readings
from ledger.refusal import Input, action
from ledger.state import PURSE
from tests.support.game import Game

THE_PURSE = {PURSE: PURSE}


def counters(game, name):
    return readings(game.rules, game.named(name))


def track(game, name, thing, **change):
    return game.do("track", who=game.who(name), thing=thing, **change)


def gift(game, giver, taker, thing, amount):
    return {"who": game.who(giver, taker), "giver": game.named(giver).id, "thing": thing, "amount": amount}


def test_a_counter_is_made_on_first_use_and_then_found_by_a_prefix(game):
    first, second = track(game, "Tam", "Gold", amount=5), track(game, "Tam", "go", amount=-2)
    assert (first.new, second.new, second.thing) == (True, False, "Gold")
    assert second.describe() == "Tam: Gold -2"
    assert counters(game, "Tam") == {"Gold": (3, None)}


def test_a_name_close_to_a_counters_is_refused_unless_it_is_declared_new(game):
    track(game, "Tam", "arrows", amount=5)
    assert Input("new") in game.refusal("track", who=game.who("Tam"), thing="arows", amount=1).cure
    track(game, "Tam", "arows", amount=1, new=True)
    assert counters(game, "Tam") == {"arrows": (5, None), "arows": (1, None)}


def test_a_stock_cannot_be_overspent_but_a_debt_can_be_set_and_deepened(game):
    track(game, "Tam", "gold", amount=5)
    refusal = game.refusal("track", who=game.who("Tam"), thing="gold", amount=-8)
    assert refusal.cause == ("Tam has 5 gold, not 8.",)
    assert refusal.cure == ("Take at most 5.",)
    track(game, "Tam", "gold", to=-3)
    track(game, "Tam", "gold", amount=-1)
    assert counters(game, "Tam") == {"gold": (-4, None)}


def test_hit_points_start_full_may_go_below_zero_and_stop_at_their_maximum(game):
    assert counters(game, "Mira") == {"HP": (10, 10)}
    track(game, "Mira", "HP", amount=-12)
    assert counters(game, "Mira") == {"HP": (-2, 10)}
    track(game, "Mira", "HP", amount=50)
    track(game, "Mira", "HP", amount=-1)
    assert counters(game, "Mira") == {"HP": (9, 10)}


def test_a_wound_stays_the_same_size_when_the_maximum_changes(game):
    track(game, "Mira", "HP", amount=-3)
    game.do("adjust", who=game.who("Mira"), target="HP", amount=5)
    assert counters(game, "Mira") == {"HP": (12, 15)}


def test_a_counter_is_filled_only_once_it_has_a_maximum(game):
    assert (
        action("track", "Tam", "oil=10/10") in game.refusal("track", who=game.who("Tam"), thing="oil", full=True).cure
    )
    assert track(game, "Tam", "oil", to=2, of=6).describe() == "Tam: oil set to 2/6"
    assert track(game, "Tam", "oil", full=True).describe() == "Tam: oil set to full"
    assert counters(game, "Tam") == {"oil": (6, 6)}


def test_a_counter_cannot_be_set_above_its_maximum(game):
    refusal = game.refusal("track", who=game.who("Mira"), thing="HP", to=11)
    assert refusal.cause == ("Mira's HP has a maximum of 10.",)
    assert action("track", "Mira", "HP=11/11") in refusal.cure


@pytest.mark.parametrize(
    "change",
    [
        {},
        {"of": 5},
        {"amount": 1, "to": 0},
        {"amount": 1, "full": True},
        {"amount": 1, "of": 5},
        {"to": 0, "full": True},
        {"full": True, "of": 5},
    ],
)
def test_a_request_makes_exactly_one_kind_of_change(game, change):
    assert game.refusal("track", who=game.who("Mira"), thing="HP", **change).cause == ("That changes nothing.",)


def test_a_counter_stays_within_the_limit_on_numbers(game):
    track(game, "Tam", "gold", to=limits.NUMBER)
    refusal = game.refusal("track", who=game.who("Tam"), thing="gold", amount=1)
    assert "".join(refusal.cause) == "gold is past the limit of 1,000,000,000 either way."


def test_a_change_to_several_characters_is_refused_if_one_cannot_afford_it(game):
    game.do("track", who=game.who("Mira", "Tam"), thing="gold", amount=2)
    track(game, "Mira", "gold", amount=3)
    refusal = game.refusal("track", who=game.who("Mira", "Tam"), thing="gold", amount=-4)
    assert refusal.cause == ("Tam has 2 gold, not 4.",)


def test_giving_adds_to_the_takers_counter_however_they_spell_it(game):
    track(game, "Mira", "gold", amount=5)
    track(game, "Tam", "Gold", amount=1)
    assert game.do("give", **gift(game, "Mira", "Tam", "go", 2)).describe() == "Mira gave 2 gold to Tam"
    assert (counters(game, "Mira")["gold"], counters(game, "Tam")) == ((3, None), {"Gold": (3, None)})


def test_a_gift_needs_stock_room_and_someone_else_to_take_it(game):
    track(game, "Mira", "oil", amount=5)
    track(game, "Tam", "oil", to=4, of=6)
    assert game.refusal("give", **gift(game, "Mira", "Tam", "oil", 6)).cause == ("Mira has 5 oil, not 6.",)
    assert game.refusal("give", **gift(game, "Mira", "Tam", "oil", 3)).cause == ("Tam has room for 2 oil, not 3.",)
    refusal = game.refusal("give", **gift(game, "Mira", "Mira", "oil", 1))
    assert refusal.cause == ("Giving takes a giver and someone else.",)


def test_any_member_may_use_the_purse_but_only_the_owner_gives_from_a_character(game, alex):
    game.do("track", by=alex, who=THE_PURSE, thing="gold", amount=9)
    both = THE_PURSE | game.who("Tam")
    game.do("give", by=alex, who=both, giver=PURSE, thing="gold", amount=4)
    assert (game.character(PURSE).tracks, game.named("Tam").tracks) == ({"gold": 5}, {"gold": 4})
    refusal = game.refusal("give", by=alex, who=both, giver=game.named("Tam").id, thing="gold", amount=1)
    assert refusal.cause == ("Tam is not Alex's character.",)


@pytest.mark.parametrize(
    ("revision", "counted"), [(1, {"Gold": (3, None), "gold": (5, None)}), (2, {"Gold": (8, None)})]
)
def test_each_character_keeps_their_own_spelling_from_revision_2(game, revision, counted):
    game.new("Gob", npc=True)
    track(game, "Gob", "Gold", amount=3)
    track(game, "Tam", "gold", amount=1)
    game.rules = replace(game.rules, revision=revision)
    game.do("track", who=game.who("Tam", "Gob"), thing="gold", amount=5)
    assert counters(game, "Gob") == counted


def fifth_pair(temp_hp):
    """Ann has 5 temporary HP, and Gob has this many."""
    game = Game("5e")
    game.new("Ann", {"temp HP": 5})
    game.new("Gob", {"temp HP": temp_hp})
    return game, game.named("Ann").id, game.named("Gob").id


@pytest.mark.parametrize("held", [5, 9])
def test_a_gift_that_would_not_stack_is_refused(held):
    game, ann, gob = fifth_pair(held)
    fields = {"who": game.who("Ann", "Gob"), "thing": "temp HP"}
    cause = (f"Gob has {held} temp HP already, and temp HP does not stack.",)
    assert game.refusal("give", giver=ann, amount=5, **fields).cause == cause
    assert game.refusal("transfer", givers=(ann,), takers=(gob,), **fields).cause == cause


def test_a_greater_gift_replaces_what_does_not_stack():
    game, ann, _ = fifth_pair(3)
    game.do("give", who=game.who("Ann", "Gob"), giver=ann, thing="temp HP", amount=5)
    assert [counters(game, name)["temp HP"] for name in ("Ann", "Gob")] == [(0, None), (5, None)]


def test_a_gift_that_would_lapse_at_once_is_refused():
    game, ann, _ = fifth_pair(0)
    track(game, "Ann", "HP", to=0)
    track(game, "Ann", "death failures", amount=1)
    refusal = game.refusal("give", who=game.who("Ann", "Gob"), giver=ann, thing="death failures", amount=1)
    assert refusal.cause == ("Gob cannot gain death failures now.",)
