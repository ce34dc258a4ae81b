"""The site, in a real browser."""

import re
import shutil
from urllib.parse import urldefrag

import pytest

from tests.compatibility.freeze import FROZEN
from tests.support.browser import CHROMIUM, browser


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed, so the site is not tested in a browser")
def test_the_site_has_no_broken_link_error_or_sideways_scroll(played, monkeypatch):
    monkeypatch.setattr("cli.web.site.ROWS_PER_PAGE", 10)
    report = played.json("report site")
    problems, ids, pending, links = [], {}, [(played.folder / "site" / "index.html").as_uri()], set()
    with browser() as chromium:
        page = chromium.new_page(viewport={"width": 360, "height": 700})
        for event in ("console", "pageerror", "requestfailed", "dialog"):
            page.on(event, lambda problem: problems.append(problem))
        page.on("request", lambda request: request.url.startswith("file:") or problems.append(request.url))
        while pending:
            if (url := pending.pop()) not in ids:
                page.goto(url)
                ids[url] = page.eval_on_selector_all("[id]", "all => all.map(one => one.id)")
                found = {urldefrag(href) for href in page.eval_on_selector_all("a", "all => all.map(one => one.href)")}
                links |= found
                pending += [target for target, _ in found]
                assert page.evaluate("document.documentElement.scrollWidth") <= 360, url
                assert page.locator("script, img, h3 b").count() == 0
        page.goto(next(iter(ids)))
        page.get_by_role("heading", name="Ragnar").click()
        page.get_by_role("link", name="Swimming").click()
        assert "trained Swimming under Hakon" in page.locator(":target").inner_text()
    assert problems == [] and len(ids) == report["pages"]
    assert [link for link in links if link.fragment and link.fragment not in ids[link.url]] == []


def test_a_report_never_overwrites_what_it_did_not_make(played):
    site = played.folder / "site"
    site.mkdir()
    (site / "index.html").write_text("mine")
    assert "index.html" in played.refused("report site")
    assert [(path.name, path.read_text()) for path in site.iterdir()] == [("index.html", "mine")]
    (site / "index.html").rename(site / "CNAME")
    played("report site", "session start", "report site")
    assert (site / "session-3.html").exists() and not any(b"<script" in path.read_bytes() for path in site.iterdir())
    played("report site --at session:2")
    assert ((site / "session-3.html").exists(), (site / "CNAME").read_text()) == (False, "mine")
    (site / "style.css").write_text("edited")
    assert "style.css" in played.refused("report site")


@pytest.mark.parametrize("system", ["arg", "fangs", "5e"])
def test_a_site_can_be_built_from_every_kind_of_event(gm, system):
    shutil.copytree(FROZEN / "0.2.0" / f"rules-{system}" / "log", gm.folder / "log")
    assert gm.json("report site")["pages"] > 10


@pytest.mark.parametrize("is_sealed", [False, True])
def test_an_npc_that_is_amended_out_of_a_roll_keeps_its_numbers_hidden(gm, is_sealed):
    gm("demo . --system 5e", "new Ogre --npc Stealth=7351")
    roll = gm.id("roll Brann Athletics vs Ogre:Stealth" + (" --hidden" if is_sealed else ""))
    if is_sealed:
        gm(f"reveal {roll}")
    gm(f"amend {roll} --vs 12", "roll Ilsa Arcana", "amend +1", "report site", "report gm-site --npcs")

    def pages_with(text, folder):
        pages = (gm.folder / folder).glob("*.html")
        return {path.name for path in pages if re.search(rf"\b{text}\b", path.read_text("utf-8"))}

    assert pages_with("7351", "site") == set()
    assert pages_with("7351", "gm-site") >= {"session-1.html", "disputes.html"}
    assert pages_with("As first rolled: Ilsa Arcana", "site") == {"session-1.html"}


def site_text(gm, options=""):
    gm(f"report site {options}")
    return "".join(path.read_text("utf-8") for path in gm.folder.glob("site/*.html"))


@pytest.mark.parametrize("line", ["new Lurker --npc HP=3d12", "track Ogre gold=3d12", "do Ogre mend"])
def test_dice_for_an_npcs_values_are_counted_only_for_the_gm(gm, line):
    pack = 'extends = "d20"\nname = "Mending"\n[actions.mend]\nsteps = [{ roll = "3d12", add = { HP = "roll" } }]'
    (gm.folder / "mending.toml").write_text(pack)
    gm("init --system mending.toml", "new Ogre --npc HP=50", line, "roll d4 --for Ogre")
    for_players = site_text(gm)
    assert "face of the d4" in for_players and "face of the d12" not in for_players
    assert "face of the d12" in site_text(gm, "--npcs") and "d12" in gm("stats")


def test_players_see_their_own_part_of_a_roll_that_is_shared_with_an_npc(gm):
    gm("demo . --system 5e", "new Lich --npc HP=50", "track Lich,Brann HP -1d6 --dice 5")
    gm("heal Lich,Brann 2d4 --dice 1,2", "do Lich,Brann long rest")
    text = site_text(gm)
    assert "Brann: HP -5" in text and "Brann: HP +3" in text and "Brann, long rest" in text
    assert "Lich" not in text
