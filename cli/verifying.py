"""Checking a log from its bytes, and against git's history."""

from concurrent.futures import ThreadPoolExecutor
from operator import attrgetter

from msgspec import Struct

from cli import history
from cli.campaign import Campaign
from cli.git import Git
from ledger.events.campaign import Newer
from ledger.events.members import replaced_keys
from ledger.log import files as log
from ledger.log.envelope import FORMAT
from projections.ancestry import CLOCK
from projections.reading import Reading
from projections.records import Status
from projections.story import author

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


def examine(campaign: Campaign) -> tuple[Reading, dict[str, tuple[str, int, bytes]]]:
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
    reading, lost = examine(campaign)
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
