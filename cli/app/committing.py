"""Committing the log. Only a log that has just been checked is committed, and only the files that belong to it."""

import os

from cli.app.campaign import Campaign
from cli.app.git.client import Git
from cli.app.git.commit_message import commit_message
from cli.app.git.work_tree import Difference
from cli.app.merging import git_with_hooks
from ledger.log import files as log_files
from ledger.log.envelope import stated_id

# These options have git read the paths from its input, however many there are.
_PATHS_GIVEN = ("--pathspec-from-file=-", "--pathspec-file-nul")


def uncommitted_events(campaign: Campaign, git: Git) -> list[str]:
    return _events_in(campaign, Difference(git, git.head()))


def commit_log(campaign: Campaign, git: Git, note: str) -> int:
    """Returns how many events that commits. `note` is the commit's subject."""
    campaign.require_nothing_lost(thorough=True)
    difference, find = Difference(git, git.head()), campaign.present.graph.ancestry.find
    # A repair may have set aside a file that is no part of this campaign. It is not ours to publish.
    own_files = [name for name in difference.new if any(map(find, map(stated_id, difference.lines_of(name))))]
    paths = [f"{log_files.FOLDER}/{name}" for name in (*difference.changed, *own_files)]
    if not _is_declared(git) and not (campaign.folder / ".gitattributes").is_symlink():
        log_files.declare_attributes(campaign.folder)
        paths.append(".gitattributes")
    if not paths:
        return 0
    given = b"\0".join(os.fsencode(f":(literal){path}") for path in paths)
    git.run("add", "--all", "--force", *_PATHS_GIVEN, given=given)
    # A file whose times have changed may turn out to be the same.
    staged = os.fsdecode(git.run("diff", "--cached", "--name-only", "--no-renames", "--relative", "-z")).split("\0")
    if set(paths).isdisjoint(staged):
        return 0
    ids = _events_in(campaign, difference)
    message = commit_message(campaign.present, ids, note)
    git_with_hooks(campaign).run("commit", "--quiet", "--only", f"--message={message}", *_PATHS_GIVEN, given=given)
    return len(ids)


def _events_in(campaign: Campaign, difference: Difference) -> list[str]:
    return list(dict.fromkeys(map(stated_id, difference.added_lines(campaign.cache.head.has_copies))))


def _is_declared(git: Git) -> bool:
    return log_files.ATTRIBUTES.encode() in git.call("cat-file", "blob", "HEAD:./.gitattributes").output
