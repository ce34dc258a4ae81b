"""From the bytes of the log's files to well-formed lines. Nothing here needs the state of the campaign."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from ledger import limits
from ledger.log import files as log_files
from ledger.log.envelope import Envelope, digest, read
from ledger.refusal import Message


class FileRange(Struct, frozen=True):
    """Some bytes of a log file. `base` is the place of the file's first byte."""

    name: str
    base: int
    start: int
    end: int


class LogLine(Struct, array_like=True, tag_field="kind", tag=0, gc=False):
    """What replay needs of a line that matches its id. The fields are those of its `Envelope`, and its place."""

    id: str
    type: str
    by: str
    clock: int
    parents: tuple[str, ...]
    prev: str
    day: int
    place: int
    facts: bytes
    rolled: bytes


class Flaw(Struct, frozen=True):
    """A bad line, known by its hash. If it `is_missing`, the hash is the id of an event that a line needs."""

    place: int
    hash: str
    problem: Message
    is_missing: bool = False


class Batch(Struct, array_like=True):
    """The lines and flaws in `size` bytes of a file."""

    size: int
    lines: list[LogLine]
    flaws: list[Flaw]


def line_of(envelope: Envelope, place: int) -> LogLine:
    return LogLine(
        envelope.id,
        envelope.type,
        envelope.by,
        envelope.clock,
        envelope.parents,
        envelope.prev,
        envelope.at.toordinal(),
        place,
        # Adding to bytes is the quickest way to copy a `Raw`.
        b"" + envelope.facts,
        b"" + envelope.rolled,
    )


def read_batches(folder: Path, ranges: Iterable[FileRange]) -> Iterator[Batch]:
    for part in ranges:
        path = folder / part.name
        if log_files.stamp(path).regular:
            for texts, places in log_files.batches(path, part.start, part.end, part.base):
                yield _checked(texts, places)
        else:
            problem = ("it is a link or a folder, which Rollbook does not follow",)
            yield Batch(0, [], [Flaw(part.base, digest(b"link " + part.name.encode()), problem)])


def _checked(texts: list[bytes], places: list[int]) -> Batch:
    batch = Batch(places[-1] - places[0], [], [])
    for text, place in zip(map(log_files.clean, texts), places, strict=False):
        if not text:
            continue
        envelope = read(text)
        if isinstance(envelope, str):
            batch.flaws.append(Flaw(place, digest(text[: limits.LINE]), (envelope,)))
        else:
            batch.lines.append(line_of(envelope, place))
    return batch
