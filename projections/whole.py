"""Replaying a whole log from its bytes."""

from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from ledger.log.files import Stamp
from projections.reading import Reading
from projections.records import Progress, Shelf
from projections.replay import Replay
from projections.screening import Guess, Screen
from projections.second_core import screened
from projections.sources import Sources

# Given the first events in a log, and which of their campaigns have a repair, says which is ours.
Chooser = Callable[[dict[str, bool]], str]


def read_whole(folder: Path, stamps: Mapping[str, Stamp], choose: Chooser, progress: Progress) -> Reading:
    root, forged = "", frozenset[str]()
    while True:
        reading = Reading(Replay(Sources(folder, []), Shelf()), progress, root, forged)
        with closing(reading.sources):
            spans = reading.in_order({name: (0, stamp.size) for name, stamp in stamps.items()})
            with closing(screened(Screen(folder, Guess()), spans)) as blocks:
                reading.read(spans, blocks)
            if found := reading.forgeries():
                forged |= found
                continue
        if root or not reading.rivals:
            return reading
        root = choose({reading.root: bool(reading.replay.repairs)} | reading.rivals)
        if root == reading.root:
            return reading
