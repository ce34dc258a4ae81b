"""Running a job in another process, which never outlives the command that started it.

A `ProcessPoolExecutor` would hang for good if its process were killed while sending a result. A pipe of our own ends.
"""

import gc
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import cycle, islice
from multiprocessing.process import BaseProcess
from typing import Protocol

# What a pipe raises once the process at its other end has died.
PROCESS_ERRORS = (EOFError, OSError)


class Pipe(Protocol):
    """One end of a two-way pipe. Its class differs between platforms."""

    def send_bytes(self, data: bytes, /) -> None: ...
    def recv_bytes(self) -> bytes: ...
    def poll(self) -> bool: ...


@contextmanager
def in_another_process(job: Callable[[Pipe], None]) -> Iterator[Pipe]:
    """Start a job, and give each process one end of a pipe. If the job fails or cannot start, the pipe just ends."""
    # Forking saves starting Python again, but is safe only on Linux, and only while there is one thread.
    process_class: type[BaseProcess] = multiprocessing.get_context("spawn").Process
    if sys.platform == "linux" and threading.active_count() == 1:
        process_class = multiprocessing.get_context("fork").Process
    ours, theirs = multiprocessing.Pipe()
    process = process_class(target=_run, args=(job, theirs), daemon=True)
    try:
        with theirs, suppress(OSError), _safe_import_path(), _deaf_to_ctrl_c():
            process.start()
        yield ours
    finally:
        if process.pid:
            process.kill()
            process.join()
        ours.close()


@contextmanager
def side_job[T](job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start a job in a process of its own, and give a function that waits for its result."""
    with in_another_process(partial(_send_result, job)) as pipe:

        def result() -> T:
            try:
                found: T = pickle.loads(pipe.recv_bytes())
            except PROCESS_ERRORS:
                found = job()
            return found

        yield result


def in_turns[Part, Result](
    job: Callable[[Sequence[Part]], Iterator[Result]], parts: Sequence[Part], processes: int
) -> Iterator[Result]:
    """The same as `job(parts)`, with the parts dealt out among processes. It stops short if one of them fails."""
    with ExitStack() as running, suppress(*PROCESS_ERRORS):
        shares = [partial(_send_results, job, parts[first::processes]) for first in range(processes)]
        pipes = [running.enter_context(in_another_process(share)) for share in shares]
        for pipe in islice(cycle(pipes), len(parts)):
            yield pickle.loads(pipe.recv_bytes())


def _send_results[Part](job: Callable[[Sequence[Part]], Iterator[object]], parts: Sequence[Part], pipe: Pipe) -> None:
    for result in job(parts):
        pipe.send_bytes(pickle.dumps(result))


def _send_result(job: Callable[[], object], pipe: Pipe) -> None:
    # Its result is needed only at the end, so with two cores it should wait for the replay and its worker.
    if sys.platform != "win32":
        os.nice(10)
    pipe.send_bytes(pickle.dumps(job()))


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """A new Python would import from the working folder, to which anyone at the table can push."""
    was_set = bool(os.environ.get("PYTHONSAFEPATH"))
    if not was_set:
        os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if not was_set:
            del os.environ["PYTHONSAFEPATH"]


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A new Python inherits this, and so prints no traceback if Ctrl-C comes while it is starting."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _run(job: Callable[[Pipe], None], pipe: Pipe) -> None:
    gc.disable()
    # Ctrl-C reaches every process of a command. This one ends without a word, and the first answers for both.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    # After a failure the first process does the job itself, meets the same error, and reports it.
    with suppress(Exception):
        job(pipe)
    os._exit(0)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
