"""A character's sheet: its numbers, and their names."""

from collections.abc import Iterable, Iterator

from msgspec import Struct
from msgspec.structs import asdict, replace

from ledger import names
from ledger.events import counters
from ledger.events.characters import New, Paper
from ledger.events.conditions import condition_texts
from ledger.events.health import health, health_counter
from ledger.facts import short_id
from ledger.packs.schema import Pack
from ledger.refusal import counted
from ledger.state import Condition, Item, Table
from ledger.systems.protocol import Figure, FigurePath, system_of, unalias
from projections.replay.view import View
from projections.reports.characters import AnyCharacter
from projections.reports.pending import troubles_by_character

# The first step in the path of a counter's value, and in that of its maximum.
TRACKS, MAXIMA = "tracks", "maxima"
# The same for an item's numbers. The next steps are its name, and a field of `Item`.
ITEMS = "items"


class Sheet(Struct, frozen=True):
    character: AnyCharacter
    owner: str
    headline: list[str]
    health: str
    numbers: dict[Figure, int]
    details: list[tuple[FigurePath, object]]
    # The ids of the events about the character that are not in effect, and that nobody has dealt with.
    not_in_effect: tuple[str, ...] = ()
    # The figures that are not drawn, because an NPC has them only by default.
    left_out: frozenset[Figure] = frozenset()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.character.conditions

    def condition_texts(self) -> list[str]:
        return condition_texts(self.character)

    def readings(self) -> dict[str, tuple[int, int | None]]:
        """Each counter's value, and its maximum if it has one."""
        by_path = {figure.path: value for figure, value in self.numbers.items()}
        return {
            path[1]: (value, by_path.get((MAXIMA, path[1]))) for path, value in by_path.items() if path[0] == TRACKS
        }

    def counters(self) -> dict[str, str]:
        """Those that are drawn."""
        drawn = {figure.path[1] for figure in self.numbers if figure.path[0] == TRACKS and figure.section}
        return {thing: reading_text(*reading) for thing, reading in self.readings().items() if thing in drawn}

    def sections(self) -> dict[str, list[tuple[Figure, str]]]:
        """The figures that are drawn, by section, each with its value as text."""
        sections: dict[str, list[tuple[Figure, str]]] = {}
        counter_texts = self.counters()
        for figure, value in self.numbers.items():
            if figure.section and figure not in self.left_out:
                text = counter_texts[figure.path[1]] if figure.path[0] == TRACKS else _number_text(figure, value)
                sections.setdefault(figure.section, []).append((_marked(self.character, figure), text))
        return sections

    def warning(self) -> str:
        """What a reader must know before trusting these numbers."""
        if not self.not_in_effect:
            return ""
        events, ids = counted(len(self.not_in_effect), "event"), names.listed(map(short_id, self.not_in_effect))
        return f"Not in effect: {events} about {self.character.name} ({ids})"

    def states(self) -> list[str]:
        """What a reader should know at a glance."""
        character = self.character
        states = {"NPC": character.npc, "being created": not character.finished, "retired": character.retired}
        holding = [state for state, holds in states.items() if holds]
        return [*holding, self.health] if self.health else holding


def _number_text(figure: Figure, value: int) -> str:
    return f"{value:+}" if figure.signed else str(value)


def _adjustment(character: AnyCharacter, figure: Figure) -> str:
    """What the GM has added to a number, in words, if anything."""
    amount = 0 if is_held(figure.path) else character.adjusted.get(figure.label, 0)
    return f"{amount:+} by the GM" if amount else ""


def _marked(character: AnyCharacter, figure: Figure) -> Figure:
    return replace(figure, remark=", ".join(filter(None, (figure.remark, _adjustment(character, figure)))))


def reading_text(value: int, maximum: int | None) -> str:
    """A counter as it is read aloud: 7, or 7/11."""
    return str(value) if maximum is None else f"{value}/{maximum}"


def is_held(path: FigurePath) -> bool:
    """Whether a number is a counter's or an item's, and so not the game system's own."""
    return path[0] in (TRACKS, MAXIMA, ITEMS)


def figures(rules: Pack, character: AnyCharacter) -> Iterator[Figure]:
    """The system's own numbers, then the counters, and then the items."""
    if character.sheet is not None:
        yield from system_of(rules).figures(rules, character)
    for thing in counters.counter_names(rules, character):
        yield Figure((TRACKS, thing), thing, "Counters" if _is_drawn(rules, character, thing) else "", thing)
        if counters.has_maximum(rules, character, thing):
            yield Figure((MAXIMA, thing), f"{thing} maximum")
    for name, item in character.items.items():
        yield from _item_figures(name, item)


def _is_drawn(rules: Pack, character: AnyCharacter, thing: str) -> bool:
    """A pack's gauge is left off a sheet while it has no use, such as a fighter's spell slots."""
    gauge = rules.gauges.get(thing)
    if gauge is None or thing == health_counter(rules):
        return True
    if gauge.lasts_while or not gauge.stacks:
        return counters.reading(rules, character, thing) != 0
    if thing in character.tracks or thing in character.maxima or character.wear.get(thing):
        return True
    return not character.npc and counters.maximum(rules, character, thing) != 0


def _item_figures(name: str, item: Item) -> Iterator[Figure]:
    remark = "; ".join(filter(None, (", ".join(item.description()), item.note)))
    yield Figure((ITEMS, name, "count"), name, "Items", name, remark)
    if item.armour:
        yield Figure((ITEMS, name, "armour"), f"{name} armour")
    if item.sp is not None:
        yield Figure((ITEMS, name, "sp"), f"{name} SP")


def by_label(found: Iterable[Figure]) -> dict[str, Figure]:
    """A counter or an item that has the name of an earlier number is told apart, as in "Spear item"."""
    labelled: dict[str, Figure] = {}
    taken: set[str] = set()
    for figure in found:
        label = figure.label
        if label in labelled or (is_held(figure.path) and names.fold(label) in taken):
            label += " item" if figure.path[0] == ITEMS else " counter"
        labelled.setdefault(label, figure)
        taken.add(names.fold(label))
    return labelled


def measure(rules: Pack, character: AnyCharacter, path: FigurePath) -> int:
    if path[0] == TRACKS:
        return counters.reading(rules, character, path[1])
    if path[0] == MAXIMA:
        return counters.maximum(rules, character, path[1]) or 0
    if path[0] == ITEMS:
        item = character.items.get(path[1])
        return (getattr(item, path[2]) or 0) if item else 0
    return system_of(rules).measure(rules, character, path)


def explain(rules: Pack, character: AnyCharacter, figure: Figure) -> str:
    """How the rules arrive at a number, if there is anything to say."""
    if not is_held(figure.path):
        working = system_of(rules).explain(rules, character, figure.path)
        return ", ".join(filter(None, (working, _adjustment(character, figure))))
    if figure.path[0] == ITEMS:
        return figure.remark
    thing = figure.path[1]
    formula = "" if thing in character.maxima else counters.formulas(rules, character).get(thing)
    if formula and thing in rules.tables:
        return f"at most what the table gives for {formula}"
    return f"at most {formula}" if formula else ""


def sheet_of(view: View, character: AnyCharacter, rules: Pack | None = None) -> Sheet:
    """The sheet under the rules in force, or under others."""
    rules = rules or view.rules
    system, is_person = system_of(rules), character.sheet is not None
    return Sheet(
        character,
        _owner_name(view.table, character),
        list(filter(None, system.headline(rules, character))) if is_person else [],
        health(rules, character),
        {figure: measure(rules, character, figure.path) for figure in figures(rules, character)},
        [*(system.details(rules, character) if is_person else ()), *_item_details(character)],
    )


def _item_details(character: AnyCharacter) -> Iterator[tuple[FigurePath, object]]:
    for name, item in character.items.items():
        yield from (((ITEMS, name, field), value) for field, value in asdict(item).items())


def with_only_given(view: View, sheet: Sheet) -> Sheet:
    """An NPC's sheet with only the numbers that they were made with or given since, and all that they hold."""
    character = sheet.character
    made = view.facts(character.grant) if character.npc else None
    made = made and (made.enclosed() or made)
    if not isinstance(made, New) or made.paper or made.has_system_inputs():
        return sheet
    given = [*character.adjusted, *(unalias(view.rules, typed) for typed in made.values)]
    own = [figure for figure in sheet.numbers if figure.section and not is_held(figure.path)]
    labels = [figure.label for figure in sheet.numbers]
    # A name may have been typed as only its start, unless it is a whole name, as the counter SP is beside SPI.
    starts = tuple(names.fold(name) for name in given if not names.same(name, labels))
    left_out = [one for one in own if not (names.same(one.label, given) or names.fold(one.label).startswith(starts))]
    return replace(sheet, left_out=frozenset(left_out))


def sheets_to_show(view: View, characters: Iterable[AnyCharacter]) -> list[Sheet]:
    """Sheets that also say which events about them are not in effect."""
    troubles, sheets = troubles_by_character(view), []
    for character in characters:
        records = (*troubles.get(character.id, ()), *troubles.get("", ()))
        sheets.append(replace(sheet_of(view, character), not_in_effect=tuple(record.id for record in records)))
    return sheets


def _owner_name(table: Table, character: AnyCharacter) -> str:
    people = (*table.members.values(), *table.former.values())
    return next((person.name for person in people if person.id == character.owner), "")


def to_paper(rules: Pack, character: AnyCharacter) -> Paper:
    paper: Paper = system_of(rules).to_paper(rules, character)
    return replace(
        paper,
        name=character.name,
        npc=character.npc,
        finished=character.finished,
        counters={thing: value for thing, (value, _) in counters.readings(rules, character).items()},
        maxima=character.maxima,
        conditions=character.conditions,
        items=character.items,
    )


def figure_named(rules: Pack, character: AnyCharacter, typed: str) -> Figure:
    """A number by its label. A prefix that fits a label and its longer forms, as `Athletics EP` is, means the label."""
    labelled = by_label(figures(rules, character))
    pools = {figure.path[1]: label for label, figure in labelled.items() if figure.path[0] == "pools"}
    key = names.fold(typed)
    if exact := names.same(typed, labelled) or pools.get(key) or names.same(unalias(rules, typed), labelled):
        return labelled[exact]
    fitting = sorted((label for label in labelled if names.fold(label).startswith(key)), key=len)
    if key and fitting and all(label.startswith(f"{fitting[0]} ") for label in fitting[1:]):
        return labelled[fitting[0]]
    return labelled[names.match_loosely(typed, labelled, f"number on {character.name}'s sheet called")]
