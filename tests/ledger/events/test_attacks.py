"""What each system's attack comes to, and that its odds agree with every fall of the dice."""

from collections import Counter
from fractions import Fraction

import pytest
from msgspec.structs import replace

from ledger.dice.sources import Repeated
from ledger.events.health import health
from ledger.events.registry import event_class
from ledger.events.rolls import Outcome, Side
from ledger.state import Item
from projections.reports.attack_odds import attack_odds
from projections.reports.odds import every_fall
from tests.support.game import Game


def duel(pack, attacker, target, weapon, **items):
    game = Game(pack)
    game.new("Ann", attacker, npc=True, items={"Axe": weapon})
    game.new("Bo", target, npc=True, items=items)
    return game


def attack(game, own=(), theirs=(), damage=(), mode=None, **fields):
    check = event_class(game.rules.system, "roll")(
        sides=(Side(game.named("Ann").id),), against=Side(game.named("Bo").id)
    )
    if mode:
        check = replace(check, mode=mode)
    return game.do("attack", check=check, dice=[own, theirs, damage], **fields)


def lost(game, *hands, **fields):
    return attack(game, *hands, **fields).losses(game.named("Bo").id)


@pytest.mark.parametrize(("left", "mod"), [(10, 0), (6, 0), (5, -1), (3, -1), (2, -2), (1, -2)])
def test_arg_wounds_count_against_attack_and_defence(left, mod):
    game = duel("arg", {"Axe": 4, "HP": 10}, {"Spear": 3, "HP": 10}, Item(damage="1"), Spear=Item(damage="1"))
    game.do("track", who=game.who("Ann", "Bo"), thing="HP", to=left)
    outcome = attack(game, [5]).rolled[0]
    assert (outcome.total, outcome.target) == (9 + mod, 13 + mod)


def test_arg_defends_with_the_best_thing_in_hand():
    items = {"Spear": Item(damage="1"), "Shield": Item(), "Rope": Item(skill="Climbing")}
    game = duel("arg", {"Axe": 4}, {"Spear": 3, "Shield": 5, "Climbing": 9, "HP": 9}, Item(damage="1"), **items)
    assert [attack(game, [2], defend=defend).rolled[0].target for defend in ("", "Spear", "none")] == [15, 13, 10]


@pytest.mark.parametrize("name", ["Greataxe", "Greataxe (2)", "Greataxe (2) (2)"])
def test_arg_ranks_in_a_weapon_count_for_a_numbered_copy(name):
    game = Game("arg")
    for fighter in ("Ann", "Bo"):
        game.new(fighter, dict.fromkeys(game.rules.attributes, 3), profession="warrior")
        who = game.who(fighter)
        game.do("spend", who=who, points={"Greataxe": 1}, weapon_of="Two-handed")
        game.do("item", who=who, text=name, skill="Two-handed", damage="1")
    game.do("track", who=game.who("Bo"), thing="HP", to=9, of=9)
    made = attack(game, [2])
    assert (made.attacker.skill, made.target.skill) == ("Greataxe", "Greataxe")


@pytest.mark.parametrize("name", ["Mace", "Mace (2)"])
def test_a_fangs_parry_skill_counts_for_a_numbered_copy(name):
    game = duel("fangs", {"Axe": 8}, {"Mace": 5, "Mace Parry": 12}, Item(damage="1"), **{name: Item(sp=5)})
    assert attack(game, [5]).target.skill == "Mace Parry"


def test_armour_never_heals():
    game = duel("arg", {"Axe": 4}, {"HP": 9, "armour": 2}, Item(damage="1d6"), Mail=Item(armour=3))
    assert [lost(game, [15], (), [face]) for face in (1, 6)] == [{"HP": 0}, {"HP": 1}]


@pytest.mark.parametrize(("modifier", "damage"), [(4, "1d8+1d4"), (3, "1d8+1d2+1"), (1, "1d8+1"), (-2, "1d8-2")])
def test_the_fangs_damage_modifier_is_a_maximum(modifier, damage):
    assert attack(duel("fangs", {"Axe": 8, "DM": modifier}, {}, Item(damage="1d8")), [5]).damage == damage


def test_a_fangs_special_does_its_maximum_or_impales():
    for impales, dice, losses in ((False, (), {"SP": 6, "HP": 2}), (True, [5], {"SP": 3, "HP": 3})):
        game = duel("fangs", {"Axe": 8}, {"armour": 2}, Item(damage="1d8", impales=impales))
        assert lost(game, [20, 3], (), dice) == losses


def test_a_fangs_parry_stops_its_sp_and_is_nicked_by_more():
    game = duel("fangs", {"Axe": 8}, {"Buckler": 10}, Item(damage="1d8"), Buckler=Item(sp=5))
    assert lost(game, [15], [12], [5]) == {"SP": 0, "HP": 0} and game.named("Bo").items["Buckler"].sp == 5
    assert lost(game, [15], [12], [8]) == {"SP": 3, "HP": 2} and game.named("Bo").items["Buckler"].sp == 4
    assert lost(game, [15], [5], [4]) == {"SP": 4, "HP": 2}


def test_a_fangs_dodge_avoids_it_all_and_armour_hinders_it():
    game = duel("fangs", {"Axe": 8}, {"Dodge": 10, "armour": 2}, Item(damage="4"))
    assert [attack(game, [15], [face], defend="Dodge").hit for face in (12, 11)] == [False, True]


def test_a_heavy_fangs_blow_calls_for_a_check_against_stun():
    for damage, is_called_for in (("10", False), ("11", True)):
        game = duel("fangs", {"Axe": 8}, {"HP": 30, "SP": 20}, Item(damage=damage))
        advice = attack(game, [15]).aftermath(game.rules, [(None, game.named("Bo"))])
        assert any("stun" in sentence for sentence in advice) == is_called_for


def test_a_d20_defence_is_not_rolled_and_a_tie_hits():
    game = duel("d20", {"Axe": 0}, {"Defence": 12, "HP": 9}, Item(damage="1"))
    assert [attack(game, [face]).hit for face in (11, 12)] == [False, True]


def fifth_duel(to_hit=5, damage="1", pack="5e"):
    """Ann is at level 5 with DEX 16, and only a natural 20 hits Bo."""
    return duel(pack, {"Level": 5, "DEX": 16, "Axe": to_hit}, {"AC": 40, "HP": 500}, Item(damage=damage))


@pytest.mark.parametrize(
    ("to_hit", "extra_faces", "added"),
    [
        *((to_hit, [], 5) for to_hit in ("d20+5", "1D20+5", "5+d20", "2 + (d20 + 3)", "d20+Level/2+DEX_mod")),
        ("1d20+5+1d4", [2], 7),
        ("1d4+5+1d20", [2], 7),
        ("d20-(1d4-5)", [2], 3),
        ("d20+1d6*2", [3], 6),
        ("3+d20+1d4/2", [3], 4),
    ],
)
def test_a_5e_natural_is_the_d20_however_the_attack_is_spelled(to_hit, extra_faces, added):
    game = fifth_duel(to_hit)
    outcomes = [attack(game, [face, *extra_faces]).rolled[0] for face in (1, 20 - added, 20)]
    assert [(one.total, one.result) for one in outcomes] == [
        (1 + added, "natural 1"),
        (20, "failure"),
        (20 + added, "critical"),
    ]
    with_advantage = attack(game, [3, 20, *extra_faces], mode="advantage").rolled[0]
    assert (with_advantage.total, with_advantage.result) == (20 + added, "critical")
    assert attack_odds(game.rules, attack(game, [2, *extra_faces]), game.named("Bo")).hit == Fraction(1, 20)


@pytest.mark.parametrize(
    ("to_hit", "faces", "total", "result"),
    [
        ("2d20kh1+5", [15, 2], 20, "failure"),
        ("2d20kh1+5", [20, 2], 25, "critical"),
        ("d20ro1+5+1d4", [1, 20, 3], 28, "critical"),
        ("max(d20,10)+5", [20], 25, "critical"),
        ("d12+8", [12], 20, "failure"),
        ("d20+(1d4+1)*2", [20, 3], 28, "critical"),
        ("d20+(1d4+1)*2", [12, 3], 20, "failure"),
    ],
)
def test_a_5e_natural_leaves_out_what_is_added_to_unusual_dice(to_hit, faces, total, result):
    outcome = attack(fifth_duel(to_hit), faces).rolled[0]
    assert (outcome.total, outcome.result) == (total, result)


@pytest.mark.parametrize(
    ("condition", "face_kept"),
    [
        *((condition, 17) for condition in ("Invisible", "Stunned", "Paralyzed", "Unconscious")),
        *((condition, 3) for condition in ("Blinded", "Restrained", "Prone", "Poisoned", "Dodging")),
    ],
)
def test_a_condition_for_one_attack_is_the_attackers_if_it_changes_their_roll(condition, face_kept):
    assert attack(fifth_duel(), [3, 17], mode=condition).rolled[0].total == face_kept + 5


def test_a_condition_for_one_attack_cancels_the_targets_own():
    game = fifth_duel()
    game.do("condition", who=game.who("Bo"), text="Invisible")
    assert attack(game, [9], mode="Invisible").rolled[0].total == 14


def test_the_attackers_condition_does_not_scale_the_targets_damage():
    game = fifth_duel(damage="8", pack='extends = "5e"\nconditions.Raging = { mod = 2, damage = "D / 2" }')
    assert [lost(game, [20], mode=condition) for condition in ("Raging", "Resistant")] == [{"HP": 8}, {"HP": 4}]


@pytest.mark.parametrize(
    ("damage", "dice_rolled", "added"),
    [
        ("1d8+DEX", 2, 3),
        ("1d8+DEX+ceil(Level/2)d6", 8, 3),
        ("(Level//5)d8", 2, 0),
        ("(Level)d6+max(1,DEX)d4", 16, 0),
        ("(Level//2)d6ro2+1", 4, 1),
    ],
)
def test_a_5e_critical_doubles_every_die(damage, dice_rolled, added):
    assert lost(fifth_duel(damage=damage), [20], (), [1] * dice_rolled) == {"HP": dice_rolled + added}


@pytest.mark.parametrize(
    ("pack", "attacker", "target", "item"),
    [
        ("arg", {"Axe": 4}, {"Shield": 2, "HP": 3}, Item(armour=1)),
        ("fangs", {"Axe": 11}, {"Shield": 9, "HP": 2}, Item(sp=1)),
        ("d20", {"Axe": 3}, {"Defence": 12, "HP": 3}, Item(armour=1)),
        ("percentile", {"Axe": 55}, {"Dodge": 30, "HP": 3}, Item()),
        ("2d6", {"Axe": 1}, {"HP": 3}, Item()),
    ],
)
def test_the_odds_agree_with_every_fall_of_the_dice(pack, attacker, target, item):
    game = duel(pack, attacker, target, Item(damage="1d4"), Shield=item)
    rules, bo = game.rules, game.named("Bo")
    check = event_class(rules.system, "roll")(sides=(Side(game.named("Ann").id),), against=Side(bo.id))
    decided = event_class(rules.system, "attack")(check=check).decide(game)
    hit, down, losses, rolls = Fraction(), Fraction(), Counter(), []

    def throw(dice):
        rolls.append(replace(decided, rolled=decided.outcomes(rules, [Repeated((), dice) for _ in range(3)])))
        return Outcome(*dice.take(), 0)

    for _, falls in every_fall(throw):
        rolled, chance = rolls.pop(), Fraction(1, falls)
        hit += chance * rolled.hit
        down += chance * bool(health(rules, rolled.target_after(rules, bo)))
        losses[rolled.losses(bo.id).get("HP", 0)] += chance
    odds = attack_odds(rules, decided, bo)
    assert 0 < down < hit < 1
    assert (odds.hit, odds.down, odds.losses) == (hit, down, losses)
