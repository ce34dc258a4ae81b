"""Time every command beside its peers: `make bench`, or `python -m tests.benchmarks.run --help`."""

import argparse
import compileall
import json
import os
import platform
import random
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import redirect_stdout
from pathlib import Path

import pexpect

from cli.shell import Shell
from tests.benchmarks import peers
from tests.benchmarks.cases import SKILL, cases

ROLLBOOK = str(Path(sys.executable).with_name("rollbook"))
GENERATE = (
    "import gc, sys; gc.disable(); from tests.benchmarks.campaigns import generate; "
    "generate(*sys.argv[1:4], *map(int, sys.argv[4:]))"
)
# A child's peak memory starts at its parent's, so each command is started from a bare Python.
LAUNCH = (
    "import os, sys, time; start = time.perf_counter(); "
    "out = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]; "
    "_, code, use = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=out), 0); "
    "print(time.perf_counter() - start, use.ru_maxrss); sys.exit(bool(code))"
)


def timed(command):
    """Milliseconds and peak MiB of a whole process."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", LAUNCH, *command],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds * 1000, peak / (2**20 if sys.platform == "darwin" else 2**10)


def median(samples):
    samples = list(samples)
    return round(statistics.median(ms for ms, _ in samples), 1), round(max(mib for _, mib in samples))


class Campaign:
    def __init__(self, work, system, size, writers, seed):
        made = work / f"{system}-{size}-{writers}-{seed}"
        if not (made / "home").exists():
            shutil.rmtree(made, ignore_errors=True)
            numbers = map(str, (size, writers, seed))
            subprocess.run(
                [sys.executable, "-c", GENERATE, made / "table", made / "home", system, *numbers], check=True
            )
        self.scratch = work / "scratch"
        shutil.rmtree(self.scratch, ignore_errors=True)
        shutil.copytree(made, self.scratch)
        self.folder, self.system, self.size = self.scratch / "table", system, size
        os.environ["ROLLBOOK_HOME"] = str(self.scratch / "home")
        self.shell = Shell(self.folder)
        self.shell.interactive = False

    def process(self, line):
        return timed([ROLLBOOK, "-C", str(self.folder), *shlex.split(line)])

    def warm(self, lines):
        """Milliseconds for commands in a process that is already running, as `play` runs them."""
        start = time.perf_counter()
        with open(os.devnull, "w") as nowhere, redirect_stdout(nowhere):
            for line in filter(None, lines.split("; ")):
                if self.shell.run(shlex.split(line)):
                    raise SystemExit(f"`{line}` was refused")
        return (time.perf_counter() - start) * 1000, 0

    def first_command(self):
        shutil.rmtree(self.scratch / "home" / "campaigns", ignore_errors=True)
        return self.process("sheet Ragnar")

    def fill_ins(self):
        def ids(line):
            return self.shell.perform(
                shlex.split(line),
                lambda reply, _: [
                    one["id"] for one in reply.data["events"] if not one["undone"] and "original" not in one
                ],
            )

        sessions = self.shell.perform(["session", "list"], lambda reply, _: len(reply.data["sessions"]))
        (self.scratch / "house.toml").write_text(
            f'extends = "{"d20" if self.system == "plain" else self.system}"\nname = "House"\n'
        )
        middle = ids(f"log Ragnar --type roll --session {max(1, sessions // 2)}")
        early = ids(f"log Ragnar --type {'mark' if self.system == 'fangs' else 'award'} --limit 0") or ids(
            "log Ragnar --type track"
        )
        found = {
            "roll": middle[0],
            "middle": middle[-1],
            "late": ids("log Ragnar --type roll")[-1],
            "early": early[0],
        }
        return found | {
            "skill": SKILL[self.system],
            "scratch": self.scratch,
            "house": self.scratch / "house.toml",
        }

    def case(self, case, names, runs):
        def sample(run, flag):
            self.warm(case.before.format(**names))
            result = run(case.line.format(**names) + flag)
            self.warm(case.after)
            return result

        if case.kind == "whole":
            text, peak = median(sample(self.process, "") for _ in range(runs if case.name == "verify" else 1))
            return {"kind": case.kind, "text": text, "mib": peak}
        runs *= 5 if case.name in ("roll", "sheet") else 1
        first = sample(self.process, "")
        (text, peak), (as_json, json_peak) = (
            median(sample(self.process, flag) for _ in range(runs)) for flag in ("", " --json")
        )
        warm = [median(sample(self.warm, flag) for _ in range(runs))[0] for flag in ("", " --json")]
        peak = max(peak, json_peak, round(first[1]))
        return {
            "kind": case.kind,
            "first": round(first[0]),
            "text": text,
            "json": as_json,
            "play": warm[0],
            "play json": warm[1],
            "mib": peak,
        }

    def script_rate(self, names):
        script = self.scratch / "script.txt"
        script.write_text(
            "roll Ragnar {skill}\nroll Sigrun {skill} --mod 1\nroll 2d6\ntrack Ragnar gold +1\n".format(**names) * 1500
        )
        return round(6000 / self.process(f"run {script}")[0] * 1000)

    def prompt_answer(self, names):
        """Milliseconds from Enter to a roll's result, through a real pseudo-terminal."""
        child = pexpect.spawn(
            ROLLBOOK,
            ["-C", str(self.folder), "play"],
            env=os.environ | {"PROMPT_TOOLKIT_NO_CPR": "1", "TERM": "xterm"},
        )
        child.delaybeforesend = None
        samples = []
        for _ in range(21):
            child.expect("rollbook>")
            child.send(f"roll Ragnar {names['skill']}")
            time.sleep(0.1)
            start = time.perf_counter()
            child.send("\r")
            child.expect("→".encode())
            samples.append(((time.perf_counter() - start) * 1000, 0))
        child.close()
        return median(samples[1:])[0]

    def after_sync(self, names):
        """`sheet` after 200 events arrive from a clone that was a session behind, by `sync` and by plain git."""
        remote, other, found = self.scratch / "remote.git", self.scratch / "other", {}
        subprocess.run(["git", "init", "-q", "--bare", "-b", "main", remote], check=True)
        subprocess.run(["git", "remote", "add", "origin", remote], cwd=self.folder, check=True)
        self.warm("sync")
        subprocess.run(["git", "clone", "-q", remote, other], check=True)
        script = self.scratch / "script.txt"
        script.write_text(("roll Ragnar {skill}\n".format(**names) * 9 + "track Ragnar gold +1\n") * 20)
        for how in ("sync", "git pull"):
            for line in (f"run {script}", "sync"):
                timed([ROLLBOOK, "-C", str(other), *line.split()])
            self.warm(f"run {script}")
            if how == "sync":
                found["sync bringing 200"] = round(self.process("sync")[0])
            else:
                subprocess.run(
                    "git add -A && git commit -qm play && git pull -q --no-rebase --no-edit",
                    shell=True,
                    cwd=self.folder,
                    check=True,
                )
            found[f"sheet after {how}"] = round(self.process("sheet Ragnar")[0])
        return found


def measure(campaign, options):
    rows = {
        "first command": dict(
            zip(("text", "mib"), median(campaign.first_command() for _ in range(options.runs)), strict=True),
            kind="whole",
        )
    }
    # A file that was changed in the last moments is hashed on every command.
    time.sleep(2.6)
    names = campaign.fill_ins()
    for case in cases(campaign.system):
        if re.search(options.only, case.name):
            rows[case.name] = campaign.case(case, names, options.runs)
    extras = {}
    if re.search(options.only, "extras"):
        extras = {
            "roll in play": campaign.prompt_answer(names),
            "run, commands a second": campaign.script_rate(names),
        }
        extras |= campaign.after_sync(names)
    return {"rows": rows, "extras": extras}


def show(title, found, floor, ledger):
    print(
        f"\n## {title}\n\n"
        f"| Command | ms | JSON | in play | JSON | first time | MiB | x floor | x ledger |\n|---|{'--:|' * 8}"
    )
    for name, row in found["rows"].items():
        cells = [row.get(column, "") for column in ("text", "json", "play", "play json", "first", "mib")]
        ratios = (
            f"{row['text'] / floor:.2f} | {row['text'] / ledger:.2f}" if ledger else f"{row['text'] / floor:.2f} | "
        )
        print(f"| {name} | {' | '.join(map(str, cells))} | {ratios} |")
    print("", *(f"{name}: {value}" for name, value in found["extras"].items()), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 100_000, 1_000_000])
    parser.add_argument("--systems", nargs="+", default=list(SKILL))
    parser.add_argument("--writers", type=int, nargs="+", default=[1, 5])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a fresh one unless given")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the commands to time")
    parser.add_argument("--peers", default="", help="a pattern for the peers to time")
    parser.add_argument("--work", type=Path, default=Path(".bench"))
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(exist_ok=True)
    # An installed copy has its bytecode, whatever PYTHONDONTWRITEBYTECODE says.
    for package in ("ledger", "projections", "cli"):
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    os.environ |= {
        f"GIT_{role}_{key}": value
        for role in ("AUTHOR", "COMMITTER")
        for key, value in (("NAME", "GM"), ("EMAIL", "gm@example.org"))
    }
    print(f"# Seed {options.seed}, Python {platform.python_version()}, {os.cpu_count()} cores, {platform.machine()}")
    results = {}
    for size in options.sizes:
        others = peers.peers(work, size, options.seed, timed) if size >= 1000 else {}
        results[f"peers {size}"] = timings = {
            name: median(timed(command) for _ in range(options.runs if name == "ledger" else 1))
            for name, command in others.items()
            if re.search(options.peers, name)
        }
        print(f"\nPeers at {size:,} entries (ms, MiB): {timings}")
        for system in options.systems:
            for writers in options.writers:
                campaign = Campaign(work, system, size, writers, options.seed)
                # Timed next to each campaign, so that a ratio compares like moments of the machine.
                floor = median(timed(peers.floor(work)) for _ in range(15))[0]
                ledger = median(timed(others["ledger"]) for _ in range(options.runs))[0] if "ledger" in others else None
                found = results[f"{system} {size} {writers}"] = measure(campaign, options) | {
                    "floor": floor,
                    "ledger": ledger,
                }
                show(
                    f"{system}, {size:,} events, {writers} writing (floor {floor} ms, ledger {ledger} ms)",
                    found,
                    floor,
                    ledger,
                )
                (work / f"results-{options.seed}.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
