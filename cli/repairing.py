"""Getting a damaged log playing again."""

from msgspec import Struct

from cli.campaign import Campaign
from cli.verifying import Fault, examine
from cli.writing import clock_after, compose
from ledger.events.campaign import Repair
from ledger.log import files as log
from ledger.log.envelope import id_of
from ledger.refusal import Refusal, counted
from projections.ancestry import CLOCK
from projections.story import author

# How many hashes one repair event lists, to stay within the limit on a line.
BATCH = 50_000


class Repaired(Struct, frozen=True):
    id: str | None
    restored: list[str]
    set_aside: list[Fault]
    lost: list[str]


def repair(campaign: Campaign, note: str, dry_run: bool) -> Repaired:
    folder = campaign.folder / log.FOLDER
    if not dry_run and (folder.is_symlink() or not folder.is_dir()):
        if folder.is_symlink() or folder.exists():
            folder.rename(folder.with_name(log.file_name("not-the-log").removesuffix(log.SUFFIX)))
        folder.mkdir()
    reading, found = examine(campaign)
    if found and not dry_run:
        log.create(folder / log.file_name("restored"), b"".join(text + b"\n" for _, _, text in found.values()))
        reading = campaign.store.read_whole(log.listing(folder))
    replay, damage = reading.replay, reading.damage()
    if replay.system and not dry_run:
        campaign.store.roots.remember(reading.root)
        if not (campaign.folder / ".gitattributes").is_symlink():
            log.declare_attributes(campaign.folder)
    aside = [Fault(*reading.sources.position(one.place), one.problem, "") for one in damage if not one.missing]
    lost = sorted({flaw.hash for flaw in damage if flaw.missing} - found.keys())
    if dry_run or (replay.system and not damage):
        return Repaired(None, list(found), aside, lost)
    if not replay.system:
        cause = "The campaign's first event is lost or damaged, and git has no copy."
        raise Refusal(cause, f"Copy the log from another clone or a backup into {folder}, and repair again.")
    key, view = campaign.key, replay.present
    hashes = sorted({flaw.hash for flaw in damage if not flaw.missing})
    repairs = [Repair(aside=tuple(hashes[at : at + BATCH])) for at in range(0, len(hashes), BATCH)]
    repairs += (Repair(lost=tuple(lost[at : at + BATCH])) for at in range(0, len(lost), BATCH))
    try:
        repairs[-1].permit(view, key.public)
    except Refusal:
        raise Refusal(
            f"{counted(len(lost), 'event')} cannot be brought back from git, and only a GM may accept a loss."
            + (f" {counted(len(found), 'other')} came back." if found else ""),
            "Ask a GM to run `rollbook repair` and sync, or copy the missing lines from another clone.",
        ) from None
    mine = max((one for one in replay.ancestry.records.values() if one.by == key.public), key=CLOCK, default=None)
    parents = [view.event(id) for id in sorted(replay.ancestry.heads)]
    first, after, texts = clock_after(parents), [one.id for one in parents], []
    prev = mine.id if mine else ""
    for clock, facts in enumerate(repairs, first):
        texts.append(compose(key, facts, note, campaign.clock(), clock, after, prev))
        after = [prev := id_of(texts[-1])]
    campaign.writer.write(log.file_name(author(view.table, key.public)), 0, texts)
    return Repaired(prev, list(found), aside, lost)
