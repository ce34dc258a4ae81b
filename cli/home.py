"""What is private to one person: their key, and each campaign's cache, lock and write position."""

import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path

from ledger.log import files as log
from ledger.log.keys import SEED_BYTES, Key
from ledger.refusal import Refusal

PATIENCE = 120
# Names the lock that the process above holds, so that a git hook of its sync can run Rollbook.
HELD = "ROLLBOOK_HELD"
KEY_PREFIX = "rollbook-key-"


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
    if not path.is_dir():
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Some people keep their whole home folder in git.
        (path / ".gitignore").write_text("*\n")
    return path


def folder_name(campaign: Path) -> str:
    """Windows and macOS take a path in any letter case, and one folder must have one lock."""
    path = str(campaign).casefold() if sys.platform in ("win32", "darwin") else campaign
    return sha256(os.fsencode(path)).hexdigest()[:20]


def campaign_folder(home: Path, campaign: Path) -> Path:
    return private_folder(home / "campaigns" / folder_name(campaign))


@contextmanager
def lock(home: Path, name: str) -> Iterator[None]:
    """SQLite's write lock on an empty file: portable, and released when its process dies."""
    if os.environ.get(HELD) == name:
        yield
        return
    path = private_folder(home / "locks") / name
    db = sqlite3.connect(path, timeout=PATIENCE, isolation_level=None)
    try:
        try:
            db.execute("pragma journal_mode = off")
            db.execute("begin exclusive")
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                cause = f"Another Rollbook has held this campaign for {PATIENCE} seconds."
                raise Refusal(cause, "Let it finish, or stop it, and try again.") from None
            raise Refusal(f"The lock {path} cannot be used: {error}.", "Delete that file, and try again.") from None
        yield
    finally:
        db.close()


def key_text(key: Key) -> str:
    """The seed, with a check that catches a slip in copying it."""
    return f"{KEY_PREFIX}{key.seed.hex()}{sha256(key.seed).hexdigest()[:8]}"


def parse_key(text: str, source: str) -> Key:
    text = "".join(text.lower().split())
    try:
        key = Key(bytes.fromhex(text.removeprefix(KEY_PREFIX))[:SEED_BYTES])
    except ValueError:
        key = None
    if key is None or key_text(key) != text:
        raise Refusal(f"{source} is not a whole Rollbook key.", "Copy all of what `rollbook key export` gave.")
    return key


def key_path(home: Path) -> Path:
    return home / "identity" / "key"


def stored_key(home: Path) -> Key | None:
    path = key_path(home)
    return parse_key(path.read_text("ascii", "replace"), str(path)) if path.exists() else None


def store_key(path: Path, key: Key) -> None:
    log.create(path, f"{key_text(key)}\n".encode(), 0o600)


def own_key(home: Path) -> Key:
    """This person's key, which is made on first use."""
    if key := stored_key(home):
        return key
    with lock(home, "identity"):
        if not (key := stored_key(home)):
            private_folder(key_path(home).parent)
            store_key(key_path(home), key := Key(os.urandom(SEED_BYTES)))
    return key
