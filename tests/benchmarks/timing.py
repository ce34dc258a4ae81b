"""Timing a whole process, and weighing it with its helpers."""

import shlex
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil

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
        [sys.executable, "-S", "-c", LAUNCH, *command], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise SystemExit(f"{shlex.join(command)} failed:\n{done.stderr}")
    seconds, peak = map(float, done.stdout.split())
    return seconds * 1000, peak / (2**20 if sys.platform == "darwin" else 2**10)


def median(samples):
    samples = list(samples)
    return round(statistics.median(ms for ms, _ in samples), 1), round(max(mib for _, mib in samples))


def in_turn(samplers, runs):
    """Each one's median, taking turns, so that a slow spell of the machine falls on all alike."""
    rounds = [[sample() for sample in samplers.values()] for _ in range(runs)]
    return dict(zip(samplers, map(median, zip(*rounds, strict=True)), strict=True))


def weighed(command):
    """Peak MiB of a process and all that it starts, with shared libraries counted once. It is not timed."""
    process, peak = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL), 0
    children = set()
    while process.poll() is None:
        with suppress(psutil.Error):
            # A child that has only just started may still be borrowing its parent's memory, so it waits a turn.
            earlier, children = children, set(process.children(recursive=True))
            own = sum(child.memory_full_info().uss for child in children & earlier)
            peak = max(peak, process.memory_info().rss + own)
        time.sleep(0.01)
    return round(peak / 2**20)
