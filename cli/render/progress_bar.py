"""Showing that a long job is under way."""

import sys
import time

lazy from rich.console import Console
lazy from rich.progress import Progress

# A job that takes fewer seconds than this shows no bar.
QUIET_TIME = 1


class ProgressBar:
    """Appears on a terminal once a job has taken a while. A total of 0 leaves the bar as it is."""

    def __init__(self) -> None:
        self._started: float | None = None
        self._bar: Progress | None = None

    def __call__(self, done: int, total: int) -> None:
        if self._started is None:
            self._started = time.monotonic()
        if self._bar is None and time.monotonic() - self._started > QUIET_TIME and sys.stderr.isatty():
            self._bar = _new_bar()
        if self._bar is not None and total:
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._started = self._bar = None


def _new_bar() -> Progress:
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False)
    bar.add_task("Working", total=None)
    bar.start()
    return bar
