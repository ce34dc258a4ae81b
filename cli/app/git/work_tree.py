"""How the log's files on disk differ from those in a commit."""

import os
from collections.abc import Iterator

from cli.app.git import history
from cli.app.git.client import LOG_FILES, Git
from ledger.log import files as log_files


class Difference:
    def __init__(self, git: Git, commit: str | None) -> None:
        """With no commit, every file is new."""
        self.git = git
        self.folder = git.folder / log_files.FOLDER
        self.on_disk = log_files.listing(self.folder)
        self.committed = git.log_files(commit) if commit else {}
        # The names of the files that are new, and of those that may have changed or gone.
        self.new = [name for name in self.on_disk if name not in self.committed]
        self.changed: list[str] = []
        if commit:
            paths = git.run("diff-index", "--name-only", "-z", commit, "--", LOG_FILES).split(b"\0")
            self.changed = [name for path in paths if (name := os.fsdecode(path).rpartition("/")[2]) in self.committed]

    def added_lines(self, may_be_copies: bool = False) -> Iterator[bytes]:
        """The lines that the commit lacks. Unless they `may_be_copies`, the files that are the same are not read."""
        versions = {self.committed[name]: name for name in self.changed}
        known = {hash(text) for _, texts in history.texts_in(self.git, versions) for text in texts}
        differing = [*self.changed, *self.new]
        if may_be_copies and differing:
            for name in self.on_disk.keys() - differing:
                known.update(map(hash, self.lines_of(name)))
        for name in differing:
            yield from (text for text in self.lines_of(name) if hash(text) not in known)

    def lines_of(self, name: str) -> Iterator[bytes]:
        if name in self.on_disk:
            yield from log_files.lines_of(self.folder / name, self.on_disk[name])
