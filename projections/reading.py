"""Reading the log's files into a replay, parents first, and finding what is damaged."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ledger.log import files as log
from ledger.log.envelope import ID_LENGTH, Envelope, digest, read, signature_holds
from projections.records import STANDS, Progress
from projections.replay import Invalid, Missing, Replay
from projections.screening import Block, Entry, Flaw, Span
from projections.throws import Proof


class Reading:
    """One pass over some spans of the log's files.

    Each block is taken in its own order until a line needs an event that has not come, and then waits for it.
    """

    def __init__(
        self, replay: Replay, progress: Progress, root: str = "", forged: frozenset[str] = frozenset()
    ) -> None:
        self.replay = replay
        self.sources = replay.sources
        self.progress = progress
        self.root = root
        self.forged = forged
        self.flaws: list[Flaw] = []
        # Events of another campaign, each with the first event that it comes from.
        self.foreign: dict[str, str] = {}
        # Those first events, and whether a repair descends from each.
        self.rivals: dict[str, bool] = {}
        self.orphan_clock = 0
        # For each event that has not come, the blocks that wait for it and where they stopped.
        self.waiting: dict[str, list[tuple[list[Entry], int]]] = {}

    def in_order(self, ranges: Mapping[str, tuple[int, int]]) -> list[Span]:
        """Ranges of the files, by their first clocks. A wrong order would cost only memory."""
        spans = [Span(name, self.sources.place(name), start, end) for name, (start, end) in ranges.items()]
        return sorted(spans, key=self.first_clock)

    def first_clock(self, span: Span) -> int:
        if not log.stamp(self.sources.folder / span.name).regular:
            return 0
        line = read(self.sources.text(span.base + span.start))
        return 0 if isinstance(line, str) else line.clock

    def read(self, spans: list[Span], blocks: Iterable[Block]) -> None:
        done, total, waiting = 0, sum(span.end - span.start for span in spans), self.waiting
        for block in blocks:
            self.flaws += block.flaws
            ready = [(block.entries, 0)]
            while ready:
                entries, start = ready.pop()
                stop = self.advance(entries, start)
                for entry in entries[start:stop] if waiting else ():
                    if entry[0] in waiting:
                        ready += waiting.pop(entry[0])
            self.progress(done := done + block.size, total)
        self.replay.judge.forget()
        left = [entry for blocks in waiting.values() for entries, start in blocks for entry in entries[start:]]
        rest = [(self.line(entry), entry[1]) for entry in left]
        for line, place in sorted(rest, key=lambda pair: (pair[0].clock, pair[0].id)):
            self.take_orphan(line, place)

    def line(self, entry: Entry) -> Envelope:
        id, place, _, _, _, text = entry
        return self.sources.line(place, id, text)

    def advance(self, entries: list[Entry], index: int) -> int:
        """Take a block's lines until it ends or one has to wait. Returns where that is."""
        quick = not (self.forged or self.replay.ancestry.shelf.holds_events)
        while (index := self.replay.follow(entries, index) if quick else index) < len(entries):
            entry = entries[index]
            try:
                self.take(self.line(entry), entry[1], False, entry[4])
            except Missing as missing:
                self.waiting.setdefault(missing.args[0], []).append((entries, index))
                break
            index += 1
        return index

    def take(self, line: Envelope, place: int, orphan: bool, proof: Proof | None = None) -> bool:
        replay = self.replay
        if replay.ancestry.find(line.id):
            return False
        try:
            if line.id in self.forged:
                raise Invalid("its signature is not its author's")
            if not line.parents:
                self.take_root(line, place)
            elif self.foreign and (root := next(filter(None, map(self.foreign.get, line.parents)), None)):
                self.foreign[line.id] = root
                self.rivals[root] |= line.type == "repair"
                raise Invalid("it belongs to another campaign")
            elif replay.system:
                replay.add(line, place, orphan, proof)
            elif not orphan:
                raise Missing(line.parents[0])
        except Invalid as invalid:
            self.flaws.append(Flaw(place, digest(self.sources.text(place)), str(invalid)))
            return False
        return True

    def take_root(self, line: Envelope, place: int) -> None:
        if self.replay.system or self.root not in ("", line.id):
            self.foreign[line.id], self.rivals[line.id] = line.id, False
            raise Invalid("it is a second first event, which belongs to another campaign")
        self.replay.begin(line, place)
        self.root = line.id

    def take_orphan(self, line: Envelope, place: int) -> None:
        named = dict.fromkeys((*line.parents, *filter(None, [line.prev])))
        lost = [id for id in named if not self.replay.ancestry.find(id)]
        if not all(re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", id) for id in lost):
            self.flaws.append(Flaw(place, digest(self.sources.text(place)), "it follows something that is not an id"))
        elif self.take(line, place, orphan=True) and lost and (self.replay.system or not self.orphan_clock):
            self.orphan_clock = line.clock
            self.flaws += (Flaw(place, id, f"it follows the event {id[:7]}, which is missing", True) for id in lost)

    def forgeries(self) -> set[str]:
        """The new events whose signatures fail, of those that no later event of their author's vouches for."""
        forged: set[str] = set()
        for tip in [record for record in self.replay.ancestry.unsaved() if not record.vouched]:
            record = self.replay.ancestry.find(tip.id)
            while record and not record.seq and record.id not in forged:
                if signature_holds(self.sources.text(record.place), record.by):
                    break
                forged.add(record.id)
                record = self.replay.ancestry.find(self.replay.line(record).prev)
        return forged

    def damage(self) -> list[Flaw]:
        """The flaws that no repair has dealt with, in the order of the files."""
        repairs: list[Any] = [record.facts for record in self.replay.repairs if record.status is STANDS]
        aside = {hash for repair in repairs for hash in repair.aside}
        lost = {id for repair in repairs for id in repair.lost}
        found = [flaw for flaw in self.flaws if flaw.hash not in (lost if flaw.missing else aside)]
        return sorted(found, key=lambda flaw: (flaw.missing, self.sources.locate(flaw.place)))
