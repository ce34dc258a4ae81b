"""A pool of one process, which never outlives the command that started it."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")

# In seconds. Results come back through a thread, which by default waits 5 ms for each turn at the interpreter.
SWITCH_INTERVAL = 0.0002

# In the worker, the jobs that are running beside its tasks.
_side_jobs: list[Future[Any]] = []


@contextmanager
def worker_pool() -> Iterator[Executor]:
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    # Forking saves starting Python again, but is safe only on Linux, and only while there is one thread.
    can_fork = sys.platform == "linux" and threading.active_count() == 1
    # A new Python would import from the working folder, to which anyone at the table can push.
    os.environ["PYTHONSAFEPATH"] = "1"
    pool = ProcessPoolExecutor(1, multiprocessing.get_context("fork" if can_fork else "spawn"), _start_worker)
    usual_interval = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_INTERVAL)
    try:
        # The process is started by its first task.
        pool.submit(int)
        yield pool
    finally:
        sys.setswitchinterval(usual_interval)
        pool.shutdown(cancel_futures=True)


def start_side_job(pool: Executor, job: Callable[[], T]) -> Callable[[], T]:
    """Run a job in a thread of the worker, where it holds up no task. Returns a function that waits for its result."""
    pool.submit(_begin_side_job, job)

    def result() -> T:
        try:
            found: T = pool.submit(_end_side_job).result()
        except BrokenExecutor:
            found = job()
        return found

    return result


def _begin_side_job(job: Callable[[], object]) -> None:
    _side_jobs.append(ThreadPoolExecutor(1).submit(job))


def _end_side_job() -> Any:
    return _side_jobs.pop().result()


def _start_worker() -> None:
    gc.disable()
    sys.setswitchinterval(SWITCH_INTERVAL)
    # Ctrl-C reaches every process of a command. The first one answers for both.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
