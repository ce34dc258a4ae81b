"""Screening a long log in a second process, while the first replays what has been screened."""

import gc
import os
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import accumulate, islice
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from projections.screening import Block, Guess, Screen, Span

# Below this many bytes, starting another Python costs more than it saves.
WORTHWHILE = 6 * 1024 * 1024
# The first process screens this much itself, which keeps it busy while the second starts.
HEAD_START = 1536 * 1024
PIPE = 1024 * 1024


class Task(Struct, frozen=True):
    folder: bytes
    spans: list[Span]
    guess: Guess | None


def screened(screen: Screen, spans: list[Span]) -> Generator[Block, None, None]:
    """The same blocks as the screen would give alone."""
    sizes = list(accumulate((span.end - span.start for span in spans), initial=0))
    if sizes[-1] < WORTHWHILE or (os.cpu_count() or 1) < 2:
        yield from screen.blocks(spans)
        return
    own = sum(size <= HEAD_START for size in sizes[1:])
    # -P keeps the working folder, which anyone at the table can push to, out of the import path.
    pipe, program = subprocess.PIPE, [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(program, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as helper:
        assert helper.stdin and helper.stdout
        _widen(helper.stdout)
        try:
            first = list(screen.blocks(spans[:own]))
            with suppress(OSError), helper.stdin:
                helper.stdin.write(msgspec.msgpack.encode(Task(os.fsencode(screen.folder), spans[own:], screen.guess)))
            while first:
                yield first.pop(0)
            received = 0
            for block in _received(helper.stdout):
                received += 1
                yield block
            # If it was killed, or could not read a file, the rest is done here.
            if helper.wait():
                yield from islice(screen.blocks(spans[own:]), received, None)
        finally:
            helper.kill()


def _widen(pipe: IO[bytes]) -> None:
    """Let the helper run ahead, which saves a tenth of the time. The system may refuse, at no other cost."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, PIPE)


def _received(stream: IO[bytes]) -> Iterator[Block]:
    decode = msgspec.msgpack.Decoder(Block).decode
    while (size := int.from_bytes(stream.read(8))) and len(data := stream.read(size)) == size:
        yield decode(data)


def main() -> None:
    gc.disable()
    task = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Task)
    for block in Screen(Path(os.fsdecode(task.folder)), task.guess).blocks(task.spans):
        data = msgspec.msgpack.encode(block)
        sys.stdout.buffer.writelines((len(data).to_bytes(8), data))
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
