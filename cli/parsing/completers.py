"""The values that an argument or an option could take. Each parameter names its own completer."""

from collections.abc import Callable, Iterable

from msgspec import Struct

from ledger.events.counters import counter_names
from ledger.events.registry import types_of
from ledger.facts import SHORT_ID, short_id
from ledger.state import PARTY, PURSE
from ledger.systems.protocol import system_of
from projections.replay.view import View
from projections.reports import characters, groups
from projections.reports.characters import AnyCharacter
lazy from projections.cache.filters import Filter
lazy from projections.reports import sheet
lazy from projections.reports.refs import by_id, tags
lazy from projections.reports.search import search

# How many of the latest events, and of the latest sessions, are offered.
RECENT = 30


class Typing(Struct, frozen=True):
    """A command line that is not finished."""

    view: View
    arguments: list[str]  # those that are finished, without any options
    partial: str  # the word that is being typed

    def subjects(self) -> list[AnyCharacter]:
        """The characters that the line starts with, or else the party."""
        first = self.arguments[0] if self.arguments else ""
        named = [] if first.isdigit() or first == PARTY else groups.possible(self.view, first)
        return named or characters.party(self.view)


# A completer may give values that do not start with the partial word, which are then left out.
type Completer = Callable[[Typing], Iterable[str]]


def person(typing: Typing) -> list[str]:
    return list(characters.labels(characters.in_play(typing.view)).values())


def people(typing: Typing) -> list[str]:
    return _after_last_comma(typing, [*person(typing), *groups.WORDS])


def people_or_purse(typing: Typing) -> list[str]:
    return _after_last_comma(typing, [*person(typing), *groups.WORDS, PURSE])


def members(typing: Typing) -> list[str]:
    table = typing.view.table
    return [member.name for member in table.people().values()] + [claim.name for claim in table.claims.values()]


def skills(typing: Typing) -> list[str]:
    return [skill for character in typing.subjects() for skill in _skills_of(typing, character)]


def person_then_skill(typing: Typing) -> list[str]:
    return skills(typing) if typing.arguments else people(typing)


def named_skill(typing: Typing) -> list[str]:
    """A character, or after a colon one of their skills."""
    name, colon, _ = typing.partial.partition(":")
    if not colon:
        return person(typing)
    return [f"{name}:{skill}" for skill in _skills_of(typing, characters.named(typing.view, name))]


def runners(typing: Typing) -> list[str]:
    return [*named_skill(typing), *people(typing)]


def difficulty_or_opponent(typing: Typing) -> list[str]:
    return [*typing.view.rules.difficulty_names(), *named_skill(typing)]


def counters(typing: Typing) -> list[str]:
    return [thing for character in typing.subjects() for thing in counter_names(typing.view.rules, character)]


def items(typing: Typing) -> list[str]:
    return [name for character in typing.subjects() for name in character.items]


def things(typing: Typing) -> list[str]:
    return [*counters(typing), *items(typing)]


def attack_words(typing: Typing) -> list[str]:
    """Characters, and after the first of them anyone's weapons too."""
    playing = characters.in_play(typing.view) if typing.arguments else ()
    weapons = [name for one in playing for name, item in one.items.items() if item.damage]
    return [*person(typing), *weapons] if len(typing.arguments) < 2 else weapons


def defences(typing: Typing) -> list[str]:
    """The items and skills of the last character that the line names."""
    named = (groups.possible(typing.view, word) for word in reversed(typing.arguments[:2]))
    targets = next(filter(None, named), [])
    return ["none", *(name for one in targets for name in (*one.items, *_skills_of(typing, one)))]


def conditions(typing: Typing) -> list[str]:
    held = [condition.text for character in typing.subjects() for condition in character.conditions]
    return [*held, *typing.view.rules.condition_texts()]


def actions(typing: Typing) -> list[str]:
    return skills(typing) if typing.arguments[1:] else list(typing.view.rules.actions)


def figures(typing: Typing) -> list[str]:
    return [label for one in typing.subjects() for label in sheet.by_label(sheet.figures(typing.view.rules, one))]


def event_types(typing: Typing) -> list[str]:
    return types_of(typing.view.rules.system)


def results(typing: Typing) -> list[str]:
    return list(typing.view.rules.result_names())


def refs(typing: Typing) -> list[str]:
    view, partial = typing.view, typing.partial
    ids = [short_id(event.id) for event in search(view, Filter(), RECENT)]
    ids += (record.id[: max(SHORT_ID, len(partial))] for record in by_id(view, partial.lower()))
    sessions = [f"session:{number}" for number in range(view.table.session, 0, -1)[:RECENT]]
    return ["last", *reversed(ids), *(label for label, _ in tags(view)), *sessions]


def _after_last_comma(typing: Typing, choices: list[str]) -> list[str]:
    listed, comma, _ = typing.partial.rpartition(",")
    return [listed + comma + choice for choice in choices]


def _skills_of(typing: Typing, character: AnyCharacter) -> Iterable[str]:
    rules = typing.view.rules
    return system_of(rules).skills(rules, character.sheet) if character.sheet else ()
