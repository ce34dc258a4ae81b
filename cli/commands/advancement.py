"""Experience and training."""

from typing import Annotated

from cli.app import actions, advancement, rolls
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.notations import names_and_numbers
from cli.parsing.parameters import Characters, OneCharacter, OwnDice
from cli.parsing.roll_terms import parse_real_dice
from cli.render.advancement import progress_reply, suggestions_reply
from cli.render.reply import Reply
from ledger import limits
from ledger.refusal import Refusal, Unanswered

Skill = Annotated[list[str], argument("The skill.", "SKILL", completers.skills)]


@command(
    "award",
    "reads or writes",
    "award Ragnar Swimming 6",
    "award Ragnar Swimming --frequency 2 --relevance 3 --roleplay 1",
    "award Ragnar Climbing=4 Hiding=6",
    "award party 100",
    "award --suggest --script",
    events=["award"],
)
def award(
    context: CommandContext,
    words: Annotated[
        list[str] | None,
        argument("Who, each skill in ARG, and how much.", "NAME [SKILL] [EP]", completers.person_then_skill),
    ] = None,
    suggest: Annotated[bool, option("Show who used what this session. Writes nothing.", "--suggest")] = False,
    script: Annotated[bool, option("With --suggest: as lines to edit and run.", "--script")] = False,
) -> Reply:
    """Award experience, or see what the session suggests."""
    if suggest or script:
        if len(words or ()) > 1 or context.options.keys() - {"session"}:
            switch = "--suggest" if suggest else "--script"
            cure = f"To award, leave out {switch}. For suggestions, give only the character."
            raise Refusal(f"{switch} only shows suggestions, and makes no award.", cure)
        typed = context.options.get("session")
        session = None if typed is None else limits.whole_number(str(typed), "--session")
        return suggestions_reply(advancement.suggest(context.reader, words[0] if words else None, session), script)
    if context.at is not None:
        raise Refusal("--at goes with --suggest. An award is always made now.", "For a late one, use --session N.")
    if not words:
        raise Unanswered("That does not say who.", "For example: rollbook award Ragnar Swimming 6", "Character")
    has_unit = len(words) > 2 and words[-1].lower() in ("xp", "ep") and words[-2][-1:].isdigit()
    amounts = names_and_numbers(words[1:-1] if has_unit else words[1:], "The award") or {"": None}
    return context.reply_to(advancement.award(context.writer, words[0], amounts, context.options))


@command(
    "train",
    "writes",
    "train Ragnar Swimming --teacher Hakon",
    "train Gru Mace --teacher Olga --teacher-skill 17",
    events=["train"],
)
def train(
    context: CommandContext,
    name: OneCharacter,
    target: Annotated[list[str], argument("The skill, group or value.", "TARGET", completers.skills)],
) -> Reply:
    """Turn experience into a rank, with a teacher."""
    return context.reply_to(advancement.train(context.writer, name, " ".join(target), context.options))


@command("mark", "writes", "mark Gru Climb")
def mark(context: CommandContext, name: Characters, skill: Skill) -> Reply:
    """Mark a skill, in FANGS or where the rules have an action for it."""
    if "mark" in context.reader.view.rules.actions:
        return context.reply_to_roll(actions.do(context.writer, actions.ActionRequest(name, "mark", " ".join(skill))))
    return context.reply_to(advancement.mark(context.writer, name, " ".join(skill)))


@command("improve", "writes", "improve Gru Climb", "improve Gru Climb --dice 11")
def improve(context: CommandContext, name: OneCharacter, skill: Skill, dice: OwnDice = None) -> Reply:
    """Roll an experience check, in FANGS or where the rules have an action for it."""
    if "improve" in context.reader.view.rules.actions:
        request = actions.ActionRequest(name, "improve", " ".join(skill))
        return context.reply_to_roll(actions.do(context.writer, request, parse_real_dice(dice)))
    return context.reply_to_roll(rolls.improve(context.writer, name, " ".join(skill), parse_real_dice(dice)))


@command("progress", "reads", "progress", "progress Ragnar")
def progress(
    context: CommandContext,
    name: Annotated[str | None, argument("The character. By default, the party.", "[NAME]", completers.people)] = None,
) -> Reply:
    """Show what is earned, what can be trained now, and how far off the rest is."""
    return progress_reply(advancement.progress(context.reader, name))
