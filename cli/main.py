"""The `rollbook` program."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper
lazy from importlib.metadata import version
lazy from pathlib import Path

lazy from typer import Abort

lazy from cli import dispatch
lazy from cli.environment import Environment
lazy from cli.parsing.registry import split_leading
lazy from cli.render.wording import worded
lazy from ledger.refusal import Refusal

# The exit codes of a program that a shell ended with Ctrl-C, or whose reader went away.
INTERRUPTED, BROKEN_PIPE = 130, 141


def run(words: list[str]) -> int:
    """Take the options that come before the command, then run it. Returns the exit code."""
    leading, rest = split_leading(words)
    directory, options = None, list[str]()
    for option in leading:
        match option:
            case ["-C", folder]:
                directory = (directory or Path()) / folder
            case [word] if word.startswith("-C") and word != "-C":
                directory = (directory or Path()) / word.removeprefix("-C")
            case _:
                options += option
    words = [*options, *rest]
    if ["--version"] in leading:
        print(f"rollbook {version('rollbook')}")
        return 0
    try:
        environment = Environment(directory)
    except Refusal as refusal:
        print(worded(refusal.cause), worded(refusal.cure), sep="\n", file=sys.stderr)
        return 1
    return dispatch.run(environment, words)


def _open_closed_streams() -> None:
    """A standard stream that was closed is None, and the next file to be opened would be given its number."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def main() -> None:
    # Replay makes many objects and no cycles, so a collector would only look through them in vain.
    gc.disable()
    has_output = sys.stdout is not None
    _open_closed_streams()
    if not has_output:
        sys.exit("Standard output is closed, so nothing was done. To discard the output, send it to the null device.")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace", newline="\n")
    # Until the program is loaded there is nothing to clean up, so Ctrl-C can simply end it.
    on_ctrl_c = signal.signal(signal.SIGINT, signal.SIG_DFL)
    import_module("cli.dispatch")
    try:
        signal.signal(signal.SIGINT, on_ctrl_c)
        code = run(sys.argv[1:])
    except KeyboardInterrupt, Abort:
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
