"""Building the site. Its pages hold only what is in the log for all to read."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cli.app.access import Reader
from cli.app.stats import statistics
from cli.web import charts
from cli.web.character_pages import write_character
from cli.web.session_pages import write_sessions
from cli.web.site import Site, paged
from ledger.dice.sources import die_name
from ledger.events.rulings import Amend, Dispute
from projections.cache import queries
from projections.reports import characters, pending
from projections.reports.event_view import event_with_id, follow_ups
from projections.reports.fairness import Fairness, fairness, histogram
from projections.reports.sheet import sheets_to_show
from projections.reports.statistics import DiceTally

LATEST_SESSIONS = 6
DICE_PER_CARD = 3
DISPUTES_PER_PAGE = 50


class _DieChart(NamedTuple):
    name: str
    chart: charts.Histogram
    test: Fairness


def build_site(reader: Reader, folder: Path) -> int:
    """Write the site, and say how many pages it has."""
    view = reader.view
    site = Site(view, folder, reader.campaign.progress)
    # The sessions come first, since the other pages link to their events.
    sessions = write_sessions(site)
    sheets = sheets_to_show(view, [*characters.in_play(view), *characters.retired_players(view)])
    for sheet in sheets:
        write_character(site, sheet)
    dice = statistics(reader)
    groups = {"By character": dice.characters, "By member": dice.members}
    site.write("dice.html", "dice.html", groups=groups, dice=_most_rolled)
    unsettled = _write_disputes(site)
    latest = sessions[:LATEST_SESSIONS]
    site.write("index.html", "index.html", sheets=sheets, sessions=latest, count=len(sessions), unsettled=unsettled)
    site.write("style.css", "style.css")
    return site.page_count


def _most_rolled(tally: DiceTally) -> Iterator[_DieChart]:
    by_use = sorted(tally.dice, key=lambda sides: -sum(tally.dice[sides].values()))
    for sides in by_use[:DICE_PER_CARD]:
        counts = tally.dice[sides]
        yield _DieChart(die_name(sides), charts.histogram(histogram(sides, counts)), fairness(sides, counts))


def _write_disputes(site: Site) -> int:
    """The events that were disputed or amended, the unsettled ones first. Returns how many of those there are."""
    view = site.view
    unsettled = {dispute.about for _, dispute in queries.with_facts(pending.disputes(view), Dispute)}
    raised = [record.facts for record in queries.in_effect(view, Dispute.type, Amend.type)]
    newest_first = dict.fromkeys(facts.about for facts in reversed(raised) if isinstance(facts, Dispute | Amend))
    for pager, page in paged("disputes", sorted(newest_first, key=lambda id: id not in unsettled), DISPUTES_PER_PAGE):
        cases = [(event_with_id(view, id), follow_ups(view, view.event(id)), id in unsettled) for id in page]
        site.write(pager.file(), "disputes.html", pager=pager, cases=cases)
    return len(unsettled)
