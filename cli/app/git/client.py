"""Git, run as the real program."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ledger.log import files as log_files
from ledger.refusal import Refusal

# A pathspec for the log's files.
LOG_FILES = f":(glob){log_files.FOLDER}/*{log_files.SUFFIX}"
# The start of git's mode for a regular file, whether or not it is executable.
REGULAR_FILE = "100"
# Git gives these to a hook. They describe the repository as seen from its top, and mislead a git that runs elsewhere.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX")
# Messages are matched in English, and pathspecs mean what they say. Replacement objects could show another history
# than the one that was pushed.
_FIXED_VARIABLES = {
    "LC_ALL": "C",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_LITERAL_PATHSPECS": "0",
    "GIT_ICASE_PATHSPECS": "0",
}


class Answer(NamedTuple):
    code: int
    output: bytes
    errors: str


class Blob(NamedTuple):
    id: str
    size: int


def git_program() -> str | None:
    """Where git is. It is never taken from the working folder, to which anyone at the table can push."""
    name = "git.exe" if sys.platform == "win32" else "git"
    folders = filter(os.path.isabs, os.get_exec_path())
    return next(filter(None, (shutil.which(os.path.join(folder, name)) for folder in folders)), None)


def failure(command: str, answer: Answer) -> Refusal:
    reason = answer.errors or answer.output.decode(errors="replace").strip()
    return Refusal(f"git {command} failed:\n{reason}", "Nothing in the log was lost. Put that right, and try again.")


class Git:
    def __init__(self, folder: Path, environment: Mapping[str, str] = {}) -> None:
        self.folder = folder
        self.environment = environment

    def call(self, *arguments: str, given: bytes = b"") -> Answer:
        """Run git, whether or not it succeeds. `given` is its standard input."""
        process = self._start(*arguments)
        output, errors = process.communicate(given)
        return Answer(process.returncode, output, errors.decode(errors="replace").strip())

    def ask(self, *arguments: str) -> str | None:
        """Git's answer as text, or None for "no", which is a silent exit with 1. Any other failure is a refusal."""
        answer = self.call(*arguments)
        if answer.code > 1 or answer.code < 0 or (answer.code and answer.errors):
            raise failure(arguments[0], answer)
        return None if answer.code else os.fsdecode(answer.output).strip()

    def run(self, *arguments: str, given: bytes = b"") -> bytes:
        """Git's output. A failure is a refusal."""
        answer = self.call(*arguments, given=given)
        if answer.code:
            raise failure(next(word for word in arguments if re.fullmatch("[a-z][a-z-]+", word)), answer)
        return answer.output

    def version(self) -> tuple[int, int]:
        major, minor = re.findall(rb"\d+", self.run("version"))[:2]
        return int(major), int(minor)

    def has_repository(self) -> bool:
        """Whether the folder is in a repository. One that git cannot open is a refusal, and never taken for none."""
        if not self._is_under_dot_git and "GIT_DIR" not in os.environ:
            return False
        answer = self.call("rev-parse", "--git-dir")
        # Git's own search stops at a mount point, and at any ceiling that the user has set.
        has_stopped = "mount point" in answer.errors or "GIT_CEILING_DIRECTORIES" in os.environ
        if answer.code and not (has_stopped and "not a git repository" in answer.errors):
            raise failure("rev-parse", answer)
        return not answer.code

    def places_of_dot_git(self) -> list[Path]:
        """Where git looks for the folder's repository, nearest first."""
        return [folder / ".git" for folder in (self.folder, *self.folder.parents)]

    def own_files(self, *names: str) -> list[Path]:
        """Where git keeps some of its own files, such as HEAD. They need not exist."""
        output = self.run("rev-parse", *(word for name in names for word in ("--git-path", name)))
        return [self.folder / os.fsdecode(line) for line in output.splitlines()]

    def head(self) -> str | None:
        """The commit that is checked out, or None on a branch that has none yet."""
        return self.ask("rev-parse", "--verify", "--quiet", "HEAD")

    def branch(self) -> str | None:
        """The full name of the branch that is checked out, or None for a detached HEAD."""
        return self.ask("symbolic-ref", "--quiet", "HEAD")

    def commit_named(self, revision: str) -> str | None:
        if revision.startswith("-"):
            return None
        return self.ask("rev-parse", "--verify", "--quiet", f"{revision}^{{commit}}")

    def is_ancestor(self, earlier: str, later: str) -> bool:
        return self.ask("merge-base", "--is-ancestor", earlier, later) is not None

    def is_set(self, setting: str) -> bool:
        return self.ask("config", "--type=bool", setting) == "true"

    def reach(self) -> str:
        """How much history there is to check against: full, shallow or none."""
        if not self.has_repository() or not self.head():
            return "none"
        return "shallow" if self.ask("rev-parse", "--is-shallow-repository") == "true" else "full"

    def log_files(self, commit: str) -> dict[str, str]:
        """The ids of the log's files in a commit, by name."""
        blobs = {}
        for entry in self.run("ls-tree", "-z", commit, "--", f"{log_files.FOLDER}/").split(b"\0")[:-1]:
            about, _, path = os.fsdecode(entry).partition("\t")
            mode, _, id = about.split()
            if mode.startswith(REGULAR_FILE) and path.endswith(log_files.SUFFIX):
                blobs[path.rpartition("/")[2]] = id
        return blobs

    def sizes(self, blobs: Iterable[str]) -> dict[str, int]:
        output = self.run("cat-file", "--batch-check", given="".join(f"{blob}\n" for blob in blobs).encode())
        return dict(_size_in(line, "") for line in output.splitlines())

    def contents(self, blobs: Iterable[str]) -> Iterator[bytes]:
        """Each blob in turn, so that only one is in memory."""
        with self._start("cat-file", "--batch") as process:
            assert process.stdin and process.stdout and process.stderr
            for blob in blobs:
                process.stdin.write(f"{blob}\n".encode())
                process.stdin.flush()
                # The answer is a header, the content and an LF. Git closes its output if it fails.
                header = process.stdout.readline()
                _, size = _size_in(header, "" if header else process.stderr.read().decode(errors="replace"))
                yield process.stdout.read(size + 1)[:-1]

    @cached_property
    def _is_under_dot_git(self) -> bool:
        """In a linked work tree or a submodule, `.git` is a file."""
        return any(os.path.isfile(place) or os.path.isdir(place / "objects") for place in self.places_of_dot_git())

    @cached_property
    def _program(self) -> str:
        program = git_program()
        if program is None:
            raise Refusal("Git is not installed.", "Install git 2.38 or later, and try again.")
        return program

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        misleading = _HOOK_VARIABLES if self._is_under_dot_git else ()
        env = {name: value for name, value in os.environ.items() if name not in misleading}
        env |= {**self.environment, **_FIXED_VARIABLES}
        if not os.isatty(0):
            env["GIT_TERMINAL_PROMPT"] = "0"
        pipe, command = subprocess.PIPE, [self._program, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=env, stdin=pipe, stdout=pipe, stderr=pipe)


def _size_in(header: bytes, errors: str) -> tuple[str, int]:
    """A blob's id and size, from a header of `cat-file`. That is "ID TYPE SIZE", or "ID missing"."""
    words = header.decode().split()
    if len(words) != 3:
        raise failure("cat-file", Answer(1, header, errors.strip()))
    return words[0], int(words[2])
