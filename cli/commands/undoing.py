"""Taking events back."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any

from msgspec.structs import replace

from cli.call import Call
from cli.campaign import Displaces
from cli.declare import argument, command
from cli.reply import Block, Reply, line, prose
from cli.telling import listed, short
from cli.typed import Cascade
from ledger.events.registry import event_class
from ledger.events.undo import Redo, Striking, Undo
from ledger.refusal import Refusal, counted
from projections import audit
from projections.records import Record, Status
from projections.story import SHORT_ID, Json, story, story_json
from projections.view import View

LISTED = 12
# What to say, given the campaign afterwards, the new event and the ids that it struck.
Teller = Callable[[View, Record, list[str]], tuple[Json, list[Block]]]


def some(view: View, ids: list[str]) -> list[Block]:
    lines: list[Block] = [listed(story(view, view.event(id)), 2) for id in ids[:LISTED]]
    return lines + [prose((f"and {len(ids) - LISTED:,} more", "dim"), indent=2)] * (len(ids) > LISTED)


def strike(
    call: Call, request: Striking, cascade: bool, again: str, tell: Teller, restores: Iterable[str] = ()
) -> Reply:
    """Record an event that takes others out of effect. Later changes that would break go too, or it is refused."""
    while True:
        try:
            with call.recorded(facts := call.decide(request)) as record:
                view = call.campaign.present
                data, blocks = tell(view, record, list(facts.strikes))
                return call.answer(story_json(story(view, record)) | {"struck": facts.strikes} | data, blocks)
        except Displaces as displaces:
            reasons, view = displaces.reasons, call.campaign.present
        if blocked := next((id for id in restores if id in reasons), None):
            raise Refusal(f"{blocked[:SHORT_ID]} cannot come back. {reasons[blocked]}", "Redo the earlier undo first.")
        if not cascade:
            shown = [f"  {id[:SHORT_ID]}  {view.facts(id).describe()}" for id in list(reasons)[:LISTED]]
            more = [f"  and {len(reasons) - LISTED:,} more"] * (len(reasons) > LISTED)
            cause = f"{counted(len(reasons), 'later change')} would no longer hold:"
            raise Refusal("\n".join([cause, *shown, *more]), f"To undo that as well: {again} --cascade")
        request = replace(request, strikes=(*request.strikes, *reasons))


def _last_typed(call: Call) -> Record:
    system = call.view.rules.system
    for record in audit.last_by(call.view, call.campaign.key.public):
        if event_class(system, record.type).typed:
            return record
    raise Refusal("You have no change to undo.", "Name someone else's: rollbook undo ID")


@command("undo", "writes", "undo", "undo 3fa9c1d --cascade")
def undo(
    call: Call,
    ref: Annotated[str | None, argument("The event. By default, your last change.", "[ID]")] = None,
    cascade: Cascade = False,
) -> Reply:
    """Strike an event. It stays in the log, marked as undone."""
    target = call.event(ref) if ref else _last_typed(call)

    def tell(view: View, record: Record, struck: list[str]) -> tuple[Json, list[Block]]:
        return {}, [line(f"Undid {counted(len(struck), 'event')}  ", short(record.id)), *some(view, struck)]

    return strike(call, Undo(strikes=(target.id,)), cascade, f"rollbook undo {target.id[:SHORT_ID]}", tell)


@command("redo", "writes", "redo", "redo 8c41e07")
def redo(
    call: Call,
    ref: Annotated[
        str | None, argument("An undo, or an event that it struck. By default, your last undo.", "[ID]")
    ] = None,
    cascade: Cascade = False,
) -> Reply:
    """Take back an undo."""
    view = call.view
    if ref is None:
        target = next(audit.last_by(view, call.campaign.key.public, "type = 'undo'"), None)
    elif (target := call.event(ref)).type != "undo":
        undos = [one for _, one in view.later(target) if one.type == "undo" and one.status is Status.STANDS]
        target = undos[-1] if undos else None
    if target is None:
        raise Refusal("There is no undo to take back.", "See those there are: rollbook log --type undo")
    undone: Any = Redo(undo=target.id).undone(view)

    def tell(view: View, record: Record, struck: list[str]) -> tuple[Json, list[Block]]:
        blocks = [line(f"Brought back {counted(len(undone), 'event')}  ", short(record.id)), *some(view, list(undone))]
        return {"restored": undone}, blocks + (
            [line("and undid what could not stand with that"), *some(view, struck)] if struck else []
        )

    return strike(call, Redo(undo=target.id), cascade, f"rollbook redo {target.id[:SHORT_ID]}", tell, undone)
