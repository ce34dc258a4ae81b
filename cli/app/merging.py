"""Taking in the commits that the table has pushed, and keeping what they hold ahead of this clone's own changes."""

import os

from cli.app import home
from cli.app.access import Writer
from cli.app.campaign import Campaign
from cli.app.git import unusable_names
from cli.app.git.branch import SAFE, Branch, fast_forward
from cli.app.git.client import Git
from cli.app.git.upstream import shared_commit
from cli.app.unshared import events_beyond
from ledger import limits
from ledger.events.deferral import deferrer
from ledger.refusal import Refusal, action
from ledger.rights import is_gm
from projections.reports.overtaking import deferrals_due


def git_with_hooks(campaign: Campaign) -> Git:
    """Git for a step that runs the user's hooks, which may run Rollbook while we hold its lock."""
    campaign.close_cache()
    return Git(campaign.folder, {home.LOCK_HELD: campaign.private.name})


def merge(campaign: Campaign, branch: Branch, theirs: str) -> None:
    merged = branch.merge_commit(theirs)
    # A checkout that fails on a name leaves the other files half updated, so the names are tried first.
    if unusable := unusable_names.unusable_files(branch.git, merged):
        name = unusable[0].path.decode(errors="replace")[: limits.NAME]
        cure = (f"{SAFE} Give it another name, and sync again: ", action("repair"))
        raise Refusal(f"Someone pushed a file whose name cannot exist here: {name}", cure)
    fast_forward(git_with_hooks(campaign), merged)


def rename_unusable_files(campaign: Campaign, dry_run: bool) -> dict[str, str]:
    """Finish a merge that such files have stopped, by giving them other names. Returns the new paths by the old."""
    git = Git(campaign.folder)
    theirs = shared_commit(git) if campaign.safekeeper().has_repository and git.head() else None
    if theirs is None or git.is_ancestor(theirs, "HEAD") or not unusable_names.unusable_files(git, theirs):
        return {}
    branch = Branch(campaign.folder)
    merged = branch.merge_commit(theirs)
    unusable = unusable_names.unusable_files(git, merged)
    tree, new_paths = unusable_names.with_files_renamed(git, merged, unusable)
    if not dry_run:
        renaming = branch.commit_of(tree, [merged], "Rename files that not every system can check out")
        fast_forward(git_with_hooks(campaign), renaming)
    return {os.fsdecode(entry.path): path for entry, path in zip(unusable, new_paths, strict=True)}


def defer_own_changes(campaign: Campaign, git: Git, theirs: str) -> list[str]:
    """Move this person's unshared changes behind those that the remote has. Returns the ids of the events written.

    That takes format 2, which only a GM can bring in, and a place at the table.
    """
    unshared = events_beyond(campaign.present, git, theirs)
    if not any(record.cells or record.type == "redo" for record in unshared):
        return []
    writer, view = Writer(campaign), campaign.present
    table, key = view.table, writer.author
    if not deferrer(table, key) or (table.format == 1 and not is_gm(table, key)):
        return []
    written = []
    for deferral in deferrals_due(view, key, unshared):
        with writer.recording(writer.decide(deferral), may_displace=True) as recorded:
            written.append(recorded.event.id)
    return written
