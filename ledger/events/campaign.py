"""Events about the campaign itself: its start, its rules, sessions, notes and repairs."""

from collections.abc import Iterable
from typing import ClassVar, Self

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from ledger import names
from ledger.events.changes import TableChange
from ledger.facts import Facts, LoggedEvent, World, shared_event
from ledger.limits import Count, Name, Positive, Text
from ledger.log.envelope import FORMAT, Envelope
from ledger.packs.recording import require_sound, unpack
from ledger.packs.schema import Pack
from ledger.refusal import Input, NeedsUpgrade, Refusal, action, counted
from ledger.rights import require_format, require_gm, require_member
from ledger.state import Member, Table


class _LogFormat(msgspec.Struct):
    """The one fact of a first event that every format version has."""

    format: int


def member_name(typed: str) -> str:
    """A new member's name, tidied for storing."""
    return names.new_name(typed, "member", "#")


def require_known_format(version: int) -> None:
    if version > FORMAT:
        raise NeedsUpgrade(f"This campaign uses log format {version}, and this Rollbook reads format {FORMAT}.")


@shared_event
class Begin(TableChange, frozen=True, kw_only=True):
    """The first event. Its author is the first GM."""

    type: ClassVar[str] = "init"
    undoable: ClassVar[bool] = False

    format: Positive
    name: Name
    gm: Name
    pack: Raw

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        raise Refusal("A campaign begins only once.")

    def change(self, table: Table, event: LoggedEvent) -> Table:
        founder = Member(event.id, self.gm, rank=1, grants=(event.id,))
        return Table(self.name, event.id, {event.by: founder}, format=self.format)

    def describe(self) -> str:
        return f"{self.gm} began {self.name}"


def open_campaign(line: Envelope) -> tuple[Begin, Pack]:
    """The facts and the pack of a campaign's first line. Refuses a line that cannot be the first."""
    if line.type != Begin.type or line.clock != 1 or line.prev or line.rolled:
        raise Refusal("It must be an `init` with clock 1.")
    require_known_format(msgspec.json.decode(line.facts, type=_LogFormat).format)
    begin = msgspec.json.decode(line.facts, type=Begin)
    return begin, require_sound(begin.pack)


@shared_event
class Adopt(TableChange, frozen=True, kw_only=True):
    """Puts another pack in force, for the events that follow. `name` is the pack's."""

    type: ClassVar[str] = "rules"

    name: Name
    pack: Raw

    def decide(self, world: World) -> Self:
        try:
            pack = require_sound(self.pack)
        except NeedsUpgrade:
            return self
        if pack.revision > 1:
            require_format(world.table, 2)
        if pack.system != world.rules.system:
            raise Refusal(
                f"That pack is for {pack.system}, and this campaign plays {world.rules.system}.",
                ("A campaign keeps its system. Start another with: ", action("init", "DIR", Input("system"), "FILE")),
            )
        return replace(self, name=pack.name)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        try:
            unpack(self.pack)
        except NeedsUpgrade as too_new:
            table = replace(table, too_new=too_new.cause)
        return replace(table, rules=event.id)

    def describe(self) -> str:
        return f"Rules adopted: {self.name}"


@shared_event
class StartSession(TableChange, frozen=True, kw_only=True):
    """A request with no `number` starts the next session."""

    type: ClassVar[str] = "session-start"

    number: Count = 0
    title: Name = ""

    def decide(self, world: World) -> Self:
        return self if self.number else replace(self, number=world.table.session + 1)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if self.number <= table.session:
            raise Refusal(
                f"Session {self.number} cannot start: the campaign has reached session {table.session}.",
                (f"Start session {table.session + 1}: ", action("session start")),
            )
        return replace(table, session=self.number, title=self.title, playing=True)

    def describe(self) -> str:
        return f"Session {self.number} began" + (f": {self.title}" if self.title else "")


@shared_event
class EndSession(TableChange, frozen=True, kw_only=True):
    type: ClassVar[str] = "session-end"

    number: Count = 0

    def decide(self, world: World) -> Self:
        return replace(self, number=world.table.session)

    def change(self, table: Table, event: LoggedEvent) -> Table:
        if not table.playing or table.session != self.number:
            raise Refusal("No such session is open.", ("Start one: ", action("session start")))
        return replace(table, playing=False)

    def describe(self) -> str:
        return f"Session {self.number} ended"


@shared_event
class Note(Facts, frozen=True, kw_only=True):
    """Free text. `who` maps the ids of the characters that it is about to their names."""

    type: ClassVar[str] = "note"

    text: Text
    who: dict[str, Name] = {}

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        if not self.text.strip():
            raise Refusal("The note is empty.", ("Say something: ", action("note", "The bridge is out")))
        return replace(self, who={who: world.character(who).name for who in self.who})

    def mentions(self, world: World, id: str) -> tuple[Iterable[str], Iterable[str]]:
        return self.who, ()

    def describe(self) -> str:
        if self.who:
            return f"Note on {names.listed(self.who.values())}: {self.text}"
        return f"Note: {self.text}"


@shared_event
class Tag(Facts, frozen=True, kw_only=True):
    """Names this point in the log, so that it can be referred to later."""

    type: ClassVar[str] = "tag"

    label: Name

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_member(world.table, by).grants[-1:]

    def decide(self, world: World) -> Self:
        return replace(self, label=names.new_name(self.label, "tag", ":"))

    def describe(self) -> str:
        return f"Tagged this point '{self.label}'"


@shared_event
class Repair(Facts, frozen=True, kw_only=True):
    """Lets a damaged log be read again."""

    type: ClassVar[str] = "repair"
    undoable: ClassVar[bool] = False
    undone_by_default: ClassVar[bool] = False

    # The hashes of the invalid lines to ignore. Anyone may list those.
    aside: tuple[Name, ...] = ()
    # The ids of the missing events to do without. Only a GM may list those.
    lost: tuple[Name, ...] = ()

    def permit(self, world: World, by: str) -> tuple[str, ...]:
        return require_gm(world.table, by, "accept that events are lost").grants[-1:] if self.lost else ()

    def describe(self) -> str:
        return f"Repair: {counted(len(self.aside), 'line')} set aside, {counted(len(self.lost), 'event')} lost"


def pack_of(facts: Facts | None) -> Pack:
    """The pack that a `Begin` or an `Adopt` recorded."""
    assert isinstance(facts, Begin | Adopt)
    return unpack(facts.pack)
