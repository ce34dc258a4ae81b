"""The bookkeeping of an evening: counters, conditions and notes."""

from typing import Annotated, Any

from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import Reply, prose
from cli.typed import Several
from ledger import limits, names
from ledger.events.campaign import Note
from ledger.events.conditions import SetCondition
from ledger.events.counters import Give, Track
from ledger.refusal import Refusal, Unanswered
from projections import cast


@command("track", "writes", "track Gru gold +10", "track Ann,Bo HP -3", "track party HP full", "track Ragnar HP=11/11")
def track(
    call: Call,
    name: Several,
    words: Annotated[list[str], argument("The counter, and what happens to it.", "THING +N|-N|full | THING=N[/MAX]")],
    new: Annotated[bool, option("It is a new counter, however like an old one.", "--new")] = False,
) -> Reply:
    """Change a counter, such as HP, gold or arrows."""
    thing, equals, level = " ".join(words).partition("=")
    fields: dict[str, Any]
    if equals:
        value, slash, most = level.partition("/")
        fields = {
            "to": limits.whole_number(value, "The value"),
            "of": limits.whole_number(most, "The maximum") if slash else None,
        }
    elif len(words) == 1:
        raise Unanswered(
            f"That does not say what happens to {thing}.", "Add +N, -N or full.", "Change (+N, -N or full)"
        )
    else:
        thing, change = " ".join(words[:-1]), words[-1]
        if change[:1].isdigit():
            raise Refusal(
                f"'{change}' could be a change or a new value.", f"Write +{change}, -{change} or {thing}={change}."
            )
        fields = {"full": True} if change.lower() == "full" else {"amount": limits.whole_number(change, "The change")}
    facts = call.decide(Track(who=call.who(name), thing=thing.strip(), new=new, **fields))
    reply = call.write(facts)
    announced = [prose((f"{facts.thing} is a new counter.", "warn"), indent=2)] * facts.new
    if names.fold(facts.thing).startswith(f"{names.fold(thing)} "):
        announced = [
            prose(
                (f"'{thing}' was taken for {facts.thing}. For a counter of its own, undo and add --new.", "warn"),
                indent=2,
            )
        ]
    return Reply(reply.data | {"new": facts.new}, [*reply.blocks, *announced])


@command("give", "writes", "give Saul Gru gold 5", "give Gru purse gold 20")
def give(
    call: Call,
    giver: Annotated[str, argument("Who gives, or purse.", "FROM")],
    taker: Annotated[str, argument("Who takes, or purse.", "TO")],
    thing: Annotated[str, argument("The counter.", "THING")],
    amount: Annotated[str, argument("How many.", "N")],
) -> Reply:
    """Move some of a counter from one character to another."""
    both = [cast.one(call.view, name) for name in (giver, taker)]
    who = {one.id: one.name for one in both}
    return call.write(Give(who=who, giver=both[0].id, thing=thing, amount=limits.whole_number(amount, "The amount")))


@command("condition", "writes", "condition Gru Limping --mod -2 --skill Run", "condition Gru Limping --clear")
def condition(
    call: Call,
    name: Several,
    text: Annotated[list[str], argument("The condition.", "TEXT")],
    mod: Annotated[str, option("What it adds to checks.", "--mod", value="N")] = "0",
    skills: Annotated[list[str] | None, option("Only on this skill. Repeat it for more.", "--skill", value="S")] = None,
    clear: Annotated[bool, option("End the condition.", "--clear")] = False,
) -> Reply:
    """Set or clear a standing modifier, which rolls apply and itemise."""
    amount = limits.whole_number(mod, "--mod")
    return call.write(
        SetCondition(who=call.who(name), text=" ".join(text), mod=amount, skills=tuple(skills or ()), clear=clear)
    )


@command("note", "writes", 'note "The bridge is out"', 'note "Owes Olga a life" --about Gru --hidden')
def note(
    call: Call,
    text: Annotated[list[str], argument("The note.", "TEXT")],
    about: Annotated[str | None, option("The characters that it concerns.", "--about", value="NAME")] = None,
    hidden: Annotated[bool, option("Only you can read it until you reveal it.", "--hidden")] = False,
) -> Reply:
    """Put a note in the log."""
    request = Note(text=" ".join(text), who=call.who(about) if about else {})
    if not hidden:
        return call.write(request)
    from cli.secrecy import write_hidden

    return write_hidden(call, call.decide(request))
