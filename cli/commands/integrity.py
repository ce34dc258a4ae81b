"""Checking the log, and repairing it."""

from typing import Annotated

from cli.app import repair as repairing
from cli.app import verify as verifying
from cli.app.access import Writer
from cli.context import CommandContext
from cli.parsing.declare import command, option
from cli.render.integrity import repair_json, repair_lines, verification_reply
from cli.render.reply import Reply


@command("verify", "other", "verify", "verify --expect 3fa9c1d2e4b5", in_scripts=False)
def verify(
    context: CommandContext,
    expect: Annotated[str, option("A head seen earlier, which must still be there.", "--expect", value="HEAD")] = "",
) -> Reply:
    """Replay everything from the bytes, and check it against git's history."""
    return verification_reply(verifying.verify(context.campaign, expect.lower().replace(",", " ").split()))


@command("repair", "writes", "repair", "repair --dry-run", locked=False, in_scripts=False)
def repair(
    context: CommandContext,
    root: Annotated[str, option("Where the log holds two campaigns, your first event.", "--root", value="ID")] = "",
) -> Reply:
    """Bring lost or damaged lines back from git, and set aside the rest."""
    environment = context.environment
    start = environment.start_folder()
    campaign = environment.campaign_at(start) if repairing.is_only_in_git(start) else environment.campaign
    environment.forget_campaign()
    done = campaign.run_locked(lambda: repairing.repair(Writer(campaign, context.note, context.dry_run), root))
    return context.written(repair_json(done), repair_lines(done, context.dry_run))
