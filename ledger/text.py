"""People's text: reading it from their files, and making it safe to show."""

from pathlib import Path

from ledger.refusal import Refusal

# Control characters, and the marks that reorder the text around them.
_UNSAFE = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_SHOWN_AS = {code: f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" for code in _UNSAFE}
_SHOWN_AS |= {ord("\t"): " ", ord("\n"): " "}


def plain(text: str) -> str:
    """Text with nothing in it that a terminal would act on."""
    return text if text.isprintable() else text.translate(_SHOWN_AS)


def read_text(path: Path, limit: int) -> str:
    """A file's text. No more is read than it takes to see that the file is over `limit` bytes."""
    with path.open("rb") as file:
        return as_text(file.read(limit + 1), str(path), limit)


def as_text(data: bytes, source: str, limit: int) -> str:
    """Decode UTF-8, with or without a byte-order mark. `source` names the data in a refusal."""
    if len(data) > limit:
        raise Refusal(f"{source} is over the limit of {limit:,} bytes.", "Make it smaller.")
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise Refusal(f"{source} is not UTF-8 text.", "Save it again, with UTF-8 as the encoding.") from None
