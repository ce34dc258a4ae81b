"""Why each number on a sheet is what it is.

A reason is the difference that one event made to the sheet's own `measure`, so the reasons add up to the number by
construction.
"""

from collections.abc import Iterable, Iterator
from heapq import merge
from operator import attrgetter, itemgetter

from msgspec import Struct

from ledger.events.adjusting import Adjust
from ledger.packs.schema import Pack
from ledger.systems.protocol import FigurePath
from projections.cache import queries
from projections.cache.database import cache_of
from projections.replay.records import Record
from projections.replay.view import View
from projections.reports.characters import AnyCharacter
from projections.reports.sheet import is_held, measure

# Each change to a character, with the character as it left them.
type History = Iterable[tuple[Record, AnyCharacter | None]]

_holdings_of = attrgetter("tracks", "wear", "maxima", "items")


class Step(Struct, frozen=True, gc=False):
    """An event that moved a number: by how much, and to what."""

    record: Record
    change: int
    value: int


def why(view: View, who: str, paths: list[FigurePath]) -> dict[FigurePath, list[Step]]:
    """For each number, the event that began it and every one that has moved it."""
    return steps_in(view, view.history(who), paths)


def steps_in(view: View, history: History, paths: list[FigurePath]) -> dict[FigurePath, list[Step]]:
    """The same, for a caller that has the character's history already."""
    steps: dict[FigurePath, list[Step]] = {path: [] for path in paths}
    held = [path for path in paths if is_held(path)]
    others = [path for path in paths if not is_held(path)]
    last_rules, last = None, None
    for record, rules, character in _stages(view, history):
        # Most events leave the sheet itself alone, and then only experience, counters or items need measuring.
        may_have_moved = paths
        if last and rules is last_rules and character.sheet is last.sheet:
            may_have_moved = [] if character.earned is last.earned else others
            if _holdings_of(character) != _holdings_of(last):
                may_have_moved = may_have_moved + held
        for path in may_have_moved:
            value = measure(rules, character, path)
            change = value - (steps[path][-1].value if steps[path] else 0)
            if change or (not is_held(path) and (last is None or _sets(record, path))):
                steps[path].append(Step(record, change, value))
        last_rules, last = rules, character
    return steps


def _sets(record: Record, path: FigurePath) -> bool:
    """Whether a GM set the number. That is a reason even if it moved nothing, as when the value is dice."""
    facts = record.facts
    return isinstance(facts, Adjust) and facts.to is not None and facts.target in path[1:2]


def _stages(view: View, history: History) -> Iterator[tuple[Record, Pack, AnyCharacter]]:
    """The rules in force and the character, after each event that changed either."""
    rules, character = view.graph.packs[cache_of(view).head.root], None
    place_of = view.timeline.place_of
    adoptions = ((place_of(record), record, None) for record in sorted(queries.in_effect(view, "rules"), key=place_of))
    changes = ((place_of(record), record, value) for record, value in history)
    for _, record, value in merge(adoptions, changes, key=itemgetter(0)):
        if record.metadata.type == "rules":
            rules = view.graph.packs[record.id]
        else:
            character = value
        if character:
            yield record, rules, character
