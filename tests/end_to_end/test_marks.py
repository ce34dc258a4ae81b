"""Whatever a person typed in, and Rollbook did not work out, says so wherever it is shown."""

import pytest

from tests.support.table import clone, publish


def site_text(person):
    person("report site")
    return "".join(path.read_text("utf-8") for path in (person.folder / "site").rglob("*.html"))


@pytest.mark.parametrize("dice", ["--dice 20,20", ""])
def test_real_dice_are_marked_everywhere(gm, dice):
    gm("init --system arg --me GM", "new Ragnar PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior", "session start")
    publish(gm)
    player = clone(gm, "player")
    shown = {"roll": gm(f"roll Ragnar Climbing {dice}")}
    gm("sync")
    shown |= {line: gm(line) for line in ("log", "show last", "replay last", "export md", "session end")}
    shown |= {"sync": player("sync"), "commit": gm.git("log -1"), "site": site_text(gm)}
    marked = {place for place, text in shown.items() if "real dice" in " ".join(text.split())}
    assert marked == (set(shown) if dice else set())


def test_an_adjustment_is_shown_as_the_gms(ragnar):
    before = ragnar("why Ragnar Swimming").splitlines()[0]
    ragnar("adjust Ragnar Swimming +2 -m blessing")
    assert ragnar.json("sheet Ragnar")["adjusted"] == {"Swimming": 2}
    assert "1 specialised" in before
    assert "1 specialised" in ragnar("why Ragnar Swimming")
    for text in (ragnar("sheet Ragnar"), ragnar("why Ragnar Swimming"), ragnar("export md"), site_text(ragnar)):
        assert "+2 by the GM" in text
    ragnar("undo")
    assert "by the GM" not in ragnar("sheet Ragnar")
