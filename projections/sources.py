"""The way back from a record to its line."""

from pathlib import Path
from typing import BinaryIO

from ledger.log import files as log
from ledger.log.envelope import Envelope, decode, read
from ledger.refusal import Refusal

OFFSET_BITS = 40
OPEN_FILES = 32


class Stale(Exception):
    """The cache and the log disagree, so the cache must be rebuilt."""


class Sources:
    """The log's files, by number. A place is a file's number and an offset in it."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder = folder
        self.names = names
        self.numbers = {name: number for number, name in enumerate(names)}
        self.unwritten: dict[int, bytes] = {}
        self.counted = "", 0, 1
        self.open: dict[int, BinaryIO] = {}

    def place(self, name: str, offset: int = 0) -> int:
        if name not in self.numbers:
            self.numbers[name] = len(self.names)
            self.names.append(name)
        return (self.numbers[name] << OFFSET_BITS) + offset

    def locate(self, place: int) -> tuple[str, int]:
        number, offset = divmod(place, 1 << OFFSET_BITS)
        return self.names[number], offset

    def position(self, place: int) -> tuple[str, int]:
        """The file and the line, as a person would look for them. Places asked for in order cost one pass."""
        name, offset = self.locate(place)
        last, start, number = self.counted
        if last != name or start > offset:
            start, number = 0, 1
        number += log.line_ends(self.folder / name, start, offset) if offset > start else 0
        self.counted = name, offset, number
        return f"{log.FOLDER}/{name}", number

    def text(self, place: int) -> bytes:
        if place in self.unwritten:
            return self.unwritten[place]
        number, offset = divmod(place, 1 << OFFSET_BITS)
        if number not in self.open:
            if len(self.open) == OPEN_FILES:
                self.close()
            self.open[number] = (self.folder / self.names[number]).open("rb")
        self.open[number].seek(offset)
        return log.clean(self.open[number].readline(log.STORED + 1).removesuffix(b"\n"))

    def line(self, place: int, id: str, screened: bytes = b"") -> Envelope:
        """A record's line, from its file unless its text is at hand and has been checked."""
        if screened:
            return decode(screened)
        line = read(self.text(place))
        if isinstance(line, str) or line.id != id:
            raise Stale
        return line

    def close(self) -> None:
        while self.open:
            self.open.popitem()[1].close()


class Damaged(Refusal):
    """The log has a bad line or a missing event, so nothing is shown from it."""
