"""Why each number on a sheet is what it is.

A reason is the difference that one event made to the sheet's own `measure`, so
the reasons add up to the number by construction.
"""

from collections.abc import Iterator
from heapq import merge
from operator import attrgetter
from typing import Any

from msgspec import Struct

from ledger.packs.schema import Pack
from ledger.systems.protocol import FigurePath
from projections.cache import cache_of
from projections.cast import Anyone
from projections.records import Record
from projections.sheet import MAXIMA, TRACKS, measure
from projections.view import View

_COUNTED = attrgetter("tracks", "wear", "maxima")


class Step(Struct, frozen=True, gc=False):
    record: Record
    change: int
    value: int


def stages(view: View, who: str) -> Iterator[tuple[Record, Pack, Anyone]]:
    """The character and the rules in force after each event that changed either."""
    packs, character = view.replay.packs, None
    rules = packs[cache_of(view).head.root]
    adoptions = ((record.key, record, None) for record in cache_of(view).typed(view, "rules"))
    changes = ((view.replay.key_of(record), record, value) for record, value in view.history(who))
    for _, record, value in merge(adoptions, changes):
        if record.basis.type == "rules":
            rules = packs[record.id]
        else:
            character = value
        if character:
            yield record, rules, character


def why(view: View, who: str, paths: list[FigurePath]) -> dict[FigurePath, list[Step]]:
    """For each number, the event that began it and every one that has moved it."""
    steps: dict[FigurePath, list[Step]] = {path: [] for path in paths}
    own = [path for path in paths if path[0] not in (TRACKS, MAXIMA)]
    tracked = [path for path in paths if path[0] in (TRACKS, MAXIMA)]
    last: Any = None
    for record, rules, character in stages(view, who):
        moved = paths
        if last and last[0] is rules and last[1].sheet is character.sheet:
            moved = own * (last[1].earned is not character.earned)
            moved += tracked * (_COUNTED(last[1]) != _COUNTED(character))
        for path in moved:
            found, value = steps[path], measure(rules, character, path)
            change = value - (found[-1].value if found else 0)
            if change or (last is None and path in own):
                found.append(Step(record, change, value))
        last = rules, character
    return steps
