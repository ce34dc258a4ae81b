"""Reading lines and proving their dice in a second process, while the first replays those that are ready.

The worker calls the same `read_batches` as the plain path. It can only guess which pack a roll was made under, so
each proof names its pack, and one that was made under another than its author's is not used.
"""

from collections.abc import Generator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import msgspec
from msgspec import Raw, Struct

from ledger.events.campaign import Adopt, Begin
from ledger.events.validation import UNCHECKED_FACTS_ERRORS
from ledger.packs.recording import require_sound
from projections.replay.engine import Replay
from projections.replay.fast.outcome_memo import OutcomeMemo, ProvedDice, ProvedRoll
from projections.replay.fast.process import PROCESS_ERRORS, Pipe, in_another_process
from projections.replay.lines import Batch, FileRange, LogLine, Run, read_batches

_PACK_EVENTS = (Begin.type, Adopt.type)


class _SentRun(Run, gc=False):
    lines: list[LogLine | ProvedRoll | ProvedDice]


class _SentBatch(Batch):
    runs: list[_SentRun]  # type: ignore[assignment]


# Those two classes only tell the decoder that a line may be a proved one. It is several times faster than pickle.
_decode = msgspec.msgpack.Decoder(_SentBatch).decode


def batches(replay: Replay, ranges: list[FileRange], with_proofs: bool) -> Generator[Batch]:
    """The same batches as `read_batches` gives."""
    folder, received, told = replay.graph.index.folder, 0, ""
    with suppress(*PROCESS_ERRORS), in_another_process(partial(_send_batches, folder, ranges, with_proofs)) as pipe:
        while sent := pipe.recv_bytes():
            yield _decode(sent)
            received += 1
            # The worker cannot know that an adoption of a pack was undone or illegal, so it is told what is in force.
            last = next(reversed(replay.graph.ancestry.records.values()), None)
            if last and last.metadata.rules != told:
                told = last.metadata.rules
                pipe.send_bytes(told.encode())
        return
    # The worker has failed, so the rest is read here.
    yield from islice(read_batches(folder, ranges), received, None)


def _send_batches(folder: Path, ranges: list[FileRange], with_proofs: bool, pipe: Pipe) -> None:
    """Runs in the worker. An empty message marks the end."""
    prover = _Prover()
    for batch in read_batches(folder, ranges):
        while pipe.poll():
            prover.use_pack(pipe.recv_bytes().decode())
        if with_proofs:
            for run in batch.runs:
                prover.prove(run.lines)
        pipe.send_bytes(msgspec.msgpack.encode(batch))
    pipe.send_bytes(b"")
    # Ending with a message unread would reset the pipe, so the worker reads on until it is stopped.
    while True:
        pipe.recv_bytes()


class _HasPack(Struct):
    pack: Raw


class _Prover:
    """It goes by the last pack that it read, or was told of."""

    def __init__(self) -> None:
        # The facts of each event that holds a pack, by its id.
        self._pack_events: dict[str, bytes] = {}
        self._memo: OutcomeMemo | None = None

    def use_pack(self, id: str) -> None:
        if self._memo is None or self._memo.rules_id != id:
            with suppress(*UNCHECKED_FACTS_ERRORS):
                recorded = msgspec.json.decode(self._pack_events[id], type=_HasPack).pack
                self._memo = OutcomeMemo(id, require_sound(recorded))

    def prove(self, lines: list[LogLine]) -> None:
        """Replace each roll whose dice hold with its proof."""
        for index, line in enumerate(lines):
            if line.rolled and self._memo:
                lines[index] = self._memo.prove(line)
            elif line.type in _PACK_EVENTS:
                self._pack_events[line.id] = line.facts
                self.use_pack(line.id)
