"""What a game system declares to the rest of Rollbook."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache
from importlib import import_module
from typing import Any, TypeAlias

from msgspec import Struct

from ledger import names
from ledger.facts import Facts
from ledger.packs.schema import Pack
from ledger.refusal import Action
from ledger.state import Character

NAMES = ("arg", "fangs", "plain")

FigurePath: TypeAlias = tuple[str, ...]


class Flag(Struct, frozen=True):
    """Marks a field of an event as an option of its command."""

    help: str
    value: str = ""
    names: tuple[str, ...] = ()


class Figure(Struct, frozen=True):
    """A number on a sheet: its place in the JSON, the name that `why` takes, and where it is drawn."""

    path: FigurePath
    label: str
    section: str = ""
    caption: str = ""
    remark: str = ""
    to_spend: bool = False


class Prospect(Struct, frozen=True):
    """A row of `progress`."""

    name: str
    text: str
    ready: bool = False
    have: int | None = None
    need: int | None = None
    action: Action | None = None

    def standing(self) -> str:
        return "/".join(str(number) for number in (self.have, self.need) if number is not None)

    def summary(self) -> str:
        return f"{self.standing()}, {self.text}"


class SkillUse(Struct, frozen=True):
    """How one character fared with one skill in a session."""

    skill: str
    rolls: int
    successes: int
    results: dict[str, int]
    awarded: int


class Question(Struct, frozen=True):
    """What guided creation asks for: a value of the character's, or else an option of `new`.

    One with no default has a sample, which stands in for it until it is asked.
    One that `repeats` is optional, and is asked until it gets no answer.
    """

    key: str
    prompt: str
    option: bool = False
    default: str = ""
    sample: str = ""
    repeats: bool = False


class System(Struct, frozen=True, kw_only=True):
    """Each function takes the system's own pack first."""

    title: str
    pack: type[Pack]
    sheet: type
    events: tuple[type[Facts], ...]
    check_pack: Callable[[Any], None]
    # Every number on a sheet, and in `why`, is `measure` of one of the `figures`.
    figures: Callable[[Any, Character[Any]], Iterable[Figure]]
    measure: Callable[[Any, Character[Any], FigurePath], int]
    explain: Callable[[Any, Character[Any], FigurePath], str]
    details: Callable[[Any, Character[Any]], Iterable[tuple[FigurePath, object]]]
    headline: Callable[[Any, Character[Any]], list[str]]
    # The names that the formulas of counters may use.
    variables: Callable[[Any, Any], Mapping[str, int]]
    skills: Callable[[Any, Any], Collection[str]]
    progress: Callable[[Any, Character[Any]], Iterable[Prospect]]
    suggest: Callable[[Any, Character[Any], list[SkillUse]], Iterable[tuple[SkillUse, Action | None]]]
    to_paper: Callable[[Any, Character[Any]], Any]
    paper: type
    questions: Callable[[Any], Iterable[Question]]
    health: Callable[[Any, Character[Any]], str] | None = None
    aliases: Callable[[Any], Mapping[str, str]] | None = None


@cache
def system_named(name: str) -> System:
    if name not in NAMES:
        raise names.unknown(name, NAMES, "game system")
    system: System = import_module(f"ledger.systems.{name}").SYSTEM
    return system


def system_of(rules: Pack) -> System:
    return system_named(rules.system)


def skill_named(rules: Pack, character: Character[Any], typed: str) -> str:
    system = system_of(rules)
    return names.match(unalias(rules, typed), system.skills(rules, character.sheet), f"skill of {character.name}'s")


def unalias(rules: Pack, typed: str) -> str:
    aliases = system_of(rules).aliases
    known = aliases(rules) if aliases else {}
    return known.get(names.same(typed, known) or "", typed)
