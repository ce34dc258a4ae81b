"""Who is who."""

from collections.abc import Iterator, Mapping
from typing import Annotated, TypeVar

from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import Block, Line, Reply, prose
from cli.telling import listed
from cli.typed import EventId
from ledger import names
from ledger.events.members import Admit, Assign, Join, Remove, replaced_keys
from ledger.events.secrets import Hidden, unseal
from ledger.refusal import Refusal
from ledger.refusal import command as typed
from ledger.rights import member
from ledger.state import Claim, Member
from projections import cast
from projections.story import Json, story
from projections.view import View

P = TypeVar("P", bound=Member | Claim)
Person = Annotated[str, argument("The member.", "NAME")]


def labels(people: Mapping[str, P]) -> dict[str, str]:
    """The key of each person, by a name that has the start of their id where two are alike."""
    folded = [names.fold(one.name) for one in people.values()]
    return {
        f"{one.name}#{one.id[:6]}" if folded.count(names.fold(one.name)) > 1 else one.name: key
        for key, one in people.items()
    }


def _named(people: Mapping[str, P], name: str, what: str, cure: str) -> tuple[str, P]:
    keys = labels(people)
    key = keys[names.match(name, keys, what, cure)]
    return key, people[key]


def member_named(view: View, name: str) -> tuple[str, Member]:
    return _named(view.table.members, name, "member", "Someone who has just joined appears after: rollbook sync")


@command("join", "writes", "join Alex", "join Sam --gm", "join Morgan --gm --lost-key")
def join(
    call: Call,
    name: Annotated[str, argument("Your name at this table.", "NAME")],
    gm: Annotated[bool, option("Ask to be a GM, which a GM must admit.", "--gm")] = False,
    lost_key: Annotated[bool, option("You are already a member, and have lost your key.", "--lost-key")] = False,
) -> Reply:
    """Join the table."""
    replaces = member_named(call.view, name)[1].id if lost_key else ""

    def sequel(view: View) -> tuple[Json, list[Block]]:
        waiting = call.campaign.key.public in view.table.claims
        hint = f"Sync, and wait for: {typed('admit', name)}" if waiting else "Tell the others: rollbook sync"
        return {"pending": waiting}, [prose((hint, "dim"), indent=2)]

    return call.write(Join(name=name, gm=gm, replaces=replaces), sequel)


@command("admit", "writes", "admit Sam")
def admit(call: Call, name: Person) -> Reply:
    """Admit a new GM, or vouch for someone's new key."""
    view = call.view
    key, _ = _named(view.table.claims, name, "waiting claim from", "A player needs no admitting. See: rollbook status")
    return call.write(Admit(key=key, voter=member(view.table, call.campaign.key.public).id))


@command("remove", "writes", "remove Alex")
def remove(call: Call, name: Person) -> Reply:
    """Take a member off the table, or turn down a claim."""
    table = call.view.table
    people: dict[str, Member | Claim] = {**table.claims, **table.members}
    key, _ = _named(people, name, "member", "See who there is: rollbook members")
    return call.write(Remove(key=key, own=key == call.campaign.key.public))


@command("assign", "writes", "assign Ragnar Alex")
def assign(
    call: Call,
    character: Annotated[str, argument("The character.", "CHARACTER")],
    name: Annotated[str, argument("Their player.", "MEMBER")],
) -> Reply:
    """Give a character to a member."""
    view = call.view
    return call.write(Assign(character=cast.one(view, character).id, member=member_named(view, name)[1].id))


@command("members", "reads", "members")
def members(call: Call) -> Reply:
    """List who is at the table."""
    view = call.view
    table, party = view.table, cast.in_play(view, npcs=False)
    replaced = {one.id for one in replaced_keys(table)}
    rows: list[Json] = [
        {
            "name": label,
            "id": one.id,
            "key": key,
            "role": "gm" if one.rank else "player",
            "characters": [character.name for character in party if character.owner == one.id],
            "key_replaced": one.id in replaced,
        }
        for label, key in labels(table.members).items()
        for one in [table.members[key]]
    ]
    present = {one.id for one in table.members.values()}
    former = list({one.id: one.name for one in table.former.values() if one.id not in present}.values())
    waiting = [
        {"name": label, "key": key, "lost_key": bool(table.claims[key].replaces)}
        for label, key in labels(table.claims).items()
    ]

    def blocks() -> Iterator[Block]:
        width = max(len(row["name"]) for row in rows)
        for row in rows:
            about = f"  {'GM' if row['role'] == 'gm' else 'player':<6}  "
            replacement = "  replaced a lost key" * row["key_replaced"]
            yield Line(
                [
                    (row["name"].ljust(width), "strong"),
                    about,
                    (f"key {row['key'][:8]}  ", "dim"),
                    ", ".join(row["characters"]),
                    (replacement, "warn"),
                ],
                width + 2,
            )
        for claim in waiting:
            aim = "replace a lost key" if claim["lost_key"] else "be a GM"
            yield prose((f"{claim['name']} waits to {aim}, with key {str(claim['key'])[:8]}", "warn"))
        if former:
            yield prose((f"No longer at the table: {names.listed(former)}", "dim"))

    return Reply({"members": rows, "waiting": waiting, "former": former}, blocks())


@command("reveal", "writes", "reveal 3fa9c1d")
def reveal(call: Call, ref: EventId) -> Reply:
    """Open your hidden roll or note for everyone."""
    told = story(call.view, call.event(ref))
    hidden = told.record.facts
    if not isinstance(hidden, Hidden):
        raise Refusal(f"That event is not hidden: {told.text}.", "Find one that is: rollbook log --type hidden")
    facts = unseal(call.campaign.key, told.id, hidden)
    if facts is None:
        raise Refusal(f"Only {told.by} can reveal it, with the key that hid it.", f"Ask {told.by}.")
    return call.write(facts, lambda view: ({}, [listed(story(view, view.event(told.id)), 2)]))
