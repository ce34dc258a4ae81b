"""The rules in force, and changes to them."""

from typing import Annotated

from cli.app import rules
from cli.context import CommandContext
from cli.parsing.declare import argument, command
from cli.parsing.parameters import Agreed, Output
from cli.render.reply import Reply, hint
from cli.render.rules import change_json, change_lines, rules_reply
from ledger.packs.loading import load_pack, to_toml


@command("rules show", "reads", "rules show", "rules show --at session:3")
def show(context: CommandContext) -> Reply:
    """Show the rules in force."""
    return rules_reply(rules.rules_in_force(context.reader))


@command("rules export", "reads", "rules export -o house.toml")
def export(context: CommandContext, output: Output = None) -> Reply:
    """Write the rules in force as TOML, to edit and adopt."""
    return context.document([to_toml(rules.rules_in_force(context.reader).pack)], output)


@command("rules adopt", "writes", "rules adopt house.toml", "rules adopt house.toml --dry-run", "rules adopt")
def adopt(
    context: CommandContext,
    source: Annotated[
        str | None, argument("A pack's file or name. By default, these rules at the latest revision.", "[FILE]")
    ] = None,
    agreed: Agreed = None,
) -> Reply:
    """Change the rules from here on, showing what changes and for whom."""
    writer = context.writer
    pack = load_pack(source, context.environment.source(source), writer.view.rules) if source else None
    change = rules.plan_adoption(writer, pack)
    context.confirm(agreed, change_lines(change), "Adopt these rules?")
    reassurance = hint("Earlier purchases and rolls stay as they were.")
    reply = context.reply_to(rules.adopt(writer, change), change_json(change), [reassurance])
    return reply if context.may_ask else Reply(reply.data, [*change_lines(change), *reply.blocks])
