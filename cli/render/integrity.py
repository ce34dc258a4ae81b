"""What `verify` found, and what `repair` did."""

from collections.abc import Iterator

from cli.app.repair import Repaired
from cli.app.verify import Finding, Verification
from cli.render.reply import Json, Line, Reply, heading, hint, prose
from cli.render.wording import worded
from ledger import limits, names
from ledger.facts import short_id
from ledger.refusal import counted

# The most findings that are shown as text.
SHOWN = 20


def finding_json(finding: Finding) -> Json:
    return {
        "file": finding.file,
        "line": finding.line,
        "message": worded(finding.message),
        "cure": worded(finding.cure),
    }


def verification_reply(found: Verification) -> Reply:
    data = {
        "ok": not found.faults,
        "events": found.events,
        "head": ",".join(found.heads),
        "faults": map(finding_json, found.faults),
        "conflicts": found.conflicts,
        "recoveries": found.recoveries,
        "history": found.history,
    }
    return Reply(data, _verification_lines(found), code=1 if found.faults else 0)


def _verification_lines(found: Verification) -> Iterator[Line]:
    if found.faults:
        yield prose((f"The log has {counted(len(found.faults), 'fault')}.", "bad"))
    else:
        yield prose((f"All {counted(found.events, 'event')} hold.", "good"), (f" Head: {','.join(found.heads)}", "dim"))
    for fault in found.faults[:SHOWN]:
        yield heading(f"{fault.file}, line {fault.line}" if fault.line else fault.file)
        yield prose(worded(fault.message), indent=2)
        yield hint(worded(fault.cure))
    if len(found.faults) > SHOWN:
        yield prose(f"The other {len(found.faults) - SHOWN:,} are in: rollbook verify --json")
    if found.history != "full":
        lack = "This clone is shallow" if found.history == "shallow" else "There is no git history"
        yield prose((f"{lack}, so an event that was removed from the end would not show.", "warn"))
    if found.conflicts:
        yield prose((f"{counted(found.conflicts, 'conflict')}, which is no fault: rollbook status", "warn"))
    if found.recoveries:
        yield prose((f"A lost key was replaced for {names.listed(found.recoveries)}.", "warn"))


def repair_json(done: Repaired) -> Json:
    set_aside = list(map(finding_json, done.set_aside))
    return {
        "id": done.id,
        "restored": done.restored,
        "set_aside": set_aside,
        "lost": done.lost,
        "renamed": done.renamed,
    }


def repair_lines(done: Repaired, is_dry_run: bool) -> Iterator[Line]:
    if not (done.restored or done.set_aside or done.lost or done.renamed):
        yield prose("Nothing needs repair.")
        return
    for old, new in done.renamed.items():
        yield prose(f"Renamed a pushed file that cannot exist here: {old[: limits.NAME]} is now {new}")
    if done.restored:
        yield prose(f"Restored from git: {counted(len(done.restored), 'event')}.")
    for finding in done.set_aside[:SHOWN]:
        yield prose(f"Set aside {finding.file}, line {finding.line}: {worded(finding.message)}.")
    if len(done.set_aside) > SHOWN:
        yield prose(f"And {len(done.set_aside) - SHOWN:,} more.")
    if done.lost:
        yield prose((f"Accepted as lost: {names.listed(short_id(id) for id in done.lost)}.", "warn"))
        yield prose("What rested on them is listed by: rollbook status")
    if not is_dry_run:
        yield prose(("The table can play on. Share the repair: rollbook sync", "good"))
