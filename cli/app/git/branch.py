"""The branch that a campaign is on, and its twin on the remote: fetching, merging and pushing.

A merge is built away from the work tree and the index, and the branch is then fast-forwarded to it. So a merge is
never half done, and other files are left alone.
"""

import os
import re
from pathlib import Path

from cli.app.git import setup
from cli.app.git.client import Git
from cli.app.git.upstream import Upstream, upstream_of
from ledger.log import files as log_files
from ledger.refusal import Refusal

# How every cure starts once the clone's own play has been committed.
SAFE = "Your play is safe here, and nothing is lost."
# The first git whose `merge-tree` can write a merge.
OLDEST_GIT = (2, 38)
# What shows an operation to be under way: a file in git's own folder, or a ref, which need not be a file.
_FILES_OF_OPERATIONS = {"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase"}
_REFS_OF_OPERATIONS = {"CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
# Neither git nor ssh asks anything on the terminal.
_NO_QUESTIONS = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "force"}
_LOG_FILE = rf"{log_files.FOLDER}/[^/]*{re.escape(log_files.SUFFIX)}"


class Branch:
    def __init__(self, folder: Path, may_ask: bool = True) -> None:
        """It refuses a repository that is in no state to sync."""
        self.git = Git(folder, {} if may_ask else _NO_QUESTIONS)
        self._require_repository()
        self._require_idle()
        self.ref = self._current()
        self.name = self.ref.removeprefix("refs/heads/")
        self._require_identity()
        self.upstream = upstream_of(self.git, self.ref)

    def fetch(self, upstream: Upstream) -> str | None:
        """The commit at the tip of the remote's branch, if it has that branch."""
        refspec = f"+{upstream.ref}:{upstream.tracking_ref}"
        answer = self.git.call("fetch", "--quiet", "--no-tags", "--", upstream.remote, refspec)
        if not answer.code:
            return self.git.commit_named(upstream.tracking_ref)
        if "couldn't find remote ref" in answer.errors:
            return None
        cause = f"Git could not fetch from '{upstream.remote}':\n{answer.errors}"
        raise Refusal(cause, f"{SAFE} Sync again when it can be reached.")

    def remote_branches(self, upstream: Upstream) -> list[str]:
        return re.findall(r"\trefs/heads/(.*)", self.git.ask("ls-remote", "--heads", "--", upstream.remote) or "")

    def remote_clones_empty(self, upstream: Upstream) -> bool:
        """Whether the remote's default branch does not exist."""
        answer = self.git.call("ls-remote", "--", upstream.remote, "HEAD")
        return not answer.code and not answer.output

    def merge_commit(self, theirs: str) -> str:
        """A commit that holds both ours and theirs. Nothing is checked out."""
        if self.git.is_set("merge.verifySignatures"):
            self._require_signed(theirs)
        if self.git.is_ancestor("HEAD", theirs):
            return theirs
        options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
        answer = self.git.call("merge-tree", *options, "HEAD", theirs)
        tree, *conflicted = os.fsdecode(answer.output).rstrip("\0").split("\0")
        if answer.code and not conflicted:
            raise Refusal(f"Git could not merge:\n{answer.errors}", f"{SAFE} Put that right, and sync again.")
        # A log file that one side deleted and the other added to is kept, and so is nobody's conflict.
        if others := [path for path in conflicted if not re.fullmatch(_LOG_FILE, path)]:
            raise Refusal(
                f"Your commits and the table's conflict in {', '.join(others)}. No merge was started.",
                f"{SAFE} Settle that with `git pull --no-rebase`, commit, and sync again.",
            )
        return self.commit_of(tree, ["HEAD", theirs], "Merge the table's play")

    def commit_of(self, tree: str, parents: list[str], message: str) -> str:
        # Unlike `git commit`, `commit-tree` does not read commit.gpgSign.
        signing = ["--gpg-sign"] if self.git.is_set("commit.gpgSign") else []
        options = [word for parent in parents for word in ("-p", parent)]
        return self.git.run("commit-tree", *signing, *options, "-m", message, tree).decode().strip()

    def is_level_with(self, upstream: Upstream, theirs: str | None) -> bool:
        return upstream.is_tracked and theirs == self.git.head()

    def push(self, upstream: Upstream) -> Refusal | None:
        """Returns git's reason if it fails, which may only be that someone else pushed first."""
        options = [] if upstream.is_tracked else ["--set-upstream"]
        answer = self.git.call("push", *options, "--", upstream.remote, f"{self.ref}:{upstream.ref}")
        if not answer.code:
            return None
        said = f"{answer.output.decode(errors='replace')}\n{answer.errors}".strip()
        return Refusal(f"The push to '{upstream.remote}' failed:\n{said}", f"{SAFE} Put that right, and sync again.")

    def _require_signed(self, theirs: str) -> None:
        """Have git check their commit as its own merge would. A fast-forward to our merge would check only that."""
        answer = self.git.call("verify-commit", theirs)
        if answer.code:
            reason = answer.errors or "It has no signature."
            cause = f"Your merge.verifySignatures refuses the table's commit {theirs[:7]}:\n{reason}"
            raise Refusal(cause, f"{SAFE} Have the table sign its commits, or turn that setting off here.")

    def _require_repository(self) -> None:
        git = self.git
        if (version := git.version()) < OLDEST_GIT:
            cause = "Sync needs git {}.{} or later, and this is git {}.{}.".format(*OLDEST_GIT, *version)
            raise Refusal(cause, "Upgrade git. Until then, plain `git commit`, `git pull` and `git push` will do.")
        if not git.has_repository():
            raise Refusal("This campaign is in no git repository.", "Make one: git init")
        if setup.is_unwanted(git, git.folder) and not (git.head() and git.log_files("HEAD")):
            cause = f"The repository at {setup.top_of(git)} ignores this campaign, so sync will not add it there."
            raise Refusal(cause, f"Give it a repository of its own: run `git init` in {git.folder}")

    def _require_idle(self) -> None:
        paths = self.git.own_files(*_FILES_OF_OPERATIONS)
        under_way = [name for name, path in zip(_FILES_OF_OPERATIONS.values(), paths, strict=True) if path.exists()]
        under_way += [name for ref, name in _REFS_OF_OPERATIONS.items() if self.git.commit_named(ref)]
        if under_way:
            cure = f"Finish it, or run `git {under_way[0]} --abort`, then sync."
            raise Refusal(f"A git {under_way[0]} is under way.", cure)

    def _current(self) -> str:
        ref = self.git.branch()
        if ref is None:
            raise Refusal("Git is on no branch (a detached HEAD).", "Go back to one with `git switch main`, then sync.")
        return ref

    def _require_identity(self) -> None:
        if self.git.call("var", "GIT_AUTHOR_IDENT").code or self.git.call("var", "GIT_COMMITTER_IDENT").code:
            raise Refusal(
                "Git does not know your identity, so it cannot commit.",
                'Tell it: git config --global user.name "NAME" && git config --global user.email "ADDRESS"',
            )


def fast_forward(git: Git, commit: str) -> None:
    """The options outrank a branch's own `mergeOptions`. `merge_commit` has checked any signature already."""
    options = ("--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", "--no-verify-signatures")
    answer = git.call("merge", "--quiet", *options, commit)
    if answer.code and "would be overwritten" in answer.errors:
        cure = f"{SAFE} Commit or stash those changes, and sync again."
        raise Refusal(f"The table's changes conflict with files that you have not committed:\n{answer.errors}", cure)
    if answer.code:
        cure = f"{SAFE} Put that right, and sync again."
        raise Refusal(f"Git could not check out what the table pushed:\n{answer.errors}", cure)
