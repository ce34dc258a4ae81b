"""What a command works with: the campaign, the options that all commands share, and the way to write."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec

from cli.aftermath import Sequel, aftermath
from cli.campaign import Campaign
from cli.declare import Command, system_options
from cli.reply import Block, Reply, line
from cli.telling import event_lines
from cli.terminal import Screen, as_json
from ledger import limits, names
from ledger.events.registry import event_class, types_of
from ledger.facts import Facts
from ledger.refusal import Refusal
from ledger.systems.protocol import NAMES, system_named
from projections import cast
from projections.records import Cut, Record
from projections.story import Json, story, story_json
from projections.view import View

if TYPE_CHECKING:
    from cli.shell import Shell

F = TypeVar("F", bound=Facts)


class Call:
    def __init__(self, shell: "Shell", command: Command, words: list[str], params: dict[str, Any]) -> None:
        self.shell = shell
        self.words = words
        self.declared = command.declared
        self.name = command.name or ""
        self.json: bool = params.pop("json")
        self.at: str | None = params.pop("at", None)
        self.note: str = params.pop("note", None) or shell.script_note
        self.force: bool = params.pop("force", False)
        self.dry_run: bool = params.pop("dry_run", False)
        given = {spelling: params.pop(name) for name, spelling in command.spellings.items()}
        self.options = {spelling: value for spelling, value in given.items() if value not in (None, False, ())}
        self.arguments = {name: list(value or ()) if name in command.lists else value for name, value in params.items()}

    @property
    def campaign(self) -> Campaign:
        return self.shell.campaign

    @property
    def view(self) -> View:
        """The campaign now, or at --at."""
        return self.campaign.present if self.at is None else self._then

    @cached_property
    def _then(self) -> View:
        return self.view_at(self.at or "")

    def render(self, reply: Reply) -> Iterator[str]:
        return as_json(reply) if self.json else Screen(sys.stdout).draw(reply.blocks)

    def view_at(self, ref: str) -> View:
        return View(self.campaign.cache.replay, self.cut(ref))

    def cut(self, ref: str) -> Cut:
        from projections import refs

        return refs.cut(self.campaign.present, ref, self._git_heads)

    def event(self, ref: str) -> Record:
        from projections import refs

        return refs.event(self.view, ref, self._git_heads)

    def _git_heads(self, revision: str) -> list[str]:
        from cli.history import heads_at

        find = self.campaign.cache.replay.ancestry.find
        return [id for id in heads_at(self.campaign.folder, revision) if find(id)]

    def who(self, typed: str) -> dict[str, str]:
        return cast.several(self.view, typed)

    def event_class(self, type: str) -> Any:
        system = self.campaign.cache.head.system
        if type not in types_of(system):
            owners = names.listed(system_named(name).title for name in NAMES if type in types_of(name))
            raise Refusal(
                f"`{type}` belongs to {owners}, and this campaign plays {system_named(system).title}.",
                f"Its own are {names.listed(kind.type for kind in system_named(system).events)}.",
            )
        return event_class(system, type)

    def system_fields(self, type: str) -> dict[str, Any]:
        """The game system's options that were typed, as fields of its event."""
        system, fields = self.campaign.cache.head.system, {}
        for spelling, value in self.options.items():
            found = system_options(system, type).get(spelling)
            if found is None:
                owners = [system_named(name).title for name in NAMES if spelling in system_options(name, type)]
                if not owners:
                    raise Refusal(f"{spelling} does not go with this {type}.", "Leave it out.")
                playing = system_named(system).title
                cause = f"{spelling} belongs to {names.listed(owners)}, and this campaign plays {playing}."
                raise Refusal(cause, f"Leave it out. See: rollbook {self.name} --help")
            fields[found.field] = limits.whole_number(value, spelling) if found.kind is int else value
        return fields

    def request(self, type: str, **fields: Any) -> Any:
        """The system's event of this type, from the command's own fields and the system's options."""
        return self.event_class(type)(**fields, **self.system_fields(type))

    @contextmanager
    def recorded(self, facts: Facts, note: str | None = None) -> Iterator[Record]:
        """Append decided facts, or on a dry run only try them. Either way the campaign then shows their effect."""
        note = self.note if note is None else note
        if self.dry_run:
            with self.campaign.trial(facts, note) as record:
                yield record
        else:
            yield self.campaign.append(facts, note)

    def write(self, request: Facts, sequel: Sequel | None = None) -> Reply:
        facts = self.decide(request)
        sequel = sequel or aftermath(self.campaign.present, facts)
        with self.recorded(facts) as record:
            return self.told(record, sequel)

    def decide(self, request: F) -> F:
        require_in_bounds(request)
        return self.campaign.decide(request)

    def told(self, record: Record, sequel: Sequel | None = None) -> Reply:
        if self.shell.in_script and not self.dry_run:
            return Reply({"id": record.id})
        view = self.campaign.present
        told = story(view, record)
        data, more = sequel(view) if sequel else ({}, ())
        blocks = [*event_lines(told, with_id=not self.dry_run), *more]
        return self.answer(story_json(told) | data, blocks)

    def answer(self, data: Json, blocks: list[Block]) -> Reply:
        if self.dry_run:
            return Reply(
                data | {"id": None, "dry_run": True},
                [line(("Dry run, so nothing is written. It would be:", "warn")), *blocks],
            )
        return Reply(data, blocks)


def require_in_bounds(request: Facts) -> None:
    """Hold what was typed to the limits that a line of the log is held to."""
    try:
        msgspec.json.decode(msgspec.json.encode(request), type=type(request))
    except msgspec.ValidationError as error:
        problem, _, place = str(error).partition(" - at ")
        what = place.strip("`$.").rpartition("$.")[2].partition("[")[0] or "value"
        wanted = problem.replace("Expected `int`", "a number").replace("Expected `str` of", "text of")
        raise Refusal(f"The {what} is out of range.", f"It must be {wanted}.") from None
