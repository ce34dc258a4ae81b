"""Holding output until it can be printed."""

from collections.abc import Iterable, Iterator
from io import TextIOWrapper
from itertools import chain
from typing import IO

IN_MEMORY = 1024 * 1024


def held(chunks: Iterator[str]) -> Iterable[str]:
    """The same text, worked out now. If it is long it waits in a temporary file."""
    first, size = [], 0
    for chunk in chunks:
        first.append(chunk)
        if (size := size + len(chunk)) > IN_MEMORY:
            from tempfile import TemporaryFile

            file = TemporaryFile()  # noqa: SIM115
            file.writelines(map(str.encode, chain(first, chunks)))
            return _read_back(file)
    return first


def _read_back(file: IO[bytes]) -> Iterator[str]:
    file.seek(0)
    with TextIOWrapper(file, "utf-8", newline="") as text:
        yield from iter(lambda: text.read(IN_MEMORY), "")
