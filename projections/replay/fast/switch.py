"""The one way in to the shortcuts. ROLLBOOK_PLAIN=all turns them off, and the name of one turns off that alone."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress

from ledger.log.files import Stamp
from projections.replay.engine import Replay
from projections.replay.fast import worker
from projections.replay.fast.decision_memo import MemoJudge
from projections.replay.fast.pool import second_process
from projections.replay.fast.shared_folds import SharedFolding
from projections.replay.graph import EventGraph
from projections.replay.lines import Batch, FileRange, read_batches

SHORTCUTS = ("memo", "worker", "sharing")


def is_on(shortcut: str) -> bool:
    return os.environ.get("ROLLBOOK_PLAIN") not in ("all", shortcut)


def new_replay(graph: EventGraph) -> Replay:
    judge = MemoJudge() if is_on("memo") else None
    folding = SharedFolding(graph.packs) if is_on("sharing") else None
    return Replay(graph, judge, folding)


@contextmanager
def worker_for(stamps: Mapping[str, Stamp]) -> Iterator[Executor | None]:
    """A second process for a replay of these files, if one would help and this system can start it."""
    size = sum(stamp.size for stamp in stamps.values())
    with ExitStack() as stack:
        pool = None
        if is_on("worker") and size >= worker.WORTHWHILE and (os.cpu_count() or 1) > 1:
            with suppress(NotImplementedError, OSError):
                pool = stack.enter_context(second_process())
        yield pool


def batches_for(replay: Replay, ranges: list[FileRange], pool: Executor | None) -> Iterator[Batch]:
    if pool is None:
        return read_batches(replay.graph.index.folder, ranges)
    return worker.batches(pool, replay, ranges, with_proofs=is_on("memo"))
