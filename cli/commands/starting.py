"""Starting a campaign."""

import os
from collections.abc import Iterator
from importlib.resources import files
from itertools import count
from typing import Annotated

from cli import dispatch
from cli.app.home import real_path
from cli.app.starting import Started, start_campaign
from cli.context import CommandContext
from cli.environment import Environment
from cli.parsing.declare import argument, command, option
from cli.parsing.script import commands_in
from cli.render.reply import BLANK, Block, Json, Line, Reply, heading, hint, line, prose
from cli.render.wording import quoted
from ledger import names
from ledger.packs.loading import built_in, load_pack
from ledger.refusal import Input, Refusal, Unanswered

# In a demo's script, SHOW ends a line whose reply is printed, and TRY starts a command to suggest afterwards.
SHOW, TRY = "# show", "# try: "


@command(
    "init",
    "writes",
    "init --system arg --me Morgan",
    "init saga --system house.toml",
    locked=False,
    in_scripts=False,
    takes_characters=False,
)
def init(
    context: CommandContext,
    folder: Annotated[str, argument("Where to keep it. By default, here.", "[DIR]")] = ".",
    system: Annotated[
        str, option("arg, fangs, 5e, d100, forged, plain, d20, percentile, 2d6, or a pack.", "--system", value="S|FILE")
    ] = "",
    name: Annotated[str, option("The campaign's name. By default, the folder's.", "--name", value="TEXT")] = "",
    me: Annotated[str, option("Your name. By default, the one that git has.", "--me", value="NAME")] = "",
) -> Reply:
    """Start a campaign, with you as its GM."""
    environment = context.environment
    if not system:
        choices = names.listed(built_in(), "or")
        cure = f"Add --system {choices}, or a file."
        raise Unanswered("A campaign needs its rules.", cure, f"System ({choices})", Input("system"))
    path, pack = real_path(environment.path(folder)), load_pack(system, environment.path(system))
    started = start_campaign(
        path, environment.home, pack, environment.clock(), name=name, gm=me, note=context.note, dry_run=context.dry_run
    )
    data: Json = {"id": started.id, "folder": str(path), "name": started.name, "system": pack.system}
    news = prose((started.name, "strong"), f" has begun, under the {pack.name} rules, and you run it as {started.gm}.")
    next_step = "Next: rollbook new NAME" if folder == "." else f"Next: cd {quoted(folder)}, then rollbook new NAME"
    data |= {"repository": str(started.repository or path), "remote": started.remote}
    return context.written(data, [news, *_repository_lines(started), hint(next_step, indent=0)])


def _repository_lines(started: Started) -> Iterator[Line]:
    """Warn if the campaign is inside a larger repository, since `sync` would push that repository's whole branch."""
    if started.repository:
        pushed = f"`sync` will push its whole branch to {started.remote}" if started.remote else "it has no remote yet"
        yield prose((f"It is kept in the git repository at {started.repository}, and {pushed}.", "warn"))


@command("demo", "other", "demo", "demo gru --system fangs", locked=False, in_scripts=False)
def demo(
    context: CommandContext,
    folder: Annotated[str, argument("A new folder. By default, rollbook-demo.", "[DIR]")] = "",
    system: Annotated[str, option("Any game that `init` takes by name.", "--system", value="S")] = "arg",
) -> Reply:
    """Play a short campaign into a new folder, and show it."""
    system = names.match(system, built_in(), "built-in pack")
    script = (files("cli.commands") / "stories" / f"{system}.rollbook").read_text("utf-8")
    folder = folder or _unused_folder(context.environment)
    path = context.environment.path(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Refusal(f"{folder} is not an empty folder.", "Name a new one, or leave it out.")
    path.mkdir(parents=True, exist_ok=True)
    demo_environment = Environment(path, context.environment.clock)
    demo_environment.interactive = False
    tries = [f"cd {quoted(folder)}"] + [text.removeprefix(TRY) for text in script.split("\n") if text.startswith(TRY)]
    blocks = [*_play_script(demo_environment, script), heading("Now try:"), *(line(f"  {text}") for text in tries)]
    return Reply({"folder": str(real_path(path)), "system": system, "next": tries}, blocks)


def _unused_folder(environment: Environment) -> str:
    candidates = ("rollbook-demo" if number == 1 else f"rollbook-demo-{number}" for number in count(1))
    return next(name for name in candidates if not os.path.lexists(environment.path(name)))


def _play_script(environment: Environment, script: str) -> Iterator[Block]:
    """Run each line of a demo's script, and give those that are marked, with their replies."""
    lines = script.split("\n")
    for number, words in commands_in(script):
        blocks = dispatch.perform(environment, words, lambda reply, _: list(reply.blocks))
        if lines[number - 1].endswith(SHOW):
            typed = lines[number - 1].removesuffix(SHOW).strip()
            yield from (Line([(f"$ rollbook {typed}", "dim")], 4), *blocks, BLANK)
