"""The `rollbook` program."""

import gc
import os
import sys
from contextlib import suppress
from io import TextIOWrapper

# The exit codes of a program that a shell ended with Ctrl-C, or whose reader went away.
INTERRUPTED, BROKEN_PIPE = 130, 141


def run(words: list[str]) -> int:
    """Take the options that come before the command, then run it. Returns the exit code."""
    from pathlib import Path

    from cli import dispatch
    from cli.environment import Environment

    directory = None
    while words and words[0].startswith("-C") and words != ["-C"]:
        if words[0] == "-C":
            typed, words = words[1], words[2:]
        else:
            typed, words = words[0].removeprefix("-C"), words[1:]
        directory = (directory or Path()) / typed
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        print(f"rollbook {version('rollbook')}")
        return 0
    if words[:1] == ["--json"]:
        words = [*words[1:], "--json"]
    return dispatch.run(Environment(directory), words)


def main() -> None:
    # Replay makes many objects and no cycles, so a collector would only look through them in vain.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    from typer import Abort

    try:
        code = run(sys.argv[1:])
    except (KeyboardInterrupt, Abort):
        code = INTERRUPTED
    except BrokenPipeError:
        code = BROKEN_PIPE
    except OSError as error:
        code = 1
        with suppress(OSError):
            print(f"The output could not be written: {error.strerror}. Check: rollbook log", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Everything is on disk and closed. Freeing each object one by one would take longer than a roll.
    os._exit(code)
