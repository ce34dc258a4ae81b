"""What a game system declares to the rest of Rollbook."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any

from msgspec import Struct

from ledger import names
from ledger.packs.schema import Pack
from ledger.refusal import Action
from ledger.state import Character

# The folders of `ledger/systems` that each hold a game system.
NAMES = ("arg", "fangs", "plain")

# The keys that lead to a value in a sheet's JSON, such as ("skills", "Climbing", "value").
type FigurePath = tuple[str, ...]


class Flag(Struct, frozen=True):
    """Marks a field of an event as an input that a user can give with the request."""

    help: str
    # A placeholder for the value in help, such as N. A yes-or-no input has none.
    value: str = ""
    # The names of the input, where they are not the name of the field.
    names: tuple[str, ...] = ()
    # For an input of a check, whether an attack takes it too.
    for_attacks: bool = False
    # Whether every system has it, so that help names none.
    in_every_system: bool = False


class Figure(Struct, frozen=True):
    """One number on a sheet."""

    path: FigurePath
    # The name by which a user asks about it.
    label: str
    # The heading under which a sheet shows it, and its name there. With no section it is not shown.
    section: str = ""
    caption: str = ""
    # A few words to show after the number.
    remark: str = ""
    # Whether it counts creation points that are still to be spent.
    to_spend: bool = False
    # Whether it is shown with its sign.
    signed: bool = False


class Prospect(Struct, frozen=True):
    """Something that a character could advance in, and how near they are."""

    name: str
    # What is still lacking, or what can be done now.
    text: str
    # Whether the character can advance in it now.
    ready: bool = False
    # The experience that they have toward it and the amount that it takes, where the system counts them.
    have: int | None = None
    need: int | None = None
    # The next step to offer.
    action: Action | None = None

    def progress_text(self) -> str:
        """`have` and `need` as 3/10, without whichever is unknown."""
        return "/".join(str(number) for number in (self.have, self.need) if number is not None)

    def summary(self) -> str:
        return f"{self.progress_text()}, {self.text}"


class SkillUse(Struct, frozen=True):
    """How one character fared with one skill in a session."""

    skill: str
    rolls: int
    successes: int
    # How many rolls had each result.
    results: dict[str, int]
    # The experience that was already awarded for the skill.
    awarded: int


class Question(Struct, frozen=True):
    """One thing that guided creation asks for."""

    # The name of one of the character's values or, if `option` is true, of an input of the request.
    key: str
    prompt: str
    option: bool = False
    default: str = ""
    # With no default, a valid answer that stands in while the earlier answers are being checked.
    sample: str = ""
    # Whether the question is optional, and is asked again until it gets no answer.
    repeats: bool = False


class System(Struct, frozen=True, kw_only=True):
    """A game system. Each of its functions takes the system's own pack first."""

    title: str
    # What its experience is counted in, for one and for several.
    experience_unit: tuple[str, str]
    # The structs that hold its rules, and a character's sheet.
    pack: type[Pack]
    sheet: type
    # Its own types of event, each as "module.Class" in the system's folder, so that a command imports only those that
    # it uses. One may take the place of a shared event of the same type.
    events: Mapping[str, str]
    # Refuses a pack that has the right shape but makes no sense.
    check_pack: Callable[[Any], None]
    # Lists the numbers on a character's sheet.
    figures: Callable[[Any, Character[Any]], Iterable[Figure]]
    # Gives the value of one figure. Sheets, and the histories of their numbers, get every value from here.
    measure: Callable[[Any, Character[Any], FigurePath], int]
    # Says how one figure is worked out.
    explain: Callable[[Any, Character[Any], FigurePath], str]
    # Lists what a sheet's JSON holds besides its figures.
    details: Callable[[Any, Character[Any]], Iterable[tuple[FigurePath, object]]]
    # Gives the few words that follow a character's name, such as a profession.
    headline: Callable[[Any, Character[Any]], list[str]]
    # Given a sheet, gives the values that the formulas of counters may use.
    variables: Callable[[Any, Any], Mapping[str, int]]
    # Given a sheet, names everything that can be rolled.
    skills: Callable[[Any, Any], Collection[str]]
    # Given a sheet, names those of them that are the character's own, the best first.
    own_skills: Callable[[Any, Any], list[str]]
    # Lists what a character could advance in.
    progress: Callable[[Any, Character[Any]], Iterable[Prospect]]
    # Given a session's use of skills, picks those to show the GM, each with an award to offer if one is due.
    suggest: Callable[[Any, Character[Any], list[SkillUse]], Iterable[tuple[SkillUse, Action | None]]]
    # Writes a character as a `paper`, the struct for a sheet that is kept in a TOML file.
    to_paper: Callable[[Any, Character[Any]], Any]
    paper: type
    # Lists what guided creation asks for.
    questions: Callable[[Any], Iterable[Question]]
    # Given a character who has just lost these amounts from their counters, says what the GM should call for.
    wound_advice: Callable[[Any, Character[Any], Mapping[str, int]], Iterable[str]] | None = None
    # Gives a character's own dice for the order of a fight, if they have any in place of the pack's formula.
    own_initiative: Callable[[Any, Character[Any]], str | None] | None = None
    # Maps other names that a user may type to the names on the sheet.
    aliases: Callable[[Any], Mapping[str, str]] | None = None


@cache
def system_named(name: str) -> System:
    """A game system, imported on first use so that a campaign loads only its own."""
    if name not in NAMES:
        raise names.unknown(name, NAMES, "game system")
    system: System = import_module(f"ledger.systems.{name}").SYSTEM
    return system


def system_of(rules: Pack) -> System:
    return system_named(rules.system)


def skill_named(rules: Pack, character: Character[Any], typed: str) -> str:
    """The character's skill that a typed name, prefix or alias means."""
    system = system_of(rules)
    known, what = system.skills(rules, character.sheet), f"skill of {character.name}'s called"
    own = partial(system.own_skills, rules, character.sheet)
    return names.match_loosely(unalias(rules, typed), known, what, choices=own)


def unalias(rules: Pack, typed: str) -> str:
    """The name that a typed alias stands for. Anything else comes back as it was typed."""
    system = system_of(rules)
    aliases = system.aliases(rules) if system.aliases else {}
    return aliases.get(names.same(typed, aliases) or "", typed)
