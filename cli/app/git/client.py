"""Git, run as the real program."""

import os
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ledger.log import files as log_files
from ledger.refusal import Refusal

# A pathspec for the log's files.
LOG_FILES = f":(glob){log_files.FOLDER}/*{log_files.SUFFIX}"
# The start of git's mode for a regular file, whether or not it is executable.
REGULAR_FILE = "100"


class Answer(NamedTuple):
    code: int
    output: bytes
    errors: str


class Blob(NamedTuple):
    id: str
    size: int


class Git:
    def __init__(self, folder: Path, environment: Mapping[str, str] = {}) -> None:
        self.folder = folder
        self.environment = environment

    def call(self, *arguments: str, given: bytes = b"") -> Answer:
        """Run git, whether or not it succeeds. `given` is its standard input."""
        try:
            process = self._start(*arguments)
        except FileNotFoundError:
            return Answer(127, b"", "git is not installed")
        output, errors = process.communicate(given)
        return Answer(process.returncode, output, errors.decode(errors="replace").strip())

    def ask(self, *arguments: str) -> str | None:
        """Git's answer as text, or None if it fails."""
        answer = self.call(*arguments)
        return None if answer.code else os.fsdecode(answer.output).strip()

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        """Git's output. A failure is a refusal."""
        answer = self.call(*arguments, given=given)
        if answer.code:
            reason = answer.errors or answer.output.decode(errors="replace").strip()
            cure = "Nothing in the log was lost. Put that right, and try again."
            raise Refusal(f"git {arguments[0]} failed:\n{reason}", cure)
        return answer.output

    def commit_named(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def is_ancestor(self, earlier: str, later: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def reach(self) -> str:
        """How much history there is to check against: full, shallow or none."""
        answer = self.ask("rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        if answer is None:
            return "none"
        return "shallow" if answer.startswith("true") else "full"

    def log_files(self, commit: str) -> dict[str, Blob]:
        """The log's files in a commit, by name."""
        blobs = {}
        for entry in self.run("ls-tree", "-z", "--long", commit, "--", f"{log_files.FOLDER}/").split(b"\0")[:-1]:
            about, _, path = os.fsdecode(entry).partition("\t")
            mode, _, id, size = about.split()
            if mode.startswith(REGULAR_FILE) and path.endswith(log_files.SUFFIX):
                blobs[path.rpartition("/")[2]] = Blob(id, int(size))
        return blobs

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        """The size of each blob that git has."""
        output = self.run("cat-file", "--batch-check", given="".join(f"{blob}\n" for blob in blobs).encode())
        # A line is "ID TYPE SIZE", or "ID missing".
        lines = [line.split() for line in output.decode().splitlines()]
        return {words[0]: int(words[2]) for words in lines if len(words) == 3}

    def contents(self, blobs: Iterable[str]) -> Iterator[bytes]:
        """Each blob in turn, so that only one is in memory."""
        with self._start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            for blob in blobs:
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()
                # The answer is "ID TYPE SIZE", the content and an LF, or "ID missing".
                header = process.stdout.readline().split()
                if len(header) == 3:
                    yield process.stdout.read(int(header[2]) + 1)[:-1]

    def _start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # Messages are matched in English. Replacement objects could show another history than the one pushed.
        fixed = {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_LITERAL_PATHSPECS": "0"}
        env = {**os.environ, **self.environment, **fixed}
        if not os.isatty(0):
            env["GIT_TERMINAL_PROMPT"] = "0"
        pipe = subprocess.PIPE
        return subprocess.Popen(["git", *arguments], cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe)
