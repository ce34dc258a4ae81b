"""What a command makes for its user is built beside its place, and goes there only when the command has succeeded."""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct


class Draft(Struct, frozen=True):
    """A file or a folder at `path`, which is meant for `target`. It is always discarded last, placed or not."""

    path: Path
    target: Path
    put_in_place: Callable[[], None]
    discard: Callable[[], None]
