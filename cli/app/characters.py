"""Making characters, and changing who they are."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from cli.app.access import Recorded, Writer
from cli.app.requests import Options
from ledger import names
from ledger.events.changes import require_cast
from ledger.events.characters import Adjust, Finish, New, Paper, Rename, Retire
from ledger.events.spending import Spend
from ledger.facts import Facts
from ledger.packs.schema import at_key
from ledger.refusal import Input, Refusal, Unanswered, action
from ledger.rights import require_member
from ledger.systems.protocol import system_of
from projections.replay.view import View
from projections.reports import characters
from projections.reports.changes import points_left


class Draft(Struct, frozen=True):
    """A character to be made."""

    name: str
    values: Mapping[str, str] = {}
    options: Options = {}
    npc: bool = False
    count: int | None = None  # for this many NPCs alike, with numbers after the name
    paper: Path | None = None  # a TOML sheet, which then gives all else


class Made(Struct, frozen=True):
    recorded: Recorded
    names: tuple[str, ...]
    points_left: dict[str, int]


def make(writer: Writer, draft: Draft) -> Made:
    facts = _decided(writer, draft)
    return Made(writer.record(facts), facts.names, _points_left(writer, facts))


def preview(writer: Writer, draft: Draft) -> dict[str, int]:
    """Refuse a draft as `make` would, or else give the points that it would leave to spend."""
    return _points_left(writer, _decided(writer, draft))


def _points_left(writer: Writer, facts: New) -> dict[str, int]:
    return {} if facts.finished else points_left(writer.view.rules, facts.character("", facts.names[0], ""))


def _decided(writer: Writer, draft: Draft) -> New:
    view = writer.view
    paper: Paper | None = None
    if draft.paper:
        from ledger.packs.loading import load_paper

        paper = load_paper(draft.paper, system_of(view.rules).paper)
    new_names = (draft.name,) if draft.count is None else _numbered(view, draft.name, draft.count)
    for name in new_names:
        _require_free(view, name)
    owner, npc = require_member(view.table, writer.author).id, draft.npc or bool(paper and paper.npc)
    fields = {"names": new_names, "owner": owner, "npc": npc, "values": dict(draft.values), "paper": paper}
    request = writer.request("new", New, draft.options, **fields)
    try:
        return writer.decide(request)
    except Refusal as refusal:
        raise at_key(str(draft.paper), refusal) if draft.paper else refusal from None


def _numbered(view: View, name: str, count: int) -> tuple[str, ...]:
    """Names for several alike. A second wave is numbered on from the first."""
    require_cast(count)
    taken = {character.name.lower() for character in characters.in_play(view, prefix=name.lower())}
    candidates = (f"{name}{number}" for number in range(1, count + len(taken) + 1))
    return tuple(candidate for candidate in candidates if candidate.lower() not in taken)[:count]


def _require_free(view: View, name: str, own_id: str = "") -> None:
    """Refuse a name that someone in play bears. Replay cannot, since two clones may each take it while apart."""
    key = names.fold(name)
    for other in characters.in_play(view, prefix=key):
        if names.fold(other.name) == key and other.id != own_id:
            cure = ("Choose another name, or free this one: ", action("retire", other.name))
            raise Refusal(f"{other.name} is already in play.", cure)


def spend(writer: Writer, name: str, points: dict[str, int], options: Options) -> Recorded:
    return writer.record(writer.request("spend", Spend, options, who=writer.who(name), points=points))


def buy_group(writer: Writer, name: str, group: str, options: Options) -> Recorded:
    return writer.record(writer.request("buy", Facts, options, who=writer.who(name), group=group))


def take_trait(writer: Writer, name: str, text: str, points: int, options: Options) -> Recorded:
    return writer.record(writer.request("trait", Facts, options, who=writer.who(name), text=text, points=points))


def finish(writer: Writer, name: str, forfeit: bool) -> Recorded:
    return writer.record(writer.request("finish", Finish, {}, who=writer.who(name), forfeit=forfeit))


def adjust(writer: Writer, name: str, target: str, amount: int) -> Recorded:
    """Change a number on the GM's word. The writer's note is the reason, and there must be one."""
    facts = writer.decide(writer.request("adjust", Adjust, {}, who=writer.who(name), target=target, amount=amount))
    if not writer.note.strip():
        cure = ("Add ", Input("note"), ' "REASON".')
        raise Unanswered("An adjustment is recorded with its reason.", cure, "Reason", Input("note"))
    return writer.record(facts)


def rename(writer: Writer, name: str, to: str) -> Recorded:
    who = writer.who(name)
    _require_free(writer.view, to, own_id=next(iter(who)))
    return writer.record(Rename(who=who, to=to))


def retire(writer: Writer, name: str) -> Recorded:
    return writer.record(Retire(who=writer.who(name)))
