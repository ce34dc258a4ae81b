"""Undo, and the later changes that it reaches."""

import re

import pytest


def test_points_never_come_back_while_the_skill_stays(arg):
    group, skill = arg.id("spend Ragnar Athletics 6"), arg.id("spend Ragnar Swimming 7")
    assert skill[:7] in arg.refused(f"undo {group}")
    arg(f"undo {group} --cascade")
    assert (arg.json("sheet Ragnar")["pools"]["extra"], arg.skill("Ragnar", "Swimming")) == (10, 1)
    respent = arg.id("spend Ragnar Warrior 10")
    assert respent[:7] in arg.refused("redo")
    arg("redo --cascade")
    assert (arg.json("sheet Ragnar")["pools"]["extra"], arg.skill("Ragnar", "Swimming")) == (4, 10)


def test_undo_walks_back_and_stops_at_the_start(arg):
    arg("track Ragnar gold +1", "track Ragnar gold +2", "undo", "undo", "redo")
    assert arg.json("sheet Ragnar")["tracks"] == {"gold": 1}
    arg("undo", "undo")
    assert arg.json("party")["characters"] == []
    assert "cannot be undone" in arg.refused("undo")


def test_undoing_a_gift_reaches_whoever_spent_it(ragnar):
    ragnar("new Gob --npc")
    found = ragnar.id("track Ragnar gold +5")
    ragnar("give Ragnar Gob gold 5", "give Gob purse gold 3")
    assert len(ragnar.json(f"undo {found} --cascade")["struck"]) == 3
    assert ragnar.json("party")["purse"] == {}


@pytest.mark.parametrize("line", ["undo", "redo", "amend --mod 1"])
def test_a_dry_run_shows_no_id_that_the_log_lacks(ragnar, line):
    ragnar("roll Ragnar Climbing", "note Onward", "undo")
    shown = set(re.findall(r"\b[0-9a-f]{7}\b", ragnar(f"{line} --dry-run")))
    assert shown and shown <= {event["id"][:7] for event in ragnar.lines()}
