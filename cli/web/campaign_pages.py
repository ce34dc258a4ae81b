"""The pages about the whole campaign: the party, the dice and the disputes."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from cli.web import charts
from cli.web.session_pages import session_rows
from cli.web.site import Page, Pager, Row, Site, paged
from ledger.dice.sources import die_name
from ledger.events.rulings import Amend, Dispute
from ledger.state import PURSE
from projections.cache import queries
from projections.reports import characters, pending
from projections.reports.characters import AnyCharacter
from projections.reports.event_view import EventView, event_with_id, follow_ups
from projections.reports.fairness import Fairness, fairness, histogram
from projections.reports.sheet import sheets_to_show
from projections.reports.statistics import DiceOwner, DiceTally, by_member, by_speaker, grouped, tallies

LATEST_SESSIONS = 6
DISPUTES_PER_PAGE = 50
# From fewer checks than this, a player could work an NPC's numbers out of the successes that were expected.
CHECKS_FOR_LUCK = 10


class _DieChart(NamedTuple):
    name: str
    chart: charts.Histogram
    test: Fairness


class _Case(NamedTuple):
    """An event that was disputed or amended. Its own row is followed by those of the later events about it."""

    session: int
    state: str
    rows: list[Row]


def shown_characters(site: Site) -> list[AnyCharacter]:
    """Those who have a sheet on the site. The purse has one once there is something in it."""
    view, purse = site.view, site.view.character(PURSE)
    found = [*characters.in_play(view), *characters.retired_players(view)]
    if purse.tracks or purse.items:
        found.append(purse)
    return [character for character in found if not site.screen.hides(character.id)]


def index_page(site: Site) -> Page:
    def html() -> str:
        sheets = sheets_to_show(site.view, shown_characters(site))
        sessions = session_rows(site)
        latest = sessions[:LATEST_SESSIONS]
        unsettled = len(_unsettled(site))
        return site.render("index.html", sheets=sheets, sessions=latest, count=len(sessions), unsettled=unsettled)

    return Page("index.html", html)


def dice_page(site: Site) -> Page:
    def html() -> str:
        view = site.view
        players = characters.labels([*characters.party(view), *characters.retired_players(view)])

        def label(owner: DiceOwner) -> str | None:
            return players.get(owner.who, "NPCs") if owner.who else None

        all_dice = tallies(view, site.reader.campaign.progress)
        counted = {owner: tally for owner, tally in all_dice.items() if not _is_behind_screen(site, owner)}
        groups = {
            "By character": grouped(counted, label),
            "By member": by_member(counted),
            "By speaker": by_speaker(counted),
        }
        ids = {name: id for id, name in players.items()}
        least = CHECKS_FOR_LUCK if site.screen.is_up else 1
        return site.render("dice.html", groups=groups, dice=_die_charts, ids=ids, checks_for_luck=least)

    return Page("dice.html", html)


def _is_behind_screen(site: Site, owner: DiceOwner) -> bool:
    """The faces that were rolled for NPCs' values alone would add up to those values."""
    return bool(owner.values_of) and all(map(site.screen.hides, owner.values_of))


def _die_charts(tally: DiceTally) -> Iterator[_DieChart]:
    """One for each kind of die, the most rolled first."""
    for sides in sorted(tally.dice, key=lambda sides: -sum(tally.dice[sides].values())):
        counts = tally.dice[sides]
        yield _DieChart(die_name(sides), charts.histogram(histogram(sides, counts)), fairness(sides, counts))


def _unsettled(site: Site) -> set[str]:
    """The ids of the events that have an open dispute."""
    return {dispute.about for _, dispute in queries.with_facts(pending.disputes(site.view), Dispute)}


def dispute_pages(site: Site) -> Iterator[Page]:
    """The events that were disputed or amended, the unsettled ones first."""
    unsettled = _unsettled(site)
    raised = [record.facts for record in queries.in_effect(site.view, Dispute.type, Amend.type)]
    newest_first = dict.fromkeys(facts.about for facts in reversed(raised) if isinstance(facts, Dispute | Amend))
    for pager, ids in paged("disputes", sorted(newest_first, key=lambda id: id not in unsettled), DISPUTES_PER_PAGE):
        yield Page(pager.file(), partial(_disputes_html, site, pager, ids, unsettled))


def _disputes_html(site: Site, pager: Pager, ids: Sequence[str], unsettled: set[str]) -> str:
    cases = []
    for id in ids:
        event = event_with_id(site.view, id)
        if rows := site.rows([site.as_first_written(event), *follow_ups(site.view, event.record)]):
            cases.append(_Case(event.record.session, "open" if id in unsettled else _ruling_on(event), rows))
    return site.render("disputes.html", pager=pager, cases=cases)


def _ruling_on(event: EventView) -> str:
    if event.undone:
        return "undone"
    return "amended" if len(event.versions) > 1 else "upheld"
