"""ROLLBOOK_HOME, the folder of what is private to one person: their key, and each campaign's cache and lock."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from ledger.refusal import Refusal

# In seconds.
LOCK_TIMEOUT = 120
# An environment variable. It names the lock that a process above this one holds, so that the git hooks which a
# sync runs can use Rollbook.
LOCK_HELD = "ROLLBOOK_HELD"


def home_folder() -> Path:
    if chosen := os.environ.get("ROLLBOOK_HOME"):
        return Path(chosen).expanduser().resolve()
    from platformdirs import user_data_path

    return user_data_path("rollbook", appauthor=False)


def require_outside(home: Path, campaign: Path) -> None:
    if os.environ.get("ROLLBOOK_HOME") and home.is_relative_to(campaign):
        cause = f"ROLLBOOK_HOME is inside the campaign, at {home}, and it holds your private key."
        raise Refusal(cause, "Set it to a folder outside.")


def private_folder(path: Path) -> Path:
    """Make a folder that only its owner can read, unless it is there."""
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Some people keep their whole home folder in git.
        (path / ".gitignore").write_text("*\n")
    return path


def name_for(path: Path) -> str:
    """A file name that stands for a path. Windows and macOS take a path in any letter case, so there it is folded."""
    spelling = str(path).casefold() if sys.platform in ("win32", "darwin") else path
    return sha256(os.fsencode(spelling)).hexdigest()[:20]


def campaign_folder(home: Path, campaign: Path) -> Path:
    return private_folder(home / "campaigns" / name_for(campaign))


@contextmanager
def lock(home: Path, name: str) -> Iterator[None]:
    """SQLite's write lock on an empty file: portable, and released when its process dies."""
    if os.environ.get(LOCK_HELD) == name:
        yield
        return
    path = private_folder(home / "locks") / name
    db = sqlite3.connect(path, timeout=LOCK_TIMEOUT, isolation_level=None)
    try:
        try:
            db.execute("pragma journal_mode = off")
            db.execute("begin exclusive")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                cause = f"Another Rollbook has held this campaign for {LOCK_TIMEOUT} seconds."
                raise Refusal(cause, "Let it finish, or stop it, and try again.") from None
            raise Refusal(f"The lock {path} cannot be used: {error}.", "Delete that file, and try again.") from None
        yield
    finally:
        db.close()
