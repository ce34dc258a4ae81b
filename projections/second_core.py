"""Sharing a long replay with a second process.

Both read the log in the same order. Up to a boundary the helper proves every
line, while the first process takes hashes on trust and only notes where each
plain roll stands. If the helper finds anything that the first process did not,
that one starts again and proves everything itself.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from projections.reading import Reading, Spans
from projections.records import Basis

# Below this many bytes, starting another Python costs more than it saves.
WORTHWHILE = 6 * 1024 * 1024
# The helper's part, at which the two finish together.
SHARE = 0.57


class Task(Struct, frozen=True):
    folder: bytes
    spans: list[tuple[bytes, int, int]]
    boundary: int


class Proof(Struct, frozen=True):
    """The places of flaws and faults, and the basis and result of each roll that the other passed over."""

    irregular: list[int]
    bases: list[Basis]
    rolls: list[int]
    results: list[str]


@contextmanager
def sharing(reading: Reading, spans: Spans) -> Iterator["subprocess.Popen[bytes] | None"]:
    """Start a helper on a reading that is about to begin, where that pays."""
    total = sum(end - start for start, end in spans.values())
    if total < WORTHWHILE or (os.cpu_count() or 1) < 2:
        yield None
        return
    reading.boundary = int(total * SHARE)
    listed = [(os.fsencode(name), *span) for name, span in spans.items()]
    # -P keeps the working folder, which anyone at the table can push to, out of the import path.
    pipe, program = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as helper:
        assert helper.stdin
        try:
            with suppress(OSError), helper.stdin:
                helper.stdin.write(
                    msgspec.msgpack.encode(Task(os.fsencode(reading.sources.folder), listed, reading.boundary))
                )
            yield helper
        finally:
            helper.kill()


def accept(reading: Reading, helper: "subprocess.Popen[bytes]") -> bool:
    """Fill in the rolls that were passed over, if the helper's proof agrees with the reading."""
    assert helper.stdout
    try:
        proof = msgspec.msgpack.decode(helper.stdout.read(), type=Proof)
    except msgspec.DecodeError:
        return False
    passed = reading.replay.passed
    if proof.irregular != reading.irregular or len(proof.rolls) != len(passed):
        return False
    bases = [reading.replay.bases.setdefault(basis, basis) for basis in proof.bases]
    for record, basis, result in zip(passed, proof.rolls, map(sys.intern, proof.results), strict=True):
        record.basis, record.result = bases[basis], result
    return True


def main() -> None:
    gc.disable()
    task = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Task)
    reading = Reading.afresh(Path(os.fsdecode(task.folder)), lambda done, total: None)
    reading.boundary, reading.helping = task.boundary, True
    reading.read(reading.in_order({os.fsdecode(name): (start, end) for name, start, end in task.spans}))
    passed, numbers = reading.replay.passed, dict[Basis, int]()
    rolls = [numbers.setdefault(record.basis, len(numbers)) for record in passed]
    proof = Proof(reading.irregular, list(numbers), rolls, [record.result for record in passed])
    sys.stdout.buffer.write(msgspec.msgpack.encode(proof))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
