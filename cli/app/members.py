"""Who is at the table."""

from collections import Counter
from collections.abc import Mapping

from msgspec import Struct

from cli.app.access import Reader, Recorded, Writer
from ledger import names
from ledger.events.members import Admit, Assign, Join, Remove, replaced_keys
from ledger.refusal import Message, action
from ledger.rights import require_member
from ledger.state import Claim, Member
from projections.replay.view import View
from projections.reports import characters


class Joined(Struct, frozen=True):
    recorded: Recorded
    is_waiting: bool  # for a GM or the voters to admit them


class MemberRow(Struct, frozen=True):
    name: str
    id: str
    key: str
    role: str
    characters: list[str]
    key_replaced: bool


class ClaimRow(Struct, frozen=True):
    name: str
    key: str
    lost_key: bool  # otherwise they wait to be a GM


class Members(Struct, frozen=True):
    members: list[MemberRow]
    waiting: list[ClaimRow]
    former: list[str]


def join(writer: Writer, name: str, as_gm: bool = False, lost_key: bool = False) -> Joined:
    replaces = member_named(writer.view, name).id if lost_key else ""
    with writer.recording(writer.decide(Join(name=name, gm=as_gm, replaces=replaces))) as recorded:
        return Joined(recorded, writer.author in writer.view.table.claims)


def admit(writer: Writer, name: str) -> Recorded:
    table = writer.view.table
    key = _key_of(table.claims, name, "waiting claim from", ("A player needs no admitting. See: ", action("status")))
    return writer.record(Admit(key=key, voter=require_member(table, writer.author).id))


def remove(writer: Writer, name: str) -> Recorded:
    """Take a member off the table, or turn down a claim."""
    table = writer.view.table
    key = _key_of({**table.claims, **table.members}, name, "member", ("See who there is: ", action("members")))
    return writer.record(Remove(key=key, own=key == writer.author))


def assign(writer: Writer, character: str, to: str) -> Recorded:
    return writer.record(Assign(character=writer.character(character).id, member=member_named(writer.view, to).id))


def list_members(reader: Reader) -> Members:
    table, party = reader.view.table, characters.party(reader.view)
    replaced = {person.id for person in replaced_keys(table)}
    rows = []
    for label, key in _keys_by_label(table.members).items():
        person = table.members[key]
        theirs = [character.name for character in party if character.owner == person.id]
        rows.append(MemberRow(label, person.id, key, "gm" if person.rank else "player", theirs, person.id in replaced))
    claims = _keys_by_label(table.claims)
    waiting = [ClaimRow(label, key, bool(table.claims[key].replaces)) for label, key in claims.items()]
    present = {person.id for person in table.members.values()}
    former = {person.id: person.name for person in table.former.values() if person.id not in present}
    return Members(rows, waiting, list(former.values()))


def member_named(view: View, name: str) -> Member:
    cure = ("Someone who has just joined appears after: ", action("sync"))
    return view.table.members[_key_of(view.table.members, name, "member", cure)]


def _key_of(people: Mapping[str, Member | Claim], name: str, what: str, cure: Message) -> str:
    keys = _keys_by_label(people)
    return keys[names.match(name, keys, what, cure)]


def _keys_by_label(people: Mapping[str, Member | Claim]) -> dict[str, str]:
    """Each person's public key, by their name. Where two names are alike, each has the start of its id after it."""
    bearers = Counter(names.fold(person.name) for person in people.values())
    keys = {}
    for key, person in people.items():
        is_shared = bearers[names.fold(person.name)] > 1
        keys[f"{person.name}#{person.id[: characters.ID_SHOWN]}" if is_shared else person.name] = key
    return keys
