"""Sharing a campaign through git."""

from msgspec.structs import asdict

from cli.app import sync as syncing
from cli.context import CommandContext
from cli.parsing.declare import command
from cli.render.reply import Reply, prose
from cli.render.sync import sync_lines
from ledger.refusal import counted


@command("sync", "writes", "sync", 'sync --note "The night of the ford"', locked=False, in_scripts=False)
def sync(context: CommandContext) -> Reply:
    """Commit, fetch, merge, check and push."""
    if not context.dry_run:
        report = syncing.sync(context.campaign, context.note)
        return Reply(asdict(report.synced), sync_lines(report))
    plan = syncing.plan_sync(context.campaign)
    text = f"Would commit {counted(plan.uncommitted, 'event')}"
    text += f", and sync with {plan.remote}." if plan.remote else "."
    return context.written({"remote": plan.remote, "ids": [], "uncommitted": plan.uncommitted}, [prose(text)])
