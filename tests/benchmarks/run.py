"""Time every command beside its peers: `make bench`, or `python -m tests.benchmarks.run --help`."""

import argparse
import compileall
import json
import os
import platform
import random
import re
import shutil
import time
from functools import partial
from pathlib import Path

from tests.benchmarks import engine, peers
from tests.benchmarks.cases import FIGHT, PEACE, SKILL, cases
from tests.benchmarks.imports import show_imports
from tests.benchmarks.live import live_table
from tests.benchmarks.subject import ROLLBOOK, Campaign
from tests.benchmarks.timing import in_turn, median, timed, weighed


def headline(campaign, floors, ledger, runs):
    """The commands that have targets of their own, each timed in turn with its yardstick."""
    whole = {"verify": lambda: campaign.process("verify"), "first command": lambda: campaign.first_command(timed)}
    found = in_turn(whole | ({"ledger": lambda: timed(ledger)} if ledger else {}), runs)
    weights = {"verify": weighed(campaign.command("verify")), "first command": campaign.first_command(weighed)}
    # A file that was changed in the last moments is hashed on every command.
    time.sleep(2.6)
    quick = {name: partial(timed, command) for name, command in floors.items()}
    quick["sheet"] = lambda: campaign.process("sheet Ragnar")
    quick["roll"] = lambda: campaign.process(f"roll Ragnar {SKILL[campaign.system]}")
    campaign.warm(FIGHT.format(skill=SKILL[campaign.system]))
    quick |= {
        "attack": lambda: campaign.process("attack Ragnar Troll Club --anyway"),
        "next": lambda: campaign.process("next"),
    }
    found |= in_turn(quick, 21)
    campaign.warm(PEACE)
    return {name: {"text": ms, "mib": max(mib, weights.get(name, 0))} for name, (ms, mib) in found.items()}


def fifth_edition(work):
    """The largest built-in pack, on its demo."""
    folder = work / "5e"
    shutil.rmtree(folder, ignore_errors=True)
    os.environ["ROLLBOOK_HOME"] = str(work / "5e-home")
    timed([ROLLBOOK, "demo", str(folder), "--system", "5e"])
    timed([ROLLBOOK, "-C", str(folder), "new", "Troll", "--npc", "HP=9000"])
    lines = {"roll": "roll Brann Athletics", "attack": "attack Brann Troll"}
    commands = {name: [ROLLBOOK, "-C", str(folder), *line.split()] for name, line in lines.items()}
    found = in_turn({name: partial(timed, words) for name, words in (commands | peers.floors(work)).items()}, 21)
    for floor in ("floor", "imports"):
        print(f"5e, times the {floor}:", {name: round(found[name][0] / found[floor][0], 2) for name in lines})


def measure(campaign, work, options):
    chosen = [case for case in cases(campaign.system) if re.search(options.only, case.name)]
    names, extras = campaign.fill_ins(), {}
    if re.search(options.only, "release"):
        extras |= engine.against_release(campaign, work, options.runs)
    if re.search(options.only, "shortcuts"):
        extras |= engine.shortcuts(campaign, options.runs)
    rows = {case.name: campaign.case(case, names, options.runs, options.brief) for case in chosen}
    if re.search(options.only, "extras"):
        extras |= {"roll in play": campaign.prompt_answer(names), "run, commands a second": campaign.script_rate(names)}
        extras |= campaign.after_sync(names)
    if re.search(options.only, "serve"):
        extras |= live_table(campaign, 200 if options.brief else 10_000)
    return {"rows": rows, "extras": extras}


def show(title, found):
    print(
        f"\n## {title}\n\n| Command | ms | JSON | in play | JSON | first time | MiB | x floor | x imports | x ledger |"
    )
    print(f"|---|{'--:|' * 9}")
    yardsticks = [found["in turn"].get(name) for name in ("floor", "imports", "ledger")]
    for name, row in [*((f"{name}, in turn", row) for name, row in found["in turn"].items()), *found["rows"].items()]:
        cells = [row.get(column, "") for column in ("text", "json", "play", "play json", "first", "mib")]
        cells += (f"{row['text'] / one['text']:.2f}" if one else "" for one in yardsticks)
        print(f"| {name} | {' | '.join(map(str, cells))} |")
    print("", *(f"{name}: {value}" for name, value in found["extras"].items()), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="*", default=[100, 1000, 100_000, 1_000_000])
    parser.add_argument("--systems", nargs="*", default=list(SKILL))
    parser.add_argument("--writers", type=int, nargs="+", default=[1, 5])
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="a fresh one unless given")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="", help="a pattern for the commands to time")
    parser.add_argument("--brief", action="store_true", help="time whole-log commands one way, not four")
    parser.add_argument("--no-fights", action="store_true", help="use the release's mix of events")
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
    if re.search(options.only, "scaling"):
        engine.show_scaling(work, options.seed, options.runs)
    if re.search(options.only, "5e"):
        fifth_edition(work)
    results = {}
    for size in options.sizes:
        others = peers.peers(work, size, options.seed, timed) if size >= 1000 else {}
        results[f"peers {size}"] = timings = {
            name: median(timed(command) for _ in range(options.runs if name == "ledger" else 1))
            for name, command in others.items()
            if re.search(options.peers, name)
        }
        print(f"\nPeers at {size:,} entries (ms, MiB): {timings}")
        if size == 100_000 and "ledger" in others and re.search(options.only, "imports"):
            show_imports(work, size, options.seed, others["ledger"])
        for system in options.systems:
            for writers in options.writers:
                campaign = Campaign(work, system, size, writers, options.seed, fights=not options.no_fights)
                paired = headline(campaign, peers.floors(work), others.get("ledger"), options.runs)
                found = results[f"{system} {size} {writers}"] = {"in turn": paired} | measure(campaign, work, options)
                show(f"{system}, {size:,} events, {writers} writing", found)
                (work / f"results-{options.seed}.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
