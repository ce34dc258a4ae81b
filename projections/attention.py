"""What is waiting for someone: conflicts, faults, disputes and witnessed rolls."""

from typing import Any

from projections import ancestry
from projections.cache import cache_of
from projections.records import Record, Status, Weight
from projections.timeline import KEY
from projections.view import View


def troubles(view: View) -> list[Record]:
    """The faults, conflicts and void events that nobody has undone."""
    candidates = {*cache_of(view).select("where e.status between 2 and 4"), *view.revision.statuses, *view.doubtful}
    found = (one for one in candidates if Status.CONFLICT <= view.status(one) <= Status.FAULT)
    return sorted((one for one in found if not view.undone(one.id)), key=KEY)


def _unanswered(view: View, type: str, answers: str) -> list[Record]:
    """The events of a type, leaving out those that a standing event of another type already follows."""
    cache = cache_of(view)
    if view.cut is not None:
        return cache.typed(view, type)
    closers = (
        "select 1 from links l cross join facts c cross join events s where l.kind = 0 and c.seq = l.source "
        f"and s.seq = l.source and s.status <= 1 and {answers}"
    )
    return sorted(cache.select(f"where f.type = ? and e.status = 0 and not exists ({closers})", type), key=KEY)


def disputes(view: View) -> list[Record]:
    """The disputes that are open."""
    closed = (
        "l.target = (select target from links where source = e.seq) and c.type != 'dispute' and instr(c.value, e.id)"
    )
    found: list[Any] = _unanswered(view, "dispute", closed)
    if not found:
        return []
    from ledger.events.rulings import open_disputes

    return [record for record in found if record.id in open_disputes(view, record.facts.about)]


def unopened(view: View) -> list[Record]:
    """The witnessed rolls that have no dice yet."""
    calls = _unanswered(view, "call", "l.target = e.seq and c.type = 'opening'")
    return [call for call in calls if all(view.event(one.id).type != "opening" for one in view.about(call.id))]


def rival(view: View, conflict: Record) -> Record | None:
    """The latest undo or earlier change of the same thing that a conflict's author had not seen."""
    replay, cut = view.replay, ancestry.before(conflict)
    cells = set(replay.facts(conflict).cells(conflict.id))
    gaps = replay.ancestry.gaps(cut)
    changes = (one for one in replay.ancestry.unseen(gaps, Weight.CHANGE, conflict.clock) if one.key < conflict.key)
    found = [one for one in changes if cells & {*replay.facts(one).cells(one.id)}]
    found += (one for one in replay.standing.unseen_influences(gaps, conflict.clock) if cells & {*one.basis.who})
    return max((one for one in found if view.status(one) is Status.STANDS), key=KEY, default=None)
