"""Experience and training."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Reader, Recorded, Writer
from cli.app.requests import Options, system_event
from ledger.events.changes import require_person
from ledger.facts import Facts
from ledger.refusal import Action, Input
from ledger.systems.protocol import Prospect, SkillUse, system_of
from projections.reports import characters
lazy from projections.reports.sessions import recap_of


class Suggestion(Struct, frozen=True):
    character: str
    use: SkillUse
    award: Action | None


class Suggestions(Struct, frozen=True):
    session: int
    rows: list[Suggestion]


class CharacterProgress(Struct, frozen=True):
    name: str
    finished: bool
    prospects: list[Prospect]


def award(writer: Writer, name: str, amounts: Mapping[str, int | None], options: Options) -> Recorded:
    """`amounts` is by skill. In a game whose experience is one pool, the skill is empty."""
    (skill, amount), *more = amounts.items()
    fields: dict[str, object] = {"who": writer.who(name), "skill": skill, "amount": amount}
    # A system with no `more` has one pool of experience, and refuses the request for naming a skill at all.
    if more and "more" in system_event(writer.view.graph.system, "award").__struct_fields__:
        fields["more"] = dict(more)
    return writer.record(writer.request("award", Facts, options, **fields))


def mark(writer: Writer, name: str, skill: str) -> Recorded:
    return writer.record(writer.request("mark", Facts, {}, who=writer.who(name), skill=skill))


def train(writer: Writer, name: str, target: str, options: Options) -> Recorded:
    """Where the system has tutors, a teacher who is a character here teaches with the skill on their own sheet."""
    fields: dict[str, object] = {"who": writer.who(name), "target": target}
    teacher = options.get("teacher")
    if isinstance(teacher, str) and "tutor" in system_event(writer.view.graph.system, "train").__struct_fields__:
        tutor = characters.lookup(writer.view, teacher, by_prefix="teacher-skill" not in options)
        if tutor and not tutor.retired:
            fields["tutor"], options = tutor.id, {**options, "teacher": tutor.name}
    return writer.record(writer.request("train", Facts, options, **fields))


def suggest(reader: Reader, name: str | None = None, session: int | None = None) -> Suggestions:
    """The awards that a session's rolls suggest, for some characters or else the party."""
    view = reader.view
    number = view.table.session if session is None else session
    recap, rows = recap_of(view, number), []
    for character in _named_or_party(reader, name):
        if character.sheet is None:
            continue
        for use, proposal in system_of(view.rules).suggest(view.rules, character, recap.skill_uses(character.id)):
            if proposal and number != view.table.session:
                proposal = replace(proposal, arguments=(*proposal.arguments, Input("session"), number))
            rows.append(Suggestion(character.name, use, proposal))
    return Suggestions(number, rows)


def progress(reader: Reader, name: str | None = None) -> list[CharacterProgress]:
    rules, found = reader.view.rules, []
    for character in _named_or_party(reader, name):
        require_person(character)
        prospects = list(system_of(rules).progress(rules, character))
        found.append(CharacterProgress(character.name, character.finished, prospects))
    return found


def _named_or_party(reader: Reader, name: str | None) -> list[characters.AnyCharacter]:
    return reader.characters(name) if name else characters.party(reader.view)
