import os
import random
import shutil

import pytest

from cli.web import last_report, site
from tests.support.histories import random_line
from tests.support.table import RAGNAR, Person, exchange


def pages(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def assert_same_as_afresh(gm, options=""):
    shutil.rmtree(gm.folder / "fresh", ignore_errors=True)
    assert gm.json(f"report site {options}")["pages"] == gm.json(f"report fresh {options}")["pages"]
    again, fresh = pages(gm.folder / "site"), pages(gm.folder / "fresh")
    assert [name for name in again | fresh if again.get(name) != fresh.get(name)] == []


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIMULATIONS", 3))))
def test_a_report_that_is_brought_up_to_date_is_the_same_as_a_new_one(tmp_path, monkeypatch, seed):
    for module in (site, last_report):
        monkeypatch.setattr(module, "ROWS_PER_PAGE", 12)
    draw, system = random.Random(seed), ["arg", "fangs", "d20"][seed % 3]
    gm, kim = Person(tmp_path), Person(tmp_path, "kim")
    gm(f"init --system {system} --me gm")
    kim.take_lines_from(gm)
    kim("join kim --gm")
    exchange(gm, kim)
    gm("admit kim")
    exchange(gm, kim)
    for _ in range(90):
        person = draw.choice([gm, gm, kim])
        person.attempt(random_line(draw, person, system, ["kim"]))
        if draw.random() < 0.15:
            exchange(gm, kim)
        if draw.random() < 0.5:
            assert_same_as_afresh(gm, "--npcs" * (seed % 2))


def test_only_what_has_changed_is_made_again(tmp_path):
    gm = Person(tmp_path)
    gm("init --system arg", RAGNAR, "finish Ragnar --forfeit", "session start", "roll d6", "session start")
    gm("new Gob --npc HP=77", "report site --npcs")
    folder = gm.folder / "site"
    before = {path.name: path.stat().st_ino for path in folder.glob("[sw]*-*.html")}
    gm("roll Ragnar Climbing", "report site --npcs")
    assert [name for name, inode in before.items() if (folder / name).stat().st_ino != inode] == ["session-2.html"]
    (folder / "session-1.html").unlink()
    assert_same_as_afresh(gm, "--npcs")
    assert_same_as_afresh(gm)
    assert_same_as_afresh(gm, "--at session:1")
    assert_same_as_afresh(gm)
    (folder / "session-1.html").write_text("Mine")
    assert "session-1.html" in gm.refused("report site")


@pytest.mark.parametrize("is_sealed", [False, True])
def test_an_undone_note_leaves_every_page_with_all_that_quotes_it(ragnar, is_sealed):
    def is_shown(options=""):
        assert_same_as_afresh(ragnar, options)
        return any(b"plot twist" in page for page in pages(ragnar.folder / "site").values())

    note = ragnar.id("note 'plot twist'" + (" --hidden" if is_sealed else ""))
    if is_sealed:
        ragnar(f"reveal {note}")
    ragnar("session start", f"dispute {note} 'What plot twist?'", "session start")
    assert is_shown()
    ragnar(f"undo {note} -m 'No plot twist'", "session start")
    assert not is_shown()
    ragnar("redo", "session start")
    assert is_shown()
    ragnar(f"undo {note}")
    assert not is_shown() and is_shown("--npcs")
