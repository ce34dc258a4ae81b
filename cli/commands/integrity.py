"""Checking the log, and repairing it."""

import re
from collections.abc import Iterator
from typing import Annotated

from msgspec.structs import asdict

from cli import history, repairing, verifying
from cli.call import Call
from cli.declare import command, option
from cli.reply import Block, Reply, heading, prose
from ledger import names
from ledger.refusal import Refusal, counted
from projections.story import SHORT_ID

SHOWN = 20


@command("verify", "other", "verify", "verify --expect 3fa9c1d2e4b5", in_scripts=False)
def verify(
    call: Call,
    expect: Annotated[str, option("A head seen earlier, which must still be there.", "--expect", value="HEAD")] = "",
) -> Reply:
    """Replay everything from the bytes, and check it against git's history."""
    expected = expect.lower().replace(",", " ").split()
    if not all(re.fullmatch(rf"[0-9a-f]{{{SHORT_ID},}}", head) for head in expected):
        raise Refusal(
            f"--expect takes event ids of {SHORT_ID} or more characters.", "Use the head that `verify` printed."
        )
    verdict = verifying.verify(call.campaign, expected)

    def blocks() -> Iterator[Block]:
        if verdict.ok:
            yield prose((f"All {counted(verdict.events, 'event')} hold.", "good"), (f" Head: {verdict.head}", "dim"))
        else:
            yield prose((f"The log has {counted(len(verdict.faults), 'fault')}.", "bad"))
        for fault in verdict.faults[:SHOWN]:
            yield heading(fault.file + f", line {fault.line}" * bool(fault.line))
            yield from (prose(fault.message, indent=2), prose((fault.cure, "dim"), indent=2))
        if len(verdict.faults) > SHOWN:
            yield prose(f"The other {len(verdict.faults) - SHOWN:,} are in: rollbook verify --json")
        if verdict.history != "full":
            lack = "This clone is shallow" if verdict.history == "shallow" else "There is no git history"
            yield prose((f"{lack}, so an event that was removed from the end would not show.", "warn"))
        if verdict.conflicts:
            yield prose((f"{counted(verdict.conflicts, 'conflict')}, which is no fault: rollbook status", "warn"))
        if verdict.recoveries:
            yield prose((f"A lost key was replaced for {names.listed(verdict.recoveries)}.", "warn"))

    return Reply(asdict(verdict), blocks(), 0 if verdict.ok else 1)


@command("repair", "writes", "repair", "repair --dry-run", locked=False, in_scripts=False)
def repair(
    call: Call,
    root: Annotated[str, option("Where the log holds two campaigns, your first event.", "--root", value="ID")] = "",
) -> Reply:
    """Bring lost or damaged lines back from git, and set aside the rest."""
    shell = call.shell
    if shell.campaign_folder() is None and history.had_a_campaign(shell.start()):
        shell.use(shell.start())
    campaign = call.campaign
    campaign.store.roots.chosen = root.lower()
    done = campaign.attempt(lambda: repairing.repair(campaign, call.note, call.dry_run))
    shell.forget_campaign()
    blocks: list[Block] = [prose(f"Restored from git: {counted(len(done.restored), 'event')}.")] * bool(done.restored)
    blocks += (prose(f"Set aside {one.file}, line {one.line}: {one.message}.") for one in done.set_aside[:SHOWN])
    blocks += [prose(f"And {len(done.set_aside) - SHOWN:,} more.")] * (len(done.set_aside) > SHOWN)
    if done.lost:
        blocks.append(prose((f"Accepted as lost: {names.listed(id[:SHORT_ID] for id in done.lost)}.", "warn")))
        blocks.append(prose("What rested on them is listed by: rollbook status"))
    closing = prose(("The table can play on. Share the repair: rollbook sync", "good"))
    return call.answer(
        asdict(done), [*blocks, *[closing] * (not call.dry_run)] if blocks else [prose("Nothing needs repair.")]
    )
