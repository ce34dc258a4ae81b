"""Seats at the live table: who has one, the secret in their link, and the key that signs for them."""

import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from cli.app import home
from cli.app.access import Recorded, Writer
from cli.app.campaign import Campaign
from ledger import names
from ledger.events.guests import Invite, guest_key, invitation
from ledger.events.members import Assign
from ledger.log import files as log_files
from ledger.log.keys import Key
from ledger.refusal import Message, Refusal, action
from ledger.rights import require_gm
from ledger.state import Member

# The random bytes in a link.
SECRET_BYTES = 16
# Among the saved secrets, the key of the address at which the table was last served.
_ADDRESS = "address"


class Seat(Struct, frozen=True):
    id: str  # the member's
    name: str
    is_gm: bool
    secret: str
    key: Key


class Invited(Struct, frozen=True):
    name: str
    is_new: bool
    recorded: list[Recorded]
    link: str  # empty unless the table has been served before, so that its address is known


def invite(writer: Writer, name: str, characters: Sequence[str]) -> Invited:
    """Seat a guest with some characters. Someone who has a seat, even the host, gets a new link for it."""
    campaign = writer.campaign
    require_gm(writer.view.table, writer.author, "invite a guest")
    wanted = {character.id: character for typed in characters for character in writer.characters(typed)}
    known = _seated_member(writer, name)
    # A dry run is a batch that is dropped, since an assignment can be tried only once the guest is there.
    batch_writer = Writer(campaign, writer.note)
    recorded: list[Recorded] = []
    with campaign.batch(writer.dry_run):
        if known is None:
            recorded.append(batch_writer.record(invitation(campaign.key, name)))
        id = known.id if known else recorded[0].event.id
        for character in wanted.values():
            if character.owner != id:
                recorded.append(batch_writer.record(Assign(character=character.id, member=id)))
    link = ""
    if not writer.dry_run:
        saved = _saved_secrets(campaign) | {id: secrets.token_urlsafe(SECRET_BYTES)}
        _save_secrets(campaign, saved)
        link = link_to(saved[_ADDRESS], saved[id]) if _ADDRESS in saved else ""
    return Invited(known.name if known else name, known is None, recorded, link)


def link_to(address: str, secret: str) -> str:
    return f"{address}/seat/{secret}"


def remember_address(campaign: Campaign, address: str) -> None:
    _save_secrets(campaign, _saved_secrets(campaign) | {_ADDRESS: address})


def _seated_member(writer: Writer, name: str) -> Member | None:
    """The host or the guest of theirs with this name. Refuses the name of any other member."""
    for key, person in writer.view.table.members.items():
        if names.same(name, [person.name]) and writer.author in (key, person.host):
            return person
    for person in writer.view.table.members.values():
        if names.same(name, [person.name]):
            cure: Message = ("They can use ", action("play"), ". For a phone, invite them under another name.")
            if person.host:
                cure = ("To be their host from now on, first: ", action("remove", person.name))
            raise Refusal(f"{person.name} is a member whose key you do not hold.", cure)
    return None


def seats(campaign: Campaign) -> list[Seat]:
    """The host's own seat, and then those of their guests. One that has no link yet is given one."""
    view, host = campaign.present, campaign.key
    people = [(require_gm(view.table, host.public, "host the table"), host)]
    for person in view.table.members.values():
        if person.host == host.public and isinstance(invited := view.facts(person.id), Invite):
            people.append((person, guest_key(host, invited.nonce)))
    saved = _saved_secrets(campaign)
    current = {person.id: saved.get(person.id) or secrets.token_urlsafe(SECRET_BYTES) for person, _ in people}
    if not current.keys() <= saved.keys():
        _save_secrets(campaign, saved | current)
    return [Seat(person.id, person.name, bool(person.rank), current[person.id], key) for person, key in people]


def secrets_path(campaign: Campaign) -> Path:
    return home.private_folder(campaign.home / "seats") / f"{home.name_for(campaign.folder)}.json"


def _saved_secrets(campaign: Campaign) -> dict[str, str]:
    """The secret in each link, by member id. If the file is lost or damaged, everyone gets a new link."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(secrets_path(campaign).read_bytes(), type=dict[str, str])
    return {}


def _save_secrets(campaign: Campaign, by_member: dict[str, str]) -> None:
    log_files.create(secrets_path(campaign), msgspec.json.encode(by_member), 0o600)
