"""The way back from a record to its line. A place is a file's number and an offset in it, as one integer."""

from pathlib import Path
from typing import BinaryIO

from ledger.log import files as log_files
from ledger.log.envelope import Envelope, read

OFFSET_BITS = 40
OPEN_FILES = 32
# In bytes. Python's own buffer is 128 KiB, all of which would be read for each line that is not near the last.
READ_AHEAD = 8192


class StaleCache(Exception):
    """The cache and the log disagree, so the cache must be rebuilt."""


class LogIndex:
    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder = folder
        self.names = names
        # Lines that have been replayed and are not on disk yet, by the places that they will have.
        self.unwritten: dict[int, bytes] = {}
        self._numbers = {name: number for number, name in enumerate(names)}
        self._open_files: dict[int, BinaryIO] = {}
        # The file, offset and line number that `position` last counted to.
        self._counted = "", 0, 1

    def place(self, name: str, offset: int = 0) -> int:
        if name not in self._numbers:
            self._numbers[name] = len(self.names)
            self.names.append(name)
        return (self._numbers[name] << OFFSET_BITS) + offset

    def locate(self, place: int) -> tuple[str, int]:
        """The name of the file, and the offset in it."""
        number, offset = divmod(place, 1 << OFFSET_BITS)
        return self.names[number], offset

    def position(self, place: int) -> tuple[str, int]:
        """The file and the line number, as a person would look for them. Places asked for in order cost one pass."""
        name, offset = self.locate(place)
        counted_name, start, line_number = self._counted
        if counted_name != name or start > offset:
            start, line_number = 0, 1
        if offset > start:
            line_number += log_files.line_ends(self.folder / name, start, offset)
        self._counted = name, offset, line_number
        return f"{log_files.FOLDER}/{name}", line_number

    def text(self, place: int) -> bytes:
        if place in self.unwritten:
            return self.unwritten[place]
        number, offset = divmod(place, 1 << OFFSET_BITS)
        if number not in self._open_files:
            if len(self._open_files) == OPEN_FILES:
                self.close()
            self._open_files[number] = (self.folder / self.names[number]).open("rb", READ_AHEAD)
        file = self._open_files[number]
        file.seek(offset)
        return log_files.clean(file.readline(log_files.STORED + 1).removesuffix(b"\n"))

    def envelope(self, place: int, id: str) -> Envelope:
        envelope = read(self.text(place))
        if isinstance(envelope, str) or envelope.id != id:
            raise StaleCache
        return envelope

    def close(self) -> None:
        while self._open_files:
            self._open_files.popitem()[1].close()
