"""Making sure, before any sheet is shown, that git has taken nothing out of the log.

Git is asked only when something may have happened: the cache was rebuilt, because the files did not simply grow, or
HEAD has moved. `last_check.py` is how a command can tell that at no cost.
"""

import os
from collections.abc import Callable
from pathlib import Path

from cli.app.git import history, setup
from cli.app.git.client import Git, git_program
from cli.app.git.upstream import shared_commit
from cli.app.git.work_tree import Difference
from cli.app.journal import Journal
from cli.app.last_check import Checked, stamps_of
from cli.app.restoring import Restored, restore
from ledger.log import files as log_files
from ledger.log.envelope import digest
from ledger.refusal import Message, action, counted
from projections.cache.file import Damaged


class Safekeeper:
    def __init__(self, folder: Path, journal: Journal, tell: Callable[[Message], None]) -> None:
        self.git = Git(folder)
        self.journal = journal
        self.tell = tell
        self._is_journal_new = False
        # With no git on this machine, none can have touched the log.
        self.has_repository = git_program() is not None and self.git.has_repository()

    def put_back(self) -> Restored:
        """Restore what this clone wrote and git erased, and say so."""
        restored = restore(self.git, self.journal) if self.has_repository else Restored()
        if restored.back:
            if not (self.git.folder / ".gitattributes").is_symlink():
                log_files.declare_attributes(self.git.folder)
            news = f"Put back {counted(restored.back, 'event')} that you wrote here and that had gone from the log.\n"
            self.tell((news, "To take one back: ", action("undo", "ID")))
        if restored.waiting:
            news = f"{counted(restored.waiting, 'event')} that you wrote here came after others that this clone lacks."
            self.tell((news, "\nBring them all back: ", action("sync")))
        return restored

    def look(self, last: Checked | None, is_known: Callable[[str], object] | None) -> tuple[Checked, bool]:
        """Note the state of git, and restore what it erased. Also returns whether the log has grown by that.

        `is_known` says if the log has an event. It is given if a replay has just made that quick to answer.
        """
        git = self.git
        # A `git init` in any of these places may put the campaign in another repository.
        not_repositories = [place for place in git.places_of_dot_git() if not os.path.lexists(place)]
        if not self.has_repository:
            return Checked(stamps_of([git.folder / ".git", *not_repositories])), False
        branch = git.branch()
        own_files = git.own_files("HEAD", "packed-refs", branch or "HEAD", "objects/../reftable/tables.list")
        stamps = stamps_of([*own_files, *not_repositories])
        now = Checked(stamps, last.commit if last else "", last.is_thorough if last else True)
        # A journal that was only now copied from the log has nothing that the log lacks.
        if self._is_journal_new or (last and not last.has_absent):
            return now, False
        now.refs = digest(git.run("for-each-ref") + (branch or "").encode())
        if last and last.refs == now.refs:
            now.has_absent = True
            return now, False
        if is_known and self.journal.is_all_known(is_known):
            return now, False
        restored = self.put_back()
        now.has_absent = bool(restored.waiting or restored.elsewhere)
        if restored.waiting:
            # What they wait for may come without any ref moving.
            now.refs = ""
        return now, bool(restored.back)

    def require_whole(self, checked: Checked, is_known: Callable[[str], object], thorough: bool) -> None:
        """Refuse a log that lacks an event of its own commit's history. Commits that were checked are passed over.

        A partial clone goes to its remote for old versions only if the check is to be `thorough`.
        """
        git, since = self.git, checked.commit if checked.is_thorough or not thorough else ""
        head = git.head() if self.has_repository else None
        if head is None or head == since:
            return
        # Git also fails if that commit no longer exists.
        if since and git.call("merge-base", "--is-ancestor", since, head).code:
            since = ""
        may_fetch = thorough or not history.is_partial(git)
        versions = history.versions_in(git, head, f"^{since}") if since else history.versions_in(git, head)
        if lost := history.lost_lines(git.folder, history.departed_among(git, versions, may_fetch), is_known):
            first = next(iter(lost.values()))
            place = f"{log_files.FOLDER}/{first.file}, line {first.number}"
            cause = f"The log lacks {counted(len(lost), 'committed event')}, first at {place}."
            raise Damaged(cause, ("Bring back what was removed: ", action("repair")))
        checked.commit, checked.is_thorough = head, may_fetch and (checked.is_thorough or not since)

    def start_journal(self, own_key: Callable[[], str | None]) -> None:
        """Take a copy of this person's unshared events, as after an upgrade or a move of the folder."""
        if not self.has_repository or self.journal.exists():
            return
        key, self._is_journal_new = own_key(), True
        author = f'"by":"{key}"'.encode()
        unshared = Difference(self.git, shared_commit(self.git)).added_lines() if key else ()
        self.journal.add(text for text in unshared if author in text)
        if key and self.git.head() is None:
            setup.guard_log_bytes(self.git)
