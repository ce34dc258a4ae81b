"""What may follow a pool of dice, in our spelling and in those of Roll20, Foundry and Avrae.

docs/dice.md says where those disagree. A log holds an expression as it was typed, so a spelling's meaning may never
change.
"""

import operator
import re
from collections.abc import Callable

from msgspec.structs import replace

from ledger.dice.nodes import Node, Operation, Pool, faces, has_dice
from ledger.dice.scanner import Scanner, choose_between, refusal_at
from ledger.names import listed
from ledger.refusal import Refusal

_REROLL = r"r[or]?"
_EXPLODE = r"!!|!p(?![hl])|!|e|xo?"
_LIMIT = r"min?|max?"
_KEEP = r"[kdp][hl]|k|d(?!f)"
_COMPARE = r"\s*(?P<sign>[<>]=?|==?)\s*|(?P<letters>ge|le)|cs(?P<explicit>[<>]=?|=|)"
_FAILURES = r"d?f"
_SORT = r"s[ad]?(?=[^a-z]|$|[gl]e|cs)"
# The start of a choice of faces, such as the <3 of ro<3.
_SELECTOR = r"(?:[<>]=?|=|)(?=[0-9])"

_TESTS: dict[str, Callable[[int, int], bool]] = {
    "": operator.eq,
    "=": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# For each sign, the `Pool.compare` that it becomes and what is added to its threshold: >6 is stored as ge7.
_COMPARISONS = {">=": ("ge", 0), "ge": ("ge", 0), ">": ("ge", 1), "<=": ("le", 0), "le": ("le", 0), "<": ("le", -1)}
_KEEP_SPELLINGS = {"k": "kh", "d": "dl", "ph": "dh", "pl": "dl"}


class ModifierParser:
    """Reads the modifiers of one pool. They may come in any order, and each kind but a reroll only once."""

    def __init__(self, scanner: Scanner, pool: Pool, read_threshold: Callable[[], Node]) -> None:
        self.scanner = scanner
        self.pool = pool
        self.read_threshold = read_threshold
        self.faces = faces(pool.sides)

    def parse(self) -> Pool:
        while self.scanner.next_character():
            was_counted = bool(self.pool.compare)
            if not self._read_one():
                break
            if was_counted:
                self.scanner.needs_format_2()
        self._require_rollable()
        if self.pool.explode and self.pool.keep and not self.pool.compound:
            self.scanner.readings.append("A die is kept or dropped together with those that its explosion added.")
        return self.pool

    def _read_one(self) -> bool:
        take, pool = self.scanner.take, self.pool
        if not pool.compare and (found := take(_COMPARE)):
            self._comparison(found)
        elif not pool.keep and (found := take(_KEEP)):
            self._keep(found)
        elif not pool.explode and (found := take(_EXPLODE)):
            self._explode(found)
        elif found := take(_REROLL):
            self._reroll(found)
        elif found := take(_LIMIT):
            self._limit(found)
        elif pool.compare and not pool.failures and (found := take(_FAILURES)):
            self._failures(found)
        elif found := take(_SORT):
            # Sorting only changes how other rollers show the dice.
            self.scanner.needs_format_2()
        return found is not None

    def _selected_faces(self, start: int, purpose: str) -> frozenset[int] | None:
        """The faces that a selector such as 1, <3 or >=9 picks, if one comes next."""
        selector = self.scanner.take(_SELECTOR)
        if selector is None:
            return None
        test, number = _TESTS[selector.group()], self.scanner.number()
        selected = frozenset(face for face in self.faces if test(face, number))
        if not selected:
            raise refusal_at(self.scanner.text, start, f"The die has no such face to {purpose}.")
        if selector.group() in ("<", ">"):
            self.scanner.readings.append(f"{self.scanner.since(start)} is strict, so it leaves out {number} itself.")
        return selected

    def _reroll(self, found: re.Match[str]) -> None:
        scanner, spelling = self.scanner, found.group().lower()
        is_once, was_rerolled = spelling != "rr", bool(self.pool.reroll)
        if was_rerolled and is_once != self.pool.reroll_once:
            raise refusal_at(scanner.text, found.start(), "Dice are rerolled either once or until another face shows.")
        selected = self._selected_faces(found.start(), "reroll")
        if selected is None and spelling != "r":
            raise scanner.error("A number is missing here.")
        typed = scanner.since(found.start())
        if spelling == "r":
            scanner.readings.append(f"{typed} rerolls only once. To go on until another face shows, write r{typed}.")
        # Format 1 has one reroll for each pool: ro or rr, followed by a face, < or <=.
        if spelling == "r" or was_rerolled or typed[2] in ">=":
            scanner.needs_format_2()
        rerolled = self.pool.reroll | (selected or {self.faces[0]})
        self.pool = replace(self.pool, reroll=rerolled, reroll_once=is_once)

    def _explode(self, found: re.Match[str]) -> None:
        spelling = found.group().lower()
        exploding = self._exploding_faces(spelling, found.start())
        if exploding or spelling not in ("!", "e"):
            self.scanner.needs_format_2()
        self.pool = replace(
            self.pool,
            explode=exploding or frozenset({self.faces[-1]}),
            explode_once=spelling == "xo",
            penetrate=spelling == "!p",
            compound=spelling == "!!",
        )

    def _exploding_faces(self, spelling: str, start: int) -> frozenset[int] | None:
        """The faces that are named after the mark of an explosion. With none, it is the highest that explodes."""
        scanner, after_mark = self.scanner, self.scanner.place
        selector = scanner.take(_SELECTOR)
        if selector is None:
            return None
        sign, number = selector.group(), scanner.number()
        chosen = [face for face in self.faces if _TESTS[sign](face, number)]
        if spelling == "x" and not sign:
            raise self._explode_or_multiply(start, number, has_that_face=bool(chosen))
        # Format 1 read d10!>=7 as "explode on 10, then count 7 and up", and old logs hold such text.
        is_count_in_format_1 = spelling in ("!", "e") and sign in (">=", "<=")
        if is_count_in_format_1 and chosen:
            scanner.readings.append(f"Only {self.faces[-1]} explodes, and {sign}{number} then counts the dice.")
        if is_count_in_format_1 or (spelling.startswith("!") and sign and not chosen):
            scanner.place = after_mark
            return None
        if spelling.startswith("!") and sign:
            meanings = {
                f"explode on {listed(map(str, chosen), 'or')}": scanner.with_replaced(start, f"x{sign}{number}"),
                f"explode on {self.faces[-1]}, then count": scanner.with_replaced(start, f"{spelling}cs{sign}{number}"),
            }
            cause = f"{scanner.since(start)} could say which faces explode, or which are counted."
            raise refusal_at(scanner.text, start, cause, choose_between(meanings))
        scanner.place = after_mark
        return self._selected_faces(start, "explode on")

    def _explode_or_multiply(self, start: int, number: int, has_that_face: bool) -> Refusal:
        meanings = {f"multiply by {number}": self.scanner.with_replaced(start, f"*{number}")}
        cause = f"x{number} would explode on {number}, and the die has no such face."
        if has_that_face:
            meanings[f"explode on {number}"] = self.scanner.with_replaced(start, f"e{number}")
            cause = f"x{number} could mean to multiply, or to explode on {number}."
        return refusal_at(self.scanner.text, start, cause, choose_between(meanings))

    def _limit(self, found: re.Match[str]) -> None:
        self.scanner.needs_format_2()
        field = "least" if found.group().lower().startswith("mi") else "most"
        if getattr(self.pool, field) is not None:
            raise refusal_at(self.scanner.text, found.start(), "The dice already have that limit.", "Give it once.")
        self.pool = replace(self.pool, **{field: self.scanner.number()})

    def _keep(self, found: re.Match[str]) -> None:
        scanner, spelling = self.scanner, found.group().lower()
        if spelling in ("k", "d") and scanner.next_character() in ("<", ">", "="):
            cure = "Keep so many of the highest or lowest, as in 4d6kh3, or count them, as in 4d6cs>3."
            raise refusal_at(scanner.text, found.start(), "Dice cannot be kept or dropped by their faces.", cure)
        count = scanner.number() if scanner.next_character().isdigit() else 1
        if spelling in _KEEP_SPELLINGS:
            scanner.needs_format_2()
        if spelling in ("k", "d"):
            meaning = "keeps the highest" if spelling == "k" else "drops the lowest"
            scanner.readings.append(f"{scanner.since(found.start())} {meaning} {count}.")
        self.pool = replace(self.pool, keep=_KEEP_SPELLINGS.get(spelling, spelling), keep_count=count)

    def _comparison(self, found: re.Match[str]) -> None:
        scanner, is_explicit = self.scanner, found["explicit"] is not None
        sign = (found["sign"] or found["letters"] or found["explicit"] or "").lower()
        compare, shift = _COMPARISONS.get(sign, ("eq", 0))
        threshold_start = scanner.place
        has_threshold = sign or scanner.next_character().isdigit()
        threshold = self.read_threshold() if has_threshold else self.faces[-1]
        if has_dice(threshold):
            raise refusal_at(scanner.text, found.start(), "The number to count against cannot be rolled.")
        if is_explicit or shift or compare == "eq":
            scanner.needs_format_2()
        if is_explicit:
            scanner.readings.append(f"{scanner.since(found.start())} counts the dice that succeed.")
        if shift:
            scanner.readings.append(f"{sign} is strict, so {scanner.since(threshold_start)} itself does not count.")
            threshold = Operation("+", (threshold, shift), found.start())
        self.pool = replace(
            self.pool, compare=compare, threshold=threshold, compare_start=found.start(), compare_end=scanner.place
        )

    def _failures(self, found: re.Match[str]) -> None:
        failures = self._selected_faces(found.start(), "fail on")
        if failures is None:
            raise self.scanner.error("The face that fails is missing here.")
        self.pool = replace(self.pool, failures=failures)

    def _require_rollable(self) -> None:
        pool, text = self.pool, self.scanner.text
        final_faces = {face for face in self.faces if pool.reroll_once or face not in pool.reroll}
        if not final_faces:
            raise refusal_at(text, pool.start, "Every face would be rerolled, for ever.", "Leave one face out.")
        if final_faces <= pool.explode and not pool.explode_once:
            raise refusal_at(text, pool.start, "Every roll would explode, for ever.", "Use a larger die.")
        if pool.explode and pool.keep and pool.compare and not pool.compound:
            cure = "Leave out one of the three."
            raise refusal_at(text, pool.start, "Dice cannot explode, be kept and be counted at once.", cure)
        if pool.least is not None and pool.most is not None and pool.least > pool.most:
            raise refusal_at(text, pool.start, "The least that a die is worth is above the most.", "Swap the two.")
