"""Reading lines and proving their dice in a second process, while the first replays those that are ready.

The worker calls the same `read_batches` as the plain path. It is told the pack that was in force a little earlier in
the log, and each proof names its pack, so one that was made under another than its author's is simply not used.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

import msgspec
from msgspec import Struct

from ledger.events.campaign import unpack
from ledger.log import files as log_files
from projections.replay.engine import Replay
from projections.replay.fast.outcome_memo import OutcomeMemo, ProvedRoll
from projections.replay.lines import Batch, FileRange, Flaw, LogLine, read_batches

# Below this many bytes, starting another process costs more than it saves.
WORTHWHILE = 6 * 1024 * 1024
# The least that one task reads, in bytes, and how many tasks the worker may be ahead by.
TASK_SIZE = 200 * 1024
AHEAD = 8


class _SentBatch(Struct, array_like=True):
    """A `Batch`, with the two kinds of line that the worker sends."""

    size: int
    lines: list[LogLine | ProvedRoll]
    flaws: list[Flaw]


_decode = msgspec.msgpack.Decoder(list[_SentBatch]).decode


def batches(pool: Executor, replay: Replay, ranges: list[FileRange], with_proofs: bool) -> Iterator[Batch]:
    """The same batches as `read_batches` gives."""
    folder = replay.graph.index.folder
    tasks = deque(_tasks(folder, ranges))
    # The first task is done here, which brings the campaign's pack.
    yield from read_batches(folder, tasks.popleft())
    started: deque[Future[bytes]] = deque()
    # If the worker is killed, what is left is done here too.
    with suppress(BrokenExecutor):
        while tasks:
            rules = _rules_in_force(replay) if with_proofs else None
            while len(started) < min(AHEAD, len(tasks)):
                started.append(pool.submit(_read_and_prove, folder, tasks[len(started)], rules))
            for batch in _decode(started.popleft().result()):
                yield Batch(batch.size, batch.lines, batch.flaws)
            tasks.popleft()
    for task in tasks:
        yield from read_batches(folder, task)


def _tasks(folder: Path, ranges: list[FileRange]) -> Iterator[list[FileRange]]:
    """The ranges in groups of about one size: small files together, and a large one in pieces."""
    task, size = list[FileRange](), 0
    for part in ranges:
        for piece in _pieces(folder, part):
            task.append(piece)
            size += piece.end - piece.start
            if size >= TASK_SIZE:
                yield task
                task, size = [], 0
    yield task


def _pieces(folder: Path, part: FileRange) -> list[FileRange]:
    if part.end - part.start <= 4 * TASK_SIZE or not log_files.stamp(folder / part.name).regular:
        return [part]
    starts = [offset for offset, _ in log_files.blocks(folder / part.name, part.start, part.end)]
    return [FileRange(part.name, part.base, *offsets) for offsets in pairwise([*starts, part.end])]


def _rules_in_force(replay: Replay) -> tuple[str, bytes] | None:
    """The id and the JSON of the pack that the last event was written under."""
    last = next(reversed(replay.graph.ancestry.records.values()), None)
    if last is None:
        return None
    return last.metadata.rules, msgspec.json.encode(replay.graph.packs[last.metadata.rules])


@lru_cache(maxsize=4)
def _memo_for(rules_id: str, pack: bytes) -> OutcomeMemo:
    return OutcomeMemo(rules_id, unpack(pack))


def _read_and_prove(folder: Path, ranges: list[FileRange], rules: tuple[str, bytes] | None) -> bytes:
    """Runs in the worker. msgspec carries the lines back several times faster than pickle would."""
    done = list(read_batches(folder, ranges))
    if rules:
        prove = _memo_for(*rules).prove
        for batch in done:
            batch.lines = list(map(prove, batch.lines))
    return msgspec.msgpack.encode(done)
