"""A report that several processes share is the same as one that is made by one."""

import multiprocessing
import os

import pytest

from projections.replay.fast import process, switch
from projections.reports import tables
from tests.benchmarks.campaigns import generate

REPORTS = ("stats --json", "export json")


@pytest.fixture
def shared(gm, once, monkeypatch):
    """Has other processes share even a small report, and lists the results that came from them."""
    once(lambda: generate(gm.folder, gm.home, "arg", 1700, 2))
    results = []

    def noting(*arguments):
        for result in process.in_turns(*arguments):
            results.append(result)
            yield result

    monkeypatch.setattr(switch, "WORTH_A_PROCESS", 0)
    monkeypatch.setattr(switch, "in_turns", noting)
    monkeypatch.setattr("os.process_cpu_count", lambda: 3)
    return results


def both_ways(gm, monkeypatch, lines, stdin=b""):
    answers = []
    for switched_off in ("worker", ""):
        monkeypatch.setenv("ROLLBOOK_PLAIN", switched_off)
        gm.drop_cache()
        answers.append([gm.attempt(line, stdin) for line in lines])
    assert answers[0] == answers[1] and all(answer.code == 0 for answer in answers[0])
    assert multiprocessing.active_children() == []
    return answers[0]


def test_the_present_and_the_past(gm, shared, monkeypatch):
    earlier = sorted(gm.lines(), key=lambda line: line["clock"])[1300]["id"]
    now, _, then, _ = both_ways(gm, monkeypatch, [*REPORTS, *(f"{line} --at {earlier}" for line in REPORTS)])
    assert now != then
    assert [type(result) for result in shared].count(bytes) == 3 and len(shared) > 8


@pytest.mark.parametrize("name", ["what? #1 50%", os.fsdecode(b"caf\xe9")])
def test_a_home_with_an_odd_name(gm, shared, name):
    expected = gm("stats --json")
    gm.home = gm.home.rename(gm.root / name)
    gm.drop_cache()
    shared.clear()
    assert gm("stats --json") == expected and shared


def test_processes_that_start_afresh_as_on_windows(gm, shared, monkeypatch):
    monkeypatch.setattr("threading.active_count", lambda: 2)
    both_ways(gm, monkeypatch, REPORTS)
    assert {type(result) for result in shared} == {bytes, dict}


def test_a_scripts_own_events_are_counted(gm, shared, monkeypatch):
    script = b"note first\nnote second\nexport csv --table events -o events.csv --force\n"
    assert gm.attempt("run -", script).code == 0
    assert (gm.folder / "events.csv").read_text(encoding="utf-8-sig") == gm("export csv --table events").replace(
        "\r\n", "\n"
    )
    assert "second" in (gm.folder / "events.csv").read_text(encoding="utf-8-sig")


def test_the_first_process_finishes_for_one_that_dies(gm, shared, monkeypatch):
    first_process, rows_in_ranges = os.getpid(), tables._rows_in_ranges

    def dying(wanted, view, ranges):
        for count, batch in enumerate(rows_in_ranges(wanted, view, ranges)):
            if count and os.getpid() != first_process:
                os._exit(1)
            yield batch

    monkeypatch.setattr(tables, "_rows_in_ranges", dying)
    both_ways(gm, monkeypatch, ["export csv --table rolls"])
    assert len(shared) == 3
