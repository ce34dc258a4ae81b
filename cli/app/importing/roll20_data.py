"""The messages that a saved Roll20 archive holds as data, in `msgdata`."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw

from cli.app.importing.found import SHAPE_ERRORS, Die, Found, Unreadable, checked_roll, origin_of, time_of, unreadable
from cli.app.importing.roll20_dice import shows_faces
from ledger.dice.nodes import FUDGE
from ledger.refusal import Refusal
from projections.replay.records import Progress

# The types of message that everyone sees. Any other, such as a whisper or a command to a script, is private.
_PUBLIC = ("general", "emote", "desc", "rollresult")
# The fields in which roll templates say what a roll is for.
_LABEL = re.compile(r"\{\{r?name=(.*?)\}\}(?!\})")
_decode_pages = msgspec.json.Decoder(list[dict[str, Raw]] | dict[str, Raw]).decode


def read(data: bytearray, progress: Progress) -> Iterator[Found | Unreadable]:
    """`data` is JSON: the messages by id, or a list of pages of them."""
    pages = _decode_pages(data)
    messages = pages if isinstance(pages, dict) else {id: text for page in pages for id, text in page.items()}
    for done, (id, text) in enumerate(messages.items()):
        progress(done, len(messages))
        yield from _rolls_in(id, msgspec.json.decode(text))


def _rolls_in(id: str, message: dict[str, Any]) -> Iterator[Found | Unreadable]:
    rolls: list[dict[str, Any] | None] = list(message.get("inlinerolls") or ())
    # None stands for a /roll command's own roll. It comes after its inline rolls, which are numbers in its formula.
    if str(message.get("type")).endswith("rollresult"):
        rolls.append(None)
    for inline in rolls:
        try:
            if inline is None:
                results, formula = msgspec.json.decode(message["content"]), message.get("origRoll", "")
            else:
                results, formula = inline["results"], inline.get("expression", "")
            dice = list(_dice_in(results["rolls"]))
            if inline is not None and not dice:
                continue
            dice = dice if shows_faces(formula) else []
            speaker, total = message.get("who") or "", float(results["total"])
            at = time_of(message[".priority"]) if message.get(".priority") else ""
            roll = checked_roll(origin_of(id, dice), speaker, dice, total, _label(message), formula, at)
            yield Found(roll, is_private=message.get("type") not in _PUBLIC)
        except (Refusal, *SHAPE_ERRORS) as error:
            yield unreadable(f"message {id}", error)


def _label(message: dict[str, Any]) -> str:
    """Only a template's title is taken, since the rest of a message may be chat."""
    title = _LABEL.search(message.get("content") or "") if message.get("rolltemplate") else None
    # A title may be a link, or a key for translation.
    return re.sub(r"\]\(~.*|^\[|\^\{|(-u)?\}$", "", title[1]) if title else ""


def _dice_in(parts: list[dict[str, Any]], is_kept: bool = True) -> Iterator[Die]:
    for part in parts:
        results = part.get("results") or []
        if part.get("type") == "G":
            # A group keeps or drops whole rolls, if it has several.
            is_of_rolls = len(part["rolls"]) == len(results)
            for index, roll in enumerate(part["rolls"]):
                yield from _dice_in(roll, is_kept and not (is_of_rolls and results[index].get("d")))
        elif part.get("type") == "R" and not part.get("table"):
            sides = FUDGE if part.get("fate") else part["sides"]
            yield from (Die(sides, result["v"], is_kept and not result.get("d")) for result in results)
