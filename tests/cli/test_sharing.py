"""The site in a real browser, the exports, and SQL."""

import csv
import io
import json
import sqlite3
from contextlib import closing
from urllib.parse import urldefrag

import pytest

from tests.support.browser import CHROMIUM, browser

EVIL = "<script>alert(1)</script><img src=x onerror=alert(2)>"


@pytest.fixture
def played(gm):
    gm(
        "demo .",
        ["note", EVIL],
        ["rename", "Sigrun", '<b>"Sig"&'],
        ["dispute", "last", EVIL],
        ["track", "Ragnar", "<i>", "+1"],
    )
    gm(
        *["track Ragnar gold +1"] * 14,
        "note =HYPERLINK(1) -m @cmd",
        "roll Ragnar Hiding --mod -30",
        "retire Ragnar",
        "undo",
    )
    return gm


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed, so the site is not tested in a browser")
def test_the_site_has_no_broken_link_error_or_sideways_scroll(played, monkeypatch):
    monkeypatch.setattr("cli.site.build.ROWS", 10)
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


def test_csv_holds_no_formula_and_keeps_its_numbers(played):
    played(["rename", "Ragnar", "+SUM(A1)"])
    events, rolls, people = (
        list(csv.DictReader(io.StringIO(played(f"export csv --table {table}"))))
        for table in ("events", "rolls", "characters")
    )
    assert "'@cmd" in [row["note"] for row in events] and "'+SUM(A1)" in [row["name"] for row in people]
    assert int(rolls[-1]["margin"]) < 0 and len(events) == len(played.lines())


def test_markdown_holds_no_markup(played):
    text = played("export md")
    assert "<" not in text and "## Ragnar" in text and "Swimming 4" in text


def test_the_database_has_sound_foreign_keys_and_matches_the_json(played):
    played("export sqlite -o out.db")
    tables = json.loads(played("export json"))
    with closing(sqlite3.connect(played.folder / "out.db")) as db:
        assert {table: db.execute(f"select count(*) from {table}").fetchone()[0] for table in tables} == {
            table: len(rows) for table, rows in tables.items()
        }
        assert db.execute("pragma foreign_key_check").fetchall() == []
        assert {row[2] for row in db.execute("pragma foreign_key_list(rolls)")} == {"events", "characters"}
    assert "own files" in played.refused(f"export md -o log/{played.files()[0].name}")


@pytest.mark.parametrize(
    "sql",
    [
        "delete from characters",
        "drop table events",
        "attach 'x.db' as x",
        "pragma user_version = 1",
        "vacuum into 'x.db'",
        "select 1; delete from skills",
        "update skills set value = 9 returning *",
        "select load_extension('x')",
    ],
)
@pytest.mark.parametrize("at", [[], ["--at", "last"]])
def test_a_query_only_reads(ragnar, sql, at):
    before = ragnar("export json")
    assert "select" in ragnar.refused(["query", sql, *at])
    assert ragnar("export json") == before and not list(ragnar.root.rglob("x.db"))


def test_an_endless_query_is_stopped(ragnar, monkeypatch):
    monkeypatch.setattr("cli.commands.query.QUERY_SECONDS", 0.2)
    assert "seconds" in ragnar.refused(
        ["query", "with recursive n as (select 1 union all select 1 from n) select count(*) from n"]
    )
