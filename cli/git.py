"""Git, run as the real program."""

import os
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from ledger.log import files as log
from ledger.refusal import Refusal

LOG_FILES = f":(glob){log.FOLDER}/*{log.SUFFIX}"


class Git:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.env: dict[str, str] = {}

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        # Messages are matched in English. Replacement objects could show another history than the one pushed.
        env = os.environ | self.env | {"LC_ALL": "C", "GIT_NO_REPLACE_OBJECTS": "1", "GIT_LITERAL_PATHSPECS": "0"}
        if not os.isatty(0):
            env["GIT_TERMINAL_PROMPT"] = "0"
        pipe = subprocess.PIPE
        return subprocess.Popen(["git", *arguments], cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe)

    def call(self, *arguments: str, given: bytes = b"") -> tuple[int, bytes, str]:
        try:
            process = self.start(*arguments)
        except FileNotFoundError:
            return 127, b"", "git is not installed"
        output, errors = process.communicate(given)
        return process.returncode, output, errors.decode(errors="replace").strip()

    def ask(self, *arguments: str) -> str | None:
        """Git's answer, or None where it has none."""
        code, output, _ = self.call(*arguments)
        return None if code else os.fsdecode(output).strip()

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        code, output, errors = self.call(*arguments, given=given)
        if code:
            said = errors or output.decode(errors="replace").strip()
            raise Refusal(
                f"git {arguments[0]} failed:\n{said}", "Nothing in the log was lost. Put that right, and try again."
            )
        return output

    def commit_named(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")

    def is_ancestor(self, earlier: str, later: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def reach(self) -> str:
        """How much history there is to check against: full, shallow or none."""
        answer = self.ask("rev-parse", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        return "none" if answer is None else "shallow" if answer.startswith("true") else "full"

    def log_files(self, commit: str) -> dict[str, tuple[str, int]]:
        """The blob and size of each log file in a commit."""
        found = {}
        for entry in self.run("ls-tree", "-z", "--long", commit, "--", f"{log.FOLDER}/").split(b"\0")[:-1]:
            about, _, path = os.fsdecode(entry).partition("\t")
            mode, _, blob, size = about.split()
            if mode.startswith("100") and path.endswith(log.SUFFIX):
                found[path.rpartition("/")[2]] = blob, int(size)
        return found

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        answer = self.run("cat-file", "--batch-check", given="".join(f"{blob}\n" for blob in blobs).encode())
        return {words[0]: int(words[2]) for words in map(str.split, answer.decode().splitlines()) if len(words) == 3}

    def contents(self, blobs: Iterable[str]) -> Iterator[bytes]:
        """Each blob in turn, so that only one is in memory."""
        with self.start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout
            for blob in blobs:
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()
                header = process.stdout.readline().split()
                if len(header) == 3:
                    yield process.stdout.read(int(header[2]) + 1)[:-1]
