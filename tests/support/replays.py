"""Replaying a person's log from its bytes."""

from typing import NamedTuple

from ledger.log import files as log_files
from projections.replay.whole_log import read_whole_log


class Outcome(NamedTuple):
    statuses: dict
    details: dict
    cells: dict


def reader_of(person):
    folder = person.folder / "log"
    return read_whole_log(folder, log_files.listing(folder), min, lambda done, total: None)


def replay_of(person):
    return reader_of(person).replay


def outcome_of(replay):
    """All that a replay concluded, in a form that can be compared with another's."""
    records = replay.graph.ancestry.records.values()
    return Outcome(
        {record.id: record.status for record in records},
        {record.id: (record.trouble, record.metadata, record.result, record.session) for record in records},
        {cell: replay.present.cells[cell].value for record in records for cell in record.cells},
    )
