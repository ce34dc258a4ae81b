"""Many commands at a time: scripts, the prompt, and completion in the shell."""

import gc
import sys
from pathlib import Path
from typing import Annotated

import typer

from cli.call import Call
from cli.declare import argument, command, option
from cli.reply import Reply, Verbatim, prose
from cli.script import at_line, commands_in
from ledger import limits, names
from ledger.refusal import Refusal, counted
from ledger.textfiles import as_text, read_text

# A long script keeps only this many commands' worth of the campaign in memory.
HELD = 1000


class _Rehearsed(Exception):
    """Ends a dry run's batch before anything is written."""


@command("run", "writes", "run awards.txt", "run -", locked=False, in_scripts=False)
def run(
    call: Call, source: Annotated[str, argument("A file of commands, or - for standard input.", "FILE|-")]
) -> Reply:
    """Run commands, one a line. Either all are written or none is."""
    shell, campaign = call.shell, call.campaign
    if source == "-":
        script = as_text(sys.stdin.buffer.read(limits.SCRIPT + 1), "The script", limits.SCRIPT)
    else:
        script = read_text(shell.path(source), limits.SCRIPT)
    lines, ids, shown = script.count("\n") + 1, list[str](), list[str]()

    def take(reply: Reply, inner: Call) -> None:
        if "writes" in inner.declared.kind and isinstance(id := reply.data.get("id"), str):
            ids.append(id)
        elif not call.json:
            shown.extend(inner.render(reply))

    def work() -> None:
        ids.clear()
        shown.clear()
        with campaign.batch():
            for count, (number, words) in enumerate(commands_in(script), 1):
                try:
                    shell.perform(words, take)
                except Refusal as refusal:
                    raise at_line(number, refusal) from None
                except typer.Exit:
                    raise at_line(number, Refusal("--help cannot be part of a script.")) from None
                shell.progress(number, lines)
                if not count % HELD:
                    campaign.reload()
                    gc.collect()
            if call.dry_run:
                raise _Rehearsed

    shell.script_note, shell.in_script = call.note, True
    try:
        campaign.attempt(work)
    except _Rehearsed:
        return call.answer({"ids": []}, [prose(f"The script would write {counted(len(ids), 'event')}.")])
    finally:
        shell.script_note, shell.in_script = "", False
    closing = prose(
        f"Wrote {counted(len(ids), 'event')}.", (f" See them: rollbook log --limit {len(ids)}" * bool(ids), "dim")
    )
    return Reply({"ids": ids}, [Verbatim(shown, drawn=True), closing])


@command("play", "other", "play", locked=False, in_scripts=False)
def play(call: Call) -> Reply:
    """Open a prompt for the evening, with completion and history."""
    if not call.shell.interactive or call.shell.in_prompt:
        raise Refusal("`play` needs a terminal of its own.", "For a list of commands, use: rollbook run FILE")
    from cli.prompt import prompt_loop

    prompt_loop(call.shell)
    return Reply({})


@command("completion", "other", "completion bash", "completion fish", locked=False, in_scripts=False)
def completion(
    call: Call,
    shell: Annotated[str, argument("Which shell.", "bash|zsh|fish")],
    typed: Annotated[
        str | None, option("Complete this command line. The shell's script passes it.", "--line", value="TEXT")
    ] = None,
) -> Reply:
    """Print the script that completes commands and names in your shell."""
    shell = names.match(shell, ("bash", "zsh", "fish"), "shell")
    if typed is None:
        script = (Path(__file__).parent.parent / "shells" / f"rollbook.{shell}").read_text("utf-8")
        return Reply({"script": script}, [Verbatim([script])])
    from cli.completion import for_shell

    found = for_shell(call.shell, typed)
    return Reply({"candidates": found}, [Verbatim(f"{one}\n" for one in found)])
