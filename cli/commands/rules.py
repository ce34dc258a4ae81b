"""The rules in force, and changes to them."""

from typing import Annotated

from cli.app import rules
from cli.context import CommandContext
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Output
from cli.render.reply import Reply, hint
from cli.render.rules import change_json, change_lines, rules_reply
from ledger.packs.loading import load_pack, to_toml
from ledger.refusal import Input, Refusal, Unanswered

_NOT_ADOPTED = "The rules were left as they are.", "Answer yes to adopt them."


@command("rules show", "reads", "rules show", "rules show --at session:3")
def show(context: CommandContext) -> Reply:
    """Show the rules in force."""
    return rules_reply(rules.rules_in_force(context.reader))


@command("rules export", "reads", "rules export -o house.toml")
def export(context: CommandContext, output: Output = None) -> Reply:
    """Write the rules in force as TOML, to edit and adopt."""
    return context.document([to_toml(rules.rules_in_force(context.reader).pack)], output)


@command("rules adopt", "writes", "rules adopt house.toml", "rules adopt house.toml --dry-run")
def adopt(
    context: CommandContext,
    source: Annotated[str, argument("A pack's file, or a built-in pack's name.", "FILE")],
    agreed: Annotated[str | None, option("Answer the question that a terminal asks.", "--agree", value="yes")] = None,
) -> Reply:
    """Change the rules from here on, showing what changes and for whom."""
    writer = context.writer
    pack = load_pack(source, context.environment.path(source), rules.rules_in_force(writer).pack)
    change = rules.plan_adoption(writer, pack)
    if context.may_ask and agreed is None:
        context.environment.show(change_lines(change))
        raise Unanswered(*_NOT_ADOPTED, "Adopt these rules? (yes/no)", Input("agree"))
    if agreed is not None and agreed.lower() not in ("y", "yes"):
        raise Refusal(*_NOT_ADOPTED)
    reassurance = hint("Earlier purchases and rolls stay as they were.")
    reply = context.reply_to(rules.adopt(writer, change), change_json(change), [reassurance])
    return reply if context.may_ask else Reply(reply.data, [*change_lines(change), *reply.blocks])
