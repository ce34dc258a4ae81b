"""How the time grows with play that is hard to merge, and what each shortcut of a full replay saves."""

import os
from unittest.mock import patch

from projections.replay.fast.switch import SHORTCUTS
from tests.benchmarks import shapes
from tests.benchmarks.timing import in_turn, timed


def show_scaling(work, seed, runs):
    print("\n## Ten times the work\n\n| Play | Command | Size | ms | ms at ten times | Ratio |")
    print("|---|---|--:|--:|--:|--:|")

    def row(title, command, size, measure, play):
        few, many = (shapes.Apart(work / f"shape-{times}", play, size * times, seed) for times in (1, 10))
        found = in_turn({1: lambda: measure(few, size), 10: lambda: measure(many, size * 10)}, runs)
        (small, _), (large, _) = found.values()
        print(f"| {title} | `{command}` | {size:,} | {small:.0f} | {large:.0f} | {large / small:.1f} |", flush=True)

    for title, play in shapes.APART.items():
        if play is shapes.conflicts:
            row(title, "status", 300, _warm_status, play)
        else:
            row(title, "verify", 1400, lambda apart, _: timed(apart.command("verify")), play)
            row(title, "sync", 1400, lambda apart, _: timed(apart.command("sync", folder=apart.ready_to_sync())), play)
    row("one event undone and redone", "run", 50, _undo_and_redo, lambda table, size: None)


def _warm_status(apart, size):
    timed(apart.command("party"))
    return timed(apart.command("status"))


def _undo_and_redo(apart, size):
    script = apart.scratch / "script.txt"
    script.write_text("track Ragnar gold +1\n" + "undo\nredo\n" * size)
    timed(apart.command("party"))
    return timed(apart.command("run", str(script)))


def shortcuts(campaign, runs):
    """Milliseconds for `verify` with every shortcut on, with each one off, and with all off."""

    def without(shortcut):
        with patch.dict(os.environ, ROLLBOOK_PLAIN=shortcut):
            return campaign.process("verify")

    samplers = {f"verify without {name}": lambda name=name: without(name) for name in ("nothing", *SHORTCUTS, "all")}
    return {name: round(ms) for name, (ms, _) in in_turn(samplers, runs).items()}
