"""Reading lines and proving their dice in a second process, while the first replays those that are ready.

The worker calls the same `read_batches` as the plain path. It can only guess which pack a roll was made under, so
each proof names its pack, and one that was made under another than its author's is not used.
"""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec

from ledger.events.campaign import Adopt, require_sound, unpack
from ledger.events.validation import INVALID_EVENT_ERRORS
from ledger.log import files as log_files
from projections.replay.engine import Replay
from projections.replay.fast.outcome_memo import OutcomeMemo, ProvedRoll
from projections.replay.lines import Batch, FileRange, LogLine, Run, read_batches

# Below this many bytes, starting another process costs more than it saves.
WORTHWHILE = 6 * 1024 * 1024
# The least that one task reads, in bytes, and how many tasks the worker may be ahead by.
TASK_SIZE = 1024 * 1024
AHEAD = 3


class _Guess(NamedTuple):
    """A pack that seems to have been in force at a clock."""

    clock: int
    rules_id: str
    pack: bytes


class _SentRun(Run, gc=False):
    lines: list[LogLine | ProvedRoll]


class _SentBatch(Batch):
    runs: list[_SentRun]  # type: ignore[assignment]


# These two classes only tell the decoder that a line may be a proved one.
_decode = msgspec.msgpack.Decoder(_SentBatch).decode


def batches(pool: Executor, replay: Replay, ranges: list[FileRange], with_proofs: bool) -> Iterator[Batch]:
    """The same batches as `read_batches` gives."""
    folder = replay.graph.index.folder
    tasks = deque(_tasks(folder, ranges))
    # The first task is done here. Its first batch brings the pack, and the rest covers the worker's start.
    own = read_batches(folder, tasks.popleft())
    yield from islice(own, 1)
    started: deque[Future[list[bytes]]] = deque()
    # If the worker is killed, what is left is done here too.
    with suppress(BrokenExecutor):
        while tasks:
            guess = _pack_in_force(replay) if with_proofs else None
            while len(started) < min(AHEAD, len(tasks)):
                started.append(pool.submit(_read_and_prove, folder, tasks[len(started)], guess))
            yield from own
            yield from map(_decode, started.popleft().result())
            tasks.popleft()
    yield from own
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
    if part.end - part.start <= TASK_SIZE or not log_files.stamp(folder / part.name).regular:
        return [part]
    starts = [offset for offset, _ in log_files.blocks(folder / part.name, part.start, part.end)]
    return [FileRange(part.name, part.base, *offsets) for offsets in pairwise([*starts, part.end])]


def _pack_in_force(replay: Replay) -> _Guess | None:
    """The pack that the last event was written under."""
    last = next(reversed(replay.graph.ancestry.records.values()), None)
    if last is None:
        return None
    rules = last.metadata.rules
    return _Guess(last.clock, rules, msgspec.json.encode(replay.graph.packs[rules]))


class _Prover:
    """The worker's state. It goes by the last `rules` event that it read, unless replay has since told it better."""

    def __init__(self) -> None:
        self.clock = 0
        self.memo: OutcomeMemo | None = None

    def consider(self, guess: _Guess) -> None:
        if guess.clock > self.clock:
            self.clock = guess.clock
            if self.memo is None or self.memo.rules_id != guess.rules_id:
                self.memo = OutcomeMemo(guess.rules_id, unpack(guess.pack))

    def prove(self, run: Run) -> None:
        for index, line in enumerate(run.lines):
            if line.rolled and self.memo:
                run.lines[index] = self.memo.prove(line)
            elif line.type == Adopt.type:
                with suppress(*INVALID_EVENT_ERRORS):
                    pack = msgspec.json.decode(line.facts, type=Adopt).pack
                    require_sound(pack)
                    self.consider(_Guess(run.clock + index, line.id, bytes(pack)))


_prover = _Prover()


def _read_and_prove(folder: Path, ranges: list[FileRange], guess: _Guess | None) -> list[bytes]:
    """Runs in the worker. msgspec carries the lines back several times faster than pickle would."""
    if guess:
        _prover.consider(guess)
    encoded = []
    for batch in read_batches(folder, ranges):
        for run in batch.runs if guess else ():
            _prover.prove(run)
        encoded.append(msgspec.msgpack.encode(batch))
    return encoded
