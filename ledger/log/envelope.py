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

# The latest version of the log's format. This code reads every version up to it.
FORMAT = 2
ID_LENGTH = 32
# A line starts with `{"id":"`, the id and a quote. The id is the hash of everything after that.
ID = slice(7, 7 + ID_LENGTH)
AFTER_ID = slice(ID.stop + 1, None)
SIGNATURE_MARK = b',"sig":"'
# The length of a line's end, from the mark on. A signature takes 88 characters of base64.
SIGNATURE_TAIL = len(SIGNATURE_MARK) + 88 + len(b'"}')
NOTHING = Raw(b"")


class Envelope(Struct, kw_only=True, forbid_unknown_fields=True, gc=False):
    """The fields of a line, which are the same in every format version. The facts are decoded on demand."""

    id: str
    type: limits.Name
    facts: Raw
    # A roll's outcomes.
    rolled: Raw = NOTHING
    note: limits.Text = ""
    # The author's public key.
    by: limits.Name
    at: Annotated[datetime, Meta(tz=True)]
    # One more than the greatest clock of the parents, which are the latest events that the author had seen.
    clock: Annotated[int, Meta(ge=1, le=2**53)]
    parents: tuple[str, ...]
    # An earlier event by the same key. This line's signature vouches for that one too.
    prev: str = ""
    sig: Raw


decode = msgspec.json.Decoder(Envelope).decode


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:ID_LENGTH]


def stated_id(text: bytes) -> str:
    """The id that a line starts with, whether or not it is right."""
    return text[ID].decode(errors="replace")


def id_of(text: bytes) -> str:
    """The id that a line should have."""
    return digest(text[AFTER_ID])


def seal(key: Key, fields: dict[str, object]) -> bytes:
    """The line for these fields, without its LF: their id, the fields, and their signature."""
    body = b"," + msgspec.json.encode(fields)[1:-1]
    rest = body + SIGNATURE_MARK + b2a_base64(key.sign(body), newline=False) + b'"}'
    return b'{"id":"' + digest(rest).encode() + b'"' + rest


def signature_holds(text: bytes, author: str) -> bool:
    """Whether the line was signed by the owner of the public key `author`."""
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
    """Whether a line is too long, or nested too deep.

    The decoder's own limit on depth varies with the stack that it is called from, and every reader must agree.
    """
    if len(text) > limits.LINE:
        return True
    if len(text) <= 2 * limits.DEPTH or text.count(b"[") + text.count(b"{") <= limits.DEPTH:
        return False
    # A string matches as a whole and captures nothing, so brackets inside it are passed over.
    brackets = re.findall(rb'"(?:[^"\\]|\\.)*+"?|([][{}])', text)
    depths = accumulate(1 if bracket in b"[{" else -1 for bracket in brackets if bracket)
    return max(depths, default=0) > limits.DEPTH


def read(text: bytes) -> Envelope | str:
    """A line's envelope, or what is wrong with the line. It does not check the signature, as few lines need that."""
    if is_excessive(text):
        return f"it is longer than {limits.LINE:,} bytes, or nested over {limits.DEPTH} deep"
    try:
        line = decode(text)
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as error:
        return f"it is not an event ({error})"
    return line if line.id == id_of(text) else "it does not match its id, so it was changed after it was written"
