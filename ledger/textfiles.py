"""Reading the text files that people give to Rollbook."""

from pathlib import Path

from ledger.refusal import Refusal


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
