"""A copy of every line that this clone has written, kept in ROLLBOOK_HOME where no git command can reach it."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cli.app import home
from ledger.log import files as log_files
from ledger.log.envelope import stated_id


class Journal:
    def __init__(self, home_folder: Path, campaign: Path, root: str) -> None:
        """`root` is the id of the campaign's first event, since one folder can hold one campaign after another."""
        # It is not kept beside the cache, which may be deleted.
        self.path = home_folder / "written" / f"{home.name_for(campaign)}-{root}"
        self._root = root

    def exists(self) -> bool:
        return self.path.exists()

    def add(self, texts: Iterable[bytes]) -> None:
        """Append lines, unflushed since the log has them safe. Each starts with an LF, in case the last was torn."""
        home.private_folder(self.path.parent)
        with self.path.open("ab") as file:
            file.writelines(b"\n" + text + b"\n" for text in texts)

    def start(self, first_event: bytes) -> None:
        """Begin a new journal. A campaign begun again within a second has the same first event, and so this path."""
        self.path.unlink(missing_ok=True)
        self.add([first_event])

    def lines(self) -> Iterator[bytes]:
        if self.exists():
            yield from log_files.lines_of(self.path, log_files.stamp(self.path))

    def is_all_known(self, is_known: Callable[[str], object]) -> bool:
        """Whether a replay has every event that is here. That is quicker than going through the log for them."""
        return not self.exists() or all(map(is_known, log_files.stated_ids(self.path)))

    def drop(self, ids: set[str]) -> Iterator[str]:
        """Take some events out of every journal of the campaign, since its folder may have had other paths.

        It yields `home.name_for` of each of those paths whose journal had one.
        """
        for path in self.path.parent.glob(f"*-{self._root}"):
            texts = list(log_files.lines_of(path, log_files.stamp(path)))
            if not ids.isdisjoint(map(stated_id, texts)):
                log_files.create(path, [text + b"\n" for text in texts if stated_id(text) not in ids])
                yield path.name.partition("-")[0]
