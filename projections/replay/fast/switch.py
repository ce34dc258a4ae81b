"""The one way in to the shortcuts. ROLLBOOK_PLAIN=all turns them off, and the name of one turns off that alone."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
lazy from concurrent.futures import ThreadPoolExecutor

from projections.replay.engine import Replay
from projections.replay.fast.decision_memo import MemoJudge
from projections.replay.fast.shared_folds import SharedFolding
from projections.replay.graph import EventGraph
from projections.replay.lines import Batch, FileRange, read_batches
lazy from projections.replay.fast import worker
lazy from projections.replay.fast.process import in_turns, side_job

SHORTCUTS = ("memo", "worker", "sharing")
# Below this many bytes of log, starting another process costs more than it saves.
WORTH_A_PROCESS = 6 * 1024 * 1024
# About how many bytes a line takes.
USUAL_LINE = 512
# One process takes in the results of all the others, and could not keep up with more.
MOST_PROCESSES = 4


def new_replay(graph: EventGraph) -> Replay:
    judge = MemoJudge() if _is_on("memo") else None
    folding = SharedFolding(graph) if _is_on("sharing") else None
    return Replay(graph, judge, folding)


def batches_for(replay: Replay, ranges: list[FileRange]) -> Generator[Batch]:
    if _uses_processes(sum(part.end - part.start for part in ranges)):
        yield from worker.batches(replay, ranges, with_proofs=_is_on("memo"))
    else:
        yield from read_batches(replay.graph.index.folder, ranges)


@contextmanager
def meanwhile[T](log_size: int, job: Callable[[], T]) -> Iterator[Callable[[], T]]:
    """Start a job beside the replay of a log of this many bytes, and give a function that waits for its result."""
    if _uses_processes(log_size):
        with side_job(job) as result:
            yield result
    else:
        with ThreadPoolExecutor(1) as thread:
            yield thread.submit(job).result


def shared_out[Part, Result](
    events: int,
    parts: Sequence[Part],
    here: Callable[[Sequence[Part]], Iterator[Result]],
    elsewhere: Callable[[Sequence[Part]], Iterator[Result]],
) -> Iterator[Result]:
    """A result for each part, in order. The parts cover this many events, and the two jobs do the same work."""
    done = 0
    if _uses_processes(events * USUAL_LINE):
        for result in in_turns(elsewhere, parts, min(os.process_cpu_count() or 1, MOST_PROCESSES)):
            yield result
            done += 1
    if done < len(parts):
        yield from here(parts[done:])


def _is_on(shortcut: str) -> bool:
    return os.environ.get("ROLLBOOK_PLAIN") not in ("all", shortcut)


def _uses_processes(log_size: int) -> bool:
    return _is_on("worker") and log_size >= WORTH_A_PROCESS and (os.process_cpu_count() or 1) > 1
