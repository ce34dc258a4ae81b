"""Exports, in which users' text stays text."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest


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
    ("note", "cell"),
    [
        ("x;=1+1", "x;'=1+1"),
        ("007", "'007"),
        ("3/4", "'3/4"),
        ("1e5", "'1e5"),
        ("3 goblins; 4 = four", "3 goblins; 4 = four"),
    ],
)
def test_csv_text_stays_text_whatever_separates_the_cells(arg, note, cell):
    arg(["roll", "2d100", "--dice", "50,100", "--note", note])
    assert list(csv.DictReader(io.StringIO(arg("export csv"))))[-1]["note"] == cell
    assert next(csv.DictReader(io.StringIO(arg("export csv --table rolls"))))["dice"] == "50, 100"


def test_an_export_that_could_not_replace_its_file_can_be_tried_again(arg, monkeypatch):
    def is_open_elsewhere(*paths):
        raise PermissionError(13, "The file is being used by another process")

    arg("export csv -o out.csv", "note one more")
    with monkeypatch.context() as patched:
        patched.setattr("os.replace", is_open_elsewhere)
        assert "another process" in arg.refused("export csv -o out.csv")
    arg("export csv -o out.csv")
    assert "one more" in (arg.folder / "out.csv").read_text("utf-8")
