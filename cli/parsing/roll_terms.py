"""The small notations that rolls, what-ifs and amendments share: modifiers, opponents and real dice."""

import re
from collections.abc import Iterable

from cli.app.access import Reader
from cli.app.rolls import NamedSkill, RealDice
from ledger import limits, names
from ledger.dice.notation import has_die
from ledger.events.rolls import AnyMod, Mod, RolledMod
from ledger.refusal import Refusal
from projections.reports import characters, groups
lazy from cli.parsing.dice import read_dice

# The start of a modifier, and a target such as 15 or DC 15.
MODIFIER = r"[+-](?:[\d(]|[dD][\d%])"
TARGET = r"(?:(?:dc|ac|tn) *)?(?P<number>[+-]?\d+)"


def parse_mods(typed: Iterable[str] | None) -> tuple[AnyMod, ...]:
    return tuple(map(parse_mod, typed or ()))


def parse_mod(typed: str) -> AnyMod:
    """A modifier is like -2, +2:rope, +2 rope or +1d4:bless."""
    # Where modifiers add dice to a pool, people write +1d.
    amount, _, reason = re.sub(r"^([+-]\d+)d(?=$|:| +[^\W\d])", r"\1", typed).partition(":")
    if re.search(rf",\s*{MODIFIER}", reason):
        raise Refusal(f"'{typed[: limits.NAME]}' could be several modifiers.", "Give each its own --mod.")
    if has_die(amount):
        dice = read_dice(amount)
        if dice.has_target:
            raise Refusal("A modifier has no target of its own.", "Give the roll's with --vs.")
        sign = "" if dice.expression[0] in "+-" else "+"
        return RolledMod(sign + dice.expression, " ".join(" ".join((*dice.labels, dice.rest, reason)).split()))
    # The words after a number are its reason, unless they go on with the sum.
    found = re.fullmatch(
        r"\s*(?P<sum>[+-]?\d+(?:[+-]\d+)*)(?:\s+(?P<words>[^\W\d].*)|\s*\[(?P<label>.*)\])?\s*", amount
    )
    terms = re.findall(r"[+-]?\d+", found["sum"]) if found else [amount]
    total = sum(limits.whole_number(term, "A modifier") for term in terms)
    words = (found["words"] or found["label"] or "") if found else ""
    return Mod(total, " ".join(f"{words} {reason}".split()))


def only_target(in_words: list[str], option: str | None) -> str | None:
    """The roll's target, whether it came after `vs` or in --vs."""
    if len(in_words) + (option is not None) > 1:
        raise Refusal("The roll has two targets.", "Give one.")
    if in_words == [""]:
        raise Refusal("Nothing follows `vs`.", "Give a difficulty, a number, or an opponent as NAME:SKILL.")
    return in_words[0] if in_words else option


def parse_named_skill(typed: str) -> NamedSkill:
    name, _, skill = typed.partition(":")
    return NamedSkill(name.strip(), skill.strip())


def parse_versus(reader: Reader, typed: str | None) -> str | NamedSkill:
    """A difficulty, a number, or an opponent as NAME:SKILL or NAME SKILL."""
    text = (typed or "").strip()
    if ":" in text:
        return parse_named_skill(text)
    if number := re.fullmatch(TARGET, text, re.IGNORECASE):
        return number["number"]
    start = names.fold(text.replace(" ", "-"))
    if not text or any(names.fold(level).startswith(start) for level in reader.view.rules.difficulty_names()):
        return text
    words = text.split()
    for length in range(len(words), 0, -1):
        name, skill = " ".join(words[:length]), " ".join(words[length:])
        if _is_opponent(reader, name):
            if not skill:
                raise Refusal(f"That does not say what {name} opposes with.", f"Add the skill: {name}:SKILL")
            return NamedSkill(name, skill)
    return text


def _is_opponent(reader: Reader, name: str) -> bool:
    """One word may be a group or the start of a name. Several must be a whole name."""
    if " " in name:
        return bool(characters.lookup(reader.view, name, by_prefix=False))
    return bool(groups.possible(reader.view, name))


def parse_real_dice(own: str | None, theirs: str | None = None, damage: str | None = None) -> RealDice:
    """A / goes between hands, and a comma or a space between faces."""
    hands = None if own is None else [_faces(hand) for hand in own.split("/")]
    others = (None if typed is None else _faces(typed.replace("/", " ")) for typed in (theirs, damage))
    return RealDice(hands, *others)


def _faces(typed: str) -> tuple[int, ...]:
    return tuple(limits.whole_number(face, "A die") for face in typed.replace(",", " ").split())
