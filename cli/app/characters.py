"""Making characters, and changing who they are."""

import re
from collections.abc import Mapping
from contextlib import nullcontext

from msgspec import Struct
from msgspec.structs import replace

from cli.app.access import Recorded, Writer
from cli.app.requests import Options
from cli.app.rolls import GENERATED, RealDice, hands_for
from ledger import names
from ledger.dice.counts import require_no_target
from ledger.dice.notation import has_die
from ledger.events.adjusting import Adjust
from ledger.events.changes import require_cast
from ledger.events.characters import Finish, New, Paper, Rename, Retire
from ledger.events.rolls import OWN_DICE
from ledger.events.spending import Spend
from ledger.facts import Facts
from ledger.packs.schema import GAUGES, at_key
from ledger.refusal import Input, Refusal, Unanswered, action, leave_out
from ledger.rights import require_member
from ledger.state import Item
from projections.replay.view import View
from projections.reports import characters, groups
from projections.reports.changes import points_left
lazy from cli.app.secrets import record_hidden


class CharacterRequest(Struct, frozen=True):
    """A character to be made."""

    name: str
    values: Mapping[str, str] = {}
    options: Options = {}
    npc: bool = False
    count: int | None = None  # for this many NPCs alike, with numbers after the name
    paper: Paper | None = None  # a whole sheet, which then gives all else
    dice: RealDice = GENERATED  # for an NPC's values that are dice
    items: dict[str, Item] = {}
    hidden: bool = False  # whether NPCs are sealed in the log until they are revealed
    # For one from a file: where it is, which starts any refusal, and what else the file says.
    origin: str = ""
    note: str = ""


class Made(Struct, frozen=True):
    facts: New
    recorded: Recorded | None  # None on a dry run that would have rolled dice
    points_left: dict[str, int]


def make(writer: Writer, request: CharacterRequest) -> Made:
    facts = _decided(writer, request)
    writer = Writer(writer.campaign, "; ".join(filter(None, (writer.note, request.note))), writer.dry_run)
    if request.hidden and not facts.npc:
        raise Refusal("Only an NPC can be hidden.", ("Add ", Input("npc"), "."))
    if writer.dry_run and facts.throws and not facts.entered:
        return Made(replace(facts, throws=()), None, {})
    recorded = record_hidden(writer, facts) if request.hidden else writer.record(facts)
    return Made(facts, recorded, _points_left(writer, facts))


def make_all(writer: Writer, requests: list[CharacterRequest]) -> list[Made]:
    """All of them are written, or none."""
    campaign = writer.campaign
    with nullcontext() if campaign.is_batching else campaign.batch():
        return [make(writer, request) for request in requests]


def preview(writer: Writer, request: CharacterRequest) -> dict[str, int]:
    """Refuse a request as `make` would, or else give the points that it would leave to spend."""
    return _points_left(writer, _decided(writer, request))


def _points_left(writer: Writer, facts: New) -> dict[str, int]:
    return {} if facts.finished else points_left(writer.view.rules, facts.character("", facts.names[0], ""))


def _decided(writer: Writer, request: CharacterRequest) -> New:
    try:
        return writer.decide(_as_event(writer, request))
    except Refusal as refusal:
        raise at_key(request.origin, refusal) if request.origin else refusal from None


def _as_event(writer: Writer, request: CharacterRequest) -> New:
    view, paper = writer.view, request.paper
    # Only some systems' sheets have `values`.
    for name, value in {**request.values, **getattr(paper, "values", {})}.items():
        _require_clear_value(name, str(value))
    new_names = (request.name,) if request.count is None else _numbered(view, request.name, request.count)
    _require_typable(request.name)
    for name in new_names:
        _require_free(view, name)
    owner = require_member(view.table, writer.author).id
    npc = request.npc or bool(paper and paper.npc)
    fields = {"names": new_names, "owner": owner, "npc": npc, "values": dict(request.values), "paper": paper}
    new = writer.request("new", New, request.options, items=request.items, **fields)
    return _with_dice(view, new, request.dice)


def _require_clear_value(name: str, value: str) -> None:
    """Refuse dice that would be read as something else than they seem to say."""
    if not has_die(value):
        return
    if names.same(name, GAUGES) and re.search(r"/ *\d+$", value):
        raise Refusal(f"The / in {name}={value} could divide, or give a maximum.", "To divide, put it all in brackets.")
    require_no_target(name, value)


def _with_dice(view: View, request: New, dice: RealDice) -> New:
    if request.values_to_roll(view.rules):
        hands = hands_for(dice, [OWN_DICE] * len(request.names))
        return replace(request, entered=dice.are_given).with_dice(view.rules, hands)
    if dice.are_given:
        raise Refusal("No dice are rolled here.", leave_out("dice"))
    return request


def _numbered(view: View, name: str, count: int) -> tuple[str, ...]:
    """Names for several alike. A second wave is numbered on from the first."""
    require_cast(count)
    taken = {names.loose(character.name) for character in characters.in_play(view, prefix=names.loose(name))}
    candidates = (f"{name}{number}" for number in range(1, count + len(taken) + 1))
    return tuple(candidate for candidate in candidates if names.loose(candidate) not in taken)[:count]


def _require_typable(name: str) -> None:
    """Refuse a name that a command would not find again, or would take for a group or a number."""
    key = names.loose(name)
    if groups.is_group(name) or re.search(r"(^| )--", key):
        raise Refusal(f"'{name}' already means something in commands.", "Choose another name.")
    if name.strip() and (not key or re.fullmatch(r"[+-]?[\d ,.]+", key)):
        raise Refusal(f"'{name}' would not be read as a name.", "Choose one with a letter in it.")


def _require_free(view: View, name: str, own_id: str = "") -> None:
    """Refuse a name that someone in play bears. Replay cannot, since two clones may each take it while apart."""
    key = names.loose(name)
    for other in characters.in_play(view, prefix=key):
        if names.loose(other.name) == key and other.id != own_id:
            cure = ("Choose another name, or give them one: ", action("rename", other.name, "NEW"))
            raise Refusal(f"{other.name} is already in play.", cure)


def spend(writer: Writer, name: str, points: dict[str, int], options: Options) -> Recorded:
    return writer.record(writer.request("spend", Spend, options, who=writer.who(name), points=points))


def buy_group(writer: Writer, name: str, group: str, options: Options) -> Recorded:
    return writer.record(writer.request("buy", Facts, options, who=writer.who(name), group=group))


def take_trait(writer: Writer, name: str, text: str, points: int, options: Options) -> Recorded:
    return writer.record(writer.request("trait", Facts, options, who=writer.who(name), text=text, points=points))


def finish(writer: Writer, name: str, forfeit: bool) -> Recorded:
    """Of several, those who are finished already are left out."""
    named = writer.characters(name)
    unfinished = [one for one in named if not one.finished]
    who = {one.id: one.name for one in unfinished or named}
    return writer.record(writer.request("finish", Finish, {}, who=who, forfeit=forfeit))


def adjust(writer: Writer, name: str, target: str, amount: int) -> Recorded:
    """Change a number on the GM's word. The writer's note is the reason, and there must be one."""
    return _record_with_reason(writer, name, target=target, amount=amount)


def set_value(writer: Writer, name: str, target: str, value: str, is_new: bool = False) -> Recorded:
    """Set a number on the GM's word. `is_new` adds a value called `target`, even if one has a similar name."""
    _require_clear_value(target, value)
    return _record_with_reason(writer, name, target=target, to=value, new=is_new)


def _record_with_reason(writer: Writer, name: str, **fields: object) -> Recorded:
    facts = writer.decide(writer.request("adjust", Adjust, {}, who=writer.who(name), **fields))
    if not writer.note.strip():
        cure = ("Add ", Input("note"), ' "REASON".')
        raise Unanswered("An adjustment is recorded with its reason.", cure, "Reason", Input("note"))
    return writer.record(facts)


def rename(writer: Writer, name: str, to: str) -> Recorded:
    who = writer.who(name)
    _require_typable(to)
    _require_free(writer.view, to, own_id=next(iter(who)))
    return writer.record(Rename(who=who, to=to))


def retire(writer: Writer, name: str) -> Recorded:
    return writer.record(Retire(who=writer.who(name)))
