"""Replaying a whole log from its bytes."""

from collections.abc import Callable, Mapping
from contextlib import closing, nullcontext
from pathlib import Path

from ledger.events.judgement import UNSOUND
from ledger.log import Stamp
from projections.reading import Reading
from projections.records import Progress
from projections.second_core import accept, sharing

# Given the first events in a log, and which of their campaigns have a repair, says which is ours.
Chooser = Callable[[dict[str, bool]], str]


def read_whole(folder: Path, stamps: Mapping[str, Stamp], choose: Chooser, progress: Progress) -> Reading:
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
        if root or not reading.rivals:
            return reading
        root = choose({reading.root: bool(reading.replay.repairs)} | reading.rivals)
        if root == reading.root:
            return reading
