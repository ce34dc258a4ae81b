"""Making characters, and changing who they are."""

from typing import Annotated, Any

from cli import typed
from cli.aftermath import left_line, points_left
from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import Block, Reply
from cli.typed import One, Several
from ledger import limits
from ledger.events.changes import require_cast
from ledger.events.characters import Rename, Retire
from ledger.packs.schema import at_key
from ledger.refusal import Input, Refusal, Unanswered
from ledger.rights import member
from ledger.systems.protocol import system_of
from projections import cast
from projections.story import Json
from projections.view import View


@command(
    "new",
    "writes",
    "new Ragnar PHY=4 VIT=3 MEN=2 PER=3 SPI=2 --profession warrior",
    'new Gru ST=15 AG=12 IN=7 SZ=11 --choose "1H Melee Weapon=Mace"',
    "new Gob --npc --count 5 Spear=8 HP=7",
    "new Ragnar --from ragnar.toml",
    events=["new"],
    locked=False,
)
def new(
    call: Call,
    name: Annotated[str, argument("The character's name.", "NAME")],
    values: Annotated[list[str] | None, argument("Attributes, and an NPC's skills.", "[ATTR=N]...")] = None,
    npc: Annotated[bool, option("Ready to roll, with no budget (GM).", "--npc")] = False,
    count: Annotated[str | None, option("Make this many NPCs, numbered.", "--count", value="N")] = None,
    source: Annotated[str | None, option("Bring one in from paper, as TOML (GM).", "--from", value="FILE")] = None,
) -> Reply:
    """Make a character. On a terminal, what is missing is asked for."""
    given = typed.pairs(values or (), "PHY=4")
    if call.shell.interactive and not (npc or source or call.json or call.dry_run or call.shell.in_script):
        from cli.guide import guided

        if reply := guided(call, name, given):
            return reply
    return call.campaign.attempt(lambda: create(call, request(call, name, given, npc, count, source), source))


def request(
    call: Call,
    name: str,
    values: dict[str, str],
    npc: bool = False,
    count: str | None = None,
    source: str | None = None,
) -> Any:
    view = call.view
    paper: Any = None
    if source:
        from ledger.packs.loading import load_paper

        paper = load_paper(call.shell.path(source), system_of(view.rules).paper)
    made = [name]
    if count is not None:
        require_cast(size := limits.whole_number(count, "--count"))
        # A second wave is numbered on from the first.
        taken = {one.name.lower() for one in cast.in_play(view, prefix=name.lower())}
        numbered = (f"{name}{number}" for number in range(1, size + len(taken) + 1))
        made = [one for one in numbered if one.lower() not in taken][:size]
    for one in made:
        cast.require_free(view, one)
    owner = member(view.table, call.campaign.key.public).id
    npc = npc or bool(paper and paper.npc)
    return call.request("new", names=tuple(made), owner=owner, npc=npc, values=values, paper=paper)


def create(call: Call, asked: Any, source: str | None = None) -> Reply:
    try:
        facts = call.decide(asked)
    except Refusal as refusal:
        raise at_key(source, refusal) if source else refusal from None

    def sequel(view: View) -> tuple[Json, list[Block]]:
        character = facts.character("", facts.names[0], "")
        left = {} if facts.finished else points_left(view.rules, character)
        return {"names": facts.names, "left": left}, [left_line(view.rules, character)] if left else []

    return call.write(facts, sequel)


@command(
    "spend",
    "writes",
    "spend Ragnar Athletics 3",
    "spend Ragnar Endurance=3 Climbing=1",
    "spend Gru Sword 6 --like Mace",
    events=["spend"],
)
def spend(
    call: Call,
    name: One,
    words: Annotated[
        list[str],
        argument("What to spend on, and the points. Negative takes back.", "TARGET POINTS | TARGET=POINTS..."),
    ],
) -> Reply:
    """Spend creation points, and see what is left."""
    if "=" in words[-1]:
        given = typed.pairs(words, "Climbing=2")
    elif len(words) > 1:
        given = {" ".join(words[:-1]): words[-1]}
    else:
        raise Unanswered("That does not say how many points.", "Add them: rollbook spend NAME TARGET POINTS", "Points")
    points = {target: limits.whole_number(paid, "The points") for target, paid in given.items()}
    return call.write(call.request("spend", who=call.who(name), points=points))


@command("buy", "writes", "buy Ragnar Medicine", events=["buy"])
def buy(call: Call, name: One, group: Annotated[list[str], argument("The optional group.", "GROUP")]) -> Reply:
    """ARG: buy an optional skill group."""
    return call.write(call.request("buy", who=call.who(name), group=" ".join(group)))


@command("trait", "writes", 'trait Saul "Owes the guild" -10', 'trait Saul "Hums" --quirk', events=["trait"])
def trait(
    call: Call,
    name: One,
    words: Annotated[list[str], argument("The trait, and its cost: negative for a disadvantage.", "TEXT [POINTS]")],
) -> Reply:
    """FANGS: take an advantage, a disadvantage or a quirk."""
    points = typed.last_number(words, "The points") if len(words) > 1 else None
    return call.write(call.request("trait", who=call.who(name), text=" ".join(words), points=points or 0))


@command("finish", "writes", "finish Ragnar", "finish Ragnar --forfeit")
def finish(
    call: Call, name: One, forfeit: Annotated[bool, option("Give up unspent points.", "--forfeit")] = False
) -> Reply:
    """End a character's creation, which opens advancement."""
    return call.write(call.request("finish", who=call.who(name), forfeit=forfeit))


@command("adjust", "writes", 'adjust Ragnar Climbing +1 --note "A winter on the cliffs"')
def adjust(
    call: Call,
    name: One,
    target: Annotated[str, argument("An attribute, group, skill or pool.", "TARGET")],
    change: Annotated[str, argument("The change.", "+N|-N")],
) -> Reply:
    """Change a number on the GM's word, with the reason."""
    if change[:1] not in ("+", "-"):
        raise Refusal(f"'{change}' could be a change or a new value.", "Give the change with its sign, like +2 or -1.")
    facts = call.decide(
        call.request("adjust", who=call.who(name), target=target, amount=limits.whole_number(change, "The change"))
    )
    if not call.note.strip():
        raise Unanswered("An adjustment is recorded with its reason.", 'Add --note "REASON".', "Reason", Input("note"))
    return call.write(facts)


@command("rename", "writes", 'rename Ragnar "Ragnar the Bold"')
def rename(call: Call, name: One, to: Annotated[str, argument("The new name.", "NEW")]) -> Reply:
    """Rename a character. Their history follows them."""
    who = call.who(name)
    cast.require_free(call.view, to, next(iter(who)))
    return call.write(Rename(who=who, to=to))


@command("retire", "writes", "retire Gob1,Gob2")
def retire(call: Call, name: Several) -> Reply:
    """Take characters out of play, which frees their names."""
    return call.write(Retire(who=call.who(name)))
