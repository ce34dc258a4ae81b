"""Moving an identity between machines."""

import sys
from typing import Annotated

from cli import home
from cli.call import Call
from cli.campaign import find_campaign
from cli.declare import argument, command, option
from cli.reply import Reply, Verbatim, prose
from cli.typed import Output
from ledger.refusal import Refusal
from ledger.textfiles import as_text, read_text

LONGEST = 1024


@command("key export", "other", "key export -o ~/rollbook.key", locked=False, in_scripts=False)
def export(call: Call, output: Output = None) -> Reply:
    """Give your private key, to keep safe or to carry to another machine."""
    key = home.own_key(call.shell.home)
    if output is None:
        return Reply({"key": home.key_text(key), "public": key.public}, [Verbatim([f"{home.key_text(key)}\n"])])
    path = call.shell.path(output).resolve()
    if find_campaign(path.parent):
        raise Refusal("That is inside a campaign, where a private key could be committed.", "Name a file outside it.")
    if path.exists():
        raise Refusal(f"{output} already exists.", "Name a new file.")
    home.store_key(path, key)
    return Reply({"file": str(path), "public": key.public}, [prose(f"Wrote {path}. Whoever has it can act as you.")])


@command("key import", "other", "key import ~/rollbook.key", locked=False, in_scripts=False)
def take(
    call: Call,
    source: Annotated[str, argument("What `key export` wrote, or - for standard input.", "[FILE|-]")] = "-",
    replace: Annotated[
        bool, option("Take the place of this machine's key, which is kept beside it.", "--replace")
    ] = False,
) -> Reply:
    """Use a key from another machine."""
    shell = call.shell
    if source != "-":
        text = read_text(shell.path(source), LONGEST)
    else:
        text = (
            shell.ask("Key") if shell.interactive else as_text(sys.stdin.buffer.read(LONGEST + 1), "The key", LONGEST)
        )
    key, path, kept = (home.parse_key(text, "That" if source == "-" else source), home.key_path(shell.home), None)
    with home.lock(shell.home, "identity"):
        home.private_folder(path.parent)
        if (old := home.stored_key(shell.home)) and old.seed != key.seed:
            if not replace:
                raise Refusal("This machine already has another key.", "To set that one aside, add --replace.")
            home.store_key(kept := path.with_name(f"old-{old.public.encode().hex()[:16]}"), old)
        home.store_key(path, key)
    shell.forget_campaign()
    blocks = [
        prose(f"You now sign with the key {key.public[:8]}." + (f" The old one is kept as {kept}." if kept else ""))
    ]
    return Reply({"public": key.public, "kept": kept and str(kept)}, blocks)
