"""The messages of a Roll20 archive, as its page draws them."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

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
from cli.app.importing.roll20_dice import shows_faces
from ledger.dice.nodes import FUDGE
from ledger.refusal import Refusal

# A message's id has 20 of these digits, and the first eight are its time in milliseconds.
_ID_DIGITS = "-0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ_abcdefghijklmnopqrstuvwxyz"
_LABELS = "caption, .sheet-roll-name, .sheet-label > span"
_FUDGE_FACES = {"+": 1, "0": 0, "": 0, "-": -1}
# In a formula, the sides of some dice. In its working, the faces of those dice.
_POOL = re.compile(r"(?<![a-z])(?<!\dd\d)d(\d+|f)", re.IGNORECASE)
_SHOWN = re.compile(r"\(([^()]*)\)")
_SPAN = re.compile(r'<span class="basicdiceroll([^"]*)">(.*?)</span>')


class PageReader:
    """Reads messages in order, since one that follows another by the same speaker does not name them again."""

    def __init__(self) -> None:
        self.messages = 0
        self._speaker = ""
        self._time = ""

    def rolls_in(self, html: bytes) -> Iterator[Found | Unreadable]:
        message = LexborHTMLParser(html.decode(errors="replace")).css_first(".message")
        if message is None:
            return
        self.messages += 1
        classes, id = _classes(message), message.attributes.get("data-messageid") or ""
        if speaker := message.css_first(".by"):
            # A whisper is headed "(From Ann):", or else "(To Ann):", which does not say who sent it.
            self._speaker = re.sub(r"^\((?:To .*|From (.*))\)$", r"\1", speaker.text().strip().removesuffix(":"))
        at = _time_in(id)
        if not at:
            at = self._time = _text(message, ".tstamp") or self._time
        # An emote names its speaker only in its text.
        who = "" if "emote" in classes or "desc" in classes else self._speaker
        is_private = "private" in classes or "whisper" in classes
        inline = message.css(".inlinerollresult") if b"inlinerollresult" in html else []
        label = _text(message, _LABELS) if inline else ""
        rolls = [*inline, message] if "rollresult" in classes else inline
        for node in rolls:
            try:
                formula, dice, total = _command_roll(node) if node is message else _inline_roll(node)
                if node is message or dice:
                    dice = dice if shows_faces(formula) else []
                    origin = origin_of(id or f"{who} {at}", dice)
                    yield Found(checked_roll(origin, who, dice, total, label, formula, at), is_private)
            except (Refusal, *SHAPE_ERRORS) as error:
                yield unreadable(f"message {id or self.messages}", error)


def _classes(node: LexborNode) -> list[str]:
    return (node.attributes.get("class") or "").split()


def _text(node: LexborNode, selector: str) -> str:
    found = node.css_first(selector)
    return found.text() if found else ""


def _time_in(id: str) -> str:
    if not re.fullmatch(r"-[\w-]{19}", id, re.ASCII):
        return ""
    return time_of(sum(_ID_DIGITS.index(digit) * 64**place for place, digit in enumerate(reversed(id[:8]))))


def _command_roll(message: LexborNode) -> tuple[str, list[Die], float | None]:
    """The formula, dice and total of a /roll. A roll on a table has no dice, and may have no total."""
    formula, dice = _text(message, ".formula").partition("rolling")[2], []
    for die in message.css(".diceroll"):
        classes, shown = _classes(die), _text(die, ".didroll").strip()
        sides = next((int(name[1:]) for name in classes if name[0] == "d" and name[1:].isdecimal()), None)
        # Fudge dice are drawn as d6s.
        if sides == 6 and shown in _FUDGE_FACES:
            dice.append(Die(FUDGE, _FUDGE_FACES[shown], "dropped" not in classes))
        elif sides:
            dice.append(Die(sides, int(shown), "dropped" not in classes))
    total = re.match(r"\s*(-?\d+(\.\d+)?)", _text(message, ".rolled"))
    return formula, dice, float(total[1]) if total else None


def _inline_roll(node: LexborNode) -> tuple[str, list[Die], float | None]:
    """Its title is like "Rolling 2d20kh1 + 2 = (3+17)+2", with a span around each face."""
    title = node.attributes.get("title") or node.attributes.get("original-title") or ""
    formula, _, working = title.partition("Rolling ")[2].rpartition(" = ")
    formula = text_of(formula)
    # What is in square brackets is a caption, and 0d6 rolls nothing.
    bare = re.sub(r"\[[^\]]*\]|(?<![\d.])0d\d+", " ", formula)
    pools = [FUDGE if sides in "fF" else int(sides) for sides in _POOL.findall(bare)]
    if not pools and re.search(r"\[\d*d\d", formula) and "(" in working:
        raise Refusal("Its dice were rolled in another tool, and are only in its text.")
    if not pools:
        return formula, [], None
    shown = [_faces_in(group) for group in _SHOWN.findall(working) if "basicdiceroll" in group or "<" not in working]
    if len(pools) != len(shown):
        raise Refusal("Its faces cannot be matched with its dice.")
    dice = [Die(sides, face, is_kept) for sides, faces in zip(pools, shown, strict=True) for face, is_kept in faces]
    return formula, dice, float(node.text())


def _faces_in(group: str) -> list[tuple[int, bool]]:
    """Each face between two brackets, and whether it was kept."""
    spans = _SPAN.findall(group) or [("", face) for face in group.split("+")]
    return [(_FUDGE_FACES.get(face) or int(face), "dropped" not in classes) for classes, face in spans]
