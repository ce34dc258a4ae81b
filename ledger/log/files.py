"""The log folder: listing it, reading lines from it, and durable writes to it."""

import os
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from stat import S_ISREG

from msgspec import Struct

from ledger import limits
from ledger.log.envelope import is_unfinished
from ledger.refusal import Refusal

FOLDER = "log"
SUFFIX = ".jsonl"
ATTRIBUTES = f"{FOLDER}/*{SUFFIX} -text merge=union"
# Git stores, and `verify` hashes, a whole file for each commit that adds to it. Every command looks at every file.
FILE_SIZE = 256 * 1024
BLOCK = 256 * 1024
# The longest line, with a byte-order mark and a CR.
STORED = limits.LINE + 4


class Stamp(Struct, frozen=True, array_like=True, gc=False):
    """What git, too, compares to notice that a file has changed."""

    size: int
    modified: int
    changed: int
    inode: int
    regular: bool


def stamp(path: str | Path) -> Stamp:
    found = os.lstat(path)
    # Windows inode numbers can pass 64 bits.
    inode = found.st_ino % 2**63
    return Stamp(found.st_size, found.st_mtime_ns, found.st_ctime_ns, inode, S_ISREG(found.st_mode))


def listing(folder: Path) -> dict[str, Stamp]:
    if folder.is_symlink():
        raise Refusal(f"{folder} is a link, which Rollbook does not follow.", "Put the real folder there.")
    prefix = os.path.join(folder, "")
    # A name that is not text cannot be shown or stored, and some systems cannot hold it.
    names = (name for name in sorted(os.listdir(folder)) if name.endswith(SUFFIX) and name.isprintable())
    return {name: stamp(prefix + name) for name in names}


def declare_attributes(campaign: Path) -> None:
    """Tell git to keep the log's bytes as they are, and to merge its files line by line."""
    path = campaign / ".gitattributes"
    if path.is_symlink():
        raise Refusal(f"{path} is a link, which Rollbook does not follow.", "Put a real file there, or delete it.")
    ensure_line(path, ATTRIBUTES)


def ensure_line(path: Path, line: str) -> None:
    held = path.read_bytes() if path.exists() else b""
    if line.encode() not in held:
        path.parent.mkdir(exist_ok=True)
        create(path, held + b"\n" * bool(held.rpartition(b"\n")[2]) + f"{line}\n".encode())


def clean(text: bytes) -> bytes:
    """A line without what an editor adds. One that is too long is left so, since it may have been cut short."""
    return text if len(text) > STORED else text.removeprefix(BOM_UTF8).strip(b" \t\r\n")


def blocks(path: Path, start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """The bytes between two offsets, in blocks of whole lines, each with its own offset.

    A line past the limit is cut short, so that it cannot fill the memory.
    """
    while start < end:
        with path.open("rb") as file:
            file.seek(start)
            block = file.read(min(BLOCK, end - start))
            if not block:
                return
            if not block.endswith(b"\n"):
                block += file.readline(min(STORED + 1, end - file.tell()))
            skipped = block
            while skipped and not skipped.endswith(b"\n"):
                skipped = file.readline(min(BLOCK, end - file.tell()))
            following = file.tell()
        yield start, block
        start = following


def batches(path: Path, start: int, end: int, base: int = 0) -> Iterator[tuple[list[bytes], list[int]]]:
    """Each block's lines as they are stored, without the LF. An unfinished one is left out.

    With them come their offsets and that of their end, counted from `base`.
    """
    for offset, block in blocks(path, start, end):
        texts = block.split(b"\n")
        if len(texts[-1]) <= limits.LINE and is_unfinished(texts[-1]):
            texts.pop()
        yield texts, list(accumulate([len(text) + 1 for text in texts], initial=base + offset))


def line_ends(path: Path, start: int, end: int) -> int:
    with path.open("rb") as file:
        file.seek(start)
        return sum(file.read(min(BLOCK, end - at)).count(b"\n") for at in range(start, end, BLOCK))


def file_name(author: str) -> str:
    """Lower-case ASCII, so that every file system tells the names apart in the same way."""
    stem = "".join(mark for mark in author.lower() if mark.isascii() and mark.isalnum())[:20]
    return f"{stem or 'member'}-{os.urandom(6).hex()}{SUFFIX}"


def append(path: Path, data: bytes) -> None:
    with path.open("ab", buffering=0) as file:
        size = file.seek(0, os.SEEK_END)
        try:
            written = 0
            while written < len(data):
                written += file.write(data[written:])
            _flush(file.fileno())
        except OSError:
            # The caller reports a failure, so no later reader may find the event.
            file.truncate(size)
            raise


def draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.urandom(4).hex()}.draft")


def create(path: Path, data: bytes | Iterable[bytes], mode: int = 0o666) -> None:
    """Write a whole file, which appears complete or not at all."""
    draft = draft_of(path)
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.writelines([data] if isinstance(data, bytes) else data)
            file.flush()
            _flush(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    # Windows cannot open a folder, and NTFS journals the rename itself.
    if sys.platform != "win32":
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def _flush(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        # On macOS fsync stops at the drive's own cache. Network volumes refuse the stronger call.
        import contextlib
        import fcntl

        with contextlib.suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
