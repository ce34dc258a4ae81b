"""Showing that a long job is under way."""

import sys
import time
from typing import Any


class ProgressBar:
    """Appears on a terminal once a job has taken a second. A total of 0 leaves the bar as it is."""

    def __init__(self) -> None:
        self.started: float | None = None
        self.bar: Any = None

    def __call__(self, done: int, total: int) -> None:
        now = time.monotonic()
        if self.started is None:
            self.started = now
        if self.bar is None and now - self.started > 1 and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import Progress

            self.bar = Progress(
                console=Console(stderr=True), transient=True, redirect_stdout=False, redirect_stderr=False
            )
            self.bar.add_task("Working", total=None)
            self.bar.start()
        if self.bar is not None and total:
            self.bar.update(self.bar.task_ids[0], completed=done, total=total)

    def close(self) -> None:
        if self.bar is not None:
            self.bar.stop()
        self.started = self.bar = None
