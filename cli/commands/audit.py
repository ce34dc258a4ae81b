"""Reading the log."""

from collections.abc import Iterable, Iterator
from typing import Annotated

from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import BLANK, Block, Reply, heading, line, prose
from cli.telling import event_lines, listed, roll_lines, short, when
from cli.typed import EventId
from ledger import limits, names
from ledger.events.campaign import Tag
from ledger.events.registry import types_of
from ledger.events.rolls import Roll
from ledger.refusal import Refusal
from ledger.systems.protocol import unalias
from projections import audit, cast, refs
from projections.audit import Filter
from projections.story import Story, story, story_json
from projections.view import View

LAST = 50


def _mine(call: Call, told: Story) -> Story:
    if told.record.type != "hidden":
        return told
    from cli.secrecy import own_view

    return own_view(call, told)


def log_lines(view: View, stories: Iterable[Story]) -> Iterator[Block]:
    """Events under a heading for each session and day."""
    table, last = view.table, None
    for told in stories:
        day = told.record.session, told.line.at.date()
        if day != last:
            yield line((f"{f'Session {day[0]} · ' if day[0] else ''}{day[1]}", "dim"))
        last = day
        yield listed(told, with_author=len(table.members) + len(table.former) > 1)
    if last is None:
        yield prose("No event matches.")


@command("log", "reads", "log", "log Ragnar --skill Climbing --session 3", "log --grep rope --limit 0")
def log(
    call: Call,
    name: Annotated[str | None, argument("Only this character's events.", "[NAME]")] = None,
    skill: Annotated[str, option("Only this skill.", "--skill", value="S")] = "",
    types: Annotated[
        list[str] | None, option("Only this type of event. Repeat it for more.", "--type", value="T")
    ] = None,
    session: Annotated[str | None, option("Only this session.", "--session", value="N")] = None,
    since: Annotated[str | None, option("Only what came after this point.", "--since", value="REF")] = None,
    result: Annotated[str, option("Only checks with this result.", "--result", value="R")] = "",
    grep: Annotated[str, option("Only events with this in a name, note or reason.", "--grep", value="TEXT")] = "",
    limit: Annotated[str, option(f"The last N, {LAST} unless told. 0 is all.", "--limit", value="N")] = str(LAST),
) -> Reply:
    """List events, oldest first."""
    view = call.view
    most = limits.whole_number(limit, "--limit")
    if most < 0:
        raise Refusal("--limit cannot be negative.", "Give 0 for everything.")
    known = types_of(view.rules.system)
    families = {"session": ("session-start", "session-end")}
    wanted = Filter(
        who=cast.one(view, name).id if name else "",
        skill=skill and audit.skill_named(view, unalias(view.rules, skill)),
        types=tuple(
            kind for one in types or () for kind in families.get(one.lower()) or [names.match(one, known, "event type")]
        ),
        session=None if session is None else limits.whole_number(session, "--session"),
        since=None if since is None else call.cut(since),
        result=result and names.match(result, view.rules.results(), "result"),
        grep=grep,
    )
    stories = (_mine(call, told) for told in audit.search(view, wanted, most, call.shell.progress))
    return Reply({"events": map(story_json, stories)}, log_lines(view, stories))


@command("show", "reads", "show 3fa9c1d", "show last")
def show(call: Call, ref: EventId) -> Reply:
    """Show one event in full, and what later happened to it."""
    view = call.view
    told = _mine(call, story(view, call.event(ref)))
    later = audit.aftermath(view, told)
    file, number = view.replay.sources.position(told.record.place)

    def blocks() -> Iterator[Block]:
        yield line(
            short(told.id),
            (f"  {told.record.type} by {told.by}, {when(told)}", "dim"),
            *((f"  [{mark}]", "warn") for mark in told.marks),
        )
        yield from event_lines(told, with_id=False)
        if told.roll and told.roll.entered:
            yield prose(("These were real dice, typed in.", "dim"), indent=2)
        if told.note:
            yield prose(f"Note: {told.note}", indent=2)
        if told.problem:
            yield prose((told.problem, "bad"), indent=2)
        if len(told.versions) > 1 and isinstance(original := told.versions[0], Roll):
            yield from (BLANK, heading("As first rolled"), *roll_lines(original, []))
        if later:
            yield from (BLANK, heading("Afterwards"), *(listed(one, 2, with_author=True) for one in later))
        yield from (BLANK, prose((f"{file}, line {number}", "dim")))

    data = story_json(told) | {"clock": told.record.clock, "parents": told.line.parents, "facts": told.line.facts}
    return Reply(data | {"later": list(map(story_json, later))}, blocks())


@command("tag", "writes", "tag before-the-dragon")
def tag(call: Call, label: Annotated[str, argument("A name for this point.", "LABEL")]) -> Reply:
    """Name this point, for --at and diff."""
    refs.require_distinct(call.view, label)
    return call.write(Tag(label=label))
