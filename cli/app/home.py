"""ROLLBOOK_HOME, the folder of what is private to one person: their key, their journals, and caches."""

import os
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

lazy from platformdirs import user_data_path

from ledger.refusal import Refusal

# In seconds, how long the lock is waited for in all, and at each try.
LOCK_TIMEOUT = 120
LOCK_TRY = 0.25
# After this many tries, the user is told that the command is waiting.
QUIET_TRIES = 3
# An environment variable. It names the lock that a process above this one holds, so that the git hooks which a
# sync runs can use Rollbook.
LOCK_HELD = "ROLLBOOK_HELD"
# The file in a campaign's private folder that has what was typed at its prompt.
PROMPT_HISTORY = "history"


def real_path(path: str | Path) -> Path:
    """The full path, with links followed. A loop of links is left for whatever opens the path to report."""
    return Path(os.path.realpath(path))


def home_folder() -> Path:
    if chosen := os.environ.get("ROLLBOOK_HOME"):
        path = os.path.expanduser(chosen)
        if path.startswith("~"):
            raise Refusal(f"ROLLBOOK_HOME is {chosen}, and there is no such user's home.", "Set it to a full path.")
        return real_path(path)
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
def lock(home: Path, name: str, on_wait: Callable[[], None] = lambda: None) -> Iterator[None]:
    """SQLite's write lock on an empty file: portable, and released when its process dies.

    `on_wait` is called once, if the lock takes a while to get.
    """
    if os.environ.get(LOCK_HELD) == name:
        yield
        return
    path = private_folder(home / "locks") / name
    # Ctrl-C is not heard while SQLite waits, so it waits only briefly each time.
    with closing(sqlite3.connect(path, timeout=LOCK_TRY, isolation_level=None)) as db:
        tries = 0
        while not _take_lock(db, path):
            tries += 1
            if tries * LOCK_TRY >= LOCK_TIMEOUT:
                cause = f"Another Rollbook has held this campaign for {LOCK_TIMEOUT} seconds."
                raise Refusal(cause, "Let it finish, or stop it, and try again.")
            if tries == QUIET_TRIES:
                on_wait()
        yield


def _take_lock(db: sqlite3.Connection, path: Path) -> bool:
    try:
        db.execute("pragma journal_mode = off")
        db.execute("begin exclusive")
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            return False
        raise Refusal(f"The lock {path} cannot be used: {error}.", "Delete that file, and try again.") from None
    return True
