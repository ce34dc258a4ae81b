"""Rolling dice."""

from typing import Annotated

from cli.app import rolls
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import (
    CheckOrDice,
    DiceFor,
    Listeners,
    Mods,
    OneCharacter,
    OwnDice,
    TheirDice,
    Versus,
    listeners,
)
from cli.parsing.roll_terms import parse_named_skill, parse_real_dice
from cli.parsing.rolls import RollOptions, parse_roll
from cli.parsing.slips import require_no_redirected_comparison
from cli.render.reply import Reply, hint
from ledger.refusal import Refusal
lazy from cli.app.sync import between_syncs
lazy from cli.render.post import as_post
lazy from cli.render.sync import between_syncs_reply


@command(
    "roll",
    "writes",
    "roll Ragnar Climbing +2 rope vs difficult",
    "roll party Sneak --vs Gob1:Perception",
    "roll Gru Jump --gap 12 --dice 14",
    "roll 1d20+5 attack --vs 15",
    "roll 4d6kh3 --times 6",
    "roll d20 --for party",
    events=["roll"],
    unlocked_by="--sync",
)
def roll(
    context: CommandContext,
    words: CheckOrDice,
    mods: Mods = None,
    vs: Versus = None,
    dice: OwnDice = None,
    their_dice: TheirDice = None,
    who: DiceFor = None,
    times: Annotated[str | None, option("Roll this many times, as one event.", "--times", value="N")] = None,
    hidden: Annotated[bool, option("Only you can see it until you reveal it.", "--hidden")] = False,
    to: Listeners = None,
    witness: Annotated[
        str | None, option("Make the dice with this member.", "--witness", value="MEMBER", complete=completers.members)
    ] = None,
    sync: Annotated[bool, option("Sync before and after.", "--sync")] = False,
    post: Annotated[bool, option("Print a line of Markdown for a forum.", "--post")] = False,
) -> Reply:
    """Roll a check, or free dice. `r` is short for it."""
    in_script, hidden = context.environment.in_script, hidden or bool(to)
    if not in_script:
        require_no_redirected_comparison()
    if witness and (hidden or dice or their_dice):
        raise Refusal("A witnessed roll makes its own dice, in the open.", "Leave out --dice and --hidden.")
    if hidden and post:
        raise Refusal("Posting a hidden roll would give it away.", "Leave out --post or --hidden.")
    if sync and in_script and not context.dry_run:
        raise Refusal("--sync cannot be part of a script, which is written all at once.", "Sync after the script.")

    def make_roll() -> Reply:
        typed = parse_roll(context.reader, words, RollOptions(context.command, mods, vs, who, context.options, times))
        context.add_labels(typed.labels)
        writer, request = context.writer, typed.request
        if witness:
            next_step = hint(
                "Its dice fall once you sync, the witness syncs, and you sync again. `play --live` does that."
            )
            return context.reply_to(rolls.roll_witnessed(writer, request, witness), {"pending": True}, [next_step])
        faces = parse_real_dice(dice, their_dice)
        if hidden:
            return context.reply_to_roll(rolls.roll_hidden(writer, request, faces, listeners(to)))
        return context.reply_to_roll(rolls.roll(writer, request, faces))

    if sync and not context.dry_run:
        reply = between_syncs_reply(between_syncs(context.campaign, make_roll))
    else:
        reply = context.campaign.run_locked(make_roll)
    if post and not in_script:
        posted = as_post(reply)
        return context.written(posted.data, posted.blocks)
    return reply


@command("race", "writes", "race Gru Saul", 'race Gru "Saul:Ride Horse" --dice 11/14', "race end", events=["race"])
def race(
    context: CommandContext,
    runners: Annotated[
        list[str], argument("Each runner, with a skill unless it is Run.", "NAME[:SKILL]...", completers.runners)
    ],
    dice: OwnDice = None,
) -> Reply:
    """FANGS: roll one round of a race or pursuit. `race end` makes the next one start level."""
    if [runner.lower() for runner in runners] == ["end"]:
        return context.reply_to(rolls.end_race(context.writer))
    entrants = [parse_named_skill(runner) for runner in runners if runner.lower() != "vs"]
    return context.reply_to_roll(rolls.race(context.writer, entrants, context.options, parse_real_dice(dice)))


@command(
    "background",
    "writes",
    "background Ragnar literacy --class 2",
    "background Ragnar swimming --locale 3",
    events=["background"],
)
def background(
    context: CommandContext,
    name: OneCharacter,
    kind: Annotated[str, argument("Which roll.", "literacy|swimming")],
    dice: OwnDice = None,
) -> Reply:
    """ARG: make one of the two background rolls."""
    return context.reply_to_roll(rolls.background(context.writer, name, kind, context.options, parse_real_dice(dice)))
