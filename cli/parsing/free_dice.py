"""Free dice as they are said, with a target and labels."""

import re

from msgspec import Struct

from cli.app.access import Reader
from cli.parsing.command import Command
from cli.parsing.dice import read_dice
from cli.parsing.labels import require_plain_label
from cli.parsing.roll_terms import TARGET, only_target
from ledger import limits, names
from ledger.dice.scanner import choose_between
from ledger.refusal import Refusal
from projections.reports import characters, groups

# A number after `vs`, or one that needs no `vs`, such as DC 15.
_TARGET_IN_LABEL = rf"(?i)(?<!\S)(?:(?:vs\.?|versus|against) +|(?=(?:dc|ac|tn) *\d))({TARGET})(?!\S)"


class FreeDiceTerms(Struct, frozen=True):
    expression: str
    at_least: int | None
    at_most: int | None
    labels: list[str]


def parse_free_dice(reader: Reader, command: Command, text: str, vs_option: str | None) -> FreeDiceTerms:
    typed, rules = read_dice(text), reader.view.rules
    if re.fullmatch(r"[-+]? *\d+", typed.expression):
        cure = "Write them like d20+5. To roll several times, add --times N."
        raise Refusal(f"{typed.expression} has no dice.", cure)
    targets = [found[1] for found in re.finditer(_TARGET_IN_LABEL, typed.rest)]
    versus = only_target(["the comparison", *targets] if typed.has_target else targets, vs_option)
    at_least = typed.at_least
    if versus is not None and not typed.has_target:
        at_least = _number_to_reach(versus)
        if rules.rolls_under():
            meanings = {
                "roll under it": f"({typed.expression})<={at_least}",
                "reach it": f"({typed.expression})>={at_least}",
            }
            raise Refusal(
                f"These rules roll under a number, and `vs {at_least}` could mean either.", choose_between(meanings)
            )
    label = " ".join(re.sub(_TARGET_IN_LABEL, "", typed.rest).split())
    if label:
        _require_nobody_named(reader, label)
        require_plain_label(command, rules, " ".join(word for word in label.split() if not _is_anyone(reader, word)))
    for marked in typed.labels:
        require_plain_label(command, rules, marked, is_marked=True)
    return FreeDiceTerms(typed.expression, at_least, typed.at_most, [*typed.labels, label] if label else typed.labels)


def _number_to_reach(typed: str) -> int:
    found = re.fullmatch(TARGET, typed.strip(), re.IGNORECASE)
    if found is None:
        raise _not_a_number(typed)
    return limits.whole_number(found["number"], "The target")


def _not_a_number(target: str) -> Refusal:
    cause = f"Free dice are rolled against a number, and '{target[: limits.NAME]}' is not one."
    return Refusal(cause, "Give the number, or roll a check: rollbook roll NAME SKILL")


def _require_nobody_named(reader: Reader, label: str) -> None:
    """Refuse `d20 party`, `d20 for Ann` and `d20 vs hard`. `d20 attack Gob1` and `d20 save vs poison` are labels."""
    after_for = re.search(r"(?i)\bfor (?P<rest>(?P<word>\S+).*)", label)
    suspects = [label, after_for["rest"], after_for["word"]] if after_for else [label]
    if any(_is_anyone(reader, text) for text in suspects):
        cure = "To roll for them, add --for NAME. To keep it as text, use --note."
        raise Refusal(f"'{label}' could say who rolls, or be only a label.", cure)
    if after_vs := re.search(r"(?i)\bvs\b\.? *(.*)", label):
        target = after_vs[1]
        if not target or ":" in target or names.same(target.replace(" ", "-"), reader.view.rules.difficulty_names()):
            raise _not_a_number(target)


def _is_anyone(reader: Reader, text: str) -> bool:
    """Whether some text is a group's word, or whole names with commas between them."""
    parts = text.split(",")
    return all(
        names.fold(one) in groups.WORDS or characters.fitting(reader.view, one, by_prefix=False) for one in parts
    )
