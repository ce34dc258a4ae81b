"""Checking a log from its bytes, and getting a damaged one playing again."""

from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter

from msgspec import Struct

from cli import history
from cli.campaign import Campaign
from cli.git import Git
from cli.writing import clock_after, compose
from ledger import log
from ledger.events.campaign import Newer, Repair
from ledger.events.members import replaced_keys
from ledger.line import FORMAT, id_of
from ledger.refusal import Refusal, counted
from projections.ancestry import CLOCK
from projections.reading import Reading
from projections.records import Status
from projections.story import author

# How many hashes one repair event lists, to stay within the limit on a line.
BATCH = 50_000
REPAIR = "rollbook repair"


class Fault(Struct, frozen=True):
    file: str
    line: int
    message: str
    cure: str


class Verdict(Struct, frozen=True):
    """`head` is the ids of the latest events. `recoveries` says whose key was replaced.

    `history` is how much of git's there was to check against.
    """

    ok: bool
    events: int
    head: str
    faults: list[Fault]
    conflicts: int
    recoveries: list[str]
    history: str


def _examine(campaign: Campaign) -> tuple[Reading, dict[str, tuple[str, int, bytes]]]:
    """A replay of the files, and the events that git has and they lack."""
    folder = campaign.folder / log.FOLDER
    with ThreadPoolExecutor(1) as pool:
        departed = pool.submit(history.departed_versions, campaign.folder)
        reading = campaign.store.read_whole(log.listing(folder) if folder.exists() else {})
    if reading.replay.system and (version := reading.replay.present.table.format) > FORMAT:
        raise Newer(version)
    known = reading.replay.ancestry.records.__contains__
    return reading, history.lost_lines(campaign.folder, departed.result(), known)


def verify(campaign: Campaign, expected: list[str]) -> Verdict:
    reading, lost = _examine(campaign)
    replay, position = reading.replay, reading.sources.position
    records = replay.ancestry.records
    faults = [Fault(*position(flaw.place), f"Damaged: {flaw.problem}.", REPAIR) for flaw in reading.damage()]
    if not (replay.system or faults):
        faults.append(Fault(log.FOLDER, 0, "The log has no events.", REPAIR))
    unusual = filter(attrgetter("status"), records.values())
    troubled = sorted((one for one in unusual if Status.CONFLICT <= one.status <= Status.FAULT), key=CLOCK)
    for record in troubled:
        if record.status is Status.FAULT and not replay.present.undone(record.id):
            who = author(replay.present.table, record.by)
            message = f"{who}'s {record.type} {record.id[:7]} breaks the rules. {record.problem}"
            faults.append(Fault(*position(record.place), message, f"rollbook undo {record.id[:7]}"))
    for id, (name, number, _) in lost.items():
        faults.append(
            Fault(f"{log.FOLDER}/{name}", number, f"The event {id[:7]} was committed, and is now gone.", REPAIR)
        )
    for head in expected:
        if head not in records and not any(id.startswith(head) for id in records):
            cure = "Sync with a clone that has it. If none does, history was rewritten."
            faults.append(Fault(log.FOLDER, 0, f"The expected event {head} is not in the log.", cure))
    recoveries = [person.name for person in replaced_keys(replay.present.table)] if replay.system else []
    conflicts = sum(record.status is not Status.FAULT for record in troubled)
    return Verdict(
        not faults,
        len(records),
        ",".join(sorted(replay.ancestry.heads)),
        faults,
        conflicts,
        recoveries,
        Git(campaign.folder).reach(),
    )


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
    reading, found = _examine(campaign)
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
