"""The branch on a remote that a clone shares its play through."""

from msgspec import Struct

from cli.app.git.client import Git
from ledger.refusal import Refusal


class Upstream(Struct, frozen=True):
    remote: str
    ref: str  # the full name of the branch there
    is_tracked: bool = False  # whether git's own settings name it as the upstream

    @property
    def name(self) -> str:
        return self.ref.removeprefix("refs/heads/")

    @property
    def tracking_ref(self) -> str:
        """Where this clone keeps what it last saw of that branch."""
        return f"refs/remotes/{self.remote}/{self.name}"


class SeveralRemotes(Refusal):
    """Nothing says which of the remotes is the table's."""


def upstream_of(git: Git, ref: str) -> Upstream | None:
    """The upstream of the local branch with this full name, unless there is no remote."""
    name, remotes = ref.removeprefix("refs/heads/"), (git.ask("remote") or "").split()
    if not remotes:
        return None
    chosen = git.ask("config", f"branch.{name}.remote")
    if chosen in remotes:
        return Upstream(chosen, git.ask("config", f"branch.{name}.merge") or ref, is_tracked=True)
    if "origin" in remotes:
        return Upstream("origin", ref)
    if len(remotes) > 1:
        raise SeveralRemotes("There are several git remotes, and none is chosen.", f"Choose: git push -u REMOTE {name}")
    return Upstream(remotes[0], ref)


def known_upstream(git: Git, ref: str | None) -> Upstream | None:
    """Like `upstream_of`, but it is also None on a detached HEAD, and where no remote is chosen."""
    try:
        return upstream_of(git, ref) if ref else None
    except SeveralRemotes:
        return None


def shared_commit(git: Git) -> str | None:
    """The commit that this branch's remote had when it was last fetched, if there is one."""
    upstream = known_upstream(git, git.branch())
    return git.commit_named(upstream.tracking_ref) if upstream else None
