"""The one way in to the shortcuts. ROLLBOOK_PLAIN=all turns them off, and the name of one turns off that alone."""

import os
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import TypeVar

from ledger.log.files import Stamp
from projections.replay.engine import Replay
from projections.replay.fast import worker
from projections.replay.fast.decision_memo import MemoJudge
from projections.replay.fast.pool import start_side_job, worker_pool
from projections.replay.fast.shared_folds import SharedFolding
from projections.replay.graph import EventGraph
from projections.replay.lines import Batch, FileRange, read_batches

T = TypeVar("T")

SHORTCUTS = ("memo", "worker", "sharing")


def is_on(shortcut: str) -> bool:
    return os.environ.get("ROLLBOOK_PLAIN") not in ("all", shortcut)


def new_replay(graph: EventGraph) -> Replay:
    judge = MemoJudge() if is_on("memo") else None
    folding = SharedFolding(graph) if is_on("sharing") else None
    return Replay(graph, judge, folding)


@contextmanager
def pool_for(stamps: Mapping[str, Stamp]) -> Iterator[Executor | None]:
    """A second process for a replay of these files, if it would help and this system can start one."""
    size = sum(stamp.size for stamp in stamps.values())
    with ExitStack() as stack:
        pool = None
        if is_on("worker") and size >= worker.WORTHWHILE and (os.cpu_count() or 1) > 1:
            with suppress(NotImplementedError, OSError):
                pool = stack.enter_context(worker_pool())
        yield pool


def batches_for(replay: Replay, ranges: list[FileRange], pool: Executor | None) -> Iterator[Batch]:
    if pool is None:
        return read_batches(replay.graph.index.folder, ranges)
    return worker.batches(pool, replay, ranges, with_proofs=is_on("memo"))


def meanwhile(pool: Executor | None, job: Callable[[], T]) -> Callable[[], T]:
    """Start a job, in the pool or else in a thread, and return a function that waits for its result."""
    return start_side_job(pool, job) if pool else ThreadPoolExecutor(1).submit(job).result
