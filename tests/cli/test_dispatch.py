"""What every command has: finding the campaign, refusals, dry runs and safe output."""

import json

import pytest

from tests.support.table import Person


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("spend Ragnar Athletics 11", 1, ["11", "has 10"]),
        ("sheet Rangar", 1, ["Did you mean Ragnar"]),
        ("roll Ragnar S", 1, ["Searching", "Swimming"]),
        ("roll Ragnar Swimming --dice 21", 1, ["cannot show 21"]),
        ("roll Ragnar Swimming --dice 20", 1, ["--dice 20,N"]),
        ("roll Ragnar Swimming --gap 3", 1, ["--gap", "FANGS"]),
        ("roll Ragnar Swimming --mod two", 1, ["whole number"]),
        ("roll Ragnar Swimming --vs herd", 1, ["hard"]),
        ("award Ragnar Swimming 1 --at last", 1, ["--suggest"]),
        ("award Ragnar Swimming 6 --script", 1, ["makes no award", "leave out --script"]),
        ("award Ragnar --highlight --suggest", 1, ["makes no award", "leave out --suggest"]),
        ("mark Ragnar Swimming", 1, ["FANGS"]),
        ("track Ragnar gold 5", 1, ["+5", "gold=5"]),
        ("track Ragnar gold -1", 1, ["no counter", "gold"]),
        ("adjust Ragnar PHY +1", 1, ["--note"]),
        ("new ragnar --npc", 1, ["already in play"]),
        ("new party --npc", 1, ["another name"]),
        ("new Bo PHY=3 --profession warrior", 1, ["VIT"]),
        ("init --system arg", 1, ["already has a campaign"]),
        ("run missing.txt", 1, ["missing.txt"]),
        ("note --abuot Ragnar hello", 2, ["--about"]),
        ("rool Ragnar", 2, ["Did you mean roll"]),
        ("sheet", 2, ["NAME", "rollbook sheet Ragnar"]),
    ],
)
def test_a_refusal_names_the_cause_and_the_cure(arg, line, code, words):
    message = arg.refused(line)
    assert all(word in message for word in words), message
    answer = arg.attempt(f"{line} --json")
    assert (answer.code, bool(json.loads(answer.out)["cure"])) == (code, True)


def test_outside_a_campaign(gm):
    (gm.folder / "log").mkdir()
    (gm.folder / "log" / "server.jsonl").write_text('{"id":"1"}\n')
    assert "rollbook init" in gm.refused("party")


def test_the_campaign_is_found_from_inside_it_or_by_the_environment(arg, tmp_path):
    inner = Person(arg.root, "gm/maps/north")
    inner.home = arg.home
    assert "Ragnar" in inner.process("party").out
    outside = Person(tmp_path, "elsewhere")
    outside.env = lambda: arg.env() | {"ROLLBOOK_CAMPAIGN": str(arg.folder)}
    assert "Ragnar" in outside.process("party").out


@pytest.mark.parametrize(
    "line",
    [
        "roll Ragnar Swimming",
        "roll d6 --hidden",
        "award Ragnar Swimming 3",
        "undo",
        "session end",
        "new Gob --npc",
        "note x --hidden",
    ],
)
def test_a_dry_run_writes_nothing_and_rolls_no_dice(ragnar, line):
    before = ragnar.log(), ragnar.everything()
    answer = ragnar.json(f"{line} --dry-run")
    assert (answer["id"], "dice" in answer) == (None, False)
    assert (ragnar.log(), ragnar.everything()) == before


def test_users_text_stays_text_in_a_terminal(arg, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("COLUMNS", "200")
    evil = "[bold]x[/bold] \x1b]0;title\x07\x1b[2J\x9b1m\u202e"
    arg(["note", evil], ["roll", "Ragnar", "Swimming", "--mod", f"1:{evil}", "-m", evil], "rename Ragnar '[red]R[/]'")
    shown = [arg(line) for line in ("log", "log --json", "sheet [red", "export md")]
    shown += [
        arg(f"replay {arg.lines()[-2]['id']}"),
        arg("query 'select text, note from events'"),
        arg.refused(["sheet", evil]),
    ]
    assert not any(mark in text for text in shown for mark in ("\x07", "\x1b]", "\x1b[2J", "\x9b", "\u202e"))
    assert "[bold]x[/bold]" in shown[0] and "[red]R[/]" in shown[2]


def test_thirty_shells_spend_ten_points_once_each(arg):
    shells = [arg.start("spend Ragnar Athletics 1") for _ in range(30)]
    answers = [(shell.communicate()[1], shell.returncode) for shell in shells]
    assert sorted(code for _, code in answers) == [0] * 10 + [1] * 20
    assert all(b"has 0" in error for error, code in answers if code)
    assert (
        arg.json("sheet Ragnar")["pools"]["extra"],
        arg.json("verify")["events"],
        arg.json("status")["conflicts"],
    ) == (0, 12, [])


def test_an_option_given_twice_is_not_half_dropped(arg):
    assert "--dice is given twice" in arg.refused("roll Ragnar Swimming -d 20 --dice=7")
    assert "--shift is given twice" in arg.refused("roll Ragnar Swimming --shift 1 --shift 2")


@pytest.mark.parametrize("line", ["", "help", "help help", "-h --help", "session help", "help session"])
def test_help_without_a_command_lists_commands(gm, line):
    listing = gm(line)
    assert "session start" in listing and ("undo" in listing) == ("session" not in line)


def test_help_names_a_game_only_for_an_option_that_some_lack(gm):
    assert "ARG:" not in gm("damage --help") and "ARG: Who teaches" not in gm("train --help")
    gm("init --system 5e")
    assert "PLAIN: Armour" not in gm("damage --help")
    assert "PLAIN is every game but ARG and FANGS, such as 5e" in gm("roll --help")
