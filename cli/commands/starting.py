"""Starting a campaign."""

import os
import sys
from importlib.resources import files
from pathlib import Path
from typing import Annotated

import msgspec

from cli import history, home
from cli.call import Call, require_in_bounds
from cli.campaign import is_campaign
from cli.declare import argument, command, option
from cli.git import Git
from cli.reply import BLANK, Block, Line, Reply, heading, line, prose
from cli.roots import Roots
from cli.script import commands_in
from cli.shell import Shell
from cli.writing import Writer, compose
from ledger import names
from ledger.events.campaign import Begin, member_name, require_sound
from ledger.log import files as log
from ledger.log.envelope import id_of
from ledger.packs.loading import built_in, load_pack
from ledger.refusal import Input, Refusal, Unanswered
from ledger.refusal import command as typed

SHOW, TRY = "# show", "# try: "


@command(
    "init", "writes", "init --system arg --me Morgan", "init saga --system house.toml", locked=False, in_scripts=False
)
def init(
    call: Call,
    folder: Annotated[str, argument("Where to keep it. By default, here.", "[DIR]")] = ".",
    system: Annotated[
        str, option("arg, fangs, plain, d20, percentile, 2d6, or a pack.", "--system", value="S|FILE")
    ] = "",
    name: Annotated[str, option("The campaign's name. By default, the folder's.", "--name", value="TEXT")] = "",
    me: Annotated[str, option("Your name. By default, the one that git has.", "--me", value="NAME")] = "",
) -> Reply:
    """Start a campaign, with you as its GM."""
    shell = call.shell
    path = shell.path(folder).resolve()
    if not system:
        choices = names.listed(built_in(), "or")
        raise Unanswered(
            "A campaign needs its rules.", f"Add --system {choices}, or a file.", f"System ({choices})", Input("system")
        )
    pack = load_pack(system, shell.path(system))
    git = Git(next(one for one in (path, *path.parents) if one.is_dir()))
    facts = Begin(
        format=1,
        name=names.new_name(name or path.name[:80].lstrip("-") or "Campaign", "campaign", ""),
        gm=member_name(me or git.ask("config", "user.name") or "GM"),
        pack=msgspec.Raw(msgspec.json.encode(pack)),
    )
    require_in_bounds(facts)
    require_sound(facts.pack)
    home.require_outside(shell.home, path)
    private = home.campaign_folder(shell.home, path)
    with home.lock(shell.home, private.name):
        _require_vacant(path)
        text = compose(home.own_key(shell.home), facts, call.note, shell.clock(), 1, [], "")
        if not call.dry_run:
            (path / log.FOLDER).mkdir(parents=True, exist_ok=True)
            Writer(private, path / log.FOLDER).write(log.file_name(facts.gm), 0, [text])
            Roots(shell.home, path).remember(id_of(text))
            log.declare_attributes(path)
            if Git(path).ask("rev-parse", "--git-dir") is None:
                Git(path).call("init", "--quiet")
    data = {"id": id_of(text), "folder": str(path), "name": facts.name, "system": pack.system}
    return call.answer(
        data,
        [
            prose((facts.name, "strong"), f" has begun, under the {pack.name} rules, and you run it as {facts.gm}."),
            prose((f"Next: {'' if folder == '.' else f'cd {folder}, then '}rollbook new NAME", "dim")),
        ],
    )


def _require_vacant(path: Path) -> None:
    folder = path / log.FOLDER
    if folder.is_symlink() or (folder.exists() and log.listing(folder)):
        what = "a campaign" if is_campaign(path) else f"a {log.FOLDER} folder in use"
        raise Refusal(f"{path} already has {what}.", "Name another folder: rollbook init DIR --system S")
    if path.is_dir() and history.had_a_campaign(path):
        cure = "Bring it back with `rollbook repair`, or name another folder."
        raise Refusal(f"Git's history already has a campaign at {path}.", cure)


@command("demo", "other", "demo", "demo gru --system fangs", locked=False, in_scripts=False)
def demo(
    call: Call,
    folder: Annotated[str, argument("A new folder. By default, rollbook-demo.", "[DIR]")] = "",
    system: Annotated[str, option("arg, fangs, plain, d20, percentile or 2d6.", "--system", value="S")] = "arg",
) -> Reply:
    """Play a short campaign into a new folder, and show it."""
    system = names.match(system, built_in(), "built-in pack")
    script = (files("fixtures") / "stories" / f"{system}.rollbook").read_text("utf-8")
    numbered = (f"rollbook-demo{f'-{number}' if number > 1 else ''}" for number in range(1, sys.maxsize))
    folder = folder or next(name for name in numbered if not os.path.lexists(call.shell.path(name)))
    path = call.shell.path(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise Refusal(f"{folder} is not an empty folder.", "Name a new one, or leave it out.")
    path.mkdir(parents=True, exist_ok=True)
    shell, blocks, lines = Shell(path, call.shell.clock), list[Block](), script.split("\n")
    shell.interactive = False
    for number, words in commands_in(script):
        shown = shell.perform(words, lambda reply, _: list(reply.blocks))
        if lines[number - 1].endswith(SHOW):
            prompt = f"$ rollbook {lines[number - 1].removesuffix(SHOW).strip()}"
            blocks += [Line([(prompt, "dim")], 4), *shown, BLANK]
    tries = [f"cd {typed(folder).partition(' ')[2]}", *(one.removeprefix(TRY) for one in lines if one.startswith(TRY))]
    blocks += [heading("Now try:"), *(line(f"  {one}") for one in tries)]
    return Reply({"folder": str(path.resolve()), "system": system, "next": tries}, blocks)
