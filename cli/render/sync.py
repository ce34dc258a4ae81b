"""What a sync brought, and how it ended."""

from collections.abc import Iterator

from cli.app.sync import BetweenSyncs, Synced, SyncReport
from cli.render.events import event_row
from cli.render.reply import Line, Reply, heading, hint, prose
from cli.render.status import pending_lines
from cli.render.wording import quoted, worded
from ledger.refusal import Refusal, counted

_BOOKKEEPING = ("defer", "voters", "answer", "opening")


def sync_lines(report: SyncReport) -> list[Line]:
    return [*_news_lines(report), _outcome_line(report.synced)]


def between_syncs_reply(done: BetweenSyncs[Reply]) -> Reply:
    """The reply to a roll, with the news from before it and after."""
    reply, after = done.result, done.after
    blocks = [*_news_lines(done.before), *reply.blocks]
    if isinstance(after, Refusal):
        problem = f"The roll is recorded, but not shared. {worded(after.cause)} {worded(after.cure)}"
        return Reply(reply.data | {"sync_error": problem}, [*blocks, prose((problem, "warn"))])
    return Reply(reply.data, [*blocks, *sync_lines(after)])


def live_lines(report: SyncReport) -> Iterator[Line]:
    """What a sync in the background brought, without the bookkeeping."""
    if earlier := len(report.synced.arrived) - len(report.last_arrived):
        yield hint(f"{counted(earlier, 'earlier event')} arrived too.", indent=0)
    worth_saying = (event for event in report.last_arrived if event.record.type not in _BOOKKEEPING)
    yield from (event_row(event, with_author=True) for event in worth_saying)
    yield from (event_row(event, with_author=True) for event in report.witnessed if event.roll)
    if report.first_displaced:
        yield from (heading("Not in effect"), *pending_lines(report.first_displaced))


def _news_lines(report: SyncReport) -> Iterator[Line]:
    if arrived := len(report.synced.arrived):
        title, shown = f"{counted(arrived, 'event')} arrived", len(report.last_arrived)
        yield heading(f"{title}, ending with these {shown}" if shown < arrived else title)
        yield from (event_row(event, 2, with_author=True) for event in report.last_arrived)
    if report.first_displaced:
        yield heading("Not in effect")
        yield from pending_lines(report.first_displaced)
    if report.witnessed:
        yield heading("Witnessed rolls")
        yield from (event_row(event, 2) for event in report.witnessed)


def _outcome_line(synced: Synced) -> Line:
    committed = f"Committed {counted(synced.committed, 'event')}. " if synced.committed else ""
    if synced.remote is None:
        advice = "There is no remote to share with. Add one: git remote add origin URL"
        return prose(committed or "Nothing to commit. ", (advice, "warn"))
    where = f"{synced.remote}/{synced.branch}"
    outcome = f"Pushed to {where}." if synced.pushed else f"Level with {where}."
    return prose(committed, (outcome, "good"), (_warning(synced), "warn"))


def _warning(synced: Synced) -> str:
    """Why others may not see what was pushed."""
    if synced.other_branches:
        other = synced.other_branches[0]
        cure = f"git fetch && git branch -u {quoted(f'{synced.remote}/{other}')}"
        return f" That branch is new, and those on {other} will not see it. To play with them: {cure}"
    if synced.clones_empty:
        return f" That is not its default branch, so others must name it: git clone -b {quoted(synced.branch)} URL"
    return ""
