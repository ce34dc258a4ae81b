"""What a tap on a seat's page asks for, and the use case that does it. The host rolls all the dice."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from cli.app import actions, attacks, fights, items, rolls, rulings, table, undo
from cli.app.access import Writer
from cli.app.members import by_label
from cli.parsing.dice import read_dice
from cli.render.wording import in_plain_words
from cli.web.live.pages import LiveSite
from cli.web.live.regions import playable
from ledger.dice.notation import rolls_dice
from ledger.events.rolls import Mod
from ledger.events.tracking import CounterChange
from ledger.events.turn_order import present_turn
from ledger.limits import Name, Number, Positive, Text
from ledger.refusal import Refusal
from projections.reports import characters
from projections.reports.event_view import EventView, event_with_id


class Tap(Struct, frozen=True, forbid_unknown_fields=True):
    # The page makes one up for each tap, and sends the same one again if it gets no answer.
    id: Annotated[str, Meta(pattern=r"^[\w-]{8,64}\Z")]
    action: Literal[
        "roll", "dice", "attack", "track", "use", "stow", "ready", "do", "next", "dispute", "uphold", "undo", "line"
    ]
    # Ids: of the character who acts, of their target, and of an event.
    character: Name = ""
    target: Name = ""
    event: Name = ""
    # The counter, item, weapon or action.
    thing: Name = ""
    skill: Name = ""
    text: Text = ""
    amount: Number = 0
    number: Positive | None = None
    # The terms of a roll.
    mod: Number = 0
    vs: Name = ""
    mode: Name = ""
    whisper: bool = False


def carry_out(site: LiveSite, tap: Tap) -> tuple[str, ...]:
    """Returns any remarks on what happened."""
    writer = Writer(site.reader.campaign)
    _require_terms_that_fit(tap)
    match tap.action:
        case "roll" | "dice":
            return _roll(site, writer, tap).remarks
        case "attack":
            return _attack(site, writer, tap)
        case "do":
            request = actions.ActionRequest(_actor(site, tap), tap.thing, tap.skill, tap.number, _mods(tap))
            return actions.do(writer, request).remarks
        case "track":
            table.track(writer, _actor(site, tap), [CounterChange(tap.thing, tap.amount)])
        case "use":
            items.set_item(writer, _actor(site, tap), items.ItemChange(tap.thing, amount=-1))
        case "stow" | "ready":
            _require_carried(site, tap)
            items.set_item(writer, _actor(site, tap), items.ItemChange(tap.thing, stowed=tap.action == "stow"))
        case "next":
            _require_turn_of(site, tap.target)
            fights.next_turn(writer)
        case "dispute":
            rulings.dispute(writer, _tapped_event(site, tap).id, tap.text)
        case "uphold":
            rulings.uphold(writer, _tapped_event(site, tap).id)
        case "undo":
            _undo(site, writer, tap)
    return ()


def _require_terms_that_fit(tap: Tap) -> None:
    """Refuse a difficulty, mode or whisper, from the bar at the foot of the page, that this tap would ignore."""
    what = {"dice": "Other dice", "attack": "An attack", "do": "An action"}.get(tap.action)
    if what is None:
        return
    if tap.whisper and tap.action != "dice":
        raise Refusal(f"{what} changes a sheet, so it cannot be private.", "Turn that off first.")
    if tap.vs or (tap.mode and tap.action != "attack"):
        raise Refusal(f"{what} cannot be rolled with '{tap.vs or tap.mode}'.", "Turn that off first.")


def _actor(site: LiveSite, tap: Tap) -> str:
    """The name of the character who acts. The refusal does not say whether an id exists, as it may be an NPC's."""
    for character in playable(site, characters.in_play(site.view)):
        if character.id == tap.character:
            return characters.name_with_id(character)
    raise Refusal("That is not your character.")


def _mods(tap: Tap) -> tuple[Mod, ...]:
    return (Mod(tap.mod),) if tap.mod else ()


def _options(tap: Tap) -> dict[str, str]:
    return {"with": tap.mode} if tap.mode else {}


def _roll(site: LiveSite, writer: Writer, tap: Tap) -> rolls.Rolled:
    request: rolls.CheckRequest | rolls.DiceRequest
    if tap.action == "roll":
        request = rolls.CheckRequest(_actor(site, tap), tap.skill, _mods(tap), tap.vs, _options(tap))
        # A tap on a skill such as a death save does the action that it belongs to, so that it counts.
        due = rolls.action_due(site.view, site.view.character(tap.character), tap.skill)
        if due and not (tap.vs or tap.mode or tap.whisper):
            return actions.do(writer, actions.ActionRequest(request.who, due, mods=_mods(tap)))
    else:
        dice = read_dice(tap.text)
        if dice.has_target or dice.rest or dice.labels or not rolls_dice(dice.expression):
            raise Refusal("Those are not just dice.", "Write them like 2d6+3.")
        request = rolls.DiceRequest(dice.expression, _actor(site, tap), _mods(tap))
    if not tap.whisper:
        return rolls.roll(writer, request)
    people = by_label(site.view.table.people().values())
    gms = [] if site.seat.is_gm else [label for label, person in people.items() if person.rank]
    return rolls.roll_hidden(writer, request, to=gms)


def _attack(site: LiveSite, writer: Writer, tap: Tap) -> tuple[str, ...]:
    """A refusal about an NPC, or the rules' advice on its wound, would tell a player what is on its sheet."""
    fight, who = site.view.fight, _actor(site, tap)
    if fight is None or not fight.has(tap.target):
        raise Refusal("They are not in the fight.")
    target = site.view.character(tap.target)
    is_target_hidden = site.screen.hides(target.id)
    request = attacks.AttackRequest(who, characters.name_with_id(target), tap.thing, _mods(tap), options=_options(tap))
    try:
        done = attacks.attack(writer, request)
    except Refusal as refusal:
        if is_target_hidden and target.name in in_plain_words(refusal.cause):
            writer.campaign.tell((f"{site.seat.name}'s attack was refused. ", *refusal.cause, " ", *refusal.cure))
            raise Refusal("That attack cannot be made just now.", "The GM's terminal says why.") from None
        raise
    if site.seat.is_gm:
        return done.rolled.remarks
    return () if present_turn(site.view, fight).who == tap.character else ("That was out of turn.",)


def _undo(site: LiveSite, writer: Writer, tap: Tap) -> None:
    event = _tapped_event(site, tap)
    if not site.may_undo(event):
        raise Refusal("Only the GM can take that back.", "You can dispute it.")
    try:
        undo.undo(writer, event.id, cascade=False)
    except undo.NeedsCascade as refusal:
        # The refusal quotes the later changes, and an attack among them would give away an NPC's numbers.
        if all(site.shows_whole(event_with_id(site.view, id)) for id in refusal.ids):
            raise
        raise Refusal("Later changes depend on that, so only the GM can take it back.", "You can dispute it.") from None


def _require_carried(site: LiveSite, tap: Tap) -> None:
    _actor(site, tap)
    if tap.thing not in site.view.character(tap.character).items:
        raise Refusal(f"{tap.thing} is no longer carried.")


def _require_turn_of(site: LiveSite, who: str) -> None:
    """Two people may tap at once to end one turn."""
    fight = site.view.fight
    if fight is None or present_turn(site.view, fight).who != who:
        raise Refusal("That turn is already over.")


def _tapped_event(site: LiveSite, tap: Tap) -> EventView:
    event = site.visible_event(tap.event)
    if event is None:
        raise Refusal("There is no such event.")
    return event
