"""Reading the log."""

from typing import Annotated

from cli.app import audit
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.notations import optional_number
from cli.parsing.parameters import EventRef
from cli.render.audit import event_in_full
from cli.render.events import event_json, log_lines
from cli.render.reply import Reply
from ledger import limits

DEFAULT_LIMIT = "50"


@command("log", "reads", "log", "log Ragnar --skill Climbing --session 3", "log --grep rope --limit 0")
def log(
    context: CommandContext,
    name: Annotated[str | None, argument("Only the events of these characters.", "[NAME]", completers.people)] = None,
    skill: Annotated[str, option("Only this skill.", "--skill", value="S", complete=completers.skills)] = "",
    types: Annotated[
        list[str] | None,
        option("Only this type of event. Repeat it for more.", "--type", value="T", complete=completers.event_types),
    ] = None,
    session: Annotated[str | None, option("Only this session.", "--session", value="N")] = None,
    since: Annotated[
        str | None, option("Only what came after this point.", "--since", value="REF", complete=completers.refs)
    ] = None,
    result: Annotated[
        str, option("Only checks with this result.", "--result", value="R", complete=completers.results)
    ] = "",
    grep: Annotated[str, option("Only events with this in a name, note or reason.", "--grep", value="TEXT")] = "",
    limit: Annotated[
        str, option(f"The last N, {DEFAULT_LIMIT} unless told. 0 is all.", "--limit", value="N")
    ] = DEFAULT_LIMIT,
) -> Reply:
    """List events, oldest first."""
    wanted = audit.Search(
        name=name,
        skill=skill,
        types=tuple(types or ()),
        session=optional_number(session, "--session"),
        since=since,
        result=result,
        grep=grep,
        limit=limits.whole_number(limit, "--limit"),
    )
    found = audit.find_events(context.reader, wanted)
    return Reply({"events": map(event_json, found.events)}, log_lines(found.events, found.has_several_authors))


@command("show", "reads", "show 3fa9c1d", "show last")
def show(context: CommandContext, ref: EventRef) -> Reply:
    """Show one event in full, and what later happened to it."""
    return event_in_full(audit.show_event(context.reader, ref))
