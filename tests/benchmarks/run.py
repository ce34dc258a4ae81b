"""Time every command beside its peers: `make bench`, or `python -m tests.benchmarks.run --help`."""

import argparse
import compileall
import json
import os
import platform
import random
import re
import time
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.cases import SKILL, cases
from tests.benchmarks.subject import Campaign
from tests.benchmarks.timing import median, timed


def measure(campaign, options):
    rows = {"first command": campaign.first_command(options.runs)}
    # A file that was changed in the last moments is hashed on every command.
    time.sleep(2.6)
    names = campaign.fill_ins()
    for case in cases(campaign.system):
        if re.search(options.only, case.name):
            rows[case.name] = campaign.case(case, names, options.runs, options.brief)
    extras = {}
    if re.search(options.only, "extras"):
        extras = {"roll in play": campaign.prompt_answer(names), "run, commands a second": campaign.script_rate(names)}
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
    parser.add_argument("--brief", action="store_true", help="time whole-log commands one way, not four")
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
