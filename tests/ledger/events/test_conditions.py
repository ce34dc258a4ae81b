from ledger.events.rolls import Mod, Side
from ledger.refusal import Input
from ledger.state import Condition


def roll(game, skill):
    return game.do("roll", sides=(Side(game.named("Mira").id, skill=skill),), dice=[[10]])


def test_a_condition_modifies_every_check_or_only_those_of_its_skills(game):
    tired = game.do("condition", who=game.who("Mira"), text="tired", mod=-1)
    cloaked = game.do("condition", who=game.who("Mira"), text="cloaked", mod=4, skills=("ste",))
    assert tired.describe() == "Mira: tired (-1 to every check)"
    assert cloaked.describe() == "Mira: cloaked (+4 to Stealth)"
    assert roll(game, "DEX").sides[0].mods == (Mod(-1, "tired"),)
    assert roll(game, "Stealth").describe() == "Mira Stealth: d20 [10] + 2 skill - 1 tired + 4 cloaked = 15"


def test_a_condition_with_no_modifier_is_not_listed_in_a_check(game):
    assert game.do("condition", who=game.who("Mira"), text="wet").describe() == "Mira: wet"
    assert roll(game, "DEX").sides[0].mods == ()


def test_setting_a_condition_again_replaces_it_and_keeps_its_spelling(game):
    game.do("condition", who=game.who("Mira"), text="Wounded", mod=-1)
    game.do("condition", who=game.who("Mira"), text="wounded", mod=-3)
    assert game.named("Mira").conditions == (Condition("Wounded", -3),)


def test_clearing_for_several_characters_needs_only_one_to_have_the_condition(game):
    game.do("condition", who=game.who("Tam"), text="wounded", mod=-1)
    game.do("condition", who=game.who("Tam"), text="wet")
    cleared = game.do("condition", who=game.who("Mira", "Tam"), text="wou", clear=True)
    assert cleared.describe() == "Mira and Tam: no longer wounded"
    assert game.named("Tam").conditions == (Condition("wet"),)


def test_clearing_takes_an_existing_condition_and_no_modifier(game):
    refusal = game.refusal("condition", who=game.who("Mira"), text="wet", clear=True)
    assert refusal.cause == ("There is no condition on Mira called 'wet'.",)
    refusal = game.refusal("condition", who=game.who("Mira"), text="wet", clear=True, mod=1)
    assert {Input("clear"), Input("mod"), Input("skill")} <= set(refusal.cause)


def test_a_condition_names_only_skills_that_the_character_has(game):
    refusal = game.refusal("condition", who=game.who("Mira"), text="noisy", mod=-2, skills=("Stelth",))
    assert refusal.cure == ("Did you mean Stealth?",)
