"""Changes to counters as they are typed: HP -2 MP -1, HP,MP full, gold=5, HP -1d6."""

import re
from typing import Literal

from msgspec.structs import replace

from cli.app.access import Reader
from cli.parsing.dice import read_dice
from cli.parsing.notations import with_equals_attached, with_lone_signs_attached
from cli.parsing.roll_terms import MODIFIER
from cli.parsing.stray_words import IN_QUOTES, name_among, require_no_other_character
from ledger import limits, names
from ledger.dice.nodes import Operation, has_dice
from ledger.dice.notation import has_die, parse
from ledger.dice.scanner import choose_between
from ledger.events.counters import counter_names
from ledger.events.tracking import CounterChange
from ledger.refusal import Refusal, Unanswered

_SIGNS: dict[str, Literal["+", "-", "="]] = {"+": "+", "-": "-", "=": "="}


class ChangeParser:
    """Reads names, each followed by its change. A name may have several words, and numbers among them."""

    def __init__(self, reader: Reader, who: str, is_new: bool) -> None:
        """`is_new` says that the counters are new ones, however like others their names are."""
        self.reader = reader
        self.known = [thing for one in reader.characters(who) for thing in counter_names(reader.view.rules, one)]
        self.is_new = is_new
        self.changes: list[CounterChange] = []
        # The labels in any dice, as in -1d6[fire], which go into the note.
        self.labels: list[str] = []

    def parse(self, words: list[str]) -> list[CounterChange]:
        words, name = self._tidied(words), list[str]()
        if len(words) > 1 and _is_change(words[0]) and not any(map(_is_change, words[1:])):
            # The amount came first, as in +10 gold.
            words = [*words[1:], words[0]]
        for position, word in enumerate(words, 1):
            thing, equals, level = word.partition("=")
            if equals and not re.match(MODIFIER, word):
                self._add([*name, thing] if thing else name, f"={level}")
                name = []
            elif name and _is_change(word):
                self._add(name, word)
                name = []
            elif name and word[:1].isdigit() and (position == len(words) or self._ends_a_name(name, word)):
                raise self._change_or_value(name, word)
            elif name or not self.changes or word.lower() != "and":
                name.append(word)
        if name and self.changes:
            cure = "Add +N, -N or full. To keep it as a note, use --note."
            raise Refusal(f"That does not say what happens to '{' '.join(name)}'.", cure)
        if name:
            cause = f"That does not say what happens to '{' '.join(name)}'."
            raise Unanswered(cause, "Add +N, -N or full, after a space.", "Change (+N, -N or full)")
        return self.changes

    def _tidied(self, words: list[str]) -> list[str]:
        """`HP-2`, `HP - 2` and `HP -= 2` all become `HP -2`."""
        tidy: list[str] = []
        for word in with_lone_signs_attached(with_equals_attached(words)):
            word = re.sub(r"([+-])=", r"\1", word, count=1)
            glued = re.fullmatch(rf"([^\s=]+?)({MODIFIER}\S*)", word)
            if glued and not names.same(word, self.known) and names.same(glued[1].rpartition(",")[2], self.known):
                tidy += (glued[1], glued[2])
            else:
                tidy.append(word)
        return tidy

    def _ends_a_name(self, name: list[str], number: str) -> bool:
        """Whether a number follows a counter's whole name, and is not part of a longer one such as "level 1 slots"."""
        longer = names.fold(" ".join((*name, number)))
        is_longer_known = any(names.fold(one).startswith(longer) for one in self.known)
        return bool(names.same(" ".join(name), self.known)) and not is_longer_known

    def _change_or_value(self, name: list[str], number: str) -> Refusal:
        thing = name_among(name, self.known) or " ".join(name)
        if "/" in number:
            return Refusal(f"'{number}' is not a change.", f"For a value and its maximum, write {thing}={number}.")
        cure = f"Write {thing} +{number}, {thing} -{number} or {thing}={number}."
        return Refusal(f"'{number}' could be a change or a new value.", cure)

    def _add(self, name: list[str], text: str) -> None:
        """Add the change in `text` for each counter in `name`, which may list several with commas between them."""
        if text.startswith("=+"):
            raise self._change_or_value(name, text[2:])
        change = replace(_change(text.rstrip(","), self.labels), new=self.is_new)
        is_one = names.same(" ".join(name), self.known) or any(" " in word for word in name)
        things = [" ".join(name)] if is_one else " ".join(name).split(",")
        for thing in things:
            if not is_one and not self.is_new and " " in thing.strip():
                self._require_no_stray_words(thing.split())
            self.changes.append(replace(change, thing=thing.strip()))

    def _require_no_stray_words(self, words: list[str]) -> None:
        """Refuse `Gob2 HP +2` and `add gold +10`, which would make new counters."""
        if names.same(" ".join(words), self.known):
            return
        require_no_other_character(self.reader, words)
        if counter := name_among(words, self.known):
            cause = f"'{' '.join(words)}' could be about {counter}, or a new counter."
            raise Refusal(cause, f"For {counter}, name it alone, and give any reason with --note. {IN_QUOTES}")


def _is_change(word: str) -> bool:
    """A word with a space in it was in quotes, and is a name, like "+1 arrows", unless it has dice."""
    is_signed = re.match(r"[+-]\S", word) and (" " not in word or has_die(word))
    return bool(is_signed) or word.lower().rstrip(",") == "full"


def _change(text: str, labels: list[str]) -> CounterChange:
    """A change that names no counter yet. Any labels in its dice are added to `labels`."""
    sign, amount = text[0], text[1:].strip()
    if text.lower() in ("full", "=full"):
        return CounterChange("", full=True)
    if has_die(amount):
        return _rolled_change(sign, amount, labels)
    if sign != "=":
        return CounterChange("", amount=limits.whole_number(text, "The change"))
    value, slash, maximum = amount.partition("/")
    to = limits.whole_number(value, "The value")
    return CounterChange("", to=to, of=limits.whole_number(maximum, "The maximum") if slash else None)


def _rolled_change(sign: str, amount: str, labels: list[str]) -> CounterChange:
    dice = read_dice(amount)
    if dice.has_target or dice.rest:
        raise Refusal(f"'{amount}' is more than dice.", "Write it like -2d6, and any reason with --note.")
    labels += dice.labels
    expression, node = dice.expression, parse(dice.expression)
    if isinstance(node, Operation) and _is_bracketed(expression, node):
        expression = expression[1:-1]
    elif isinstance(node, Operation):
        _require_one_meaning(sign, expression, node)
    return CounterChange("", dice=expression, sign=_SIGNS[sign])


def _is_bracketed(expression: str, outermost: Operation) -> bool:
    before = expression[: outermost.start]
    return expression.startswith("(") and before.count("(") > before.count(")")


def _require_one_meaning(sign: str, expression: str, outermost: Operation) -> None:
    if sign == "-" and outermost.symbol in ("+", "-"):
        swapped = expression.translate(str.maketrans("+-", "-+"))
        meanings = {f"take off {one}": f"-({one})" for one in (expression, swapped)}
        cause = f"The minus in -{expression} could be for the whole sum, or only its start."
        raise Refusal(cause, choose_between(meanings))
    if outermost.symbol == "/" and (sign == "=" or has_dice(outermost.operands[1])):
        cure = f"To divide, write '{sign}({expression})'. Otherwise give one amount at a time."
        raise Refusal(f"The / in {expression} could divide, or come between two amounts.", cure)
