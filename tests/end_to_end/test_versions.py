"""What a later Rollbook writes says "upgrade", and a change to this one's code never rewrites the past."""

import json
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from ledger.events.tracking import Track
from ledger.log.envelope import FORMAT, seal
from ledger.packs.schema import REVISION
from ledger.systems.arg.checks import Check
from tests.support.table import Person, clone

COMMANDS = ("party", "status", "verify", "repair", "roll d6", "sync")
LATER_PACKS = [{"revision": REVISION + 1}, {"weather": "rain"}, {"check": {"explodes": True}}, {"system": "tarot"}]


def says_upgrade(person):
    messages = [person.refused(line) for line in COMMANDS]
    return all("Upgrade Rollbook" in text and "damaged" not in text and "undo" not in text for text in messages)


def pack_of(person):
    return person.lines()[0]["facts"]["pack"]


def test_a_later_format(arg):
    arg("party")
    arg.forge("format", {"version": FORMAT + 1})
    arg.forge("teleport", {})
    assert says_upgrade(arg)


@pytest.mark.parametrize("later", LATER_PACKS, ids=str)
def test_a_later_pack_that_is_adopted(gm, later):
    gm("init --system d20", "new Ann", "roll Ann Melee")
    roll = gm.lines()[-1]
    gm.forge("rules", {"name": "Later", "pack": pack_of(gm) | later})
    gm.forge("roll", roll["facts"], rolled=roll["rolled"])
    assert says_upgrade(gm)


@pytest.mark.parametrize(
    "later", [*({"pack": pack} for pack in LATER_PACKS), {"format": FORMAT + 1, "new": 1}], ids=str
)
def test_a_campaign_that_a_later_version_began(gm, later):
    gm("init --system d20")
    first = gm.lines()[0]
    facts = first["facts"] | later | {"pack": pack_of(gm) | later.get("pack", {})}
    fields = {"type": "init", "facts": facts, "by": first["by"], "at": datetime.now(UTC), "clock": 1, "parents": []}
    gm.files()[0].write_bytes(seal(gm.key, fields) + b"\n")
    gm.drop_journal()
    gm.forge("note", {"text": "hello"})
    assert says_upgrade(gm)


def test_a_later_pack_in_a_file(gm):
    (gm.folder / "later.toml").write_text(f'extends = "d20"\nrevision = {REVISION + 1}\nweather = "rain"\n')
    assert "Upgrade Rollbook" in gm.refused("init --system later.toml")


def test_neither_a_player_nor_a_stranger_can_stop_the_table_that_way(pair):
    gm, alex = pair
    alex.forge("rules", {"name": "Later", "pack": pack_of(gm) | {"revision": 99}})
    eve, root = clone(gm, "eve"), gm.lines()[0]["id"]
    claim = eve.forge("claim", {"seat": root, "name": "Morgan", "follows": [root]}, [root])
    eve.forge("format", {"version": 99}, [claim])
    for other in (alex, eve):
        gm.take_lines_from(other)
    assert gm.json("sheet Ragnar")["name"] == "Ragnar"


def test_another_campaign_that_is_too_new_is_only_damage(arg):
    other = Person(arg.root, "other")
    (other.folder / "log").mkdir()
    other.forge("init", {"format": FORMAT + 1}, [])
    (arg.folder / "log" / "a.jsonl").write_bytes(b"".join(other.log().values()))
    assert "second first event" in arg.refused("party")
    arg("repair", "party")


def test_a_pack_is_recorded_without_its_defaults(gm):
    gm("init --system d20")
    assert pack_of(gm)["attributes"]["STR"] == {"start": 10, "lowest": 6, "highest": 18}


@pytest.mark.parametrize("type", ["track", "teleport"])
def test_an_event_with_a_fact_that_this_version_does_not_know(ragnar, type):
    ragnar("new Gob --npc")
    who = {ragnar.json("sheet Ragnar")["id"]: "Ragnar"}
    id = ragnar.forge(type, {"who": who, "thing": "gold", "amount": 5, "new": True, "coin": "silver"})
    assert id[:7] in ragnar("sheet Ragnar") and "Not in effect" in ragnar("party")
    assert "Not in effect" not in ragnar("sheet Gob")
    for text in (ragnar("status"), ragnar.attempt("verify").out):
        assert 0 < text.index("upgrade Rollbook") < text.index("rollbook undo")
    ragnar(f"undo {id}")
    assert ragnar.json("sheet Ragnar")["not_in_effect"] == []


def test_a_reworded_caption_changes_no_verdict(ragnar, monkeypatch):
    roll = ragnar.id("roll Ragnar Juggling --untrained")
    amended = ragnar.id("roll Ragnar 'One-handed Arms' --dice 9")
    ragnar("amend --mod +1", "roll Ragnar Juggling --untrained --hidden", "reveal last")
    side_for = Check.side_for

    def reworded(*arguments):
        side = side_for(*arguments)
        return replace(side, basis=f"{side.basis}!", mods=tuple(replace(mod, reason="other") for mod in side.mods))

    monkeypatch.setattr(Check, "side_for", reworded)
    assert json.loads(ragnar.attempt("verify --json").out)["faults"] == []
    assert ragnar.json(f"replay {roll}")["matches"] and ragnar.json(f"replay {amended}")["matches"]


@pytest.mark.parametrize("method", ["complete", "change", "permit"])
@pytest.mark.parametrize("line", ["party", "verify", "track Ragnar gold +1"])
def test_a_mistake_in_our_own_code_stops_the_command_and_names_the_event(ragnar, monkeypatch, method, line):
    id = ragnar.id("track Ragnar gold +5")
    ragnar.drop_cache()
    with monkeypatch.context() as patch:
        patch.setattr(Track, method, lambda self, *_: self.amuont)
        assert f"failed on the track event {id[:7]}" in ragnar.refused(line)
    assert ragnar.json("sheet Ragnar")["tracks"]["gold"] == 5


def test_a_roll_with_nobody_in_it_is_a_fault_and_no_failure(ragnar):
    id = ragnar.forge("background", {"sides": [], "locale": 3}, rolled=[])
    assert [fault["id"] for fault in ragnar.json("status")["faults"]] == [id]


def test_an_adjustment_of_an_attribute_that_is_gone_is_a_conflict_and_no_failure(ragnar):
    (ragnar.folder / "luck.toml").write_text('extends = "arg"\n[attributes]\nLCK = "Luck"\n')
    ragnar("rules adopt luck.toml")
    first = ragnar.id("adjust Ragnar LCK +1 -m born")
    ragnar("rules adopt arg", "adjust Ragnar LCK +1 -m again")
    assert "would no longer hold" in ragnar.refused(f"undo {first}")
