"""The bookkeeping of an evening: counters, conditions, notes and tags."""

from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Recorded, Writer
from cli.app.rolls import GENERATED, RealDice, Rolled, record_roll
from ledger import names
from ledger.dice.evaluate import evaluate
from ledger.dice.notation import rolls_dice
from ledger.events.campaign import Note, Tag
from ledger.events.changes import person_in_play
from ledger.events.conditions import SetCondition
from ledger.events.counters import counter_names, counters_of
from ledger.events.health import damage_fills, health_counter, require_gauges
from ledger.events.items import SetItem
from ledger.events.tracking import CounterChange, DropCounter, TrackDice, Tracks
from ledger.refusal import ActionName, Input, Refusal, action, leave_out
from projections.reports import sheet
lazy from cli.app.secrets import record_hidden
lazy from projections.reports import refs


class Tracked(Struct, frozen=True):
    done: Recorded | Rolled
    changes: tuple[CounterChange, ...]  # with the counter that each name was taken for, and whether it is new


def track(writer: Writer, name: str, changes: Sequence[CounterChange], dice: RealDice = GENERATED) -> Tracked:
    """Change counters. A single change by a number is recorded as `track`, which every log format has."""
    who = writer.who(name)
    if item := _as_item(writer, who, changes):
        return Tracked(writer.record(item), tuple(changes))
    for change in changes:
        if not change.new and (change.amount > 0 or change.dice):
            _require_not_on_sheet(writer, who, change.thing)
    if any(change.dice for change in changes):
        rolled = record_roll(writer, TrackDice(who=who, changes=tuple(changes)), dice)
        assert isinstance(rolled.roll, TrackDice)
        return Tracked(rolled, rolled.roll.changes)
    if dice.are_given:
        raise Refusal("No dice are rolled here.", leave_out("dice"))
    if len(changes) > 1:
        several = writer.decide(Tracks(who=who, changes=tuple(changes)))
        return Tracked(writer.record(several), several.changes)
    one = writer.decide(changes[0].as_track(who))
    return Tracked(writer.record(one), (replace(changes[0], thing=one.thing, new=one.new),))


def _require_not_on_sheet(writer: Writer, who: Iterable[str], thing: str) -> None:
    """Refuse to start a counter beside a skill, an attribute or experience of the same name."""
    rules = writer.view.rules
    named = [writer.view.character(id) for id in who]
    if any(names.same(thing, counter_names(rules, character)) for character in named):
        return
    if label := names.same(thing, [*(figure.label for figure in sheet.figures(rules, named[0])), "XP", "EP"]):
        command = ActionName("award" if label in ("XP", "EP") else "adjust")
        cure = ("A GM changes that with ", command, ". For a counter of that name, add ", Input("new"), ".")
        raise Refusal(f"{label} is not a counter of {named[0].name}'s.", cure)


def _as_item(writer: Writer, who: dict[str, str], changes: Sequence[CounterChange]) -> SetItem | None:
    """The change to an item's count, if that is what was asked for."""
    counters = counters_of(writer.view, who)
    held = [item for id in who for item in writer.view.character(id).items]
    for change in changes:
        item = names.same(change.thing, held)
        if item and not names.same(item, counters):
            if len(changes) > 1 or change.dice or change.full or change.new or change.of is not None:
                cure = ("Change it by itself: ", action("item", ",".join(who.values()), item, Input("count"), "+N"))
                raise Refusal(f"{item} is an item, and not a counter.", cure)
            return writer.request(SetItem.type, SetItem, {}, who=who, text=item, amount=change.amount, to=change.to)
    return None


def heal(writer: Writer, name: str, amount: str | None, dice: RealDice = GENERATED) -> Tracked:
    """Restore the counter that decides health: by a number or dice, or with None in full."""
    rules = writer.view.rules
    change = CounterChange(health_counter(rules), full=True)
    for id in writer.who(name):
        require_gauges(rules, person_in_play(writer.view, id), (change.thing,))
    if amount is not None and rolls_dice(amount):
        change = CounterChange(change.thing, dice=amount.removeprefix("+"))
    elif amount is not None:
        change = CounterChange(change.thing, amount=evaluate(amount))
    if change.amount < 0 or (amount or "").startswith("-"):
        raise Refusal("Healing cannot be less than 0.", ("To wound, use: ", action("damage", name, "AMOUNT")))
    if damage_fills(rules):
        emptied = CounterChange(change.thing, to=0)
        change = emptied if change.full else replace(change, amount=-change.amount, sign="-" if change.dice else "+")
    return track(writer, name, [change], dice)


def drop_counter(writer: Writer, name: str, thing: str) -> Recorded:
    return writer.record(DropCounter(who=writer.who(name), thing=thing))


def set_condition(
    writer: Writer, name: str, text: str, mod: int, skills: tuple[str, ...], clear: bool, rounds: int | None = None
) -> Recorded:
    who = writer.who(name)
    # The rules tell apart names that differ only in an accent or an apostrophe's shape. A person does not.
    existing = [condition.text for id in who for condition in writer.view.character(id).conditions]
    text = names.same(text, existing) or next((one for one in existing if names.alike(one, text)), text)
    described = writer.view.rules.condition_texts()
    if not (clear or names.same(text, existing)):
        known = names.same(text, described)
        # A condition that brings its own modifier does something, whatever it is called.
        if not known and not mod:
            _require_not_misspelt(text, described)
        text = known or text
    return writer.record(SetCondition(who=who, text=text, mod=mod, skills=skills, clear=clear, rounds=rounds))


def _require_not_misspelt(text: str, described: Collection[str]) -> None:
    """A slip in the name of one of the pack's conditions would set one that does nothing."""
    longer = [name for name in described if names.fold(name).startswith(names.fold(text))]
    if close := longer or names.misspellings(text, described):
        cure = f"Did you mean {names.listed(close, 'or')}? For another, choose a name that is less like it."
        raise Refusal(f"These rules have no condition '{text}'.", cure)


def note(writer: Writer, text: str, about: str | None = None, hidden: bool = False, to: Sequence[str] = ()) -> Recorded:
    request = Note(text=text, who=writer.who(about) if about else {})
    if not (hidden or to):
        return writer.record(request)
    return record_hidden(writer, writer.decide(request), to)


def tag(writer: Writer, label: str) -> Recorded:
    """Name this point. A taken label is refused here and not in replay, since two clones may each take it apart."""
    if refs.is_other_kind_of_ref(label):
        raise Refusal(f"'{label}' would be read as another kind of REF.", "Choose a word, like before-the-dragon.")
    if taken := names.same(label, [other for other, _ in refs.tags(writer.view)]):
        cure = ("Choose another, or undo it: ", action("log", Input("type"), "tag"))
        raise Refusal(f"The tag '{taken}' is taken.", cure)
    return writer.record(Tag(label=label))
