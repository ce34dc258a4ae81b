"""Feeding lines to a replay, parents first, and finding what is damaged."""

import re
from collections import deque
from collections.abc import Iterable, Mapping
from operator import attrgetter

from ledger.events.campaign import Repair
from ledger.facts import short_id
from ledger.log import files as log_files
from ledger.log.envelope import ID_LENGTH, digest, read, signature_holds
from ledger.refusal import Message, NeedsUpgrade
from projections.replay.engine import InvalidLine, MissingEvent, Replay
from projections.replay.lines import Batch, FileRange, Flaw, LogLine, Run
from projections.replay.records import STANDS, Progress, Record

_id_of = attrgetter("id")


class LogReader:
    """One pass over some of the log. A batch is read in order, and waits at a line that needs a later event."""

    def __init__(self, replay: Replay, root: str = "", forged: frozenset[str] = frozenset()) -> None:
        """`root` is the id of the campaign's first event, if known. `forged` are ids whose signatures have failed."""
        self.replay = replay
        self.graph = replay.graph
        self.root = root
        self.forged = forged
        self.flaws: list[Flaw] = []
        # The first events of any other campaigns in the log, and whether a repair descends from each.
        self.other_roots: dict[str, bool] = {}
        # The highest clock of an event whose parent is lost.
        self.orphan_clock = 0
        # Whether any line was met twice.
        self.has_copies = False
        self._root_too_new: Message = ()
        # The events of those other campaigns, each with its first event.
        self._foreign: dict[str, str] = {}
        # For each event that has not come, what is left of each batch that needs it.
        self._waiting: dict[str, list[deque[Run]]] = {}

    def in_order(self, offsets: Mapping[str, tuple[int, int]]) -> list[FileRange]:
        """Parts of files, given by their offsets, in the order of their first clocks. That keeps few lines waiting."""
        ranges = [FileRange(name, self.graph.index.place(name), start, end) for name, (start, end) in offsets.items()]
        return sorted(ranges, key=self._first_clock)

    def read(self, ranges: list[FileRange], batches: Iterable[Batch], progress: Progress) -> None:
        """Add the batches that were read from these ranges. The replay still has to be settled."""
        done, total = 0, sum(part.end - part.start for part in ranges)
        for batch in batches:
            self.flaws += batch.flaws
            self._take_batch(batch.runs)
            done += batch.size
            progress(done, total)
        left = _singly(run for queues in self._waiting.values() for queue in queues for run in queue)
        for run in sorted(left, key=lambda run: (run.clock, run.lines[0].id)):
            self._take_orphan(run)

    def forgeries(self) -> set[str]:
        """The new events whose signatures fail, of those that no later event of their author's vouches for."""
        forged: set[str] = set()
        for last in self.replay.unvouched:
            record: Record | None = last
            while record and not record.row and record.id not in forged:
                if signature_holds(self.graph.index.text(record.place), record.by):
                    break
                forged.add(record.id)
                record = self.graph.ancestry.find(self.graph.envelope(record).prev)
        return forged

    def damage(self) -> list[Flaw]:
        """The flaws that no repair has dealt with, in the order of the files."""
        set_aside, lost = set[str](), set[str]()
        for record in self.replay.repairs:
            if record.status is STANDS and isinstance(record.facts, Repair):
                set_aside.update(record.facts.aside)
                lost.update(record.facts.lost)
        unrepaired = [flaw for flaw in self.flaws if flaw.hash not in (lost if flaw.is_missing else set_aside)]
        return sorted(unrepaired, key=lambda flaw: (flaw.is_missing, self.graph.index.locate(flaw.place)))

    def require_readable(self) -> None:
        """Refuse a campaign that a later Rollbook began, or has taken over."""
        if too_new := self.replay.present.table.too_new if self.graph.system else self._root_too_new:
            raise NeedsUpgrade(too_new)

    def _first_clock(self, part: FileRange) -> int:
        if not log_files.stamp(self.graph.index.folder / part.name).regular:
            return 0
        envelope = read(self.graph.index.text(part.base + part.start))
        return 0 if isinstance(envelope, str) else envelope.clock

    def _take_batch(self, runs: list[Run]) -> None:
        """Take a batch's runs as far as they go, and then any others that were waiting for those."""
        ready = [deque(_singly(runs) if self.forged else runs)]
        while ready:
            queue = ready.pop()
            while queue:
                try:
                    is_new = self._take(queue[0])
                except MissingEvent as missing:
                    self._waiting.setdefault(missing.id, []).append(queue)
                    break
                run = queue.popleft()
                if not is_new:
                    # Only the first line is known to be bad, or a copy of one that was read before.
                    queue.extendleft(reversed(run.singly()[1:]))
                for id in filter(self._waiting.__contains__, map(_id_of, run.lines)):
                    ready += self._waiting.pop(id)

    def _take(self, run: Run, is_orphan: bool = False) -> bool:
        """Add a run, or note the flaw of its first line. Returns whether that is a new event of this campaign."""
        line = run.lines[0]
        if self.graph.ancestry.find(line.id):
            self.has_copies = True
            return False
        try:
            if line.id in self.forged:
                raise InvalidLine("its signature is not its author's")
            if self._foreign:
                self._require_ours(line, run.parents)
            if not run.parents:
                self._take_root(run)
            elif self.graph.system:
                self.replay.add(run, is_orphan)
            elif not is_orphan:
                raise MissingEvent(run.parents[0])
        except InvalidLine as invalid:
            self._note_flaw(line, invalid.problem)
            return False
        return True

    def _take_root(self, run: Run) -> None:
        id = run.lines[0].id
        if self.graph.system or self.root not in ("", id):
            self._foreign[id], self.other_roots[id] = id, False
            raise InvalidLine("it is a second first event, which belongs to another campaign")
        try:
            self.replay.begin(run)
        except NeedsUpgrade as too_new:
            self._root_too_new = too_new.cause
        self.root = id

    def _require_ours(self, line: LogLine, parents: tuple[str, ...]) -> None:
        for parent in parents:
            if root := self._foreign.get(parent):
                self._foreign[line.id] = root
                self.other_roots[root] |= line.type == "repair"
                raise InvalidLine("it belongs to another campaign")

    def _take_orphan(self, run: Run) -> None:
        """Take one line that still waits when all has been read, and note the events that it lacks."""
        (line,) = run.lines
        named = dict.fromkeys((*run.parents, run.prev) if run.prev else run.parents)
        lost = [id for id in named if not self.graph.ancestry.find(id)]
        if not all(re.fullmatch(f"[0-9a-f]{{{ID_LENGTH}}}", id) for id in lost):
            self._note_flaw(line, ("it follows something that is not an id",))
            return
        is_new = self._take(run, is_orphan=True)
        # With no first event, every line is an orphan, and naming the earliest is enough.
        if is_new and lost and (self.graph.system or not self.orphan_clock):
            self.orphan_clock = run.clock
            for id in lost:
                problem = (f"it follows the event {short_id(id)}, which is missing",)
                self.flaws.append(Flaw(line.place, id, problem, is_missing=True))

    def _note_flaw(self, line: LogLine, problem: Message) -> None:
        self.flaws.append(Flaw(line.place, digest(self.graph.index.text(line.place)), problem))


def _singly(runs: Iterable[Run]) -> list[Run]:
    return [single for run in runs for single in run.singly()]
