"""The `rollbook` program."""

import gc
import os
import sys
from contextlib import suppress


def run(words: list[str]) -> int:
    from pathlib import Path

    from cli.shell import Shell

    directory = None
    while words and words[0].startswith("-C") and (len(words) > 1 or words[0] != "-C"):
        typed, words = (words[1], words[2:]) if words[0] == "-C" else (words[0][2:], words[1:])
        directory = (directory or Path()) / typed
    if words[:1] == ["--version"]:
        from importlib.metadata import version

        print(f"rollbook {version('rollbook')}")
        return 0
    if words[:1] == ["--json"]:
        words = [*words[1:], words[0]]
    return Shell(directory).run(words)


def main() -> None:
    # Replay makes many objects and no cycles, so a collector would only look through them in vain.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")  # type: ignore[union-attr]
    from typer import Abort

    try:
        code = run(sys.argv[1:])
    except (KeyboardInterrupt, Abort):
        code = 130
    except BrokenPipeError:
        code = 141
    except OSError as error:
        code = 1
        with suppress(OSError):
            print(f"The output could not be written: {error.strerror}. Check: rollbook log", file=sys.stderr)
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            stream.flush()
    # Everything is on disk and closed. Freeing each object one by one would take longer than a roll.
    os._exit(code)
