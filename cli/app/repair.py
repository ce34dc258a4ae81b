"""Getting a damaged log playing again."""

from itertools import batched
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Writer
from cli.app.appender import clock_after, compose
from cli.app.discovery import find_campaign
from cli.app.git import history
from cli.app.merging import rename_unusable_files
from cli.app.verify import Finding, examine
from ledger.events.campaign import Repair
from ledger.log import files as log_files
from ledger.log.envelope import id_of
from ledger.refusal import Refusal, action, counted
from projections.replay.reader import LogReader
from projections.replay.records import by_clock

# How many hashes one repair event lists, to stay within the limit on a line.
HASHES_PER_EVENT = 50_000


class Repaired(Struct, frozen=True):
    id: str | None  # of the last `repair` event, if any was written
    restored: list[str]  # the events that came back from git
    set_aside: list[Finding]
    lost: list[str]
    renamed: dict[str, str] = {}  # the new path of each pushed file whose own cannot exist here


def is_only_in_git(folder: Path) -> bool:
    """Whether the folder is in no campaign, but git's history has one there."""
    return find_campaign(folder) is None and history.had_a_campaign(folder)


def repair(writer: Writer, root: str = "") -> Repaired:
    """Bring lost lines back from git, and set aside the damage that is left.

    `root` is the start of the id of this campaign's first event, for a log that holds more than one campaign.
    """
    campaign = writer.campaign
    campaign.roots.chosen = root.lower()
    if not writer.dry_run:
        _make_real_folder(campaign.log_folder)
        campaign.safekeeper().put_back()
    renamed = rename_unusable_files(campaign, writer.dry_run)
    return replace(_mend_log(writer), renamed=renamed)


def _mend_log(writer: Writer) -> Repaired:
    campaign = writer.campaign
    reader, restorable = examine(campaign)
    if restorable and not writer.dry_run:
        lines = b"".join(line.text + b"\n" for line in restorable.values())
        log_files.create(campaign.log_folder / log_files.file_name("restored"), lines)
        reader, _ = examine(campaign)
    damage = reader.damage()
    bad_lines = [flaw for flaw in damage if not flaw.is_missing]
    set_aside = [Finding(*reader.graph.index.position(flaw.place), flaw.problem) for flaw in bad_lines]
    lost = sorted({flaw.hash for flaw in damage if flaw.is_missing} - restorable.keys())
    if writer.dry_run:
        return Repaired(None, list(restorable), set_aside, lost)
    if not reader.graph.system:
        cause = "The campaign's first event is lost or damaged, and git has no copy."
        raise Refusal(
            cause, f"Copy the log from another clone or a backup into {campaign.log_folder}, and repair again."
        )
    campaign.roots.remember(reader.root)
    if not (campaign.folder / ".gitattributes").is_symlink():
        log_files.declare_attributes(campaign.folder)
    if not damage:
        return Repaired(None, list(restorable), [], [])
    bad_hashes = sorted({flaw.hash for flaw in bad_lines})
    repairs = [Repair(aside=some) for some in batched(bad_hashes, HASHES_PER_EVENT, strict=False)]
    repairs += (Repair(lost=some) for some in batched(lost, HASHES_PER_EVENT, strict=False))
    try:
        # Any loss is in the last event, and accepting a loss is what takes a GM.
        repairs[-1].permit(reader.replay.present, writer.author)
    except Refusal:
        raise _only_a_gm(len(lost), len(restorable)) from None
    return Repaired(_write(writer, reader, repairs), list(restorable), set_aside, lost)


def _make_real_folder(folder: Path) -> None:
    """Put a folder where the log should be. A link or a file that is in its place is moved aside."""
    if folder.is_dir() and not folder.is_symlink():
        return
    if folder.is_symlink() or folder.exists():
        folder.rename(folder.with_name(log_files.file_name("not-the-log").removesuffix(log_files.SUFFIX)))
    folder.mkdir()


def _only_a_gm(lost: int, restored: int) -> Refusal:
    cause = f"{counted(lost, 'event')} cannot be brought back from git, and only a GM may accept a loss."
    if restored:
        cause += f" {counted(restored, 'other')} came back."
    cure = ("Ask a GM to run `", action("repair"), "` and sync, or copy the missing lines from another clone.")
    return Refusal(cause, cure)


def _write(writer: Writer, reader: LogReader, repairs: list[Repair]) -> str:
    """Write repair events after all that could be read, and return the last one's id. A damaged log has no cache."""
    campaign, ancestry = writer.campaign, reader.graph.ancestry
    own = (record for record in ancestry.records.values() if record.by == writer.author)
    last_own = max(own, key=by_clock, default=None)
    heads = ancestry.heads()
    parents = [head.id for head in heads]
    prev = last_own.id if last_own else ""
    texts = []
    for clock, facts in enumerate(repairs, clock_after(heads)):
        texts.append(compose(campaign.key, facts, writer.note, campaign.clock(), clock, parents, prev))
        prev = id_of(texts[-1])
        parents = [prev]
    campaign.appender.write(log_files.file_name(reader.replay.present.table.name_of(writer.author)), 0, texts)
    campaign.keep_copy(reader.root, texts)
    return prev
