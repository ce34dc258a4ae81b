"""Putting new lines into the log, in a file that no other clone is writing to."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from ledger import limits
from ledger.events.registry import fields_of
from ledger.facts import Facts
from ledger.log import files as log
from ledger.log.envelope import digest, seal
from ledger.log.keys import Key
from ledger.refusal import Refusal
from projections.records import Record


class Position(Struct, frozen=True):
    """The last line that this clone wrote: its file, its length and its hash."""

    file: str
    length: int
    hash: str


def clock_after(parents: list[Record]) -> int:
    return 1 + max((one.clock for one in parents), default=0)


def compose(key: Key, facts: Facts, note: str, at: datetime, clock: int, parents: list[str], prev: str) -> bytes:
    fields = fields_of(facts) | ({"note": note} if note else {})
    fields |= {"by": key.public, "at": at, "clock": clock, "parents": parents}
    text = seal(key, fields | ({"prev": prev} if prev else {}))
    if len(text) > limits.LINE:
        raise Refusal(f"That event would be over the limit of {limits.LINE:,} bytes.", "Do it in smaller steps.")
    return text


class Writer:
    def __init__(self, private: Path, folder: Path) -> None:
        self.remembered = private / "position"
        self.folder = folder

    def target(self, author: str) -> tuple[str, int]:
        """The file and offset for the next line: our own file while it ends as we left it, or a new one."""
        with suppress(OSError, msgspec.DecodeError):
            last = msgspec.json.decode(self.remembered.read_bytes(), type=Position)
            stamp = log.stamp(self.folder / last.file)
            if stamp.regular and last.length <= stamp.size < log.FILE_SIZE:
                with (self.folder / last.file).open("rb") as file:
                    file.seek(stamp.size - last.length)
                    if digest(file.read()) == last.hash:
                        return last.file, stamp.size
        return log.file_name(author), 0

    def write(self, name: str, offset: int, texts: list[bytes]) -> None:
        last = texts[-1] + b"\n"
        if offset:
            log.append(self.folder / name, b"\n".join([*texts, b""]))
        else:
            log.create(self.folder / name, (text + b"\n" for text in texts))
        # The event is safe by now. Forgetting the position only starts a new file.
        with suppress(OSError):
            self.remembered.write_bytes(msgspec.json.encode(Position(name, len(last), digest(last))))
