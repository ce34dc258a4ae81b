"""A character's sheet: its numbers, their names, and how two sheets differ."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Struct

from ledger import names
from ledger.events import counters
from ledger.packs.schema import Pack
from ledger.state import Condition
from ledger.systems.protocol import Figure, FigurePath, system_of, unalias
from projections.cast import Anyone
from projections.story import Json
from projections.view import View

TRACKS, MAXIMA = "tracks", "maxima"
COUNTERS = "Counters"


class Sheet(Struct, frozen=True):
    character: Anyone
    owner: str
    headline: list[str]
    health: str
    numbers: dict[Figure, int]
    details: list[tuple[FigurePath, object]]

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.character.conditions

    def counters(self) -> dict[str, str]:
        """Each counter as it is read aloud: 7, or 7/11."""
        by_path = {figure.path: value for figure, value in self.numbers.items()}
        return {
            path[1]: f"{value}" + (f"/{by_path[MAXIMA, path[1]]}" if (MAXIMA, path[1]) in by_path else "")
            for path, value in by_path.items()
            if path[0] == TRACKS
        }

    def sections(self) -> dict[str, list[tuple[Figure, str]]]:
        found: dict[str, list[tuple[Figure, str]]] = {}
        read = self.counters()
        for figure, value in self.numbers.items():
            if figure.section:
                shown = read[figure.path[1]] if figure.path[0] == TRACKS else str(value)
                found.setdefault(figure.section, []).append((figure, shown))
        return found

    def states(self) -> list[str]:
        one = self.character
        flags = {"NPC": one.npc, "being created": not one.finished, "retired": one.retired, self.health: self.health}
        return [state for state, holds in flags.items() if holds]


def figures(rules: Pack, character: Anyone) -> Iterator[Figure]:
    if character.sheet is not None:
        yield from system_of(rules).figures(rules, character)
    for thing in counters.counter_names(rules, character):
        yield Figure((TRACKS, thing), thing, COUNTERS, thing)
        if counters.has_maximum(rules, character, thing):
            yield Figure((MAXIMA, thing), f"{thing} maximum")


def measure(rules: Pack, character: Anyone, path: FigurePath) -> int:
    if path[0] == TRACKS:
        return counters.reading(rules, character, path[1])
    if path[0] == MAXIMA:
        return counters.maximum(rules, character, path[1]) or 0
    return system_of(rules).measure(rules, character, path)


def explain(rules: Pack, character: Anyone, path: FigurePath) -> str:
    if path[0] not in (TRACKS, MAXIMA):
        return system_of(rules).explain(rules, character, path)
    formula = path[1] not in character.maxima and counters.formulas(rules, character).get(path[1])
    return f"at most {formula}" if formula else ""


def health(rules: Pack, character: Anyone) -> str:
    judge = system_of(rules).health
    return judge(rules, character) if judge and character.sheet is not None else ""


def sheet(view: View, character: Anyone, rules: Pack | None = None) -> Sheet:
    rules, table, real = rules or view.rules, view.table, character.sheet is not None
    system = system_of(rules)
    return Sheet(
        character,
        next((one.name for one in (*table.members.values(), *table.former.values()) if one.id == character.owner), ""),
        list(filter(None, system.headline(rules, character))) if real else [],
        health(rules, character),
        {figure: measure(rules, character, figure.path) for figure in figures(rules, character)},
        list(system.details(rules, character)) if real else [],
    )


def sheet_json(drawn: Sheet) -> Json:
    one = drawn.character
    found: Json = {"id": one.id, "name": one.name, "owner": drawn.owner, "npc": one.npc, "finished": one.finished}
    found |= {"retired": one.retired, "health": drawn.health or None}
    found |= {"conditions": [msgspec.structs.asdict(condition) for condition in one.conditions]}
    found |= {section: {} for section in ("attributes", "skills", "pools", TRACKS, MAXIMA)}
    for path, value in (*((figure.path, value) for figure, value in drawn.numbers.items()), *drawn.details):
        place = found
        for key in path[:-1]:
            place = place.setdefault(key, {})
        place[path[-1]] = value
    return found


def to_paper(rules: Pack, character: Anyone) -> Any:
    readings = counters.readings(rules, character)
    return msgspec.structs.replace(
        system_of(rules).to_paper(rules, character),
        name=character.name,
        npc=character.npc,
        finished=character.finished,
        counters={thing: value for thing, (value, _) in readings.items()},
        maxima=character.maxima,
        conditions=character.conditions,
    )


def figure_named(rules: Pack, character: Anyone, typed: str) -> Figure:
    """A number by its label. A prefix that fits a label and its longer forms means the plain one."""
    labels: dict[str, Figure] = {}
    for figure in figures(rules, character):
        labels.setdefault(f"{figure.label} counter" if figure.label in labels else figure.label, figure)
    pools = {figure.path[1]: label for label, figure in labels.items() if figure.path[0] == "pools"}
    key = names.fold(typed)
    if exact := names.same(typed, labels) or pools.get(key) or names.same(unalias(rules, typed), labels):
        return labels[exact]
    fitting = sorted((label for label in labels if names.fold(label).startswith(key)), key=len)
    if key and fitting and all(label.startswith(f"{fitting[0]} ") for label in fitting[1:]):
        return labels[fitting[0]]
    return labels[names.match(typed, labels, f"number on {character.name}'s sheet called")]


def differences(old: Sheet | None, new: Sheet | None) -> list[tuple[str, object, object]]:
    """Each thing that differs, with what it was and what it is."""

    def flat(drawn: Sheet | None) -> dict[str, object]:
        if drawn is None:
            return {}
        one = drawn.character
        found: dict[str, object] = {
            "name": one.name,
            "player": drawn.owner,
            "state": ", ".join(drawn.states()) or "in play",
        }
        found |= {"about": ", ".join(drawn.headline)} | {figure.label: value for figure, value in drawn.numbers.items()}
        found |= {f"{figure.label} is": figure.remark for figure in drawn.numbers if figure.remark}
        return found | {condition.text: f"{condition.mod:+}" for condition in one.conditions}

    was, now = flat(old), flat(new)
    return [
        (label, was.get(label), now.get(label))
        for label in was | now
        if was.get(label) != now.get(label) and (was.get(label) or now.get(label))
    ]
