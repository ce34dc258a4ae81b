from ledger.events.rolls import Mod, Side


def side(game, name):
    return Side(game.named(name).id, skill="DEX")


def test_the_requests_modifiers_apply_to_everyone_who_tries(game):
    sides = (side(game, "Mira"), side(game, "Tam"))
    roll = game.do("roll", sides=sides, mods=(Mod(2, "rope"),), vs="15", dice=[[10], [10]])
    assert [(outcome.total, outcome.success) for outcome in roll.rolled] == [(15, True), (13, False)]
    assert roll.intent() == "Mira DEX 3 + 2 rope vs 15; Tam DEX 1 + 2 rope vs 15"


def test_the_requests_modifiers_do_not_apply_to_the_opponent(game):
    roll = game.do("roll", sides=(side(game, "Mira"),), against=side(game, "Tam"), mods=(Mod(2),), dice=[[5], [10]])
    assert [outcome.total for outcome in roll.rolled] == [10, 11]
    assert (roll.heading(1), roll.modifiers(1)) == ("against Tam DEX", ())
    assert (roll.winner(0), roll.facts_of_hand(0)["winner"], roll.winner(1)) == ("Tam", "Tam", None)


def test_a_character_takes_part_only_once(game):
    refusal = game.refusal("roll", sides=(side(game, "Mira"),), against=side(game, "Mira"))
    assert refusal.cause == ("A character can take part in a roll only once.",)


def test_a_check_has_a_difficulty_or_an_opponent(game):
    refusal = game.refusal("roll", sides=(side(game, "Mira"),), against=side(game, "Tam"), vs="10")
    assert refusal.cause == ("A roll has a difficulty or an opponent, not both.",)
