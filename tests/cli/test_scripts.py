"""Scripts, which are written whole or not at all."""

import json

import pytest

SCRIPT = '# the loot\ntrack Ragnar gold +5  # found\n\nnote "it\'s #1"\ngive Ragnar purse gold 2\n'


@pytest.mark.parametrize(
    "script",
    [
        SCRIPT.encode(),
        b"\xef\xbb\xbf" + SCRIPT.replace("\n", "\r\n").encode(),
        SCRIPT.replace("\nt", "\nrollbook T").replace("\ng", "\n  Rollbook g").encode(),
        SCRIPT.replace("the loot", "le butin doré").encode("cp1252"),
        SCRIPT.encode("utf-16"),
        b"".join(f"{line}\n".encode("utf-8-sig") for line in SCRIPT.split("\n")),
    ],
    ids=["clean", "notepad", "prefixed", "cp1252", "utf-16", "joined"],
)
def test_a_script_is_one_new_file(arg, script):
    ids = json.loads(arg.attempt("run - --json", script).out)["ids"]
    assert ids == [line["id"] for line in arg.lines()[2:]] and len(arg.files()) == 2
    assert (arg.json("party")["purse"], arg.json(f"show {ids[1]}")["facts"]["text"]) == ({"gold": 2}, "it's #1")


@pytest.mark.parametrize(
    "bad", ["give Ragnar purse gold 9", 'note "open', "sync", "roll d6 --sync", "frobnicate", "run -"]
)
def test_one_refusal_in_a_script_and_nothing_is_written(arg, bad):
    before = arg.everything()
    assert "line 6" in arg.refused("run -", f"{SCRIPT}{bad}\n".encode())
    assert arg.everything() == before


@pytest.mark.parametrize("held", [1, 1000])
def test_a_script_can_undo_and_read_its_own_events(arg, held, monkeypatch):
    monkeypatch.setattr("cli.scripts.COMMANDS_HELD", held)
    script = "spend Ragnar Athletics 6\ntag a-mark\nspend Ragnar Swimming 7\nundo last:Ragnar\nredo\n"
    script += "roll Ragnar Swimming --dice 5\namend --mod 1\nwhy Ragnar Swimming --at a-mark"
    assert "Swimming is 3" in arg.attempt("run -", script.encode()).out
    assert arg.everything() == arg.reader().everything()
    assert arg.json("log --type roll")["events"][0]["total"] == 16


def test_prose_in_a_script_keeps_its_apostrophes_and_numbers(arg):
    assert arg.attempt("run -", b"note Ann's dog ate Bo's #1 hat  # a comment").code == 0
    assert arg.json("show last")["facts"]["text"] == "Ann's dog ate Bo's #1 hat"


@pytest.mark.parametrize(
    "making", ["export md -o out", "rules export -o out", "sheet Ragnar --toml -o out", "report out"]
)
@pytest.mark.parametrize(
    ("option", "last_line", "is_made"), [("", "", True), ("--dry-run", "", False), ("", "no", False)]
)
def test_a_script_leaves_its_files_only_if_it_is_written(arg, making, option, last_line, is_made):
    before = set(arg.folder.iterdir())
    answer = arg.attempt(f"run - {option}", f"note hello\n{making}\n{last_line}".encode())
    assert bool(answer.code) == bool(last_line), answer.err
    assert {path.name for path in set(arg.folder.iterdir()) - before} == ({"out"} if is_made else set())


def test_a_script_reads_the_file_that_it_has_just_made(arg):
    answer = arg.attempt("run -", b"sheet Ragnar --toml -o twin.toml\nnew Twin --from twin.toml")
    assert answer.code == 0, answer.err
    assert arg.json("sheet Twin")["attributes"] == arg.json("sheet Ragnar")["attributes"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_text_in_a_script_is_the_same_in_any_encoding(arg, encoding):
    text = "Jäger\N{RIGHT SINGLE QUOTATION MARK}s 5 € \N{EM DASH} café"
    (arg.folder / "script.txt").write_text(f"note {text}", encoding)
    arg("run script.txt")
    assert arg.json("show last")["facts"]["text"] == text


def test_a_script_finds_its_own_text(arg):
    assert "Note: zebra" in arg.attempt("run -", b"note zebra\nlog --grep ZEB").out


def test_a_script_counts_each_event_of_a_command_that_writes_several(arg):
    (arg.folder / "foes.csv").write_text("Name,HP\nOrc,4\nImp,3\nRat,2\n")
    ids = json.loads(arg.attempt("run - --json", b"new --npc --from foes.csv").out)["ids"]
    assert ids == [line["id"] for line in arg.lines()[-3:]]


@pytest.mark.parametrize("line", [b"export md -o a\0b", b"new --from a\0b", b"report a\0b", b"rules adopt a\0b"])
def test_a_path_with_a_null_character_is_refused(arg, line):
    assert "cannot be a file's name" in arg.refused("run -", line)
