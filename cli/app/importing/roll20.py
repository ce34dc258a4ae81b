"""A saved Roll20 archive. Its `msgdata` has every message, so the page itself is read only where that is missing."""

import re
from binascii import a2b_base64
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO

from cli.app.importing import roll20_data
from cli.app.importing.found import SHAPE_ERRORS, Found, Unreadable
from cli.app.importing.roll20_page import PageReader
from ledger.refusal import Refusal
from projections.replay.records import Progress

SOURCE = "Roll20"
# An archive can be hundreds of megabytes on one line, so it is read this many bytes at a time.
BLOCK = 1024 * 1024
# A search also reads this many bytes of the next block, to find a match that spans the two.
OVERLAP = 256
# Only a message has an id, which starts with a dash. The page's templates for messages have a placeholder there.
_MESSAGE_ID = re.compile(rb"""data-messageid=["']-""")
_MESSAGE_START = re.compile(rb"""<div\s[^<>]*?class=["']message\b""")
_DATA_START = re.compile(rb"""var msgdata\s*=\s*["'](?=[\w+/]{4})""")
_NOT_BASE64 = re.compile(rb"[^\w+/=]")


def read(path: Path, progress: Progress) -> list[Found | Unreadable]:
    try:
        if data := _message_data(path):
            return list(roll20_data.read(data, progress))
    except SHAPE_ERRORS:
        cause = f"The messages in {path.name} are cut short or damaged."
        raise Refusal(cause, "Save the archive again, once the page has finished loading.") from None
    page = PageReader()
    found = [roll for html in _messages(path, progress) for roll in page.rolls_in(html)]
    if not page.messages:
        cure = 'In Roll20, open the chat archive, choose "Show on One Page", and save that page.'
        raise Refusal(f"{path.name} is a web page with no Roll20 messages in it.", cure)
    return found


def _message_data(path: Path) -> bytearray:
    """The decoded value of `msgdata`, which is empty if the page has none."""
    data, text = bytearray(), b""
    with path.open("rb") as file:
        offset = _data_offset(file, path.stat().st_size)
        if offset is None:
            return data
        file.seek(offset)
        while block := file.read(BLOCK):
            if end := _NOT_BASE64.search(block):
                text += block[: end.start()]
                break
            text += block
            # Base64 is decoded four characters at a time, so any beyond those wait for the next block.
            whole = len(text) - len(text) % 4
            data += a2b_base64(text[:whole])
            text = text[whole:]
    data += a2b_base64(text)
    return data


def _data_offset(file: BinaryIO, size: int) -> int | None:
    """Where the value of `msgdata` starts.

    Its script is before the first message or after the last, so the search goes inwards from each end of the page,
    and leaves the messages unread.
    """
    unread = deque(range(0, size, BLOCK))
    for take_next in (unread.popleft, unread.pop):
        while unread:
            offset = take_next()
            file.seek(offset)
            text = file.read(BLOCK + OVERLAP)
            if start := _DATA_START.search(text):
                return offset + start.end()
            if _MESSAGE_ID.search(text):
                break
    return None


def _messages(path: Path, progress: Progress) -> Iterator[bytes]:
    """The page, cut before each message."""
    rest, size = b"", path.stat().st_size
    with path.open("rb") as file:
        while block := file.read(max(BLOCK, len(rest))):
            text = rest + block
            starts = [0, *(found.start() for found in _MESSAGE_START.finditer(text, 1))]
            yield from (text[start:end] for start, end in pairwise(starts))
            rest = text[starts[-1] :]
            progress(file.tell(), size)
    yield rest
