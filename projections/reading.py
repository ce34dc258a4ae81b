"""Reading the log's files into a replay, parents first, and finding what is damaged."""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, Self

from msgspec import MsgspecError, Struct

from ledger import limits, log
from ledger.line import AFTER_ID, ID_LENGTH, Line, decode, digest, is_excessive, read, signature_holds
from projections.records import STANDS, Progress, Shelf
from projections.replay import Care, Invalid, Missing, Replay
from projections.sources import Sources

Spans = Mapping[str, tuple[int, int]]
Batch = tuple[list[Line], list[int]]


class Flaw(Struct, frozen=True):
    """A bad line, known by its hash, or the id of an event that the line needs and the log lacks."""

    place: int
    hash: str
    problem: str
    missing: bool = False


class Reading:
    """One pass over some spans of the log's files.

    Each file is read in its own order until a line needs an event from another,
    so only a block of each open file is in memory.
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
        self.done = self.total = 0
        # Up to the boundary, in bytes read, the work is shared with a second process. See second_core.
        self.boundary = 0
        self.helping = False
        self.irregular: list[int] = []

    @classmethod
    def afresh(cls, folder: Path, progress: Progress, root: str = "", forged: frozenset[str] = frozenset()) -> Self:
        return cls(Replay(Sources(folder, []), Shelf()), progress, root, forged)

    def in_order(self, spans: Spans) -> Spans:
        return {name: spans[name] for name in sorted(spans, key=lambda name: self.first_clock(name, spans[name][0]))}

    def read(self, spans: Spans) -> None:
        """Read the spans, opening them in the order given."""
        self.total = sum(end - start for start, end in spans.values())
        parked: list[tuple[str, _Cursor]] = []
        for name, span in spans.items():
            ready = [_Cursor(self.batches(name, *span))]
            while ready:
                cursor = ready.pop()
                if (wanted := self.advance(cursor)) is not None:
                    parked.append((wanted, cursor))
                if self.helping and not self.boundary:
                    return
                if not ready:
                    ready = [cursor for wanted, cursor in parked if self.has(wanted)]
                    parked = [entry for entry in parked if entry[1] not in ready]
        self.end_sharing()
        self.replay.judge.forget()
        if not self.helping:
            rest = [entry for _, cursor in parked for entry in cursor.rest()]
            for line, place in sorted(rest, key=lambda entry: (entry[0].clock, entry[0].id)):
                self.take_orphan(line, place)

    def end_sharing(self) -> None:
        if self.boundary:
            self.boundary = 0
            self.irregular = [flaw.place for flaw in self.flaws] + [record.place for record in self.replay.faults]

    def has(self, id: str) -> bool:
        return id in self.replay.ancestry.records or id in self.foreign

    def first_clock(self, name: str, start: int) -> int:
        """A hint at which file to open next. A wrong one costs only memory."""
        path = self.sources.folder / name
        if not log.stamp(path).regular:
            return 0
        line = read(self.sources.text(self.sources.place(name, start)))
        return 0 if isinstance(line, str) else line.clock

    def batches(self, name: str, start: int, end: int) -> Iterator[Batch]:
        path, base = self.sources.folder / name, self.sources.place(name)
        if not log.stamp(path).regular:
            hash = digest(b"link " + name.encode(errors="replace"))
            self.flaws.append(Flaw(base, hash, "it is a link or a folder, which Rollbook does not follow"))
            return
        for texts, offsets in log.batches(path, start, end):
            places = [base + offset for offset in offsets]
            batch = _decoded(texts, places, bool(self.boundary) and not self.helping) or self.sift(texts, places)
            self.done += offsets[-1] - offsets[0] if offsets else 0
            if self.done >= self.boundary:
                self.end_sharing()
            self.progress(self.done, self.total)
            yield batch

    def sift(self, texts: list[bytes], places: list[int]) -> Batch:
        """The good lines of a block that has some others, or that an editor has touched."""
        batch: Batch = [], []
        for text, place in zip(texts, places, strict=True):
            if text := log.clean(text):
                if isinstance(line := read(text), str):
                    self.flaws.append(Flaw(place, digest(text[: limits.LINE]), line))
                else:
                    batch[0].append(line)
                    batch[1].append(place)
        return batch

    def advance(self, cursor: "_Cursor") -> str | None:
        """Take a file's lines until it ends, or until one waits for the event whose id is returned."""
        quick = not (self.forged or self.replay.ancestry.shelf.holds_events)
        while cursor.index < len(cursor.lines) or cursor.refill():
            if self.helping and not self.boundary:
                break
            if quick:
                care = Care.ALONE if not self.boundary else Care.HELPING if self.helping else Care.HELPED
                cursor.index = self.replay.follow(cursor.lines, cursor.places, cursor.index, care)
            if cursor.index < len(cursor.lines):
                try:
                    self.take(cursor.lines[cursor.index], cursor.places[cursor.index])
                except Missing as missing:
                    return str(missing.args[0])
                cursor.index += 1
        return None

    def take(self, line: Line, place: int, orphan: bool = False) -> bool:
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
                replay.add(line, place, orphan)
            elif not orphan:
                raise Missing(line.parents[0])
        except Invalid as invalid:
            self.flaws.append(Flaw(place, digest(self.sources.text(place)), str(invalid)))
            return False
        return True

    def take_root(self, line: Line, place: int) -> None:
        if self.replay.system or self.root not in ("", line.id):
            self.foreign[line.id], self.rivals[line.id] = line.id, False
            raise Invalid("it is a second first event, which belongs to another campaign")
        self.replay.begin(line, place)
        self.root = line.id

    def take_orphan(self, line: Line, place: int) -> None:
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


class _Cursor:
    def __init__(self, batches: Iterator[Batch]) -> None:
        self.batches = batches
        self.lines: list[Line] = []
        self.places: list[int] = []
        self.index = 0

    def refill(self) -> bool:
        batch = next(self.batches, None)
        self.lines, self.places = batch or ([], [])
        self.index = 0
        return batch is not None

    def rest(self) -> Iterator[tuple[Line, int]]:
        for lines, places in ((self.lines[self.index :], self.places[self.index :]), *self.batches):
            yield from zip(lines, places, strict=True)


def _decoded(texts: list[bytes], places: list[int], trusting: bool) -> Batch | None:
    """A whole block at once, if every line of it is clean."""
    try:
        lines = list(map(decode, texts))
    except (MsgspecError, UnicodeError, RecursionError):
        return None
    if not texts or any(is_excessive(text) for text in texts if len(text) > 2 * limits.DEPTH):
        return None
    if trusting or [sha256(text[AFTER_ID]).hexdigest()[:ID_LENGTH] for text in texts] == [line.id for line in lines]:
        return lines, places
    return None
