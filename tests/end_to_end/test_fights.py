"""Fights through the real command: turns, attacks, what-ifs, rights, and clones that are apart."""

import os

import pytest

from tests.support.table import exchange, synced

ARMED = [
    "track Ragnar HP=10/10",
    "item Ragnar Greataxe --skill Two-handed --damage 1d12",
    "item Ragnar coat --armour 1",
    "new Gob --npc --count 2 PHY=2 Spear=4 HP=6 gold=5 --weapon Spear=1d6",
]


@pytest.fixture
def fight(ragnar):
    """Ragnar, with skill 1, and two goblins. It is his turn."""
    ragnar(*ARMED, "fight start")
    return ragnar


@pytest.fixture
def apart(pair, once):

    def set_up():
        gm, alex = pair
        gm(*ARMED, "fight start")
        return synced(gm, alex)

    return once(set_up)


def turn(person):
    fight = person.json("fight")["fight"]
    return fight["round"], fight["turn"]


def hp(person, name):
    return person.json(f"sheet {name}")["tracks"]["HP"]


def test_next_says_only_what_a_fighter_has(ragnar):
    ragnar("new Imp --npc --weapon Brawling=1d4", "fight start Ragnar=9 Imp=1")
    assert ragnar("next").splitlines()[1:] == ["  Imp: Brawling"]
    assert ragnar("next").splitlines()[1:] == []


def test_an_attack_is_one_line_and_one_event(fight):
    before = len(fight.lines())
    line = fight("a Gob1 +2 flank --dice 13 --damage-dice 4").splitlines()[0]
    assert line.startswith(
        "Ragnar attacks Gob1 with Greataxe: [13] + 1 skill + 2 flank = 16 vs 14 (Spear 4) → hits for 1d12 [4] = 4, "
        "and Gob1 loses 4 HP"
    )
    assert (len(fight.lines()) - before, hp(fight, "Gob1")) == (1, 2)


@pytest.mark.parametrize(
    "words", ["Gob1", "Ragnar Gob1", "rag at Gob1", "Ragnar vs Gob1", "Gob1 great", "Gob1 with Greataxe", "me gob1 G"]
)
def test_ways_to_say_an_attack(fight, words):
    attack = fight.json(f"attack {words} --dice 2")
    assert (attack["character"], attack["against"]["character"], attack["weapon"]) == ("Ragnar", "Gob1", "Greataxe")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("Gob1 --dice 18", "--damage-dice N"),
        ("Gob1 --damage-dice 3", "--dice N"),
        ("Gob1 --dice 18 --damage-dice 13", "d12 cannot show 13"),
        ("Gob1 --dice 5 --their-dice 4", "Leave out --their-dice"),
        ("Gob1 coat", "does no damage"),
        ("Gob1 sword", "no weapon of Ragnar's"),
        ("Gob1-2", "one character"),
        ("Ragnar Gob1-2", "one character"),
        ("Ragnar Gbo1", "Did you mean Gob1"),
        ("Ragnar", "whom Ragnar attacks"),
        ("Gob1 +2 Greataxe", "could be the weapon"),
        ("Gob1 --vs 12 --defend Spear", "not both"),
        ("Ragnar purse", "only holds counters"),
    ],
)
def test_a_bad_attack_says_why_and_writes_nothing(fight, words, reason):
    assert reason in fight.refused(f"attack {words}")


def test_the_retired_the_unarmed_and_the_downed(fight):
    fight("retire Gob2", "item Ragnar Greataxe --drop", "damage Gob1 6")
    assert "Gob2 is retired" in fight.refused("attack Ragnar Gob2")
    assert "rollbook item Ragnar WEAPON --damage" in fight.refused("attack Gob1")
    assert "--anyway" in fight.refused("attack Gob1 Ragnar")
    assert fight.json("attack Gob1 Ragnar --anyway --dice 2")["hit"] is False
    assert fight.json("roll Gob1 Spear")["remarks"] == ["Gob1 is down."]


def test_the_default_weapon_is_the_last_one_used(fight):
    fight("item Ragnar dagger --skill One-handed --damage 1d4")
    assert "Greataxe or dagger" in fight.refused("attack Gob1")
    fight("attack Gob1 dag --dice 2", "attack Gob2 Ragnar --dice 2")
    assert fight.json("attack Gob1 --dice 2")["weapon"] == "dagger"


def test_arrows_run_out_and_an_undo_gives_one_back(fight):
    fight("item Ragnar arrows", "item Ragnar bow --skill Aimed --damage 1d6 --uses arrows", "attack Gob1 bow --dice 2")
    assert "has no arrows left" in fight.refused("attack Gob1 bow")
    assert "arrows 0 → 1" in fight("undo")


def test_whoever_has_the_turn_need_not_be_named_in_a_roll(fight):
    fight("n")
    assert fight.json("roll Spear")["character"] == "Gob1"


def test_a_ruling_moves_the_wound_and_gives_back_a_skipped_turn(fight):
    blow = fight.id("attack Gob1 --dice 15 --damage-dice 9")
    fight("next")
    assert turn(fight) == (1, "Gob2")
    assert "It is Gob1's turn" in fight(f"amend {blow} -2 dark")
    assert (hp(fight, "Gob1"), turn(fight)) == (6, (1, "Gob1"))
    fight(f"amend {blow} --clear-mods --target Gob2")
    assert (hp(fight, "Gob1"), hp(fight, "Gob2")) == (6, -3)
    assert "keeps its dice" in fight.refused(f"amend {blow} --damage-dice 1")
    assert fight.json("verify")["ok"] and fight.everything() == fight.reader().everything()


def test_what_if_the_shield_had_been_raised(gru):
    gru("new Saul ST=14 CO=12 SZ=11", "item Gru Mace --damage 1d8+2", "item Saul shield --skill Shield --sp 8")
    assert gru.json("attack Gru Saul --defend none --dice 12 --damage-dice 8")["lost"] == {"SP": 10, "HP": 5}
    assert "--their-dice" in gru.refused("replay last --defend shield")
    assert "amend" in gru("replay last --defend shield --their-dice 15")
    gru("amend --defend shield --their-dice 15")
    saul = gru.json("sheet Saul")
    assert (saul["tracks"], saul["items"]["shield"]["sp"]) == ({"HP": 11, "SP": 23}, 7)


def test_the_order_can_be_called_listed_or_joined(ragnar):
    ragnar(*ARMED, "new Wolf --npc PHY=3 HP=4")

    def order(line):
        return ragnar.json(line)["fight"]["order"]

    assert order("fight start Gob2=9 party Gob1 --dry-run") == ["Gob2", "Ragnar", "Gob1"]
    assert order("fight start party Gob* --order Gob2 --dry-run") == ["Gob2", "Ragnar", "Gob1"]
    assert order("fight start Gob1 Ragnar --order --dry-run") == ["Gob1", "Ragnar"]
    assert order("fight start Gob1 Ragnar") == ["Ragnar", "Gob1"]
    assert order("fight add npcs") == ["Ragnar", "Wolf", "Gob1", "Gob2"]
    assert order("fight remove Gob1") == ["Ragnar", "Wolf", "Gob2"]
    assert order("fight add Gob1 --after Ragnar") == ["Ragnar", "Gob1", "Wolf", "Gob2"]
    assert "already under way" in ragnar.refused("fight start")


def test_a_group_leaves_out_the_dead_of_an_earlier_fight(fight):
    fight("damage Gob1 9", "fight end")
    assert fight.json("fight start party npcs")["fight"]["order"] == ["Ragnar", "Gob2"]


def test_the_recaps_say_who_went_down_and_what_was_taken(fight):
    fight("attack Gob1 --dice 18 --damage-dice 7", "attack Gob2 Ragnar --dice 3", "damage Ragnar 11", "heal Ragnar 4")
    recap = fight.json("fight end")["recap"]
    assert recap["fighters"][0] == {"name": "Ragnar", "attacks": 1, "hits": 1, "dealt": {"HP": 7}, "taken": {"HP": 10}}
    assert [(one["name"], one["health"]) for one in recap["down"]] == [("Gob1", "down"), ("Ragnar", None)]
    fight("give Gob1 Ragnar everything", "retire npcs")
    assert "2 rolls: 1 success, 1 defence" in fight("award --suggest")
    text = fight("session end")
    assert "Gob1 and Ragnar (up again)" in text and "gave 5 gold and 1 Spear" in text
    assert "New NPC" not in text and "retired" not in text


def test_a_race_has_overtaking_a_fumble_and_an_end(gru):
    gru("new Saul", "session start", "roll Gru Run --mod -9 --dice 3", "race Gru Saul --dice 15/3")
    assert gru.json("race Gru Saul --dice 1,1/15")["remarks"] == ["Saul overtakes Gru."]
    fumble = gru.lines()[-1]["id"]
    gru("race end")
    assert "lead" not in gru.json("sheet Gru")["tracks"]
    assert "No race" in gru.refused("race end")
    assert gru.json("session end")["recap"]["worst"] == fumble


def test_a_player_attacks_npcs_and_ends_only_their_own_turn(apart):
    _, alex = apart
    assert alex.json("attack Gob1 --dice 18 --damage-dice 2")["lost"] == {"HP": 2}
    for line in ("attack Gob1 Ragnar", "damage Gob1 2", "fight end", "give Gob1 Ragnar everything", "undo"):
        alex.refused(line)
    alex("next")
    assert "Only a GM" in alex.refused("next")


def test_two_nexts_from_one_turn_advance_it_once(apart):
    gm, alex = apart
    gm("next")
    alex("attack Gob1 --dice 18 --damage-dice 2", "next")
    for person in synced(gm, alex):
        assert (turn(person), hp(person, "Gob1"), person.json("status")["conflicts"]) == ((1, "Gob1"), 4, [])
    gm("next")
    assert turn(gm) == (1, "Gob2")


def test_the_dying_bleed_once_a_round_however_many_end_it(gru):
    gru("new Orc --npc AG=20", "new Imp --npc AG=1", "fight start", "track Orc HP=0", "next")
    other = gru.reader("other")
    gru("next", "next")
    other("next", "next")
    exchange(gru, other)
    assert (hp(gru, "Orc"), turn(gru)) == (-1, (2, "Gru"))
    gru("condition Orc Stable", "next", "next")
    assert hp(gru, "Orc") == -1


SKILLS = {"arg": "Spear", "fangs": "Spear", "d20": "Melee", "percentile": "Brawl", "2d6": "Force"}
MOVES = [
    *["attack {a} {b} Spear --mod +{n}", "attack {a} {b} Bow --mod +{n}", "next"] * 4,
    *["damage {a} 1d4", "heal {a} 1d8", "condition {a} Dazed -2 --rounds 1", "item {a} Mail --armour 1"],
    *["give {a} {b} arrows", "give {a} {b} everything", "amend --mod -{n}", "fight remove {a}", "fight add {a}"],
]


@pytest.mark.parametrize("system", SKILLS)
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", "2"))))
def test_undoing_a_random_fight_event_by_event_gives_back_each_sheet(gm, system, draw):
    skill, names = SKILLS[system], ["Orc1", "Orc2", "Orc3", "Orc4"]
    gm(f"init --system {system}", f"new Orc --npc --count 4 {skill}={60 if system == 'percentile' else 6} HP=12")
    gm(f"item npcs Spear --skill {skill} --damage 1d8", "item npcs arrows --count 2")
    gm(f"item npcs Bow --skill {skill} --damage 1d6 --uses arrows", "fight start")
    states = []
    for _ in range(90):
        a, b = draw.sample(names, 2)
        before = gm.json("party"), gm.json("fight")
        if gm.attempt(draw.choice(MOVES).format(a=a, b=b, n=draw.randint(1, 9))).code == 0:
            states.append(before)
    assert len(states) > 30 and any(line["type"] == "attack" for line in gm.lines())
    for sheet in gm.json("party")["characters"]:
        counts = {f"{name} item" if name == skill else name: item["count"] for name, item in sheet["items"].items()}
        for label, value in (sheet["tracks"] | counts).items():
            assert sum(step["change"] for step in gm.json(f"why {sheet['name']} '{label}'")["steps"]) == value
    for state in reversed(states):
        gm("undo")
        assert (gm.json("party"), gm.json("fight")) == state


def test_rounds_may_be_said_in_words(fight):
    fight("condition Gob1 Stunned -2 for 1 round", "next", "next")
    assert "Stunned ended for Gob1" in fight("next")


def test_replay_last_looks_past_the_end_of_the_turn(fight):
    blow = fight.id("attack Gob1 --dice 3")
    fight("next")
    assert fight.json("replay last")["recorded"]["id"] == blow


def test_a_plain_weapon_adds_a_scores_modifier_and_a_value_can_be_armour(gm):
    gm("init --system d20", "new Ann STR=14", "new Bo", "adjust Bo armour=2 -m Scales")
    gm("item Ann sword --skill Melee --damage 1d8+STR")
    attack = gm.json("attack Ann Bo --dice 19 --damage-dice 4")
    assert (attack["damage"], attack["lost"]) == (6, {"HP": 4})


def test_each_kind_of_die_keeps_its_face_through_amendments(fight):
    fight("item Ragnar dagger --skill One-handed --damage 1d4")
    blow = fight.id("attack Gob1 great --dice 18 --damage-dice 5")
    fight(f"amend {blow} --weapon dagger --damage-dice 3")
    assert fight.json(f"replay {blow}")["matches"]
    assert "keeps its dice" in fight.refused(f"amend {blow} +1 --damage-dice 1")
    assert fight.json(f"amend {blow} --weapon great")["amended"]["damage"] == 5


def test_a_stowed_weapon_is_used_only_by_name(fight):
    fight("item Ragnar Greataxe --stow")
    assert "Name Greataxe" in fight.refused("attack Gob1")
    assert fight.json("attack Gob1 great --dice 2")["weapon"] == "Greataxe"


def test_an_old_turn_is_not_undone_without_those_that_followed(apart):
    gm, alex = apart
    ended = alex.id("next")
    synced(alex, gm)
    gm("next")
    synced(gm, alex)
    assert "would no longer hold" in alex.refused(f"undo {ended}")
    assert "someone else's" in alex.refused(f"undo {ended} --cascade")


def test_a_merge_never_moves_the_turn_back_and_one_undo_takes_back_twins(fight):
    other = fight.reader("other")
    fight("damage Gob1 6", "next", "next", "next")
    other("next", "next", "next")
    exchange(fight, other)
    assert turn(fight) == turn(other) == (2, "Gob2")
    fight("next")
    other("next")
    exchange(fight, other)
    fight("undo")
    assert turn(fight) == (2, "Gob2")


@pytest.mark.parametrize("is_ended_first", [True, False])
def test_a_timed_condition_never_outlives_its_fight(apart, is_ended_first):
    gm, alex = apart
    alex("condition Ragnar Blessed +2 --rounds 3")
    gm("fight end")
    synced(*(apart if is_ended_first else apart[::-1]))
    assert gm.json("sheet Ragnar")["conditions"] == []


def test_a_turn_that_is_given_back_keeps_its_conditions(fight):
    fight("next", "next", "condition Gob1 Blind --rounds 1", "next")
    blow = fight.id("damage Gob1 6")
    assert "Blind ended" in fight("next")
    fight(f"undo {blow}")
    assert turn(fight) == (2, "Gob1") and "Blind" in fight("fight")
    assert "Blind ended" in fight("next")
