"""The actions that a pack defines."""

from typing import Annotated

from cli.app import actions
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.checks import mods_and_versus, sort_words
from cli.parsing.declare import argument, command
from cli.parsing.parameters import Mods, OwnDice
from cli.parsing.roll_terms import parse_real_dice
from cli.render.reply import Line, Reply, prose
from ledger import limits, names
from ledger.packs.schema import Pack
from ledger.refusal import Refusal, Unanswered


@command("do", "writes", 'do party "long rest"', "do Ann short rest 2", "do Vex push Prowl +1 help", "do")
def do(
    context: CommandContext,
    name: Annotated[str | None, argument("The character, or several.", "[NAME]", completers.people)] = None,
    words: Annotated[
        list[str] | None,
        argument("The action, and any skill or number that it takes.", "[ACTION [SKILL] [N]]", completers.actions),
    ] = None,
    mods: Mods = None,
    dice: OwnDice = None,
) -> Reply:
    """Do an action that the rules define, such as a rest. By itself, it lists them."""
    rules = context.reader.view.rules
    if name is None:
        return Reply({"actions": {action: rule.about for action, rule in rules.actions.items()}}, _action_lines(rules))
    if not words:
        context.reader.who(name)
        choices = names.listed(rules.actions, "or") or "these rules have none"
        raise Unanswered("That does not say which action.", f"Add one: {choices}.", f"Action ({choices})")
    said = sort_words(words)
    all_mods, versus = mods_and_versus(context.reader, context.command, said, mods, None)
    if versus:
        raise Refusal("An action has no target but its own.", "Leave out `vs`.")
    action, rest = _split_off_action(rules, said.skill)
    number = limits.whole_number(rest.pop(), "The number") if rest and rest[-1].isdigit() else None
    if number == 0:
        raise Refusal("An action's number is 1 or more.", "Leave it out for 1.")
    request = actions.ActionRequest(name, action, " ".join(rest), number, all_mods)
    return context.reply_to_roll(actions.do(context.writer, request, parse_real_dice(dice)))


def _split_off_action(rules: Pack, words: list[str]) -> tuple[str, list[str]]:
    """The longest run of first words that starts an action's name, and the words after it."""
    for length in range(len(words), 0, -1):
        start = names.loose(" ".join(words[:length]))
        if any(names.loose(action).startswith(start) for action in rules.actions):
            return " ".join(words[:length]), words[length:]
    return " ".join(words), []


def _action_lines(rules: Pack) -> list[Line]:
    width = max(map(len, rules.actions), default=0)
    lines = [Line([(name.ljust(width), "id"), "  ", rule.about], width + 2) for name, rule in rules.actions.items()]
    return lines or [prose("These rules define no actions. House rules can add them under [actions].")]
