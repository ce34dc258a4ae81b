import json
import os
import random

import pytest

from cli.app.importing import roll20
from tests.support import exports
from tests.support.exports import d20, die, drawn, drawn_roll, foundry_roll, inline, json_lines, message, page
from tests.support.table import EVIL, Person, exchange

ROWS = "Who,Check,Natural,Total\nZoë,Stealth,20,25\nZoë,Stealth,20,25\nBo,Arcana,,14\n"


@pytest.fixture
def gm(tmp_path):
    person = Person(tmp_path)
    person("init --system 5e --me Morgan", "new Ann DEX=14")
    return person


def save(gm, content, name="rolls.csv"):
    (gm.folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def counts(gm, content, options="", name="rolls.csv"):
    data = gm.json(f"import {save(gm, content, name)} {options}")
    return data["imported"], data["already"], data["private"], data["unreadable"]


def select(gm, sql):
    return [tuple(row.values()) for row in gm.json(f'query "{sql}"')["rows"]]


def dice(gm):
    return select(gm, "select character, sides, face, kept from dice")


def rolls(gm):
    return select(gm, "select speaker, label, formula, dice, total from imports where counts")


@pytest.mark.parametrize(
    "content",
    [
        ROWS,
        ROWS.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        ROWS.replace(",", "\t").encode("utf-16"),
        ROWS.encode("utf-8-sig"),
        "Our rolls, so far,,,\n,,,\n"
        + ROWS.upper().replace("ZOË,STEALTH", "Zoë,Stealth").replace("BO,ARCANA", "Bo,Arcana"),
        "sep=;\n" + ROWS.replace(",", " ; ").replace("\n", "\n\n"),
        ROWS.replace("20,25", "Nat20,25.0").replace(",,", ",Unknown,"),
        ROWS.replace("\n", "\r"),
    ],
)
def test_a_spreadsheet_gives_the_same_however_it_was_saved(gm, content):
    assert counts(gm, content) == (3, 0, 0, 0)
    assert rolls(gm) == [*[("Zoë", "Stealth", None, "20", 25)] * 2, ("Bo", "Arcana", None, "", 14)]
    assert counts(gm, content) == (0, 3, 0, 0)


def test_rows_that_cannot_be_read_are_listed(gm):
    text = "character,face,total\nAnn,21,25\nAnn,x,1\nAnn,3,4,5\nTotals\nAnn,,Nat20\n"
    problems = gm.json(f"import {save(gm, text)}")["problems"]
    assert [problem["place"] for problem in problems] == ["line 2", "line 3", "line 4", "line 5"]
    assert "A d20 cannot show 21" in problems[0]["problem"]
    assert dice(gm) == [("Ann", 20, 20, 1)]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", "", "is empty"),
        ("a,b\n1,2\n", "", "--column face=HEADING"),
        (ROWS, "--column face=Rolled", "no column 'Rolled'"),
        (ROWS, "--column fase=Natural", "face"),
        (ROWS, "--die 2d6", "not one die"),
        (ROWS, "--as Zoey=Ann", "Zoë"),
        (ROWS, "--as Bo=Nobody", "Nobody"),
        ('face\n1\n"2\n3\n', "", "line 3"),
        ("face,face\n1,2\n", "", "more than one column"),
        (b"PK\3\4\0\0", "", "save it as CSV"),
        ("<html><p>Hello", "", "no Roll20 messages"),
        ('<script>var msgdata = "W3siYSI6";', "", "cut short"),
        ('{"name": "A world"}', "", "No roll in"),
        (json_lines(d20("a", "Ann", 3)), "--die d6", "for a spreadsheet"),
    ],
)
def test_refusals(gm, content, options, cause):
    assert cause in gm.refused(f"import {save(gm, content)} {options}")


def test_other_dice_and_headings(gm):
    text = "Hero,Rolled,Die,Date,Notes\nann,6,,2019-05-01,Lucky\nCy,88,d%,,null\n"
    assert counts(gm, text, "--column character=hero --column face=Rolled --die d6") == (2, 0, 0, 0)
    assert dice(gm) == [("Ann", 6, 6, 1), ("Cy", 100, 88, 1)]
    first = gm.json("log --type imported")["events"][0]
    assert (first["rolled_at"], first["note"], first["source"]) == ("2019-05-01", "Lucky", "CSV")


def test_a_longer_export_adds_only_what_is_new(gm):
    draw = random.Random(1)
    rows = [f"Ann,{draw.randint(1, 20)}," for _ in range(90)]

    def sheet(some):
        return "\n".join(["who,face,note", *some])

    assert counts(gm, sheet(rows[:40])) == (40, 0, 0, 0)
    assert counts(gm, sheet(rows[:60])) == (20, 40, 0, 0)
    rows[3] += "corrected"
    assert counts(gm, sheet(rows[:60])) == (0, 60, 0, 0)
    assert counts(gm, sheet(f"{row}seen" for row in rows[:70])) == (10, 60, 0, 0)


def test_rows_that_may_be_a_coincidence_are_asked_about(gm):
    counts(gm, "face\n1\n2\n3\n")
    assert "--overlap same" in gm.refused(f"import {save(gm, 'face\n3\n4\n5\n')}")
    assert gm.json("import rolls.csv --overlap same --dry-run")["imported"] == 2
    assert gm.json("import rolls.csv --overlap new")["imported"] == 3
    assert gm.json("import rolls.csv")["already"] == 3
    assert "--overlap same" in gm.refused(f"import {save(gm, 'face\n9\n3\n9\n2\n1\n9\n')}")


def test_a_new_column_and_a_new_first_row(gm):
    rows = [f"Ann,{face}" for face in range(1, 21)]
    counts(gm, "\n".join(["who,face", *rows]))
    assert counts(gm, "\n".join(["who,face,place", "Bo,4,cave", *(f"{row},inn" for row in rows)])) == (1, 20, 0, 0)


def test_other_shapes_of_sheet(gm):
    assert counts(gm, "Player,Dice,Result\nAnn,d6,4\nAverage,d6,4\n") == (1, 0, 0, 1)
    assert counts(gm, "Character,Roll,Result\nAnn,12,Success\n") == (1, 0, 0, 0)
    assert dice(gm) == [("Ann", 6, 4, 1), ("Ann", 20, 12, 1)]
    assert "tally" in gm.refused(f"import {save(gm, 'Roll,Count\n1,7\n')}")


def test_a_redo_cannot_double_an_import(gm):
    first = gm.id(f"import {save(gm, ROWS)}")
    gm("undo", "import rolls.csv")
    assert "again since" in gm.refused(f"redo {first}")


def test_a_world_with_no_chat(gm):
    save(gm, "", "messages.db")
    assert gm.json("import .")["imported"] == 0


def test_one_undo_takes_an_import_back(gm):
    gm("roll d20 --dice 7")
    before = gm.json("stats"), gm.json("party"), dice(gm)
    counts(gm, ROWS, "--as zoe=Ann")
    stats = gm.json("stats")
    assert stats["characters"]["Ann"]["imported"]["dice"]["d20"]["faces"] == {"20": 2}
    assert (stats["members"], gm.json("party")) == (before[0]["members"], before[1])
    assert len(dice(gm)) == 3
    last = gm.id("show last")
    gm("undo")
    for person in (gm, gm.reader()):
        assert (person.json("stats"), person.json("party"), dice(person)) == before
        assert [event["status"] for event in person.json("log --type imported")["events"]] == ["undone"] * 3
    assert gm.json(f"stats --at {last}") == stats
    gm("redo")
    assert gm.json("stats") == stats
    gm("undo")
    assert counts(gm, ROWS) == (3, 0, 0, 0)
    assert gm.json("stats Zoë")["speakers"]["Zoë"]["imported"]["dice"]["d20"]["rolls"] == 2
    gm("verify")


def test_an_undo_reaches_a_clone_that_was_apart(gm):
    counts(gm, ROWS)
    kim = Person(gm.root, "kim")
    kim.take_lines_from(gm)
    kim("join Kim")
    roll = kim.json("log --type imported")["events"][0]["id"]
    kim(f"dispute {roll} Never")
    assert "Only a GM" in kim.refused(f"import {save(kim, ROWS)}")
    assert "Never" in kim(f"show {roll}")
    gm("undo")
    exchange(gm, kim)
    assert kim.json(f"show {roll}")["undone"]
    assert gm.everything() == gm.reader().everything()


def test_a_dry_run_shows_who_rolled(gm):
    before = gm.log()
    data = gm.json(f"import {save(gm, ROWS)} --as Bo=Ann --dry-run")
    assert data["speakers"] == [
        {"name": "Zoë", "character": None, "rolls": 2},
        {"name": "Bo", "character": "Ann", "rolls": 1},
    ]
    assert gm.log() == before


def test_imported_text_stays_text(gm):
    counts(gm, f'who,skill,face,at\n"{EVIL}",=1+1\x1b[2J,3,=cmd()\n')
    assert "\x1b" not in gm("log")
    assert "'=1+1" in gm("export csv --table imports") and "'=cmd()" in gm("export csv --table imports")
    gm("report site")
    pages = "".join(path.read_text("utf-8") for path in (gm.folder / "site").glob("*.html"))
    assert "&lt;script&gt;" in pages and "<script>alert" not in pages
    assert "imported dice" in pages


@pytest.mark.parametrize(
    "facts", [{"dice": [21], "sides": [20]}, {"dice": [1]}, {"dropped": [0]}, {"who": "nobody"}, {"batch": "0" * 32}]
)
def test_an_impossible_imported_roll_is_a_fault(gm, facts):
    batch = gm.id(f"import {save(gm, ROWS)}")
    before = gm.json("stats"), dice(gm)
    assert gm.json(f"show {gm.forge('imported', {'batch': batch} | facts)}")["status"] == "fault"
    assert (gm.json("stats"), dice(gm)) == before


POOL = {
    "class": "PoolTerm",
    "terms": ["1d8", "1d6"],
    "rolls": [json.loads(foundry_roll("1d8", 2, die(8, 2))), json.loads(foundry_roll("1d6", 5, die(6, 5)))],
    "results": [{"result": 2, "active": False}, {"result": 5, "active": True}],
}
WORLD = [
    d20("a", "Ann", 1),
    d20("gone", "Ann", 2),
    message("chat", "Ann", content="A secret plan"),
    message(
        "b", "Борис", foundry_roll("{1d8,1d6}kh", 5, POOL), flavor='<b>Wild</b> die <i data-visibility="gm">secret</i>'
    ),
    message("c", "Cy", roll=foundry_roll("2d20kh", 9, die(20, 4, 9, dropped=[0])), timestamp=exports.WHEN - 1000),
    d20("whispered", "Assassin", 3, whisper=["gm"]),
    d20("blind", "Assassin", 4, blind=True),
    message("drawn", "Cy", content='<h4 class="dice-total">7</h4>'),
    d20("a", "Ann", 17),
]
OF_WORLD = [("Cy", 20, 4, 0), ("Cy", 20, 9, 1), ("Ann", 20, 17, 1), ("Борис", 8, 2, 0), ("Борис", 6, 5, 1)]


def test_foundry_before_and_after_its_migration(gm):
    (gm.folder / "world" / "data").mkdir(parents=True)
    save(gm, json_lines(*WORLD, {"$$deleted": True, "_id": "gone"}).encode("utf-8-sig"), "world/data/messages.db")
    data = gm.json("import world")
    assert [data[key] for key in ("imported", "private", "unreadable")] == [3, 2, 1]
    assert dice(gm) == OF_WORLD
    assert select(gm, "select label, at from imports")[-1] == ("Wild die", "2023-11-14T22:13:20Z")
    assert not any(word in b"".join(gm.log().values()) for word in (b"Assassin", b"secret"))
    folder = gm.folder / "world" / "data" / "messages"
    exports.write_leveldb(folder, *((one["_id"], one) for one in [*WORLD, d20("later", "Ann", 20)]), ("gone", None))
    files = {path: path.read_bytes() for path in folder.iterdir()}
    data = gm.json("import world --private")
    assert (data["imported"], data["already"]) == (3, 3)
    assert files == {path: path.read_bytes() for path in folder.iterdir()}


def test_leveldb_names_its_extra(gm, tmp_path, monkeypatch):
    exports.write_leveldb(gm.folder / "messages", ("a", d20("a", "Ann", 1)))
    (tmp_path / "chromium_reader.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert "pipx install --force '.[foundry]'" in gm.process("import messages").err


ID = "-NrRJeFcO8Ug9IyfSpg"
DRAWN = [
    drawn(f"{ID}a", "rollresult", drawn_roll("2d6kh1", 5, ("d6 dropped", 2), ("d6", 5)), "Ann"),
    drawn(
        f"{ID}b",
        "general",
        f"<table><caption>Hide</caption></table>A plan {inline('2d20kl1+1d4', '(<9 dropped>+<3>)+(<4>)', 7)}",
    ),
    drawn(f"{ID}c", "general", inline("floor(0.5*4)", "floor(0.5*4)", 2), "Bo"),
    drawn(f"{ID}d", "rollresult private", drawn_roll("d20", 1, ("d20", 1)), "Assassin"),
    drawn(f"{ID}e", "rollresult", drawn_roll("1dF", -1, ("d6", "-")), "Bo"),
    drawn(f"{ID}f", "rollresult", drawn_roll("1d4!!", 7, ("d4", 7))),
]
OF_ARCHIVE = [
    *[("Ann", 6, 2, 0), ("Ann", 6, 5, 1), ("Ann", 20, 9, 0), ("Ann", 20, 3, 1), ("Ann", 4, 4, 1)],
    ("Bo", 0, -1, 1),
]


def as_data():
    def pool(sides, *faces, **more):
        return {"type": "R", "sides": sides, "results": [{"v": abs(face), "d": face < 0} for face in faces], **more}

    def command(who, formula, total, *parts, type="rollresult"):
        content = json.dumps({"type": "V", "rolls": parts, "total": total})
        return {"who": who, "type": type, "origRoll": formula, "content": content, ".priority": exports.WHEN}

    def chat(who, formula, total, *parts):
        rolls = [{"expression": formula, "results": {"rolls": parts, "total": total}}]
        content = "{{rname=^{hide-u}}} A plan $[[0]]"
        return {"who": who, "type": "general", "content": content, "rolltemplate": "simple", "inlinerolls": rolls}

    messages = [
        command("Ann", "2d6kh1", 5, pool(6, -2, 5)),
        chat("Ann", "2d20kl1+1d4", 7, pool(20, -9, 3), {"type": "G", "rolls": [[pool(4, 4)]]}),
        chat("Bo", "2", 2, {"type": "M", "expr": 2}),
        command("Assassin", "d20", 1, pool(20, 1), type="gmrollresult"),
        command("Bo", "1dF", -1, pool(3, fate=True) | {"results": [{"v": -1}]}),
        command("Bo", "1d4!!", 7, pool(4, 7)),
    ]
    return [{f"{ID}{letter}": one} for letter, one in zip("abcdef", messages, strict=True)]


@pytest.mark.parametrize("block", [roll20.BLOCK, 61])
@pytest.mark.parametrize("is_data_first", [True, False])
def test_both_forms_of_a_roll20_archive_agree(gm, monkeypatch, block, is_data_first):
    monkeypatch.setattr(roll20, "BLOCK", block)
    first, second = sorted(
        [page(*DRAWN), page(DRAWN[0], data=as_data())], key=lambda text: ("msgdata" in text) != is_data_first
    )
    assert counts(gm, first, name="log.html") == (4, 0, 1, 0)
    assert dice(gm) == OF_ARCHIVE
    assert [(label and label.lower(), total) for _, label, _, _, total in rolls(gm)] == [
        (None, 5),
        ("hide", 7),
        (None, -1),
        (None, 7),
    ]
    assert counts(gm, second, name="log.html") == (0, 4, 1, 0)
    assert not any(word in b"".join(gm.log().values()) for word in (b"Assassin", b"plan"))


@pytest.mark.parametrize("padding", range(0, 61, 12))
def test_roll20s_data_is_found_at_either_end_of_a_page(tmp_path, monkeypatch, padding):
    monkeypatch.setattr(roll20, "BLOCK", 61)
    drawn_part, start, rest = page(*[DRAWN[0]] * 9, data=as_data()).partition("<script")
    script = " " * padding + start + rest
    template = '<script type="text/html"><div class="message" data-messageid="<$!this.id$>"></div></script>' * 9
    for text in (template + script + drawn_part, drawn_part + script + template):
        (tmp_path / "log.html").write_text(text)
        found = roll20.read(tmp_path / "log.html", lambda done, total: None)
        assert [one.roll.total for one in found] == [5, 7, 1, -1, 7]


def test_a_roll20_id_is_its_time(gm):
    counts(gm, page(DRAWN[0]), name="log.html")
    assert select(gm, "select at from imports")[0][0].startswith("2024-02-24T18:13")


def test_the_dice_view_has_every_die(gm):
    gm("roll 4d6kh3 --dice 3,1,6,5", "roll d8r1 --dice 1,4", "roll Ann Stealth --with advantage --dice 7,15")
    gm("new Rat --npc HP=1d4 --dice 2")
    assert dice(gm) == [
        *[(None, 6, 3, 1), (None, 6, 1, 0), (None, 6, 6, 1), (None, 6, 5, 1), (None, 8, 1, 0), (None, 8, 4, 1)],
        *[("Ann", 20, 7, 0), ("Ann", 20, 15, 1), ("Rat", 4, 2, 1)],
    ]


def test_a_files_name_is_taken_as_typed(gm):
    name = save(gm, ROWS, "rolls \N{EN DASH} 2024.csv")
    assert gm.json(f"import '{name}'")["imported"] == 3
