"""A full disk, a read-only folder, a spoiled cache, a wrong clock and a closed pipe."""

import errno
import os
import random
import signal
import stat
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from cli import dispatch
from cli.app import home
from cli.environment import Environment
from ledger import limits

resource = pytest.importorskip("resource")


def capped(**caps):
    def apply():
        for name, most in caps.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name}"), (most, most))

    return apply


def gold(person):
    return person.json("sheet Ragnar")["tracks"].get("gold", 0)


@pytest.mark.parametrize("line", ["track Ragnar gold +1", "run script.txt"])
def test_a_write_that_runs_out_of_room_at_any_point(arg, line):
    (arg.folder / "script.txt").write_text("track Ragnar gold +1\n" + "note padding\n" * 20)
    size, codes = arg.files()[0].stat().st_size, set()
    for room in (0, size, size + 100, size + 5000, 40_000):
        before, log = gold(arg), arg.log()
        answer = arg.process(line, preexec_fn=capped(FSIZE=room))
        assert "Traceback" not in answer.err
        assert gold(arg) == before + (answer.code == 0), answer.err
        assert answer.code == 0 or arg.log() == log
        codes.add(answer.code)
    assert 1 in codes and arg.json("verify")["ok"]
    assert {path.suffix for path in (arg.folder / "log").iterdir()} == {".jsonl"}


def test_a_read_only_folder_can_be_read_and_refuses_a_write(arg):
    # Root ignores permission bits, unless it gives up the right to.
    wrapper = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    for path in (*arg.files(), arg.folder / "log", arg.folder):
        path.chmod(0o555)
    arg.drop_cache()
    read, write = (
        subprocess.run(
            [*wrapper, sys.executable, "-m", "cli", *line],
            cwd=arg.folder,
            env=arg.env(),
            capture_output=True,
            text=True,
        )
        for line in (["party"], ["roll", "d6"])
    )
    assert (read.returncode, write.returncode, len(arg.lines())) == (0, 1, 2)
    assert "Permission denied" in write.stderr and "Traceback" not in write.stderr


@pytest.mark.parametrize("seed", range(3))
def test_a_corrupted_or_deleted_cache_changes_no_answer(ragnar, seed):
    draw = random.Random(seed)
    for count in range(1, 13):
        ragnar("track Ragnar gold +1", "query 'select 1'")
        path = draw.choice(sorted(one for one in ragnar.home.glob("campaigns/*/*") if one.name != ".gitignore"))
        data = path.read_bytes()
        cut = draw.randrange(len(data))
        spoiled = draw.choice(
            [None, data[:cut], draw.randbytes(len(data)), data.replace(b'"gold":%d' % count, b'"gold":9')]
        )
        path.unlink() if spoiled is None else path.write_bytes(spoiled)
        assert gold(ragnar) == ragnar.json("query 'select value from counters'")["rows"][0]["value"] == count


def test_the_cache_may_be_deleted_while_the_lock_is_held(arg, monkeypatch):
    monkeypatch.setenv("ROLLBOOK_HOME", str(arg.home))
    environment = Environment(arg.folder)
    campaign, runs = environment.campaign, []

    def work():
        assert campaign.present.table.name
        if not runs:
            arg.drop_cache()
        runs.append(arg.start("party"))
        return dispatch.perform(environment, ["track", "Ragnar", "gold", "+1"], lambda reply, _: reply.data["id"])

    assert campaign.run_locked(work) == arg.lines()[-1]["id"]
    assert all(b"gold 1" in waiting.communicate()[0] for waiting in runs)
    assert gold(arg) == 1


def test_a_clock_set_back_changes_no_order(arg, monkeypatch):
    arg("track Ragnar gold +5")
    monkeypatch.setenv("ROLLBOOK_HOME", str(arg.home))
    in_1999 = Environment(arg.folder, lambda: datetime(1999, 1, 1, tzinfo=UTC))
    assert dispatch.run(in_1999, ["track", "Ragnar", "gold", "-5"]) == 0
    os.utime(arg.files()[0], (0, 0))
    assert [step["change"] for step in arg.reader().json("why Ragnar gold")["steps"]] == [5, -5]
    assert arg.json("verify")["ok"]


@pytest.mark.parametrize(
    "line", ["track Ragnar gold +1", "log --json", "sheet Ragnar", "export csv", "--help", "roll --help"]
)
def test_a_closed_output_pipe_is_quiet(arg, line):
    reading, writing = os.pipe()
    os.close(reading)
    answer = arg.process(line, stdout=writing)
    os.close(writing)
    assert (answer.err, gold(arg)) == ("", int("track" in line))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"note {'x' * (limits.TEXT + 1)}", "10,000"),
        (f"new {'x' * 81} --npc", "80"),
        (f"track Ragnar gold +{'9' * 5000}", "1,000,000,000"),
        ("roll 999999999d6", "1,000"),
        ("roll 1000d10000rr<10000", "1,000"),
        (f"roll {'(' * 200}1{')' * 200}", "20"),
        (f"roll {'1+' * 4000}1", "500"),
        ("odds 1000d10000", "too many outcomes"),
        ("odds 1000d1000kh500", "too many outcomes"),
        ("odds d10000*d10000", "too many outcomes"),
        ("new Gob --npc --count 999999999", "100"),
        ("rules adopt huge", "262,144"),
        ("new Bo --from huge", "262,144"),
        ("run huge", "67,108,864"),
        ("query 'select zeroblob(999999999)'", "too big"),
    ],
    ids=range(15),
)
def test_each_limit_is_refused_under_a_cap_on_memory_and_time(arg, line, words):
    with (arg.folder / "huge").open("wb") as file:
        file.truncate(2**32)
    answer = arg.process(line, preexec_fn=capped(AS=400 * 2**20, CPU=4))
    assert (answer.code, words in answer.err, len(arg.lines())) == (1, True, 2), answer.err


def test_an_endless_line_in_the_log_does_not_fill_the_memory(arg):
    with (arg.folder / "log" / "huge.jsonl").open("wb") as file:
        file.truncate(500 * 2**20)
    answer = arg.process("party", preexec_fn=capped(AS=400 * 2**20, CPU=10))
    assert (answer.code, "longer than" in answer.err) == (1, True), answer.err


def test_a_folder_that_cannot_be_flushed_takes_an_event_once(arg, monkeypatch):
    flush = os.fsync

    def only_files(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")
        flush(descriptor)

    monkeypatch.setattr("os.fsync", only_files)
    assert arg.attempt("run -", b"track Ragnar gold +1").code == 0
    assert gold(arg) == 1


def test_a_wait_for_the_lock_is_announced_and_ctrl_c_ends_it(arg):
    with home.lock(arg.home, home.name_for(arg.folder)):
        waiting = arg.start("track Ragnar gold +1")
        assert b"Waiting for another Rollbook" in waiting.stderr.readline()
        waiting.send_signal(signal.SIGINT)
        _, said = waiting.communicate(timeout=30)
    assert (waiting.returncode, b"Traceback" in said, gold(arg)) == (130, False, 0)


def test_ctrl_c_while_the_program_loads(arg):
    """The import system sends the signal, as soon as a library is asked for."""
    program = (
        "import os, signal, sys; from cli.main import main; "
        "sys.addaudithook(lambda event, details: event == 'import' and details[0] == 'typer' "
        "and os.kill(os.getpid(), signal.SIGINT)); main()"
    )
    done = subprocess.run([sys.executable, "-c", program, "party"], cwd=arg.folder, env=arg.env(), capture_output=True)
    assert (done.returncode, done.stderr) == (-signal.SIGINT, b"")


@pytest.mark.parametrize(("closed", "code", "words"), [(0, 0, ""), (1, 1, "Standard output is closed"), (2, 0, "")])
def test_a_closed_standard_stream(arg, closed, code, words):
    answer = arg.process("track Ragnar gold +1", preexec_fn=lambda: os.close(closed))
    assert (answer.code, words in answer.err, "Traceback" in answer.err) == (code, True, False)
    assert (gold(arg), arg.json("verify")["ok"]) == (1 - code, True)


def test_a_home_in_the_folder_of_an_unknown_user(arg):
    arg.home = "~no-such-user/x"
    assert "no such user's home" in arg.refused("party")


@pytest.mark.parametrize(
    "line", ["-C loop party", "init loop --system d20", "demo loop", "export md -o loop", "report loop", "home"]
)
def test_a_loop_of_links(arg, line):
    (arg.folder / "loop").symlink_to("loop")
    if line == "home":
        (arg.root / "loop").symlink_to("loop")
        arg.home, line = arg.root / "loop", "party"
    assert "loop" in arg.refused(line)
