"""Replaying a whole log from its bytes."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing, nullcontext
from pathlib import Path

from ledger.events.judgement import UNSOUND
from ledger.log import Stamp
from projections.reading import Progress, Reading
from projections.second_core import accept, sharing


def read_whole(
    folder: Path, stamps: Mapping[str, Stamp], first_committed: Callable[[], list[str]], progress: Progress
) -> Reading:
    """Where the log holds two campaigns, ours is the one whose first event git saw first, or else the larger."""
    spans = {name: (0, stamp.size) for name, stamp in stamps.items()}
    root, forged, alone = "", frozenset[str](), False
    while True:
        reading = Reading.afresh(folder, progress, root, forged)
        with closing(reading.sources), nullcontext() if alone else sharing(reading, spans) as helper:
            alone = True
            try:
                reading.read(reading.in_order(spans))
            except UNSOUND:
                # Something that was taken on trust was not what it seemed.
                if helper:
                    continue
                raise
            if helper and not accept(reading, helper):
                continue
            if found := reading.forgeries():
                forged |= found
                continue
        if root or not reading.foreign:
            return reading
        sizes = Counter(reading.foreign.values())
        sizes[reading.root] = len(reading.replay.ancestry.records)
        root = next(
            (id for id in first_committed() if id in sizes), max(sorted(sizes), key=sizes.__getitem__)
        )
        if root == reading.root:
            return reading
