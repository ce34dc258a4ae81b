"""Foundry VTT's chat: JSON lines up to version 10, and LevelDB from 11."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
from msgspec import Struct, field
lazy from chromium_reader.leveldb import KeyState, RawLevelDb

from cli.app.importing.found import (
    SHAPE_ERRORS,
    Die,
    Found,
    Unreadable,
    checked_roll,
    origin_of,
    text_of,
    time_of,
    unreadable,
)
from ledger.dice.nodes import FUDGE
from ledger.log.files import clean
from ledger.refusal import Refusal
from projections.replay.records import Progress

SOURCE = "Foundry"
# Signs of a roll that a module has drawn into a message, and recorded nowhere else.
_ROLL_IN_HTML = ("dice-total", "data-roll=")
# How the key of a chat message starts in LevelDB. Its id follows.
_MESSAGE_KEY = b"!messages!"

type Findings = list[Found | Unreadable]


class _MessageRolls(NamedTuple):
    time: float
    rolls: Findings


# By the id of each message, or by its place in the file if it cannot be read.
type _Messages = dict[str, _MessageRolls]


class Speaker(Struct):
    alias: str | None = None


class ChatMessage(Struct):
    """The fields of Foundry's ChatMessageData that matter here."""

    id: str = field(name="_id")
    is_deleted: bool = field(name="$$deleted", default=False)
    timestamp: float | None = None
    speaker: Speaker | None = None
    # The id of the user who sent it, which is `author` from version 12.
    user: object = None
    author: object = None
    flavor: str | None = None
    content: object = ""
    whisper: list[object] | None = None
    blind: bool | None = None
    # Version 9 has one `roll`. Each is an object, or JSON text of one.
    rolls: list[Any] | None = None
    roll: Any = None


_decode = msgspec.json.Decoder(ChatMessage).decode


def database_in(path: Path) -> Path | None:
    """The chat database of a world's folder, or of its `data` folder. A migrated world has both kinds."""
    for folder in (path / "data" / "messages", path / "messages", path):
        if (folder / "CURRENT").is_file():
            return folder
    return next((file for file in (path / "data" / "messages.db", path / "messages.db") if file.is_file()), None)


def read_lines(path: Path, progress: Progress) -> Findings:
    """The last line with an id replaces any earlier one."""
    messages: _Messages = {}
    size = path.stat().st_size
    with path.open("rb") as file:
        for number, text in enumerate(map(clean, file), 1):
            # Such a line describes the database, and is no message.
            if text and not text.startswith(b'{"$$index'):
                _add_message(messages, text, f"line {number}")
            if number % 1000 == 0:
                progress(file.tell(), size)
    return _in_order(messages)


def read_leveldb(folder: Path, progress: Progress) -> Findings:
    """The library only reads the files, so the world is left as it is, even while Foundry has it open."""
    # The files hold every version of a key, in no order. The one with the highest sequence number counts.
    sequences: dict[bytes, int] = {}
    latest: dict[bytes, _Messages] = {}
    try:
        with RawLevelDb(folder) as database:
            _require_whole(folder, database)
            for record in database.iterate_records_raw():
                key = record.user_key
                if key.startswith(_MESSAGE_KEY) and record.seq >= sequences.get(key, 0):
                    sequences[key] = record.seq
                    latest[key] = {}
                    if record.state is not KeyState.DELETED:
                        id = key.removeprefix(_MESSAGE_KEY).decode(errors="replace")
                        _add_message(latest[key], record.value, f"message {id}")
                progress(0, 0)
    except ImportError:
        cure = "In your checkout of Rollbook, run: pipx install --force '.[foundry]'"
        raise Refusal("Reading a world from Foundry 11 or later needs the `foundry` extra.", cure) from None
    except SHAPE_ERRORS as error:
        cure = "Close the world in Foundry, copy its folder again, and import the copy."
        raise Refusal(f"{folder} cannot be read as a Foundry database: {error}.", cure) from None
    return _in_order({id: held for messages in latest.values() for id, held in messages.items()})


def _require_whole(folder: Path, database: RawLevelDb) -> None:
    """The manifest says which files the database is made of."""
    numbers: set[int] = set()
    for edit in database.manifest or ():
        numbers -= {number for _, number in edit.deleted_files}
        numbers |= {file.file_no for file in edit.new_files}
    for name in (f"{number:06}.ldb" for number in sorted(numbers)):
        if not (folder / name).exists():
            raise ValueError(f"{name} is missing")


def _add_message(messages: _Messages, text: bytes, place: str) -> None:
    """Keep what one message holds, with its time, by its id."""
    try:
        message = _decode(text)
    except SHAPE_ERRORS:
        messages[place] = _MessageRolls(0, [Unreadable(place, "It is not a whole message, and may have held a roll.")])
        return
    found = [] if message.is_deleted else list(_rolls_in(message, place))
    if found:
        messages[message.id] = _MessageRolls(message.timestamp or 0, found)
    else:
        messages.pop(message.id, None)


def _in_order(messages: _Messages) -> Findings:
    oldest_first = sorted(messages.values(), key=lambda message: message.time)
    return [found for message in oldest_first for found in message.rolls]


def _rolls_in(message: ChatMessage, place: str) -> Iterator[Found | Unreadable]:
    rolls = message.rolls or ([message.roll] if message.roll else [])
    if not rolls and any(sign in str(message.content) for sign in _ROLL_IN_HTML):
        yield Unreadable(place, "Its roll is only in the text of the message.")
    for stored in rolls:
        try:
            roll = msgspec.json.decode(stored) if isinstance(stored, str) else stored
            dice, total = list(_dice_in(roll)), roll.get("total")
            imported = checked_roll(
                origin_of(message.id, dice),
                _speaker_of(message),
                dice,
                None if total is None else float(total),
                text_of(message.flavor or ""),
                roll["formula"],
                time_of(message.timestamp) if message.timestamp else "",
            )
            yield Found(imported, is_private=bool(message.whisper or message.blind))
        except (Refusal, *SHAPE_ERRORS) as error:
            yield unreadable(place, error)


def _speaker_of(message: ChatMessage) -> str:
    """With no alias, a message has only its user's id."""
    user = message.author or message.user
    return (message.speaker and message.speaker.alias) or (f"User {user[:4]}" if isinstance(user, str) else "")


def _dice_in(node: Any, is_kept: bool = True) -> Iterator[Die]:
    """Terms nest, under names that differ between versions and game systems. A coin has no face to count."""
    if isinstance(node, list):
        for item in node:
            yield from _dice_in(item, is_kept)
    elif isinstance(node, dict) and node.get("class") != "Coin":
        results = node.get("results") or []
        for name, value in node.items():
            if name == "rolls" and len(value) == len(results):
                # A pool keeps or drops whole rolls.
                for roll, result in zip(value, results, strict=True):
                    yield from _dice_in(roll, is_kept and result.get("active", True))
            elif isinstance(value, list | dict) and name not in ("results", "options", "data"):
                yield from _dice_in(value, is_kept)
        if "faces" in node:
            sides = FUDGE if node.get("class") == "FateDie" else _sides(node["faces"])
            for result in results:
                yield Die(sides, result["result"], is_kept and result.get("active", True))


def _sides(value: Any) -> Any:
    """From version 12, the sides of a die may be a roll themselves."""
    return value["total"] if isinstance(value, dict) else value
