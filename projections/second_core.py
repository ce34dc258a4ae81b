"""Sharing the proof of a long log with a second process.

The helper proves the earlier files, while the first process only reads those
and proves the later ones. If the helper finds anything that a mere reading did
not, the first process starts again and proves everything itself.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

# Below this many bytes, starting another Python costs more than it saves.
WORTHWHILE = 6 * 1024 * 1024


class Task(Struct, frozen=True):
    folder: bytes
    order: dict[str, tuple[int, int]]
    files: frozenset[str]


class Helper:
    def __init__(self, files: frozenset[str], process: "subprocess.Popen[bytes] | None") -> None:
        self.files = files
        self.process = process

    def found(self, irregular: list[str]) -> bool:
        """Whether the helper's proof of its files turned up exactly these lines."""
        if self.process is None:
            return True
        assert self.process.stdout
        return self.process.stdout.read() == msgspec.json.encode(irregular)


@contextmanager
def helper(folder: Path, order: Mapping[str, tuple[int, int]], share: float) -> Iterator[Helper]:
    """A helper for the first `share` of the bytes. It has no files where it would not pay."""
    left, files = share * (total := sum(end for _, end in order.values())), set()
    for name, (_, size) in order.items():
        if total > WORTHWHILE and (os.cpu_count() or 1) > 1 and left > size / 2 and name.isascii():
            files.add(name)
            left -= size
    if not files:
        yield Helper(frozenset(), None)
        return
    # -P keeps the working folder, which anyone at the table can push to, out of the import path.
    pipe, program = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        assert process.stdin
        try:
            with suppress(OSError, UnicodeError), process.stdin:
                process.stdin.write(
                    msgspec.json.encode(Task(os.fsencode(folder), dict(order), frozenset(files)))
                )
            yield Helper(frozenset(files), process)
        finally:
            process.kill()


def main() -> None:
    gc.disable()
    from projections.reading import Reading

    task = msgspec.json.decode(sys.stdin.buffer.read(), type=Task)
    reading = Reading.afresh(Path(os.fsdecode(task.folder)), lambda done, total: None)
    reading.trusted = task.order.keys() - task.files
    reading.read(task.order, only=task.files)
    sys.stdout.buffer.write(msgspec.json.encode(reading.irregular(task.files)))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
