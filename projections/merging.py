"""Giving a legal event its effect in the one order, beside events that its author had not seen."""

from typing import TYPE_CHECKING, Any

from msgspec import Struct

from ledger.facts import Link
from projections.records import MEMBERSHIP, STANDS, UNSEEN, WEIGHTLESS, Cut, Record, Status, Strand
from projections.view import View

if TYPE_CHECKING:
    from projections.replay import Replay


class Run(Struct):
    """Events added one after another in a strand, so that each author's view serves for the next.

    `revocations` are the changes of membership that they had not seen.
    """

    strand: Strand
    view: View
    lanes: list[list[Record]]
    revocations: list[Record]
    last: Record


def merge(replay: "Replay", run: Run, record: Record, values: dict[str, Any]) -> None:
    """`values` are the cells that it changes, as it left them in its author's view."""
    view, facts, timeline = run.view, record.facts, replay.timeline
    bears = False
    if facts and not values:
        for kind, target in facts.links():
            replay.standing.link(kind, record, view.event(target))
            bears |= kind is not Link.ABOUT
        if record.type == "repair":
            replay.repairs.append(record)
    in_step, key = True, (record.clock, record.id)
    if view.cut is not None:
        in_step = timeline.is_current(key, values, view.values)
        view.values.update(values)
        if run.revocations or record.basis.weight is MEMBERSHIP:
            bears |= _link_rights(replay, record, view.cut, run.revocations)
    if bears or (run.revocations and replay.standing.any_void):
        if bears and view.cut is not None:
            replay.run = None
        _reconsider(replay, record, replay.standing.affected([record]))
    elif in_step:
        timeline.append(record, key, values)
    elif replay.standing.any_void or not timeline.fit(record, key, values):
        _reconsider(replay, record, [record])


def _link_rights(replay: "Replay", record: Record, cut: Cut, missed: list[Record]) -> bool:
    """Tie an event to the changes of membership that it ran alongside. True if it bears on others."""
    mine: Any = record.facts if record.basis.weight is MEMBERSHIP else None
    for act in missed:
        theirs: Any = act.facts
        if not set(theirs.revokes).isdisjoint(record.basis.grants):
            replay.standing.link(Link.VOIDS, act, record)
        if mine and mine.recovers_gm() and theirs.changes_voters():
            replay.standing.link(Link.CONTESTS, act, record)
        if mine and theirs.recovers_gm() and mine.changes_voters():
            replay.standing.link(Link.CONTESTS, record, act)
    if mine and ((revoked := set(mine.revokes)) or mine.changes_voters()):
        for other in replay.ancestry.unseen(replay.ancestry.gaps(cut), WEIGHTLESS):
            if not revoked.isdisjoint(other.basis.grants):
                replay.standing.link(Link.VOIDS, record, other)
    return record.id in replay.standing.of


def _reconsider(replay: "Replay", new: Record, doubtful: list[Record]) -> None:
    if new.basis.weight:
        new.status = UNSEEN
        replay.timeline.insert(new)
    statuses = {record: replay.standing.status(record, None) for record in doubtful}
    changes = {
        record: status
        for record, status in statuses.items()
        if record.basis.weight and status is not (STANDS if record.status is Status.CONFLICT else record.status)
    }
    revision = replay.timeline.revise(changes)
    for cell, trail in revision.trails.items():
        replay.timeline.commit(cell, trail, trail[0][0].key)
    others = {one: (status, "") for one, status in statuses.items() if not one.basis.weight}
    for record, (status, problem) in (others | revision.statuses).items():
        if record.status is not Status.FAULT and (status, problem) != (record.status, record.problem):
            replay.revised.setdefault(record, record.status)
            record.status, record.problem = status, problem
