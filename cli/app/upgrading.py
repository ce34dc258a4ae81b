"""Bringing an older campaign up to this version: its log's format, and the revision of its rules."""

from msgspec import Struct
from msgspec.structs import replace

from cli.app.campaign import Campaign
from cli.app.voters import stage_voters
from ledger.events.formats import NewFormat
from ledger.events.registry import event_class
from ledger.facts import Facts
from ledger.log.envelope import FORMAT
from ledger.packs.schema import REVISION, Pack
from ledger.refusal import Refusal, action
from ledger.systems.protocol import system_of
from projections.cache import queries
from projections.replay.view import View


class _ProposedEvent(Struct, frozen=True):
    """An event that is not in the log yet."""

    by: str
    cells: tuple[str, ...]
    id: str = ""
    clock: int = 0
    grants: tuple[str, ...] = ()


def stage_upgrade(campaign: Campaign) -> None:
    """Stage the move to the latest format, and the first list of voters, which counts every award so far."""
    news = (f"This campaign has moved to log format {FORMAT}. Everyone at the table must upgrade Rollbook to go on.",)
    campaign.stage(NewFormat(version=FORMAT), news=news)
    view = campaign.present
    if len(view.table.members) > 1:
        kinds = [event_class(view.rules.system, type) for type in system_of(view.rules).events]
        # An event gives experience only if its class overrides that method.
        types = [kind.type for kind in kinds if kind.experience is not Facts.experience]
        stage_voters(campaign, {who for award in queries.in_effect(view, *types) for who in award.metadata.who})


def require_same_under_latest(view: View, facts: Facts, by: str) -> None:
    """Refuse a change that this campaign's revision of the rules gets wrong, since a later one gives another result."""
    if facts.type == "amend":
        return
    if _result(view, facts, by, view.rules) != _result(view, facts, by, replace(view.rules, revision=REVISION)):
        cause = "This campaign's rules are at an earlier revision, which gets that wrong."
        raise Refusal(cause, ("A GM brings them up to date, and keeps any house rules, with: ", action("rules adopt")))


def _result(view: View, facts: Facts, by: str, rules: Pack) -> list[object] | None:
    """The cells that a change would leave under some rules, or None if they refuse it."""
    event = _ProposedEvent(by, facts.cells(""))
    try:
        return [facts.evolve(cell, view.cells[cell].value, rules, event) for cell in event.cells]
    except Refusal:
        return None
