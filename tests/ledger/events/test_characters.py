import pytest

from ledger.dice.sources import Given
from ledger.events.counters import readings
from ledger.events.registry import event_class
from ledger.refusal import ActionName, Input, action
from ledger.state import PURSE, Condition
from ledger.systems.protocol import system_of
from tests.support.game import GM, Game


def paper(game, **sections):
    return system_of(game.rules).paper(**sections)


def refusal_of_new(game, *names, by=GM, **fields):
    return game.refusal("new", by=by, names=names, owner=game.table.members[by].id, **fields)


def test_a_new_character_is_unfinished_and_belongs_to_its_maker(game, alex):
    made = game.new("  Wick   Ash ", {"DEX": 2}, by=alex)
    wick = game.named("Wick Ash")
    assert made.describe() == "New character Wick Ash: DEX=2"
    assert (wick.owner, wick.finished, wick.npc) == (game.table.members[alex].id, False, False)


def test_a_character_cannot_be_made_for_someone_else(game, alex):
    refusal = game.refusal("new", names=("Wick",), owner=game.table.members[alex].id)
    assert refusal.cause == ("A new character belongs to its maker.",)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("Party", "'Party' already means something in commands."),
        ("purse", "'purse' already means something in commands."),
        ("Ann,Bo", "A character's name cannot hold ','."),
        ("-x", "A character's name cannot start with '-'."),
        (" ", "A character's name takes 1 to 80 characters, not 0."),
    ],
)
def test_a_name_that_could_be_misread_is_refused(game, name, cause):
    assert refusal_of_new(game, name).cause == (cause,)
    assert game.refusal("rename", who=game.who("Tam"), to=name).cause == (cause,)


def test_only_npcs_are_made_several_at_a_time(game):
    assert Input("npc") in refusal_of_new(game, "Gob 1", "Gob 2").cure
    made = game.do("new", names=("Gob 1", "Gob 2"), owner=game.table.members[GM].id, npc=True)
    assert made.describe() == "New NPC Gob 1 and Gob 2"
    assert len(game.who("Gob 1", "Gob 2")) == 2


def test_an_npc_is_finished_at_once_and_some_of_its_values_are_counters(game):
    game.new("Gob", {"Spear": 8, "hp": 6, "Gold": 3}, npc=True)
    gob = game.named("Gob")
    assert (gob.finished, gob.sheet.numbers) == (True, {"Spear": 8})
    assert readings(game.rules, gob) == {"HP": (6, 6), "gold": (3, None)}


def test_only_a_gm_makes_an_npc_or_brings_a_character_from_paper(game, alex):
    assert "make an NPC" in refusal_of_new(game, "Gob", by=alex, npc=True).cause
    assert "bring a character in from paper" in refusal_of_new(game, "Wick", by=alex, paper=paper(game)).cause


def test_a_character_from_paper_keeps_counters_and_conditions(game):
    lame = Condition("lame", -1)
    made = game.new("Wick", paper=paper(game, values={"HP": 9}, counters={"hp": 4, "gold": 2}, conditions=(lame,)))
    wick = game.named("Wick")
    assert made.describe() == "Wick came in from paper, as an opening balance"
    assert (wick.finished, wick.conditions) == (True, (lame,))
    assert readings(game.rules, wick) == {"HP": (4, 9), "gold": (2, None)}


def test_a_counter_on_paper_cannot_be_over_its_maximum(game):
    refusal = refusal_of_new(game, "Wick", paper=paper(game, counters={"oil": 7}, maxima={"oil": 6}))
    assert refusal.cause == ("counters.oil is over its maximum of 6.",)


@pytest.mark.parametrize("extra", [{"values": {"PHY": "3"}}, {"profession": "warrior"}])
def test_a_character_from_paper_takes_nothing_else(extra):
    game = Game("arg")
    refusal = refusal_of_new(game, "Wick", paper=paper(game), **extra)
    assert refusal.cause == ("A character from paper takes everything from the file.",)


def test_finishing_needs_every_point_spent_or_given_up_and_happens_once():
    game = Game("d20")
    game.new("Tam", {"DEX": 18})
    refusal = game.refusal("finish", who=game.who("Tam"))
    assert refusal.cause == ("Tam has points unspent: 12 in the budget.",)
    assert action("finish", "Tam", Input("forfeit")) in refusal.cure
    assert game.do("finish", who=game.who("Tam"), forfeit=True).describe() == "Tam is finished, forfeiting 12 unspent"
    assert action("progress", "Tam") in game.refusal("finish", who=game.who("Tam")).cure


def test_an_adjustment_finds_its_target_by_a_prefix(game):
    adjusted = game.do("adjust", who=game.who("Mira"), target="ste", amount=2)
    assert adjusted.describe() == "GM's adjustment: Mira's Stealth +2"
    assert game.named("Mira").sheet.numbers["Stealth"] == 4


def test_an_adjustment_must_change_a_number_on_the_sheet(game):
    tam = game.who("Tam")
    assert action("track") in game.refusal("adjust", who=tam, target="gold", amount=1).cure
    assert game.refusal("adjust", who=tam, target="DEX", amount=0).cause == ("An adjustment of 0 changes nothing.",)
    assert game.refusal("adjust", who=tam, target="XP", amount=-1).cure == ("Take at most 0.",)


def test_after_a_rename_an_event_must_use_the_new_name(game):
    as_tam = game.who("Tam")
    assert game.do("rename", who=as_tam, to="Tamsin").describe() == "Tam is now called Tamsin"
    assert game.who("Tamsin").keys() == as_tam.keys()
    assert game.refusal("retire", who=as_tam).cause == ("It calls Tamsin by another name.",)


def test_a_retired_character_cannot_be_changed(game):
    assert game.do("retire", who=game.who("Mira", "Tam")).describe() == "Mira and Tam retired"
    refusal = game.refusal("track", who=game.who("Tam"), thing="gold", amount=1)
    assert refusal.cause == ("Tam is retired.",)
    assert action("log", Input("type"), "retire") in refusal.cure


def test_a_rename_takes_exactly_one_real_character(game):
    assert ActionName("rename") in game.refusal("rename", who=game.who("Mira", "Tam"), to="X").cause
    assert game.refusal("rename", who={}, to="X").cause == ("That takes 1 to 100 characters, not 0.",)
    assert action("party") in game.refusal("rename", who={"no such id": "Bo"}, to="X").cure
    assert ActionName("track") in game.refusal("rename", who={PURSE: PURSE}, to="X").cure


@pytest.mark.parametrize(
    ("pack", "values", "npc", "cause"),
    [
        ("5e", {"XP": "-5"}, False, "XP cannot be below 0."),
        ("5e", {"HP": "-2"}, False, "HP cannot have a maximum below 0."),
        ("5e", {"CON": "1", "hit_die": "4"}, False, "HP cannot have a maximum below 0."),
        ("5e", {"max_HP": "-2"}, True, "HP cannot have a maximum below 0."),
        ("5e", {"slot1": "-1"}, False, "slot1 cannot have a maximum below 0."),
        ("5e", {"temp_HP": "-3"}, False, "temp HP cannot be below 0."),
        ("fangs", {"sp": "-1"}, True, "SP cannot have a maximum below 0."),
        ("arg", {"Athletics": "-2"}, True, "Athletics is a group, and cannot be below 0."),
    ],
)
def test_a_start_below_0_is_refused(pack, values, npc, cause):
    assert refusal_of_new(Game(pack), "Neg", values=values, npc=npc).cause == (cause,)


def test_a_logged_maximum_below_0_stands():
    game = Game("plain", format=1)
    sheet = game.new("Ann", npc=True).sheet
    game.new("Neg", {"HP": -2}, npc=True, sheet=sheet, maxima={"HP": -2}, finished=True)
    assert readings(game.rules, game.named("Neg")) == {"HP": (-2, -2)}


@pytest.mark.parametrize(
    ("pack", "typed", "thing", "least"),
    [("5e", "HP", "HP", 1), ("5e", "max_HP", "HP", 1), ("fangs", "SP", "SP", 1), ("arg", "gold", "gold", 0)],
)
def test_a_rolled_counter_is_never_below_its_least(pack, typed, thing, least):
    game = Game(pack)
    fields = {"names": ("Rat1", "Rat2"), "owner": game.table.members[GM].id, "npc": True, "values": {typed: "1d6-3"}}
    request = event_class(game.rules.system, "new")(**fields).with_dice(game.rules, [Given([6]), Given([1])])
    game.do("new", throws=request.throws, **fields)
    assert [readings(game.rules, game.named(name))[thing][0] for name in fields["names"]] == [3, least]
