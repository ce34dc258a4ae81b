"""Bringing a clone and its remote to the same log.

A merge is built away from the work tree and the index, and the branch is then
fast-forwarded to it, so a merge is never half done and other files are left alone.
"""

import os
import re
import time
from collections import Counter
from contextlib import suppress

from msgspec import Struct

from cli import history, home
from cli.campaign import Campaign
from cli.git import LOG_FILES, Git
from cli.reply import plain
from ledger.events.witness import next_turn
from ledger.log import files as log
from ledger.log.envelope import ID
from ledger.refusal import Refusal, counted
from projections import ancestry, attention
from projections.records import Weight
from projections.sources import Damaged
from projections.story import story
from projections.timeline import KEY

TRIES = 6
LISTED = 20
SAFE = "Your play is committed here, and nothing is lost."
_UNDER_WAY = {"MERGE_HEAD": "merge", "CHERRY_PICK_HEAD": "cherry-pick", "REVERT_HEAD": "revert"}
_UNDER_WAY |= {"rebase-merge": "rebase", "rebase-apply": "rebase"}
_LOG_FILE = rf"{log.FOLDER}/[^/]*{re.escape(log.SUFFIX)}"
_UNCONVERTED = "-text -ident -filter -working-tree-encoding merge=union"
_RACED = ("fetch first", "non-fast-forward", "failed to update ref", "cannot lock ref", "incorrect old value")


class Synced(Struct):
    """`ids` are the events that this sync wrote: its turns in witnessed rolls.

    `other_branches` are those that the remote had, where it lacked ours. `clones_empty` is a remote
    whose default branch does not exist.
    """

    remote: str | None
    branch: str
    other_branches: list[str] = []
    committed: int = 0
    arrived: list[str] = []
    displaced: list[str] = []
    ids: list[str] = []
    pushed: bool = False
    clones_empty: bool = False


class Sync:
    def __init__(self, campaign: Campaign, note: str = "") -> None:
        self.campaign = campaign
        self.git = Git(campaign.folder)
        self.note = note
        self.branch = self.require_ready()
        self.remote, self.theirs = self.upstream()
        self.done = Synced(self.remote, self.theirs.removeprefix("refs/heads/"))

    def require_ready(self) -> str:
        git = self.git
        code, output, errors = git.call("rev-parse", *(part for name in _UNDER_WAY for part in ("--git-path", name)))
        if code:
            raise Refusal(f"Git cannot be used here: {errors}", "Install git 2.38 or later, and run `git init` here.")
        for action, path in zip(_UNDER_WAY.values(), output.splitlines(), strict=True):
            if (self.campaign.folder / os.fsdecode(path)).exists():
                raise Refusal(f"A git {action} is under way.", f"Finish it, or run `git {action} --abort`, then sync.")
        branch = git.ask("symbolic-ref", "--quiet", "HEAD")
        if branch is None:
            raise Refusal("Git is on no branch (a detached HEAD).", "Go back to one with `git switch main`, then sync.")
        if git.ask("var", "GIT_AUTHOR_IDENT") is None or git.ask("var", "GIT_COMMITTER_IDENT") is None:
            raise Refusal(
                "Git does not know your identity, so it cannot commit.",
                'Tell it: git config --global user.name "NAME" && git config --global user.email "ADDRESS"',
            )
        return branch.removeprefix("refs/heads/")

    def upstream(self) -> tuple[str | None, str]:
        remotes = (self.git.ask("remote") or "").split()
        remote = self.git.ask("config", f"branch.{self.branch}.remote")
        if remote in remotes:
            return remote, self.git.ask("config", f"branch.{self.branch}.merge") or f"refs/heads/{self.branch}"
        if len(remotes) > 1 and "origin" not in remotes:
            raise Refusal(
                "There are several git remotes, and none is chosen.", f"Choose: git push -u REMOTE {self.branch}"
            )
        return "origin" if "origin" in remotes else next(iter(remotes), None), f"refs/heads/{self.branch}"

    def hooked(self) -> Git:
        """Git for a step that runs the user's hooks, which may run Rollbook while we hold its lock."""
        self.campaign.forget()
        git = Git(self.campaign.folder)
        git.env = {home.HELD: self.campaign.private.name}
        return git

    def guard_bytes(self) -> None:
        """This clone's own attributes outrank any that are pushed, which could have git rewrite the log."""
        output = self.git.run("rev-parse", "--git-path", "info/attributes", "--show-prefix")
        path, prefix = os.fsdecode(output).split("\n")[:2]
        # A ? stands for any one byte, which saves quoting the folder's name.
        pattern = re.sub(rb"[^\w/.-]", b"?", os.fsencode(prefix)).decode()
        log.ensure_line(self.campaign.folder / path, f"/{pattern}{log.FOLDER}/*{log.SUFFIX} {_UNCONVERTED}")

    def run(self) -> Synced:
        campaign = self.campaign
        if os.environ.get(home.HELD) == campaign.private.name:
            raise Refusal("A git hook cannot sync, because a sync is what ran it.", "Take `sync` out of the hook.")
        self.guard_bytes()
        with home.lock(campaign.home, f"{campaign.private.name}-sync"):
            campaign.attempt(self.commit)
            for attempt in range(TRIES if self.remote else 0):
                theirs = self.fetch()
                campaign.attempt(lambda: self.receive(theirs))  # noqa: B023
                if self.push(theirs):
                    return self.done
                time.sleep(attempt * os.urandom(1)[0] / 2000)
        if self.remote:
            raise Refusal(f"Others pushed first {TRIES} times in a row.", f"{SAFE} Sync again.")
        return self.done

    def uncommitted(self) -> list[str]:
        """The ids of the lines past the end of each file's committed version."""
        committed = self.git.log_files("HEAD") if self.git.commit_named("HEAD") else {}
        folder = self.campaign.writer.folder
        return [
            log.clean(text)[ID].decode(errors="replace")
            for name, stamp in log.listing(folder).items()
            if stamp.regular
            for texts, _ in log.batches(folder / name, committed.get(name, ("", 0))[1], stamp.size)
            for text in texts
        ]

    def require_nothing_lost(self) -> None:
        campaign, marker = self.campaign, self.campaign.private / "checked"
        view, since = campaign.present, ""
        with suppress(OSError):
            since = marker.read_text("ascii", "replace")
        if not since.isalnum() or not self.git.is_ancestor(since, "HEAD"):
            since = ""
        departed = history.departed_versions(campaign.folder, since)
        if lost := history.lost_lines(campaign.folder, departed, view.replay.ancestry.find):
            name, number, _ = next(iter(lost.values()))
            cause = (
                f"The log lacks {counted(len(lost), 'committed event')}, first at {log.FOLDER}/{name}, line {number}."
            )
            raise Damaged(cause, "Bring back what was removed, then sync again: rollbook repair")
        marker.write_text(self.git.commit_named("HEAD") or "")

    def commit(self) -> bool:
        """Commit what is new, and say whether the log is whole.

        Damage that is committed already does not stop this, since the fetch may bring its repair.
        """
        whole = True
        try:
            self.require_nothing_lost()
        except Damaged:
            if not (self.remote and self.git.commit_named("HEAD")) or history.departed_versions(
                self.campaign.folder, "HEAD"
            ):
                raise
            whole = False
        paths = [LOG_FILES]
        declared = log.ATTRIBUTES in (self.git.ask("show", "HEAD:./.gitattributes") or "")
        if not declared and not (self.campaign.folder / ".gitattributes").is_symlink():
            log.declare_attributes(self.campaign.folder)
            paths.append(".gitattributes")
        self.git.run("add", "--force", "--", *paths)
        if self.git.run("diff", "--cached", "--name-only", "--no-ext-diff", "--", *paths):
            ids = self.uncommitted()
            message = self.message(ids) if whole else "Rollbook: play that awaits a repair"
            self.hooked().run("commit", "--quiet", "--only", "--file=-", "--", *paths, given=message.encode())
            self.done.committed += len(ids)
        return whole

    def message(self, ids: list[str]) -> str:
        view = self.campaign.present
        records = sorted(filter(None, map(view.replay.ancestry.find, ids[-1000:])), key=KEY)
        kinds = Counter(record.type for record in records)
        rolls = kinds["roll"] + kinds["dice"]
        summary = counted(len(ids), "event") + (f", {counted(rolls, 'roll')}" if 0 < rolls < len(ids) <= 1000 else "")
        subject = self.note or (
            f"Session {view.table.session}: {summary}" if view.table.session else f"Rollbook: {summary}"
        )
        shown = [record for record in records if record.type not in ("roll", "dice")] or records
        body = [f"- {plain(story(view, record).text)[:100]}" for record in shown[-LISTED:]]
        return "\n".join([plain(subject), "", *body, ""])

    def fetch(self) -> str | None:
        """The commit at the tip of the remote's branch, if it has one."""
        assert self.remote
        tracking = f"refs/remotes/{self.remote}/{self.theirs.removeprefix('refs/heads/')}"
        code, _, errors = self.git.call(
            "fetch", "--quiet", "--no-tags", "--", self.remote, f"+{self.theirs}:{tracking}"
        )
        if code and "couldn't find remote ref" not in errors:
            raise Refusal(f"'{self.remote}' could not be reached:\n{errors}", f"{SAFE} Sync again when it can be.")
        if code:
            heads = self.git.ask("ls-remote", "--heads", "--", self.remote) or ""
            self.done.other_branches = re.findall(r"\trefs/heads/(.*)", heads)
        return None if code else self.git.commit_named(tracking)

    def receive(self, theirs: str | None) -> None:
        campaign = self.campaign
        if theirs and not self.git.is_ancestor(theirs, "HEAD"):
            whole = self.commit()
            heads = list(campaign.cache.head.heads) if whole else []
            troubled = {one.id for one in attention.troubles(campaign.present)} if whole else set()
            self.merge(theirs)
            view = campaign.present
            had = ancestry.through(filter(None, map(view.replay.ancestry.find, heads)))
            arrived = view.replay.ancestry.unseen(view.replay.ancestry.gaps(had), Weight.NONE) if whole else ()
            self.done.arrived += [one.id for one in sorted(arrived, key=KEY)]
            self.done.displaced += [one.id for one in attention.troubles(view) if one.id not in troubled]
        self.require_nothing_lost()
        written = len(self.done.ids)
        for call in [record.id for record in attention.unopened(campaign.present)]:
            if turn := next_turn(campaign.present, campaign.key, call):
                self.done.ids.append(campaign.append(campaign.decide(turn)).id)
        if len(self.done.ids) > written:
            self.commit()

    def merge(self, theirs: str) -> None:
        git, target = self.git, theirs
        if not git.is_ancestor("HEAD", theirs):
            if git.ask("merge-base", "HEAD", theirs) is None and not self.is_same_campaign(theirs):
                raise Refusal(
                    f"'{self.remote}' holds a different campaign.", f"{SAFE} Give this one a remote of its own."
                )
            options = ("--write-tree", "--name-only", "--no-messages", "--allow-unrelated-histories", "-z")
            code, output, errors = git.call("merge-tree", *options, "HEAD", theirs)
            tree, *conflicted = os.fsdecode(output).rstrip("\0").split("\0")
            if code and not conflicted:
                raise Refusal(f"Git could not merge:\n{errors}", f"{SAFE} Sync needs git 2.38 or later.")
            # A log file that one side deleted and the other added to is kept, and so is nobody's conflict.
            if conflicted := [path for path in conflicted if not re.fullmatch(_LOG_FILE, path)]:
                raise Refusal(
                    f"Your commits and the table's conflict in {', '.join(conflicted)}. No merge was started.",
                    f"{SAFE} Settle that with `git pull --no-rebase`, commit, and sync again.",
                )
            parents = ("-p", "HEAD", "-p", theirs)
            target = git.run("commit-tree", tree, *parents, "-m", "Merge the table's play").decode().strip()
        careful = ("--quiet", "--ff-only", "--no-autostash", "--no-overwrite-ignore")
        code, _, errors = self.hooked().call("merge", *careful, target)
        if code and "would be overwritten" in errors:
            cure = f"{SAFE} Commit or stash those changes, and sync again."
            raise Refusal(f"The table's changes conflict with files that you have not committed:\n{errors}", cure)
        if code:
            cure = f"{SAFE} If a file cannot exist here, ask whoever pushed it to rename it."
            raise Refusal(f"Git could not check out what the table pushed:\n{errors}", cure)

    def is_same_campaign(self, theirs: str) -> bool:
        files = self.git.log_files(theirs)
        lines = history.lines_in(self.campaign.folder, {blob: name for name, (blob, _) in files.items()})
        return not files or any(line.id == self.campaign.cache.head.root for *_, line in lines)

    def push(self, theirs: str | None) -> bool:
        """False if someone else pushed first."""
        assert self.remote
        tracked = self.git.ask("config", f"branch.{self.branch}.remote") == self.remote
        if tracked and theirs == self.git.commit_named("HEAD"):
            return True
        options = ("--porcelain", *([] if tracked else ["--set-upstream"]))
        code, output, errors = self.git.call(
            "push", *options, "--", self.remote, f"refs/heads/{self.branch}:{self.theirs}"
        )
        said = f"{output.decode(errors='replace').strip()}\n{errors}".strip()
        if code and not any(sign in said for sign in _RACED):
            raise Refusal(f"'{self.remote}' rejected the push:\n{said}", f"{SAFE} Check your access, and sync again.")
        self.done.pushed = not code
        if not (code or theirs):
            self.done.clones_empty = self.git.ask("ls-remote", "--", self.remote, "HEAD") == ""
        return not code
