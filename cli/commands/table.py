"""The bookkeeping of an evening: counters, conditions, notes and tags."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from cli.app import table
from cli.app.rolls import Rolled
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.conditions import parse_condition, split_off_rounds
from cli.parsing.counters import ChangeParser
from cli.parsing.declare import argument, command, option
from cli.parsing.notations import optional_number
from cli.parsing.parameters import Characters, Listeners, listeners
from cli.parsing.roll_terms import parse_real_dice
from cli.render.reply import Json, Reply, hint, prose
from ledger import names
from ledger.events.tracking import CounterChange


@command(
    "track",
    "writes",
    "track Gru gold +10",
    "track Ann,Bo HP -3 MP -1",
    "track Gob1-3 HP -2d6",
    "track party HP,MP full",
    "track Ragnar HP=11/11",
    "track Gru torches --drop",
)
def track(
    context: CommandContext,
    name: Annotated[str, argument("The character, or several.", "NAME", completers.people_or_purse)],
    words: Annotated[
        list[str],
        argument("The counter, and what happens to it.", "THING +N|-N|full | THING=N[/MAX]", completers.things),
    ],
    new: Annotated[bool, option("It is a new counter, however like an old one.", "--new")] = False,
    drop: Annotated[bool, option("Take the counter off the sheet.", "--drop")] = False,
    # It has no short form, so that -d6 is a die.
    dice: Annotated[str | None, option("Real dice, in order.", "--dice", value="20,7")] = None,
) -> Reply:
    """Change counters, such as HP, gold or arrows, by numbers or by dice."""
    if drop:
        return context.reply_to(table.drop_counter(context.writer, name, " ".join(words)))
    parser = ChangeParser(context.reader, name, new)
    changes = parser.parse(words)
    context.check_and_add_labels(parser.labels)
    tracked = table.track(context.writer, name, changes, parse_real_dice(dice))
    data: Json = {"new": any(change.new for change in tracked.changes)}
    more = [prose((warning, "warn"), indent=2) for warning in _warnings(changes, tracked.changes)]
    if isinstance(tracked.done, Rolled):
        return context.reply_to_roll(tracked.done, data, more)
    return context.reply_to(tracked.done, data, more)


def _warnings(asked: Iterable[CounterChange], made: Iterable[CounterChange]) -> Iterator[str]:
    for typed, change in zip(asked, made, strict=True):
        if names.fold(change.thing).startswith(f"{names.fold(typed.thing)} "):
            yield f"'{typed.thing}' was taken for {change.thing}. For a counter of its own, undo and add --new."
        elif change.new:
            yield f"{change.thing} is a new counter."


@command(
    "condition",
    "writes",
    "condition Gru Limping -2 --skill Run",
    "condition Gob2 Blinded -4 --rounds 2",
    "condition Gru Limping --clear",
)
def condition(
    context: CommandContext,
    name: Characters,
    words: Annotated[
        list[str], argument("The condition, and what it adds to checks.", "TEXT [+N|-N]", completers.conditions)
    ],
    mod: Annotated[str | None, option("What it adds to checks.", "--mod", value="N")] = None,
    skills: Annotated[
        list[str] | None,
        option("Only on this skill. Repeat it for more.", "--skill", value="S", complete=completers.skills),
    ] = None,
    rounds: Annotated[
        str | None, option("In a fight, end it when this turn has come round N times.", "--rounds", value="N")
    ] = None,
    clear: Annotated[bool, option("End the condition.", "--clear")] = False,
) -> Reply:
    """Set or clear a standing modifier, which rolls apply and itemise."""
    words, lasts = split_off_rounds(context.reader, words, rounds)
    if clear:
        text, amount = " ".join(words), optional_number(mod, "--mod") or 0
    else:
        text, amount = parse_condition(context.reader, name, words, mod)
    recorded = table.set_condition(context.writer, name, text, amount, tuple(skills or ()), clear, lasts)
    described = recorded.rules.condition_texts()
    listed = None if clear else names.same(text, described)
    return context.reply_to(recorded, more=[hint(described[listed])] if listed else ())


@command(
    "note",
    "writes",
    'note "The bridge is out"',
    'note "Owes Olga a life" --about Gru --hidden',
    'note "You know this man" --to Al',
)
def note(
    context: CommandContext,
    text: Annotated[list[str], argument("The note.", "TEXT")],
    about: Annotated[
        str | None, option("The characters that it concerns.", "--about", value="NAME", complete=completers.people)
    ] = None,
    hidden: Annotated[bool, option("Only you can read it until you reveal it.", "--hidden")] = False,
    to: Listeners = None,
) -> Reply:
    """Put a note in the log."""
    return context.reply_to(table.note(context.writer, " ".join(text), about, hidden, listeners(to)))


@command("tag", "writes", "tag before-the-dragon")
def tag(context: CommandContext, label: Annotated[str, argument("A name for this point.", "LABEL")]) -> Reply:
    """Name this point, for --at and diff."""
    return context.reply_to(table.tag(context.writer, label))
