"""The branch that a campaign is on, and its twin on the remote: fetching, merging and pushing.

A merge is built away from the work tree and the index, and the branch is then fast-forwarded to it. So a merge is
never half done, and other files are left alone.
"""

import os
import re
from pathlib import Path

from cli.app.git.client import Git
from ledger.log import files as log_files
from ledger.refusal import Refusal

# How every cure starts once the clone's own play has been committed.
SAFE = "Your play is committed here, and nothing is lost."
# The files in git's own folder that show an operation to be under way.
_UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
}
_LOG_FILE = rf"{log_files.FOLDER}/[^/]*{re.escape(log_files.SUFFIX)}"
# The attributes that stop git from changing a file's bytes.
_UNCONVERTED = "-text -ident -filter -working-tree-encoding merge=union"
# What git says of a push that another got in ahead of.
_RACED = ("fetch first", "non-fast-forward", "failed to update ref", "cannot lock ref", "incorrect old value")


class Branch:
    def __init__(self, folder: Path) -> None:
        """It refuses a repository that is in no state to sync."""
        self.git = Git(folder)
        self._require_idle()
        self.name = self._current()
        self._require_identity()
        self.remote, self._remote_ref = self._upstream()
        self.remote_name = self._remote_ref.removeprefix("refs/heads/")

    def guard_log_bytes(self) -> None:
        """Set this clone's own attributes. They outrank any that are pushed, which could have git rewrite the log."""
        output = self.git.run("rev-parse", "--git-path", "info/attributes", "--show-prefix")
        attributes, subfolder = os.fsdecode(output).split("\n")[:2]
        # A ? stands for any one byte, which saves quoting the folder's name.
        pattern = re.sub(rb"[^\w/.-]", b"?", os.fsencode(subfolder)).decode()
        line = f"/{pattern}{log_files.FOLDER}/*{log_files.SUFFIX} {_UNCONVERTED}"
        log_files.ensure_line(self.git.folder / attributes, line)

    def fetch(self) -> str | None:
        """The commit at the tip of the remote's branch, if it has that branch."""
        assert self.remote
        tracking = f"refs/remotes/{self.remote}/{self.remote_name}"
        answer = self.git.call("fetch", "--quiet", "--no-tags", "--", self.remote, f"+{self._remote_ref}:{tracking}")
        if not answer.code:
            return self.git.commit_named(tracking)
        if "couldn't find remote ref" in answer.errors:
            return None
        raise Refusal(f"'{self.remote}' could not be reached:\n{answer.errors}", f"{SAFE} Sync again when it can be.")

    def remote_branches(self) -> list[str]:
        return re.findall(r"\trefs/heads/(.*)", self.git.ask("ls-remote", "--heads", "--", self.remote or "") or "")

    def remote_clones_empty(self) -> bool:
        """Whether the remote's default branch does not exist."""
        return self.git.ask("ls-remote", "--", self.remote or "", "HEAD") == ""

    def merge_commit(self, theirs: str) -> str:
        """A commit that holds both ours and theirs. Nothing is checked out."""
        if self.git.is_ancestor("HEAD", theirs):
            return theirs
        options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
        answer = self.git.call("merge-tree", *options, "HEAD", theirs)
        tree, *conflicted = os.fsdecode(answer.output).rstrip("\0").split("\0")
        if answer.code and not conflicted:
            raise Refusal(f"Git could not merge:\n{answer.errors}", f"{SAFE} Sync needs git 2.38 or later.")
        # A log file that one side deleted and the other added to is kept, and so is nobody's conflict.
        if others := [path for path in conflicted if not re.fullmatch(_LOG_FILE, path)]:
            raise Refusal(
                f"Your commits and the table's conflict in {', '.join(others)}. No merge was started.",
                f"{SAFE} Settle that with `git pull --no-rebase`, commit, and sync again.",
            )
        commit = self.git.run("commit-tree", tree, "-p", "HEAD", "-p", theirs, "-m", "Merge the table's play")
        return commit.decode().strip()

    def is_level_with(self, theirs: str | None) -> bool:
        return self._tracks_remote() and theirs == self.git.commit_named("HEAD")

    def push(self) -> bool:
        """Returns False if someone else pushed first."""
        assert self.remote
        options = ["--porcelain"] if self._tracks_remote() else ["--porcelain", "--set-upstream"]
        answer = self.git.call("push", *options, "--", self.remote, f"refs/heads/{self.name}:{self._remote_ref}")
        said = f"{answer.output.decode(errors='replace').strip()}\n{answer.errors}".strip()
        if answer.code and not any(sign in said for sign in _RACED):
            raise Refusal(f"'{self.remote}' rejected the push:\n{said}", f"{SAFE} Check your access, and sync again.")
        return not answer.code

    def _tracks_remote(self) -> bool:
        return self.git.ask("config", f"branch.{self.name}.remote") == self.remote

    def _require_idle(self) -> None:
        answer = self.git.call("rev-parse", *(part for name in _UNDER_WAY for part in ("--git-path", name)))
        if answer.code:
            cure = "Install git 2.38 or later, and run `git init` here."
            raise Refusal(f"Git cannot be used here: {answer.errors}", cure)
        for operation, path in zip(_UNDER_WAY.values(), answer.output.splitlines(), strict=True):
            if (self.git.folder / os.fsdecode(path)).exists():
                cure = f"Finish it, or run `git {operation} --abort`, then sync."
                raise Refusal(f"A git {operation} is under way.", cure)

    def _current(self) -> str:
        ref = self.git.ask("symbolic-ref", "--quiet", "HEAD")
        if ref is None:
            raise Refusal("Git is on no branch (a detached HEAD).", "Go back to one with `git switch main`, then sync.")
        return ref.removeprefix("refs/heads/")

    def _require_identity(self) -> None:
        if self.git.ask("var", "GIT_AUTHOR_IDENT") is None or self.git.ask("var", "GIT_COMMITTER_IDENT") is None:
            raise Refusal(
                "Git does not know your identity, so it cannot commit.",
                'Tell it: git config --global user.name "NAME" && git config --global user.email "ADDRESS"',
            )

    def _upstream(self) -> tuple[str | None, str]:
        """The remote to sync with, if there is one, and the full name of its branch."""
        remotes, same_name = (self.git.ask("remote") or "").split(), f"refs/heads/{self.name}"
        chosen = self.git.ask("config", f"branch.{self.name}.remote")
        if chosen in remotes:
            return chosen, self.git.ask("config", f"branch.{self.name}.merge") or same_name
        if "origin" in remotes:
            return "origin", same_name
        if len(remotes) > 1:
            raise Refusal(
                "There are several git remotes, and none is chosen.", f"Choose: git push -u REMOTE {self.name}"
            )
        return remotes[0] if remotes else None, same_name


def fast_forward(git: Git, commit: str) -> None:
    answer = git.call("merge", "--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore", commit)
    if answer.code and "would be overwritten" in answer.errors:
        cure = f"{SAFE} Commit or stash those changes, and sync again."
        raise Refusal(f"The table's changes conflict with files that you have not committed:\n{answer.errors}", cure)
    if answer.code:
        cure = f"{SAFE} If a file cannot exist here, ask whoever pushed it to rename it."
        raise Refusal(f"Git could not check out what the table pushed:\n{answer.errors}", cure)
