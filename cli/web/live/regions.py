"""The parts of a seat's page that change during play. Each is made again only when what it shows has changed."""

from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

from markupsafe import Markup

from cli.app.access import Reader
from cli.app.secrets import opened_if_own
from cli.web.live.pages import LiveSite
from ledger.events.conditions import condition_texts
from ledger.events.health import health
from ledger.events.secrets import Hidden
from ledger.events.turns import NextTurn
from ledger.events.weapons import weapons_in_hand
from ledger.systems.protocol import system_of
from projections.cache import queries
from projections.replay.records import Record
from projections.reports import characters, pending
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import event_view
from projections.reports.fights import FightView, fight_view, gauges_of
from projections.reports.sheet import sheets_to_show

# How many events a feed shows.
FEED = 30
# How many of the latest events are searched for those: at first, and then if the GM's screen hid too many.
LOOKED_THROUGH = (90, 1000)
# The types of event that a feed leaves out.
_BOOKKEEPING = ("voters", "defer", "format", "answer", "opening", "imported")

# The HTML of each region, by the id of its element.
type Regions = dict[str, str]


class _Rendered(NamedTuple):
    """The HTML of a region or a row of the feed, which is used again while its `inputs` stay equal."""

    inputs: object
    html: str


class Snapshot:
    """The state of play that all the seats' pages are made from, worked out once for them all."""

    def __init__(self, reader: Reader) -> None:
        self.view = reader.view
        self._latest: dict[int, list[Record]] = {}

    def latest(self) -> Iterator[Record]:
        """Newest first."""
        for start, count in pairwise((0, *LOOKED_THROUGH)):
            if count not in self._latest:
                self._latest[count] = list(queries.latest(self.view, count))[start:]
            yield from (record for record in self._latest[count] if record.type not in _BOOKKEEPING)

    @cached_property
    def in_play(self) -> list[AnyCharacter]:
        return characters.in_play(self.view)

    @cached_property
    def fight(self) -> FightView | None:
        return fight_view(self.view)

    @cached_property
    def troubles(self) -> list[str]:
        return [record.id for record in pending.troubles(self.view)]


def playable(site: LiveSite, in_play: list[AnyCharacter]) -> list[AnyCharacter]:
    return [one for one in in_play if site.seat.is_gm or one.owner == site.seat.id]


class Viewer:
    """One seat, looking at one character. A GM who has chosen none sees the whole table."""

    def __init__(self, chosen: str) -> None:
        self.chosen = chosen
        # By the name of a region or the id of an event: what the last call of `regions` made, and what this one has.
        self._previous: dict[str, _Rendered] = {}
        self._current: dict[str, _Rendered] = {}

    def regions(self, site: LiveSite, snapshot: Snapshot) -> Regions:
        choices = playable(site, snapshot.in_play)
        by_default = None if site.seat.is_gm else next(iter(choices), None)
        character = next((one for one in choices if one.id == self.chosen), by_default)
        rules = site.view.table.rules
        own = [(one.id, one.name) for one in choices]
        # A player's rows depend on which characters are theirs, since the screen does not hide their own NPCs.
        rows = self._feed(site, snapshot, () if site.seat.is_gm else own)
        # The top of the page skips a change of turn, which "vitals" shows, so that the last attack stays in sight.
        news = next((html for record, html in rows if record.type != NextTurn.type), "")
        regions = {"latest": news, "feed": "".join(html for _, html in rows)}

        def add(name: str, inputs: object, make: Callable[[], str]) -> None:
            regions[name] = self._remembered(name, (inputs, character, rules), make)

        add("vitals", (snapshot.fight, own), lambda: _vitals(site, character, choices, snapshot.fight))
        add("fight", (snapshot.fight, own), lambda: _fight(site, character, snapshot.fight))
        if character or not site.seat.is_gm:
            add("skills", snapshot.troubles, lambda: _of_sheet(site, "live/skills.html", character))
            add("gear", (), lambda: _of_sheet(site, "live/gear.html", character))
            add("terms", (), lambda: site.render("live/terms.html"))
        else:
            add("cast", snapshot.in_play, lambda: _cast(site, snapshot.in_play))
        if site.seat.is_gm:
            regions["disputes"] = _disputes(site)
        self._previous, self._current = self._current, {}
        return regions

    def _remembered(self, name: str, inputs: object, make: Callable[[], str]) -> str:
        rendered = self._previous.get(name)
        if rendered is None or rendered.inputs != inputs:
            rendered = _Rendered(inputs, make())
        self._current[name] = rendered
        return rendered.html

    def _feed(self, site: LiveSite, snapshot: Snapshot, own: object) -> list[tuple[Record, str]]:
        def html(record: Record) -> str:
            # The screen shows a row such as a dispute only while it shows the event that it is about.
            if record.links():
                return _feed_row(site, record)
            later = [(one.id, one.status) for one in site.view.bearing_on(record)] if record.is_linked else []
            return self._remembered(record.id, (record.status, later, own), lambda: _feed_row(site, record))

        return list(islice(((record, row) for record in snapshot.latest() if (row := html(record))), FEED))


def _feed_row(site: LiveSite, record: Record) -> str:
    """A secret that this seat cannot open gets no row, since "A hidden roll" would only draw the eye to it."""
    event = opened_if_own(site.reader, event_view(site.view, record))
    row = None if isinstance(event.facts, Hidden) else site.row(event)
    return site.render("live/row.html", row=row, is_secret=event.is_own_secret) if row else ""


def _at_a_glance(site: LiveSite, character: AnyCharacter) -> dict[str, object]:
    state = health(site.view.rules, character)
    if site.screen.hides(character.id):
        return {"gauges": {}, "conditions": [], "health": "down" if state else ""}
    return {"gauges": gauges_of(site.view, character), "conditions": condition_texts(character), "health": state}


def _vitals(
    site: LiveSite, character: AnyCharacter | None, choices: list[AnyCharacter], fight: FightView | None
) -> str:
    glance = _at_a_glance(site, character) if character else None
    return site.render("live/vitals.html", character=character, choices=choices, glance=glance, fight=fight)


def _fight(site: LiveSite, character: AnyCharacter | None, fight: FightView | None) -> str:
    order = [(one, _at_a_glance(site, one.character)) for one in fight.order] if fight else []
    weapons = weapons_in_hand(character) if character else []
    return site.render("live/fight.html", fight=fight, order=order, character=character, weapons=weapons)


def _of_sheet(site: LiveSite, template: str, character: AnyCharacter | None) -> str:
    if character is None:
        return site.render("live/nobody.html")
    rules = site.view.rules
    (sheet,) = sheets_to_show(site.view, [character])
    skills = [name for name in system_of(rules).skills(rules, character.sheet) if rules.is_rolled(name)]
    return site.render(template, sheet=sheet, character=character, skills=skills, actions=rules.actions)


def _cast(site: LiveSite, in_play: list[AnyCharacter]) -> str:
    return site.render("live/cast.html", cast=[(one, _at_a_glance(site, one)) for one in in_play])


def _disputes(site: LiveSite) -> str:
    view = site.view
    raised = [(view.graph.subject(record), record) for record in pending.disputes(view)[-FEED:]]
    cases = [[site.row(event_view(view, one)) for one in (subject, record)] for subject, record in raised if subject]
    return site.render("live/disputes.html", cases=cases) if cases else ""


def as_markup(regions: Regions) -> dict[str, Markup]:
    return {name: Markup(html) for name, html in regions.items()}
