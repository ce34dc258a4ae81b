"""The events that this clone has, and its remote had not when it was last fetched."""

from cli.app.access import Reader
from cli.app.git.client import Git, git_program
from cli.app.git.upstream import shared_commit
from cli.app.git.work_tree import Difference
from ledger.log.envelope import stated_id
from projections.cache import queries
from projections.cache.database import cache_of
from projections.replay.records import Record
from projections.replay.view import View


def events_beyond(view: View, git: Git, commit: str) -> list[Record]:
    """The events in view that a commit lacks."""
    lines = Difference(git, commit).added_lines(may_be_copies=cache_of(view).head.has_copies)
    return queries.with_ids(view, map(stated_id, lines))


def count_unshared(reader: Reader) -> int:
    """With no remote, that is all of them."""
    view, git = reader.view, Git(reader.campaign.folder)
    theirs = shared_commit(git) if git_program() and git.has_repository() else None
    return len(events_beyond(view, git, theirs)) if theirs else queries.count_in_view(view)
