"""Who is who."""

from typing import Annotated

from msgspec.structs import asdict

from cli.app import members
from cli.app.access import Writer
from cli.app.home import real_path
from cli.context import CommandContext
from cli.parsing import completers
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Agreed
from cli.render.members import member_lines, question_about, taken_from_lines, taken_out_lines
from cli.render.reply import Reply, hint, prose
from cli.render.wording import quoted, typed_as, worded
from ledger.events.joining import Admit
from ledger.events.recovery import Vote
from ledger.refusal import Refusal
lazy from cli.app.cloning import cloned, folder_for
lazy from cli.app.sync import sync
lazy from cli.render.sync import sync_lines

Person = Annotated[str, argument("The member's whole name.", "NAME", completers.members)]


@command(
    "join",
    "writes",
    "join Alex",
    "join Alex --from URL",
    "join Sam --gm",
    "join Morgan --gm --lost-key",
    unlocked_by="--from",
    takes_characters=False,
)
def join(
    context: CommandContext,
    name: Annotated[str, argument("Your name at this table.", "NAME")],
    folder: Annotated[str | None, argument("With --from, where to put the clone.", "[DIR]")] = None,
    url: Annotated[str | None, option("Clone the campaign first, and sync after.", "--from", value="URL|DIR")] = None,
    gm: Annotated[bool, option("Ask to be a GM, which a GM must admit.", "--gm")] = False,
    lost_key: Annotated[bool, option("You are already a member, and have lost your key.", "--lost-key")] = False,
) -> Reply:
    """Join the table."""
    if url is not None:
        return _join_from(context, url, folder or folder_for(url), name, gm, lost_key)
    if folder is not None:
        raise Refusal(f"'{folder}' is one word too many.", "A name that has spaces takes quotes.")
    joined = members.join(context.writer, name, gm, lost_key)
    next_step = "Tell the others: rollbook sync"
    if joined.waits_for:
        next_step = f"Sync, and ask {joined.waits_for} to run: {typed_as('admit', name)}"
    return context.reply_to(joined.recorded, {"pending": bool(joined.waits_for)}, [hint(next_step)])


def _join_from(context: CommandContext, url: str, folder: str, name: str, gm: bool, lost_key: bool) -> Reply:
    environment = context.environment
    if context.dry_run or environment.in_script or environment.in_prompt:
        raise Refusal("--from makes a new clone, so it takes a real run in a shell.", "Run it on its own.")
    path = real_path(environment.path(folder))
    with cloned(url, environment.path("."), path):
        campaign = environment.campaign_at(path)
        joined = campaign.run_locked(lambda: members.join(Writer(campaign, context.note), name, gm, lost_key))
    more = [hint(f"Ask {joined.waits_for} to run: {typed_as('admit', name)}")] if joined.waits_for else []
    try:
        more += sync_lines(sync(campaign))
    except Refusal as refusal:
        more.append(prose((f"The others do not know yet. {worded(refusal.cause)} {worded(refusal.cure)}", "warn")))
    if folder != ".":
        more.append(hint(f"Next: cd {quoted(folder)}", indent=0))
    return context.reply_to(joined.recorded, {"pending": bool(joined.waits_for), "folder": str(path)}, more)


@command("admit", "writes", "admit Sam", "admit Alex --stolen")
def admit(
    context: CommandContext,
    name: Person,
    stolen: Annotated[bool, option("Also void what a player's old key did unseen.", "--stolen")] = False,
    agreed: Agreed = None,
) -> Reply:
    """Admit a new GM, or vouch for someone's new key."""
    return _carry_out(context, members.plan_admission(context.writer, name, stolen), agreed)


@command("remove", "writes", "remove Alex")
def remove(context: CommandContext, name: Person, agreed: Agreed = None) -> Reply:
    """Take a member off the table, or turn down a claim."""
    return _carry_out(context, members.plan_removal(context.writer, name), agreed)


def _carry_out(context: CommandContext, plan: members.MembershipPlan, agreed: str | None) -> Reply:
    """List the events that a plan takes out of effect, and record it. A terminal may ask for agreement first."""
    listing, facts = list(taken_out_lines(plan)), plan.facts
    question = question_about(plan)
    if question:
        context.confirm(agreed, listing, question)
    recorded = members.record_plan(context.writer, plan)
    awaited = members.still_awaited(context.writer.view, facts.key) if isinstance(facts, Admit | Vote) else ""
    more = [hint(f"It still waits for {awaited}.")] if awaited and not context.dry_run else []
    reply = context.reply_to(recorded, {"void": plan.taken_out.ids}, more)
    return reply if context.may_ask and question else Reply(reply.data, [*listing, *reply.blocks])


@command("assign", "writes", "assign Ragnar Alex")
def assign(
    context: CommandContext,
    character: Annotated[str, argument("The character.", "CHARACTER", completers.person)],
    name: Annotated[str, argument("Their player.", "MEMBER", completers.members)],
) -> Reply:
    """Give a character to a member."""
    recorded = members.assign(context.writer, character, name)
    taken = members.taken_from(context.writer, [recorded])
    return context.reply_to(recorded, {"taken_from": taken}, taken_from_lines(taken))


@command("members", "reads", "members")
def list_members(context: CommandContext) -> Reply:
    """List who is at the table."""
    found = members.list_members(context.reader)
    return Reply(asdict(found), member_lines(found))
