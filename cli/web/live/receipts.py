"""Which taps have been written to the log, so that one that is sent again is not written twice."""

from pathlib import Path

from ledger.log import files as log_files
from ledger.log.envelope import stated_id
from projections.cache import queries
from projections.replay.view import View

# How many of the latest receipts are kept.
KEPT = 2000


class Receipts:
    """A receipt is saved just before its event is written. If the server dies in between, the log lacks the event."""

    def __init__(self, path: Path) -> None:
        self.path = path
        lines = path.read_text("utf-8", "replace").splitlines() if path.exists() else []
        self.event_of = {tap: event for tap, _, event in (line.partition(" ") for line in lines)}
        self._compact()

    def is_written(self, view: View, tap: str) -> bool:
        return tap in self.event_of and bool(queries.with_ids(view, [self.event_of[tap]]))

    def save(self, tap: str, lines: list[bytes]) -> None:
        self.event_of[tap] = stated_id(lines[-1])
        with self.path.open("a", encoding="utf-8") as file:
            file.write(f"{tap} {self.event_of[tap]}\n")
        if len(self.event_of) > 2 * KEPT:
            self._compact()

    def _compact(self) -> None:
        self.event_of = dict(list(self.event_of.items())[-KEPT:])
        log_files.create(self.path, [f"{tap} {event}\n".encode() for tap, event in self.event_of.items()], 0o600)
