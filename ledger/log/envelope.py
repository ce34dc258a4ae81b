"""One event as one line of the log. docs/log-format.md is the specification."""

import re
from binascii import a2b_base64, b2a_base64
from datetime import datetime
from hashlib import sha256
from itertools import accumulate
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct

from ledger import limits
from ledger.log.keys import Key, is_signed

FORMAT = 1
ID_LENGTH = 32
ID = slice(7, 7 + ID_LENGTH)
AFTER_ID = slice(ID.stop + 1, None)
SIGNATURE_MARK = b',"sig":"'
SIGNATURE_TAIL = len(SIGNATURE_MARK) + 88 + len(b'"}')
NOTHING = Raw(b"")


class Envelope(Struct, kw_only=True, forbid_unknown_fields=True, gc=False):
    """The envelope, which is the same in every format version. The facts are decoded on demand."""

    id: str
    type: limits.Name
    facts: Raw
    rolled: Raw = NOTHING
    note: limits.Text = ""
    by: limits.Name
    at: Annotated[datetime, Meta(tz=True)]
    clock: Annotated[int, Meta(ge=1, le=2**53)]
    parents: tuple[str, ...]
    prev: str = ""
    sig: Raw


decode = msgspec.json.Decoder(Envelope).decode


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:ID_LENGTH]


def id_of(text: bytes) -> str:
    return digest(text[AFTER_ID])


def seal(key: Key, fields: dict[str, object]) -> bytes:
    """Sign the fields, then put the hash of all that in front as the id."""
    body = b"," + msgspec.json.encode(fields)[1:-1]
    rest = body + SIGNATURE_MARK + b2a_base64(key.sign(body), newline=False) + b'"}'
    return b'{"id":"' + digest(rest).encode() + b'"' + rest


def signature_holds(text: bytes, author: str) -> bool:
    body, tail = text[AFTER_ID.start : -SIGNATURE_TAIL], text[-SIGNATURE_TAIL:]
    if not tail.startswith(SIGNATURE_MARK):
        return False
    try:
        signature = a2b_base64(tail[len(SIGNATURE_MARK) : -2], strict_mode=True)
    except ValueError:
        return False
    return is_signed(body, signature, author)


def is_unfinished(text: bytes) -> bool:
    """Whether a last line with no LF stops short of the end of a signature."""
    mark = text.find(SIGNATURE_MARK)
    return mark < 0 or len(text) - mark < SIGNATURE_TAIL


def is_excessive(text: bytes) -> bool:
    """Left to the decoder, how deep is too deep would depend on the stack that it was called from."""
    if len(text) > limits.LINE:
        return True
    if len(text) <= 2 * limits.DEPTH or text.count(b"[") + text.count(b"{") <= limits.DEPTH:
        return False
    marks = re.findall(rb'"(?:[^"\\]|\\.)*+"?|([][{}])', text)
    return max(accumulate(1 if mark in b"[{" else -1 for mark in marks if mark), default=0) > limits.DEPTH


def read(text: bytes) -> Envelope | str:
    """The line, or what is wrong with it. Signatures are checked apart, since most are vouched for."""
    if is_excessive(text):
        return f"it is longer than {limits.LINE:,} bytes, or nested over {limits.DEPTH} deep"
    try:
        line = decode(text)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        return f"it is not an event ({error})"
    return line if line.id == id_of(text) else "it does not match its id, so it was changed after it was written"
