"""House rules, plain packs and paper sheets, as people type them."""

import pytest

from ledger.packs.loading import built_in
from tests.support.table import Person


def adopt(gm, text):
    (gm.folder / "house.toml").write_text(text, "utf-8")
    return gm.json("rules adopt house.toml")


def test_changing_the_rules_leaves_the_past_as_it_was(arg):
    arg("buy Ragnar Medicine", "spend Ragnar Athletics=3 Swimming=2 Climbing=1 Herbalism=1")
    roll = arg.json("roll Ragnar Swimming --dice 10")
    before = {line["id"]: arg.json(f"party --at {line['id']}") for line in arg.lines()}
    adopt(
        arg,
        """extends = "arg"
        creation = { optional_group_cost = 1, group_share = 2, extra_points = 4 }
        difficulties.average = 20
        groups.Medicine = false
        groups.Athletics.skills = { remove = ["Swimming", "Climbing"] }
        groups.Artistic.skills = { add = ["Climbing"] }""",
    )
    (arg.folder / "house.toml").unlink()
    for person in (arg, arg.reader()):
        assert {id: person.json(f"party --at {id}") for id in before} == before
        assert person.json(f"replay {roll['id']}")["replayed"]["result"] == roll["result"] == "limited success"
        assert [person.skill("Ragnar", skill) for skill in ("Swimming", "Climbing", "Herbalism")] == [4, 3, 1]
    assert arg.json("roll Ragnar Swimming --dice 10")["result"] == "failure"
    arg("buy Ragnar Animal")
    assert arg.json("sheet Ragnar")["pools"]["extra"] == 3
    assert arg.json("verify")["ok"]


def test_a_rule_change_is_a_step_in_why_and_says_whom_it_touches(gru):
    gru("spend Gru Mace 2")
    adopted = adopt(gru, 'extends = "fangs"\ncounters.HP = "CO + SZ"\ncosts.known = 2\nbasic.Dodge = "AG / 2"')
    assert {"name": "HP", "from": 11, "to": 21} in adopted["sheets"]["Gru"]
    assert [(step["id"], step["change"]) for step in gru.json("why Gru HP")["steps"]][1:] == [(adopted["id"], 10)]
    gru("spend Gru Dodge 2", "spend Gru Mace -1")
    assert (gru.skill("Gru", "Dodge"), gru.skill("Gru", "Mace"), gru.json("sheet Gru")["pools"]["skill"]) == (7, 9, 57)


@pytest.mark.parametrize("name", built_in())
def test_an_export_is_the_same_pack_however_it_is_saved(gm, name):
    gm(f"init --system {name}")
    text = gm("rules export")
    for variant in (text.encode(), b"\xef\xbb\xbf" + text.replace("\n", "\r\n\r\n").encode()):
        (gm.folder / "house.toml").write_bytes(variant)
        assert "already the rules" in gm.refused("rules adopt house.toml")


def test_a_bad_pack_starts_no_campaign(gm):
    (gm.folder / "bad.toml").write_text('extends = "arg"\n[creation]\nextra_pionts = 3')
    message = gm.refused("init --system bad.toml")
    assert all(word in message for word in ("bad.toml", "creation.extra_pionts", "extra_points")), message
    assert not (gm.folder / "log").exists()


@pytest.mark.parametrize("name", built_in())
def test_every_demo_character_survives_a_trip_through_paper(gm, name):
    gm(f"demo . --system {name}")
    other = Person(gm.root, "other")
    other(f"init --system {name} --me GM")
    for sheet, progress in zip(gm.json("party")["characters"], gm.json("progress")["characters"], strict=True):
        (other.folder / "paper.toml").write_bytes(
            b"\xef\xbb\xbf" + gm(f"sheet {sheet['name']} --toml").replace("\n", "\r\n").encode()
        )
        opened = other.id(f"new {sheet['name']} --from paper.toml")
        assert other.json(f"sheet {sheet['name']}") | {"id": sheet["id"]} == sheet
        assert other.json(f"progress {sheet['name']}")["characters"] == [progress]
        assert [
            step["id"] for step in other.json(f"why {sheet['name']} {next(iter(sheet['attributes']))}")["steps"]
        ] == [opened]


def test_a_slip_on_paper_is_refused(ragnar):
    (ragnar.folder / "paper.toml").write_text(ragnar("sheet Ragnar --toml").replace("Swimming", "Swiming"))
    message = ragnar.refused("new Twin --from paper.toml")
    assert all(word in message for word in ("paper.toml", "skills.Swiming", "Swimming"))


def test_plain_values_use_each_other_and_a_modifier_moves_a_counts_threshold(gm):
    gm("init --system plain", "new Mira DEX=3 Stealth=d20+dex+2 Spot=d100le60 Pool=(DEX)d10ge8 Half=DEX/2")
    assert gm.json("sheet Mira")["attributes"] == {"DEX": 3, "Half": 2}
    assert gm.json("roll Mira Stealth --vs 16 --dice 10")["success"] is False
    assert gm.json("roll Mira DEX --dice 10")["success"] is None
    assert gm.json("roll Mira Spot --mod 10 --dice 70")["success"] is True
    assert gm.json("roll Mira Spot --mod 1 --dice 62")["success"] is False
    assert gm.json("roll Mira Pool --vs 2 --dice 8,9,1")["success"] is True
    assert "cycle" in gm.refused("new Loop A=B B=A")
    assert "Did you mean DEX" in gm.refused("new Typo DEX=1 A=d6+DEXX")


@pytest.mark.parametrize(
    ("die", "result"),
    [
        (12, "superb success"),
        (13, "strong success"),
        (30, "strong success"),
        (31, "success"),
        (60, "success"),
        (61, "failure"),
    ],
)
def test_degrees_of_a_percentile_roll(gm, die, result):
    gm("init --system percentile", "new Quill Nerve=60")
    assert gm.json(f"roll Quill Nerve --dice {die}")["result"] == result


def test_a_packs_budget_limits_and_prices(gm):
    gm("init --system d20", "new Tam DEX=18 STR=6")
    assert "budget is 20" in gm.refused("new Big STR=18 DEX=18 CON=18")
    assert "above 18" in gm.refused("spend Tam DEX 1")
    assert "no more than was paid" in gm.refused("spend Tam Lore -1")
    gm("spend Tam Stealth 2", "finish Tam --forfeit", "award Tam 200")
    assert "at 150 XP" in gm.refused("train Tam Stealth --cost 1")
    gm("train Tam Stealth")
    assert (gm.skill("Tam", "Stealth"), gm.json("sheet Tam")["pools"]["xp"]) == (7, 50)


def test_a_counter_keeps_its_value_when_the_rules_give_it_a_maximum(arg):
    arg("track Ragnar HP +7")
    adopt(arg, 'extends = "arg"\ncounters.HP = "phy * 3"')
    assert "HP 7/12" in arg("party") and "HP 9/12" in arg("track Ragnar HP +2")


def test_a_plain_value_called_hp_is_a_gauge_and_a_count_has_a_ceiling(gm):
    gm("init --system plain", "new Mira HP=10 Spot=d100le60")
    assert "HP 7/10" in gm("track Mira HP -3")
    assert "more than its 1" in gm.refused("roll Mira Spot --vs 50")
