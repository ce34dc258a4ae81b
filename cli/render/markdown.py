"""Users' text in Markdown."""

from ledger.text import plain

_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]#|~!$@{}"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escaped(text: str) -> str:
    """Text that no Markdown reader takes for markup, HTML or a mention."""
    return plain(text).translate(_ESCAPES)
