"""The bookkeeping of an evening: counters, conditions, notes and tags."""

from typing import Annotated

from cli.app import table
from cli.app.table import CounterChange
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Characters
from cli.render.reply import Reply, prose
from ledger import limits, names
from ledger.refusal import Refusal, Unanswered


@command("track", "writes", "track Gru gold +10", "track Ann,Bo HP -3", "track party HP full", "track Ragnar HP=11/11")
def track(
    context: CommandContext,
    name: Annotated[str, argument("The character, several as Ann,Bo, or party.", "NAME", completers.people_or_purse)],
    words: Annotated[
        list[str],
        argument("The counter, and what happens to it.", "THING +N|-N|full | THING=N[/MAX]", completers.counters),
    ],
    new: Annotated[bool, option("It is a new counter, however like an old one.", "--new")] = False,
) -> Reply:
    """Change a counter, such as HP, gold or arrows."""
    thing, change = _parse_change(words)
    tracked = table.track(context.writer, name, thing.strip(), change, new)
    warnings = []
    if names.fold(tracked.thing).startswith(f"{names.fold(thing)} "):
        warnings.append(f"'{thing}' was taken for {tracked.thing}. For a counter of its own, undo and add --new.")
    elif tracked.is_new:
        warnings.append(f"{tracked.thing} is a new counter.")
    more = [prose((warning, "warn"), indent=2) for warning in warnings]
    return context.reply_to(tracked.recorded, {"new": tracked.is_new}, more)


def _parse_change(words: list[str]) -> tuple[str, CounterChange]:
    """The name of a counter, and what happens to it."""
    thing, equals, level = " ".join(words).partition("=")
    if equals:
        value, slash, maximum = level.partition("/")
        to = limits.whole_number(value, "The value")
        return thing, CounterChange(to=to, of=limits.whole_number(maximum, "The maximum") if slash else None)
    if len(words) == 1:
        cause = f"That does not say what happens to {thing}."
        raise Unanswered(cause, "Add +N, -N or full.", "Change (+N, -N or full)")
    thing, change = " ".join(words[:-1]), words[-1]
    if change[:1].isdigit():
        cure = f"Write +{change}, -{change} or {thing}={change}."
        raise Refusal(f"'{change}' could be a change or a new value.", cure)
    if change.lower() == "full":
        return thing, CounterChange(full=True)
    return thing, CounterChange(amount=limits.whole_number(change, "The change"))


@command("give", "writes", "give Saul Gru gold 5", "give Gru purse gold 20")
def give(
    context: CommandContext,
    giver: Annotated[str, argument("Who gives, or purse.", "FROM", completers.person_or_purse)],
    taker: Annotated[str, argument("Who takes, or purse.", "TO", completers.person_or_purse)],
    thing: Annotated[str, argument("The counter.", "THING", completers.counters)],
    amount: Annotated[str, argument("How many.", "N")],
) -> Reply:
    """Move some of a counter from one character to another."""
    return context.reply_to(table.give(context.writer, giver, taker, thing, limits.whole_number(amount, "The amount")))


@command("condition", "writes", "condition Gru Limping --mod -2 --skill Run", "condition Gru Limping --clear")
def condition(
    context: CommandContext,
    name: Characters,
    text: Annotated[list[str], argument("The condition.", "TEXT", completers.conditions)],
    mod: Annotated[str, option("What it adds to checks.", "--mod", value="N")] = "0",
    skills: Annotated[
        list[str] | None,
        option("Only on this skill. Repeat it for more.", "--skill", value="S", complete=completers.skills),
    ] = None,
    clear: Annotated[bool, option("End the condition.", "--clear")] = False,
) -> Reply:
    """Set or clear a standing modifier, which rolls apply and itemise."""
    amount, only_on = limits.whole_number(mod, "--mod"), tuple(skills or ())
    return context.reply_to(table.set_condition(context.writer, name, " ".join(text), amount, only_on, clear))


@command("note", "writes", 'note "The bridge is out"', 'note "Owes Olga a life" --about Gru --hidden')
def note(
    context: CommandContext,
    text: Annotated[list[str], argument("The note.", "TEXT")],
    about: Annotated[
        str | None, option("The characters that it concerns.", "--about", value="NAME", complete=completers.people)
    ] = None,
    hidden: Annotated[bool, option("Only you can read it until you reveal it.", "--hidden")] = False,
) -> Reply:
    """Put a note in the log."""
    return context.reply_to(table.note(context.writer, " ".join(text), about, hidden))


@command("tag", "writes", "tag before-the-dragon")
def tag(context: CommandContext, label: Annotated[str, argument("A name for this point.", "LABEL")]) -> Reply:
    """Name this point, for --at and diff."""
    return context.reply_to(table.tag(context.writer, label))
