"""A person's key: making it, keeping it, and moving it between machines. None of this needs a campaign."""

import os
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from cli.app import home
from cli.app.discovery import find_campaign
from ledger.log import files as log_files
from ledger.log.keys import SEED_BYTES, Key
from ledger.refusal import Input, Refusal, action

KEY_PREFIX = "rollbook-key-"


class ExportedKey(Struct, frozen=True):
    text: str
    public: str


class ImportedKey(Struct, frozen=True):
    public: str
    kept: Path | None  # where the key that it replaced was put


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
        raise Refusal(f"{source} is not a whole Rollbook key.", ("Copy all of what `", action("key export"), "` gave."))
    return key


def key_path(home_folder: Path) -> Path:
    return home_folder / "identity" / "key"


def stored_key(home_folder: Path) -> Key | None:
    path = key_path(home_folder)
    return parse_key(path.read_text("ascii", "replace"), str(path)) if path.exists() else None


def store_key(path: Path, key: Key) -> None:
    log_files.create(path, f"{key_text(key)}\n".encode(), 0o600)


def new_key() -> Key:
    return Key(os.urandom(SEED_BYTES))


def own_key(home_folder: Path) -> Key:
    """This person's key, which is made on first use."""
    if key := stored_key(home_folder):
        return key
    with home.lock(home_folder, "identity"):
        # Another process may have made one while this one waited.
        key = stored_key(home_folder)
        if key is None:
            key = new_key()
            home.private_folder(key_path(home_folder).parent)
            store_key(key_path(home_folder), key)
    return key


def export_key(home_folder: Path, to: Path | None = None) -> ExportedKey:
    """This person's key as text, which is also saved if a file is named."""
    key = own_key(home_folder)
    if to is not None:
        if find_campaign(home.real_path(to).parent):
            cause = "That is inside a campaign, where a private key could be committed."
            raise Refusal(cause, "Name a file outside it.")
        if to.exists():
            raise Refusal(f"{to} already exists.", "Name a new file.")
        store_key(home.real_path(to), key)
    return ExportedKey(key_text(key), key.public)


def import_key(home_folder: Path, key: Key, replace: bool) -> ImportedKey:
    path, kept = key_path(home_folder), None
    with home.lock(home_folder, "identity"):
        home.private_folder(path.parent)
        old = stored_key(home_folder)
        if old and old.seed != key.seed:
            if not replace:
                cure = ("To set that one aside, add ", Input("replace"), ".")
                raise Refusal("This machine already has another key.", cure)
            kept = path.with_name(f"old-{old.public.encode().hex()[:16]}")
            store_key(kept, old)
        store_key(path, key)
    return ImportedKey(key.public, kept)
