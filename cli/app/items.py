"""Items, and giving things."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Recorded, Writer
from cli.app.requests import Options
from ledger import names
from ledger.events.counters import counter_names, counters_of
from ledger.events.giving import Give, Transfer, thing_named
from ledger.events.items import SetItem
from ledger.events.weapons import skill_for
from ledger.refusal import Input, Message, Refusal, Unanswered, action
from projections.replay.view import View
from projections.reports.characters import AnyCharacter


class ItemChange(Struct, frozen=True):
    """What happens to an item. With nothing but its name, each character gains one."""

    text: str
    # At most one of these: a change to the count, a new count, or a count that was given with no sign.
    amount: int = 0
    to: int | None = None
    count: int | None = None
    # Those that are None stay as they were.
    skill: str | None = None
    damage: str | None = None
    uses: str | None = None
    armour: int | None = None
    stowed: bool | None = None
    note: str | None = None
    options: Options = {}


class ItemsChanged(Struct, frozen=True):
    recorded: Recorded
    warnings: list[Message]


def set_item(writer: Writer, name: str, change: ItemChange) -> ItemsChanged:
    carriers = writer.characters(name)
    held = [item for carrier in carriers for item in carrier.items]
    # This is the item's name as a sheet has it, or None for one that nobody carries yet.
    text = names.same(change.text, held) or next((one for one in held if _is_same_item(one, change.text)), None)
    if text is None and (change.amount < 0 or change.to == 0):
        text = names.match_loosely(change.text, held, f"item of {carriers[0].name}'s called")
    if text and change.count is not None:
        raise _change_or_total(text, change.count)
    if text is None:
        _require_no_counter(writer, carriers, change.text)
    fields = {field: getattr(change, field) for field in ("amount", "skill", "damage", "uses", "armour", "stowed")}
    fields |= {"who": {one.id: one.name for one in carriers}, "text": text or change.text, "note": change.note}
    to = change.to if change.count is None else change.count
    request = writer.request(SetItem.type, SetItem, change.options, to=to, **fields)
    if not request.amount and to is None and not request.properties():
        request = replace(request, amount=1)
    facts = writer.decide(request)
    with writer.recording(facts) as recorded:
        return ItemsChanged(recorded, list(_weapon_warnings(recorded, facts)))


def _is_same_item(one: str, other: str) -> bool:
    """Nobody means `potions` to be counted apart from `potion`."""
    return names.loose(one).removesuffix("s") == names.loose(other).removesuffix("s")


def _change_or_total(text: str, count: int) -> Refusal:
    cure = ("Write ", Input("count"), f" +{count} for more, or ", Input("count"), f" ={count} for that many in all.")
    return Refusal(f"{text} is carried already, so {count} could be a change or a new count.", cure)


def _require_no_counter(writer: Writer, carriers: list[AnyCharacter], text: str) -> None:
    """Refuse an item with the name of a counter, since the two counts would soon disagree."""
    for carrier in carriers:
        if counter := names.same(text, counters_of(writer.view, (carrier.id,))):
            cure = (
                "Change it with: ",
                action("track", carrier.name, counter, "+N"),
                ", or give the item another name.",
            )
            raise Refusal(f"{counter} is a counter of {carrier.name}'s.", cure)


def _weapon_warnings(recorded: Recorded, facts: SetItem) -> Iterator[Message]:
    """Say now if a weapon could not be used, and not in the middle of a fight."""
    rules = recorded.rules
    _, carrier = recorded.changed[0]
    item = carrier.items.get(names.same(facts.text, carrier.items) or "")
    if item is None or carrier.sheet is None:
        return
    if facts.damage and not skill_for(rules, carrier, facts.text, item):
        cure = action("item", carrier.name, facts.text, Input("skill"), "SKILL")
        yield f"{carrier.name} has no skill called {item.skill or facts.text}. Say which it takes: ", cure
    if facts.uses and not names.same(facts.uses, (*carrier.items, *counter_names(rules, carrier))):
        cure = action("item", carrier.name, facts.uses, Input("count"), "N")
        yield f"{carrier.name} carries no {facts.uses} yet. Give them some: ", cure


def give(writer: Writer, giver: str, taker: str, thing: str, amount: int | None) -> ItemsChanged:
    """With no `thing` it is everything, and with no `amount` it is all of the thing."""
    givers, takers = writer.who(giver), writer.who(taker)
    who = givers | takers
    if len(givers) == len(takers) == 1 and amount is not None and not _is_item(writer, giver, thing):
        return ItemsChanged(writer.record(Give(who=who, giver=next(iter(givers)), thing=thing, amount=amount)), [])
    facts = writer.decide(Transfer(who=who, givers=tuple(givers), takers=tuple(takers), thing=thing, amount=amount))
    with writer.recording(facts) as recorded:
        return ItemsChanged(recorded, list(_transfer_warnings(writer.view, facts)))


def _transfer_warnings(view: View, facts: Transfer) -> Iterator[Message]:
    if left := facts.left_over(view):
        yield (f"Left over: {names.listed(left)}.",)
    for share in facts.shares:
        taker = view.character(share.who)
        if share.item and share.item.stowed and taker.items[share.thing].stowed:
            yield f"{share.thing} is stowed. To put it on: ", action("item", taker.name, share.thing, Input("wear"))


def give_one(writer: Writer, giver: str, taker: str, thing: str) -> ItemsChanged:
    """Give a thing that was named with no number. That means one of an item, and is refused for a counter."""
    if not _is_item(writer, giver, thing):
        cure = ("Add a number, or all: ", action("give", "FROM", "TO", "THING", "N"))
        raise Unanswered("That does not say how many.", cure, "How many")
    return give(writer, giver, taker, thing, 1)


def _is_item(writer: Writer, giver: str, thing: str) -> bool:
    """Refuses a thing that is neither an item nor a counter."""
    givers = writer.who(giver)
    return not names.same(thing_named(writer.view, givers, thing), counters_of(writer.view, givers))
