"""All that can be checked of a line without the state: its form, its id and a plain roll's dice.

That is about half of a replay's work, so a long log is screened by a second process.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import TypeAlias

import msgspec
from msgspec import MsgspecError, Struct

from ledger import limits
from ledger.events import registry
from ledger.events.validation import INVALID_EVENT_ERRORS
from ledger.log import files as log
from ledger.log.envelope import AFTER_ID, ID_LENGTH, Envelope, decode, digest, is_excessive, read
from projections.throws import PACKS, PLAIN_ROLLS, Proof, Throws, remember

# A sound line's id, place and day; whether it is its author's next event after the entry before it; the proof
# of a plain roll whose dice hold; and its text, unless those two make that needless.
Entry: TypeAlias = tuple[str, int, int, bool, Proof | None, bytes]

SWITCHES = frozenset(("init", "rules", "undo", "redo"))


class Span(Struct, frozen=True, array_like=True):
    """Some bytes of a file. `base` is the place of the file's first byte."""

    name: str
    base: int
    start: int
    end: int


class Flaw(Struct, frozen=True):
    """A bad line, known by its hash, or the id of an event that the line needs and the log lacks."""

    place: int
    hash: str
    problem: str
    missing: bool = False


class Block(Struct, array_like=True):
    size: int
    entries: list[Entry]
    flaws: list[Flaw]


class Guess(Struct):
    """Which pack is in force, going only by the order of the lines. Replay proves a roll again if it is wrong.

    It knows the last few packs. `switches` has those that each adoption, undo and redo turns on or off.
    """

    packs: dict[str, bytes] = {}
    switches: dict[str, set[str]] = {}
    on: set[str] = set()

    def note(self, line: Envelope) -> None:
        from ledger.events.campaign import Adoption

        if line.type in ("init", "rules"):
            self.packs[line.id], switched = bytes(msgspec.json.decode(line.facts, type=Adoption).pack), {line.id}
        else:
            links = registry.decoder("plain", line.type)(line.facts).links()
            switched = {pack for _, id in links for pack in self.switches.get(id, ())}
        if len(self.packs) > PACKS:
            del self.packs[next(iter(self.packs))]
        if (switched := switched & self.packs.keys()) and line.id not in self.switches:
            self.switches[line.id] = switched
            self.on = (self.on ^ switched) & self.packs.keys()

    def in_force(self) -> str:
        return next((id for id in reversed(self.packs) if id in self.on), "")


class Screen:
    """With no guess at the pack it proves no dice."""

    def __init__(self, folder: Path, guess: Guess | None) -> None:
        self.folder = folder
        self.guess = guess
        self.throws: Throws | None = None
        self.opened: dict[str, Throws | None] = {}
        self._take_up_pack()

    def blocks(self, spans: Iterable[Span]) -> Iterator[Block]:
        for span in spans:
            path = self.folder / span.name
            if not log.stamp(path).regular:
                hash = digest(b"link " + span.name.encode())
                yield Block(0, [], [Flaw(span.base, hash, "it is a link or a folder, which Rollbook does not follow")])
                continue
            for texts, places in log.batches(path, span.start, span.end, span.base):
                block = Block(places[-1] - places[0], [], [])
                lines = _decoded(texts)
                found = zip(lines, texts, places, strict=False) if lines else _sifted(block, texts, places)
                self._enter(block.entries, found)
                yield block

    def _enter(self, entries: list[Entry], found: Iterable[tuple[Envelope, bytes, int]]) -> None:
        last, by, clock = "", "", -1
        for line, text, place in found:
            follows = line.prev == last and line.parents == (last,) and line.clock == clock + 1 and line.by == by
            proof = None
            try:
                if line.type in PLAIN_ROLLS and self.throws:
                    proof, text = self.throws.prove(line), b"" if follows else text
                elif line.type in SWITCHES and self.guess:
                    self.guess.note(line)
                    self._take_up_pack()
            except INVALID_EVENT_ERRORS:
                pass  # Replay meets the same error, and records the fault.
            last, by, clock = line.id, line.by, line.clock
            entries.append((last, place, line.at.toordinal(), follows, proof, text))

    def _take_up_pack(self) -> None:
        if self.guess and (id := self.guess.in_force()):
            from ledger.events.campaign import unpack

            if id not in self.opened:
                remember(self.opened, id, None, PACKS)
                with suppress(*INVALID_EVENT_ERRORS):
                    self.opened[id] = Throws(id, unpack(self.guess.packs[id]))
            self.throws = self.opened[id] or self.throws


def _decoded(texts: list[bytes]) -> list[Envelope]:
    """A whole block at once, or nothing unless every line of it is clean."""
    if any(map(is_excessive, texts)) or list(map(bytes.strip, texts)) != texts:
        return []
    try:
        lines = list(map(decode, texts))
    except (MsgspecError, UnicodeError, RecursionError):
        return []
    ids = [sha256(text[AFTER_ID]).hexdigest()[:ID_LENGTH] for text in texts]
    return lines if ids == [line.id for line in lines] else []


def _sifted(block: Block, texts: list[bytes], places: list[int]) -> Iterator[tuple[Envelope, bytes, int]]:
    """The good lines of a block that has some others, or that an editor has touched."""
    for text, place in zip(map(log.clean, texts), places, strict=False):
        if text:
            if isinstance(line := read(text), str):
                block.flaws.append(Flaw(place, digest(text[: limits.LINE]), line))
            else:
                yield line, text, place
