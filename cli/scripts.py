"""Running a script, whose events are written all at once."""

import gc

import typer
from msgspec import Struct

from cli import dispatch
from cli.app.drafts import Draft
from cli.context import CommandContext
from cli.parsing.script import at_line, commands_in
from cli.render.reply import Reply
from ledger.refusal import Refusal

# A long script keeps only this many commands' worth of the campaign in memory.
COMMANDS_HELD = 1000


class ScriptResult(Struct):
    ids: list[str] = []  # of the events that it wrote
    output: list[str] = []  # of its commands that only read


def run_script(context: CommandContext, script: str) -> ScriptResult:
    """The caller holds the campaign's lock."""
    environment, campaign = context.environment, context.campaign
    result, line_count = ScriptResult(), script.count("\n") + 1

    def collect(reply: Reply, inner: CommandContext) -> None:
        if ids := inner.ids_written(reply):
            result.ids += ids
        elif not context.json:
            result.output.extend(inner.render(reply))

    environment.script_note, environment.in_script = context.note, True
    try:
        with campaign.batch(context.dry_run):
            for count, (number, words) in enumerate(commands_in(script), 1):
                try:
                    dispatch.perform(environment, words, collect)
                except Refusal as refusal:
                    raise at_line(number, refusal) from None
                except typer.Exit:
                    raise at_line(number, Refusal("--help cannot be part of a script.")) from None
                environment.progress(number, line_count)
                if count % COMMANDS_HELD == 0:
                    campaign.forget_unsaved()
                    gc.collect()
        if not context.dry_run:
            _put_in_place(environment.drafts)
    finally:
        while environment.drafts:
            environment.drafts.pop().discard()
        environment.script_note, environment.in_script = "", False
    return result


def _put_in_place(drafts: list[Draft]) -> None:
    """The events are in the log by now, so a failure must say that the script is not to be run again."""
    for draft in drafts:
        try:
            draft.put_in_place()
        except (Refusal, OSError) as error:
            reason = error.cause if isinstance(error, Refusal) else (f"{error.strerror}.",)
            cause = (f"The script's events were written, but {draft.target} was not. ", *reason)
            raise Refusal(cause, "Put that right, and run only the command that makes it.") from None
