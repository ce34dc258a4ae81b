"""What every command promises: names, JSON, refusals, dry runs and scripts."""

import json
import unicodedata

import pytest

from tests.support.table import RAGNAR, Person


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
        ("mark Ragnar Swimming", 1, ["FANGS"]),
        ("track Ragnar gold 5", 1, ["+5", "gold=5"]),
        ("track Ragnar gold -1", 1, ["has 0 gold"]),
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


def test_names_match_in_any_case_and_form_and_an_exact_one_wins(arg):
    arg("new Åsa --npc", "new Rag --npc")
    assert arg.json(f"sheet {unicodedata.normalize('NFD', 'ÅSA')}")["name"] == "Åsa"
    assert [arg.json(f"sheet {typed}")["name"] for typed in ("rag", "ragn")] == ["Rag", "Ragnar"]
    assert "Rag or Ragnar" in arg.refused("sheet ra")


def test_history_follows_a_rename_and_retiring_frees_a_name(arg):
    arg("roll Ragnar Swimming", "rename Ragnar Rolf", "retire Rolf", RAGNAR.replace("Ragnar", "Rolf"))
    old = (
        arg.json("party --at last:Rolf")["characters"][0]["id"],
        arg.json("sheet Ragnar --at " + arg.lines()[1]["id"])["id"],
    )
    assert old[0] != old[1]
    assert [one["type"] for one in arg.json(f"log Rolf#{old[1][:6]}")["events"]] == ["new", "roll", "rename", "retire"]
    assert "retired" in arg.refused(f"roll Rolf#{old[1][:6]} Swimming")


def test_several_characters_are_one_event_and_an_opponent_rolls_once(gru):
    gru("new Saul", "new Gob --npc --count 2", "new Gob --npc --count 1")
    roll = gru.json("roll party Sneak --vs Gob3:Perception --dice 18/10 --their-dice 15")
    assert [(one["character"], one["winner"]) for one in roll["rolls"]] == [("Gru", "Gru"), ("Saul", "Gob3")]
    assert [one["character"] for one in gru.json("roll d20 --for party,Gob1 --dice 4,9,7")["rolls"]] == [
        "Saul",
        "Gob1",
        "Gru",
    ]
    gru("track Gru,Saul HP -3", "undo")
    assert [one["tracks"]["HP"] for one in gru.json("party")["characters"][:2]] == [11, 10]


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


SCRIPT = '# the loot\ntrack Ragnar gold +5  # found\n\nnote "it\'s #1"\ngive Ragnar purse gold 2\n'


@pytest.mark.parametrize(
    "script",
    [
        SCRIPT.encode(),
        b"\xef\xbb\xbf" + SCRIPT.replace("\n", "\r\n").encode(),
        SCRIPT.replace("\nt", "\nrollbook T").replace("\ng", "\n  Rollbook g").encode(),
    ],
    ids=["clean", "notepad", "prefixed"],
)
def test_a_script_is_one_new_file(arg, script):
    ids = json.loads(arg.attempt("run - --json", script).out)["ids"]
    assert ids == [line["id"] for line in arg.lines()[2:]] and len(arg.files()) == 2
    assert (arg.json("party")["purse"], arg.json(f"show {ids[1]}")["facts"]["text"]) == ({"gold": 2}, "it's #1")


@pytest.mark.parametrize(
    "bad", ["give Ragnar purse gold 9", "note 'open", "sync", "roll d6 --sync", "frobnicate", "run -"]
)
def test_one_refusal_in_a_script_and_nothing_is_written(arg, bad):
    before = arg.everything()
    assert "line 6" in arg.refused("run -", f"{SCRIPT}{bad}\n".encode())
    assert arg.everything() == before


@pytest.mark.parametrize("held", [1, 1000])
def test_a_script_can_undo_and_read_its_own_events(arg, held, monkeypatch):
    monkeypatch.setattr("cli.commands.scripting.HELD", held)
    script = "spend Ragnar Athletics 6\ntag a-mark\nspend Ragnar Swimming 7\nundo last:Ragnar\nredo\n"
    script += "roll Ragnar Swimming --dice 5\namend --mod 1\nwhy Ragnar Swimming --at a-mark"
    assert "Swimming is 3" in arg.attempt("run -", script.encode()).out
    assert arg.everything() == arg.reader().everything()
    assert arg.json("log --type roll")["events"][0]["total"] == 16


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


def test_a_post_is_one_line_of_escaped_markdown(ragnar):
    post = ragnar("roll Ragnar Swimming --mod '1:<b>*x*' --dice 10 --post")
    assert (
        post.startswith("**Ragnar Swimming**: \\[10\\] + 3 skill + 1 &lt;b&gt;\\*x\\* = 14") and post.count("\n") == 1
    )


def test_an_option_given_twice_is_not_half_dropped(arg):
    assert "--dice is given twice" in arg.refused("roll Ragnar Swimming -d 20 --dice=7")
    assert "--shift is given twice" in arg.refused("roll Ragnar Swimming --shift 1 --shift 2")


def test_a_file_of_the_users_is_replaced_only_by_force(arg):
    arg("rules export -o house.toml", "rules export -o house.toml")
    (arg.folder / "house.toml").write_text("an evening's work")
    assert "--force" in arg.refused("rules export -o house.toml")
    assert (arg.folder / "house.toml").read_text() == "an evening's work"
    assert arg.json("rules export -o house.toml --force")["file"].endswith("house.toml")


def test_prose_in_a_script_keeps_its_apostrophes_and_numbers(arg):
    assert arg.attempt("run -", b"note Ann's dog ate Bo's #1 hat  # a comment").code == 0
    assert arg.json("show last")["facts"]["text"] == "Ann's dog ate Bo's #1 hat"


def test_amend_does_not_reach_past_a_hidden_roll(arg):
    arg("roll Ragnar Swimming", "roll Ragnar Swimming --hidden")
    assert "rollbook reveal" in arg.refused("amend --mod 1")


def test_a_slip_in_an_npcs_skill_is_not_a_new_skill(arg):
    assert "Did you mean Spear" in arg.refused("new Orc --npc Speer=8")
