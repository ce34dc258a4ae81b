"""Names for points in a campaign's history."""

import re
from collections.abc import Callable, Iterable
from datetime import date
from itertools import islice
from typing import Any

from ledger import limits, names
from ledger.refusal import Refusal
from projections import ancestry, cast
from projections.cache import cache_of
from projections.records import Cut, Record
from projections.saving import joined
from projections.view import View

KINDS = "A REF is an event id, last, last:NAME, session:N, a tag, git:REV or a date like 2031-04-30."
NEWEST_FIRST = "order by e.clock desc, e.id desc"
_DATE = r"\d{4}-\d\d?-\d\d?"
_HEX = r"[0-9a-f]+"

GitHeads = Callable[[str], Iterable[str]]


def require_distinct(view: View, label: str) -> None:
    """A tag must not be readable as any other REF."""
    key = names.fold(label)
    if key == "last" or re.fullmatch(_DATE, key) or (len(key) > 6 and re.fullmatch(_HEX, key)):
        raise Refusal(f"'{label}' would be read as another kind of REF.", "Choose a word, like before-the-dragon.")
    if taken := names.same(label, [name for name, _ in tags(view)]):
        raise Refusal(f"The tag '{taken}' is taken.", "Choose another, or undo it: rollbook log --type tag")


def tags(view: View) -> list[tuple[str, Record]]:
    found: Any = cache_of(view).typed(view, "tag")
    return [(record.facts.label, record) for record in found]


def event(view: View, typed: str, git: GitHeads) -> Record:
    """The one event that a REF names."""
    found = _resolve(view, typed, git)
    if len(found) != 1:
        raise Refusal(f"'{typed}' is a point after {len(found)} events, not one.", _choose(found))
    return found[0]


def cut(view: View, typed: str, git: GitHeads) -> Cut:
    return ancestry.through(_resolve(view, typed, git))


def newest(view: View, condition: str = "true", *values: object) -> Record | None:
    found = cache_of(view).select(f"where e.clock <= ? and {condition} {NEWEST_FIRST}", view.until, *values, keep=False)
    record = next(filter(view.sees, found), None)
    return record and view.event(record.id)


def _resolve(view: View, typed: str, git: GitHeads) -> list[Record]:
    kind, colon, rest = typed.strip().partition(":")
    kind = names.fold(kind)
    if colon and kind == "git":
        return [view.event(id) for id in git(rest)]
    if colon and kind == "session":
        return _end_of_session(view, limits.whole_number(rest, "A session"))
    if colon and kind == "last":
        who = joined((cast.one(view, rest).id,))
        found = newest(view, "+e.basis in (select number from bases where instr(who, ?))", who)
    elif colon or not kind:
        raise Refusal(f"'{typed}' is not a REF.", KINDS)
    elif kind == "last":
        found = newest(view)
    elif re.fullmatch(_DATE, kind):
        try:
            day = date(*map(int, kind.split("-")))
        except ValueError:
            raise Refusal(f"{typed} is not a date.", "Write it as year-month-day.") from None
        found = newest(view, "e.day <= ?", day.toordinal())
    else:
        return [_named(view, typed, kind)]
    if found is None:
        raise Refusal(f"No event matches '{typed}'.", "See what there is: rollbook log")
    return [found]


def _end_of_session(view: View, number: int) -> list[Record]:
    cache = cache_of(view)
    marks: Any = cache.typed(view, "session-start", "session-end")
    held = [index for index, record in enumerate(marks) if record.facts.number == number]
    if not held:
        numbers = [record.facts.number for record in marks]
        cure = f"Sessions run from {numbers[0]} to {numbers[-1]}." if numbers else "None has been started."
        raise Refusal(f"There is no session {number}.", cure)
    last, following = marks[held[-1]], marks[held[-1] + 1 :]
    if last.type == "session-end":
        return [last]
    if following:
        return [view.event(id) for id in view.replay.line(following[0]).parents if view.replay.ancestry.find(id)]
    return [view.event(id) for id in cache.head.heads] if view.cut is None else [newest(view) or last]


def by_id(view: View, prefix: str) -> list[Record]:
    """The first few events whose ids start so."""
    if not re.fullmatch(_HEX, prefix):
        return []
    rows = cache_of(view).select("where e.id >= ? and e.id < ? and +e.clock <= ?", prefix, prefix + "g", view.until)
    return list(islice(filter(view.sees, rows), names.SHOWN + 1))


def _named(view: View, typed: str, key: str) -> Record:
    matching = by_id(view, key)
    if len(key) > 6 and len(matching) == 1:
        return matching[0]
    labelled = tags(view)
    found = [record for label, record in labelled if names.fold(label) == key]
    found = found or [*(record for label, record in labelled if names.fold(label).startswith(key)), *matching]
    if len(found) > 1:
        raise Refusal(f"'{typed}' could be more than one event.", _choose(found))
    if not found:
        raise names.unknown(typed, [label for label, _ in labelled], "event or tag", KINDS)
    return found[0]


def _choose(records: list[Record]) -> str:
    kinds = (record.facts.describe() if record.facts and record.type == "tag" else record.type for record in records)
    choices = [f"  {record.id[:10]}  {kind}" for record, kind in zip(records, kinds, strict=True)]
    return "\n".join(["Name one of these:", *choices[: names.SHOWN], *["  ..."] * (len(choices) > names.SHOWN)])
