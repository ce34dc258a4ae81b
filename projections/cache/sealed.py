"""A database file that is trusted only while nothing but Rollbook has written to it."""

from contextlib import suppress
from pathlib import Path

import msgspec

from ledger.log import files as log_files


class SealedFile:
    """The seal, in a file beside it, is the stamp that the database had when Rollbook last closed it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._seal_path = path.with_suffix(".seal")
        self._seal = b""

    def is_intact(self) -> bool:
        try:
            self._seal = self._seal_path.read_bytes()
            return self._seal == self._stamp()
        except FileNotFoundError:
            return False

    def reseal(self) -> None:
        # Without a seal the file is rebuilt, which is all that a failure here can cost.
        with suppress(OSError):
            stamp = self._stamp()
            if stamp != self._seal:
                self._seal_path.write_bytes(stamp)
                self._seal = stamp

    def discard(self) -> None:
        self._seal = b""
        for path in (self._seal_path, self.path, self.path.with_name(f"{self.path.name}-journal")):
            path.unlink(missing_ok=True)

    def _stamp(self) -> bytes:
        return msgspec.json.encode(log_files.stamp(self.path))
