"""A plain character on paper, or as typed: values as they stand, with no history."""

from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from ledger import limits, names
from ledger.events import characters
from ledger.events.given_values import paper_section, require_once, unlisted_skill_name
from ledger.limits import Count, Formula, Name, Number
from ledger.packs.schema import at_key
from ledger.refusal import Refusal
from ledger.systems.plain.as_on_paper import split_off_ranks, with_ranks_found
from ledger.systems.plain.pack import Rules
from ledger.systems.plain.sheet import PlainCharacter, Sheet, xp_of
from ledger.systems.plain.values import validated, values_of
from ledger.systems.protocol import unalias


class Paper(characters.Paper, frozen=True, kw_only=True):
    about: Name = ""
    xp: Count = 0
    # The creation points that are left.
    points: Count = 0
    # A listed skill is given as its whole value, with its base included.
    values: dict[Name, Number | Formula] = {}
    # What training or the GM has added to each value that is an expression.
    bonuses: dict[Name, Number] = {}
    marked: tuple[Name, ...] = ()

    def marks(self) -> tuple[str, ...]:
        return self.marked


def sheet_as_typed(rules: Rules, typed_values: Mapping[str, str], by_gm: bool) -> Sheet:
    """A sheet with the typed numbers and expressions. The GM may also set derived values, and add unlisted ones."""
    listed = rules.listed_values()
    numbers = {name: rule.start for name, rule in rules.attributes.items()}
    formulas: dict[str, str] = {}
    seen: list[str] = []
    for typed, text in typed_values.items():
        name = names.same(unalias(rules, typed), (*listed, *seen)) or _value_for_counter(rules, typed)
        if name is None and rules.creation.as_on_paper and by_gm:
            # Only a name with the same first letter can be a misspelling: Stelth of Stealth, but not Sting of casting.
            slips = [one for one in listed if not rules.creation.own_values and one[0].lower() == typed[:1].lower()]
            name = unlisted_skill_name(typed.replace("_", " "), slips)
        if name is None and not rules.creation.own_values:
            name = unlisted_skill_name(typed, listed) if by_gm else names.match(typed, listed, "value")
        name = name or names.new_name(typed, "value")
        require_once(name, seen)
        seen.append(name)
        if name in rules.derived and not by_gm:
            raise Refusal(f"{name} follows from {rules.derived[name]}.", "Leave it out.")
        if rules.rule_for(name) or text.strip().lstrip("+-").isdigit():
            numbers[name] = limits.whole_number(text, name)
            if name in rules.derived:
                formulas[name] = "0"
        else:
            formulas[name] = text.strip()
    return validated(rules, Sheet(numbers, formulas))


def _value_for_counter(rules: Rules, typed: str) -> str | None:
    """The attribute that a number typed for a counter sets, as HP=28 sets "max HP" in a game that is `as_on_paper`."""
    counter = names.same(unalias(rules, typed), rules.counters) if rules.creation.as_on_paper else None
    if counter and not rules.maximum_value(counter):
        raise Refusal(f"{counter} is a counter.", "Put it under [counters], and any maximum under [maxima].")
    return rules.maximum_value(counter) if counter else None


def without_bases(rules: Rules, sheet: Sheet, typed_names: Iterable[str]) -> Sheet:
    """Take the pack's base out of each number that was given as a whole value, so that it comes to what was given."""
    spelled = (_value_for_counter(rules, typed) or unalias(rules, typed) for typed in typed_names)
    wanted = {name: sheet.numbers[name] for typed in spelled if (name := names.same(typed, sheet.numbers))}
    # One value may be the base of another, so a correction can call for another.
    for _ in range(limits.NESTING):
        values = values_of(rules, sheet)
        corrected = {
            name: sheet.numbers[name] + value - values[name] for name, value in wanted.items() if values[name] != value
        }
        if not corrected:
            break
        sheet = replace(sheet, numbers=sheet.numbers | corrected)
    return sheet


def from_paper(rules: Rules, paper: Paper) -> Sheet:
    if paper.points and paper.finished:
        raise Refusal("points: a finished character has none to spend.", "Add `finished = false` at the top.")
    try:
        typed, ranks = split_off_ranks(rules, {name: str(value) for name, value in paper.values.items()})
        sheet = replace(sheet_as_typed(rules, typed, by_gm=True), ranks=ranks, about=paper.about)
    except Refusal as refusal:
        raise at_key("values", refusal) from None
    bonuses = paper_section("bonuses", paper.bonuses, [*sheet.formulas, *rules.derived], "expression")
    sheet = replace(sheet, numbers=bonuses | sheet.numbers)
    sheet = without_bases(rules, sheet, (name for name in typed if not names.same(name, bonuses)))
    if rules.ranks and not paper.npc:
        sheet = with_ranks_found(rules, sheet)
    pool = None if rules.creation.budget is None else paper.points
    return validated(rules, replace(sheet, pool=pool))


def to_paper(rules: Rules, character: PlainCharacter) -> Paper:
    sheet = character.sheet
    values = values_of(rules, sheet)
    own_formulas = {name: formula for name, formula in sheet.formulas.items() if formula != "0"}
    left_to_pack = {name for name in rules.derived if name not in sheet.formulas}
    expressions = {*own_formulas, *left_to_pack}
    return Paper(
        about=sheet.about,
        marked=character.marks,
        xp=xp_of(character),
        points=sheet.pool or 0,
        values={name: own_formulas.get(name) or values[name] for name in values if name not in left_to_pack},
        bonuses={name: number for name, number in sheet.numbers.items() if number and name in expressions},
    )
