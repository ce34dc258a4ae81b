"""Where the campaign stands, and what is waiting for someone."""

from collections.abc import Iterator

from msgspec import Struct

from cli.app.access import Reader
from cli.app.claims import waiting_claims, waits_for
from cli.app.members import by_label
from cli.app.unshared import count_unshared
from ledger.events.witness import WitnessedRoll, steps_taken
from ledger.facts import short_id
from ledger.packs.schema import Pack
from ledger.refusal import Action, Message, action
from ledger.state import Table
from projections.cache import queries
from projections.replay.records import CONFLICTING, FAULT, PARTIAL, Record
from projections.replay.view import View
from projections.reports import characters, pending
from projections.reports.event_view import EventView, event_view, event_with_id
from projections.reports.fights import FightView, fight_view
from projections.reports.rivals import rivals_of


class PendingItem(Struct, frozen=True):
    """An event that someone should act on."""

    event: EventView
    reason: Message
    cures: tuple[Action, ...]  # any one of which will do


class CampaignStatus(Struct, frozen=True):
    table: Table
    rules: Pack
    party: list[str]
    conflicts: list[PendingItem]  # void events too
    faults: list[PendingItem]
    disputes: list[PendingItem]
    pending: list[PendingItem]  # witnessed rolls and claims
    unshared: int  # how many events the remote lacks
    fight: FightView | None


def campaign_status(reader: Reader) -> CampaignStatus:
    view = reader.view
    troubles = explain_troubles(view, pending.troubles(view))
    return CampaignStatus(
        view.table,
        view.rules,
        list(characters.labels(characters.party(view)).values()),
        conflicts=[trouble for trouble in troubles if trouble.event.status is not FAULT],
        faults=[trouble for trouble in troubles if trouble.event.status is FAULT],
        disputes=list(_disputes(view)),
        pending=[*_witnessed_rolls(view), *_claims(view)],
        unshared=count_unshared(reader),
        fight=fight_view(view),
    )


def explain_troubles(view: View, records: list[Record]) -> list[PendingItem]:
    """Why each of some events is not in effect. For a conflict, that includes what came first."""
    rivals = rivals_of(view, [record for record in records if view.status(record) in CONFLICTING])
    rival_events = {rival: event_view(view, rival) for rival in set(rivals.values())}
    troubles = []
    for record in records:
        event = event_view(view, record)
        reason = event.problem
        if record in rivals:
            first = rival_events[rivals[record]]
            reason += (f" {first.author}'s {short_id(first.id)} came first: {first.quoted}.",)
        if event.status is PARTIAL:
            reason += (" It stands for the others. A GM can leave it so, or undo it for all.",)
        troubles.append(PendingItem(event, reason, _cures(view, event)))
    return troubles


def _cures(view: View, event: EventView) -> tuple[Action, ...]:
    id = short_id(event.id)
    if event.status is PARTIAL:
        return action("uphold", id), action("undo", id)
    if claim := view.awaited_by(event.record):
        return (action("show", short_id(claim.id)),)
    return (action("undo", id),)


def _disputes(view: View) -> Iterator[PendingItem]:
    for record in pending.disputes(view):
        if subject := view.graph.subject(record):
            cures = tuple(action(name, short_id(subject.id)) for name in ("replay", "uphold", "amend", "undo"))
            yield PendingItem(event_view(view, record), (event_view(view, subject).quoted,), cures)


def _witnessed_rolls(view: View) -> Iterator[PendingItem]:
    for record, call in queries.with_facts(pending.unopened(view), WitnessedRoll):
        event = event_view(view, record)
        whose_turn = event.author if "answer" in steps_taken(view, record.id) else call.name
        yield PendingItem(event, (f"It waits for {whose_turn}.",), (action("sync"),))


def _claims(view: View) -> Iterator[PendingItem]:
    for label, claim in by_label(waiting_claims(view)).items():
        reason = (
            "It has the votes: one voter repeats theirs." if claim.is_carried else f"It waits for {waits_for(claim)}."
        )
        yield PendingItem(event_with_id(view, claim.id), (reason,), (action("admit", label),))
