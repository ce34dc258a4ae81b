"""Sharing a campaign through git."""

import shlex
from collections.abc import Callable, Iterator

from msgspec.structs import asdict

from cli.call import Call
from cli.commands.status import item_blocks, trouble
from cli.declare import command
from cli.render.wording import worded
from cli.reply import Block, Reply, heading, prose
from cli.sync import Sync, Synced
from cli.telling import listed
from ledger.refusal import Refusal, counted
from projections.story import story
from projections.view import View

LISTED = 15


def _news(view: View, done: Synced) -> Iterator[Block]:
    if done.arrived:
        yield heading(
            f"{counted(len(done.arrived), 'event')} arrived"
            + f", ending with these {LISTED}" * (len(done.arrived) > LISTED)
        )
        yield from (listed(story(view, view.event(id)), 2, with_author=True) for id in done.arrived[-LISTED:])
    if done.displaced:
        yield heading("Not in effect")
        yield from (block for id in done.displaced[:LISTED] for block in item_blocks(trouble(view, view.event(id))))
    if done.ids:
        yield heading("Your turn in witnessed rolls")
        subjects = (next(iter(view.facts(id).links()))[1] for id in done.ids)
        yield from (listed(story(view, view.event(id)), 2) for id in subjects)


def _outcome(done: Synced) -> Block:
    committed = f"Committed {counted(done.committed, 'event')}. " * bool(done.committed)
    if done.remote is None:
        cure = "There is no remote to share with. Add one: git remote add origin URL"
        return prose(committed or "Nothing to commit. ", (cure, "warn"))
    where, apart = f"{done.remote}/{done.branch}", ""
    if done.other_branches:
        other = done.other_branches[0]
        apart = f" That branch is new, and those on {other} will not see it. To play with them: "
        apart += f"git fetch && git branch -u {shlex.quote(f'{done.remote}/{other}')}"
    elif done.clones_empty:
        apart = f" That is not its default branch, so others must name it: git clone -b {shlex.quote(done.branch)} URL"
    return prose(committed, (f"Pushed to {where}." if done.pushed else f"Level with {where}.", "good"), (apart, "warn"))


@command("sync", "writes", "sync", 'sync --note "The night of the ford"', locked=False, in_scripts=False)
def sync(call: Call) -> Reply:
    """Commit, fetch, merge, check and push."""
    campaign = call.campaign
    job = Sync(campaign, call.note)
    if call.dry_run:
        waiting = campaign.attempt(job.uncommitted)
        plan = f"Would commit {counted(len(waiting), 'event')}" + (
            f", and sync with {job.remote}." if job.remote else "."
        )
        return call.answer({"remote": job.remote, "ids": [], "uncommitted": len(waiting)}, [prose(plan)])
    done = job.run()
    return Reply(asdict(done), [*campaign.attempt(lambda: list(_news(campaign.present, done))), _outcome(done)])


def between_syncs(call: Call, work: Callable[[], Reply]) -> Reply:
    if call.shell.in_script:
        raise Refusal("--sync cannot be part of a script, which is written all at once.", "Sync after the script.")
    campaign = call.campaign
    before = Sync(campaign).run()
    news = campaign.attempt(lambda: list(_news(campaign.present, before)))
    reply = campaign.attempt(work)
    try:
        after = Sync(campaign).run()
    except Refusal as refusal:
        problem = f"The roll is recorded, but not shared. {worded(refusal.cause)} {worded(refusal.cure)}"
        return Reply(reply.data | {"sync_error": problem}, [*news, *reply.blocks, prose((problem, "warn"))])
    later = campaign.attempt(lambda: list(_news(campaign.present, after)))
    return Reply(reply.data, [*news, *reply.blocks, *later, _outcome(after)])
