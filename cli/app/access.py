"""What a use case is given: a `Reader` of the campaign at some point, or a `Writer` to its present."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from msgspec import Struct

from cli.app.campaign import Campaign
from cli.app.requests import Options, require_in_bounds, system_request
from cli.app.voters import stage_voters
from ledger.events.rolls import Changed
from ledger.facts import Facts
from ledger.log.envelope import FORMAT
from ledger.packs.schema import REVISION, Pack
from ledger.refusal import Refusal
from ledger.rights import is_gm, require_format
from ledger.state import Member, Turn, is_character_cell
from projections.replay import ancestry
from projections.replay.records import Record, VectorClock
from projections.replay.view import View
from projections.reports import characters, groups
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import EventView, event_view
lazy from cli.app.claims import require_not_waiting
lazy from cli.app.git.history import heads_at
lazy from cli.app.upgrading import require_same_under_latest, stage_upgrade
lazy from ledger.events.turn_order import present_turn
lazy from projections.reports import refs


class Recorded(Struct, frozen=True):
    """An event that has just been written, or on a dry run only tried."""

    event: EventView
    is_dry_run: bool
    rules: Pack
    # Each character that it changed, before and after. Making a character is not a change to one.
    changed: Changed
    # For an undo, a redo or an amendment, the turn that it has moved the fight to.
    new_turn: Turn | None = None


class Reader:
    def __init__(self, campaign: Campaign, at: str | None = None) -> None:
        """`at` is a REF, for a reader of the past."""
        self.campaign = campaign
        self.at = at

    @property
    def view(self) -> View:
        return self.campaign.present if self.at is None else self._past

    @cached_property
    def _past(self) -> View:
        return self.view_at(self.at or "")

    def view_at(self, ref: str) -> View:
        return self.campaign.present.at(self.seen_at(ref))

    def seen_at(self, ref: str) -> VectorClock:
        """The events up to the point that a REF names."""
        return ancestry.through(refs.resolve(self.campaign.present, ref, self._git_heads, self.own_characters))

    def event(self, ref: str) -> Record:
        return refs.one_event(self.view, ref, self._git_heads, self.own_characters)

    def characters(self, names: str, view: View | None = None) -> list[AnyCharacter]:
        """One character, several, or a group such as the party: now, or in another view."""
        return groups.members(view or self.view, names, self.own_characters)

    def character(self, name: str, view: View | None = None) -> AnyCharacter:
        first, *more = self.characters(name, view)
        if more:
            raise Refusal("This takes one character.", "Run it once for each.")
        return first

    def who(self, names: str, view: View | None = None) -> dict[str, str]:
        """The names of those characters, by id."""
        return {character.id: character.name for character in self.characters(names, view)}

    def own_characters(self) -> list[AnyCharacter]:
        """The player characters in play that belong to whoever is at the keyboard."""
        member = self._own_member(self.campaign.present)
        party = characters.party(self.campaign.present)
        return [character for character in party if member and character.owner == member.id]

    def implied_characters(self) -> list[AnyCharacter]:
        """Who may be meant where nobody is named: in a fight whoever's turn it is, or else the author's own."""
        view = self.view
        member = self._own_member(view)
        if view.fight and member:
            acting = view.find_character(present_turn(view, view.fight).who)
            if acting and (member.rank or acting.owner == member.id):
                return [acting]
        return self.own_characters()

    def request[F: Facts](self, type: str, base: type[F], options: Options, **fields: object) -> F:
        """A request for an event that each game system defines in its own way."""
        return system_request(self.view.graph.system, type, base, options, **fields)

    def _own_member(self, view: View) -> Member | None:
        key = self.campaign.stored_key()
        return view.table.members.get(key.public) if key else None

    def _git_heads(self, revision: str) -> list[str]:
        return [id for id in heads_at(self.campaign.folder, revision) if self.campaign.cache.graph.ancestry.find(id)]


class Writer(Reader):
    def __init__(self, campaign: Campaign, note: str = "", dry_run: bool = False) -> None:
        """`note` is kept with each event. A dry run shows what would happen, and writes nothing."""
        super().__init__(campaign)
        self.note = note
        self.dry_run = dry_run

    @property
    def author(self) -> str:
        """The public key of whoever is writing."""
        return self.campaign.key.public

    def upgrade_format(self) -> None:
        """If a GM is writing to a log in an older format, stage its upgrade, to be written with their event."""
        table = self.view.table
        if table.format < FORMAT and is_gm(table, self.author):
            stage_upgrade(self.campaign)

    def decide[F: Facts](self, request: F) -> F:
        """Refuse a request that its author or the rules do not allow, or else fill in the rest of its facts."""
        require_in_bounds(request)
        self.upgrade_format()
        view = self.view
        if self.author not in view.table.members and view.graph.links.any_void:
            require_not_waiting(view, self.author, request)
        request.permit(view, self.author)
        require_format(view.table, request.format_needed())
        return request.decide(view)

    def record(self, request: Facts) -> Recorded:
        with self.recording(self.decide(request)) as recorded:
            return recorded

    @contextmanager
    def recording(self, facts: Facts, note: str | None = None, may_displace: bool = False) -> Iterator[Recorded]:
        """Record decided facts. Inside the block the campaign shows their effect, even on a dry run.

        Unless it `may_displace` them, an event that would turn others into conflicts raises `Displaces`.
        """
        note = self.note if note is None else note
        if self.view.rules.revision < REVISION and facts.cells(""):
            require_same_under_latest(self.view, facts, self.author)
        cells = () if facts.type in ("new", "reveal") else facts.cells("")
        before = {who: self.view.find_character(who) for who in cells if is_character_cell(who)}
        if self.dry_run:
            with self.campaign.trial(facts, note, may_displace) as staged:
                yield self._recorded(staged.record, before)
        else:
            yield self._recorded(self._write(facts, note, may_displace), before)

    def _write(self, facts: Facts, note: str, may_displace: bool) -> Record:
        """Write an event, and with a GM's event a new list of voters if one is due.

        The list goes first, unless the event changes who the members are.
        """
        campaign, is_by_gm = self.campaign, is_gm(self.view.table, self.author)
        if is_by_gm and not facts.membership:
            awarded, _ = facts.mentions(self.view, "") if facts.experience() else ((), ())
            stage_voters(campaign, awarded)
        record = campaign.stage(facts, note, may_displace).record
        if is_by_gm and facts.membership and is_gm(self.view.table, self.author):
            stage_voters(campaign)
        campaign.write()
        return record

    def _recorded(self, record: Record, before: dict[str, AnyCharacter | None]) -> Recorded:
        view = self.view
        changed = [(old, view.character(who)) for who, old in before.items()]
        return Recorded(event_view(view, record), self.dry_run, view.rules, changed)
