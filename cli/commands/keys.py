"""Moving an identity between machines."""

import sys
from typing import Annotated

from cli.app import identity
from cli.app.home import real_path
from cli.context import CommandContext
from cli.parsing.declare import argument, command, option
from cli.parsing.parameters import Agreed, Output
from cli.render.members import SHORT_KEY
from cli.render.reply import Reply, Verbatim, prose
from ledger.text import read_as_saved

MAX_KEY_BYTES = 1024


@command("key export", "other", "key export -o ~/rollbook.key", locked=False, in_scripts=False)
def export_key(context: CommandContext, output: Output = None) -> Reply:
    """Give your private key, to keep safe or to carry to another machine."""
    environment = context.environment
    if output is None:
        key = identity.export_key(environment.home)
        return Reply({"key": key.text, "public": key.public}, [Verbatim([f"{key.text}\n"])])
    key = identity.export_key(environment.home, environment.path(output))
    path = real_path(environment.path(output))
    return Reply({"file": str(path), "public": key.public}, [prose(f"Wrote {path}. Whoever has it can act as you.")])


@command("key import", "other", "key import ~/rollbook.key", locked=False, in_scripts=False)
def import_key(
    context: CommandContext,
    source: Annotated[str, argument("What `key export` wrote, or - for standard input.", "[FILE|-]")] = "-",
    replace: Annotated[
        bool, option("Take the place of this machine's key, which is kept beside it.", "--replace")
    ] = False,
) -> Reply:
    """Use a key from another machine."""
    environment = context.environment
    if source != "-":
        with environment.path(source).open("rb") as file:
            key = identity.parse_key(read_as_saved(file, source, MAX_KEY_BYTES), source)
    elif environment.interactive:
        key = identity.parse_key(environment.ask("Key"), "That")
    else:
        key = identity.parse_key(read_as_saved(sys.stdin.buffer, "The key", MAX_KEY_BYTES), "That")
    return _now_signing(context, identity.import_key(environment.home, key, replace))


@command("key new", "other", "key new", locked=False, in_scripts=False)
def new_key(context: CommandContext, agreed: Agreed = None) -> Reply:
    """Make another key, if yours was stolen. The old one is kept beside it."""
    context.confirm(agreed, [], "Every campaign will have to admit the new key. Make one?")
    return _now_signing(context, identity.import_key(context.environment.home, identity.new_key(), replace=True))


def _now_signing(context: CommandContext, imported: identity.ImportedKey) -> Reply:
    context.environment.forget_campaign()
    text = f"You now sign with the key {imported.public[:SHORT_KEY]}."
    if imported.kept:
        text += f" The old one is kept as {imported.kept}."
    return Reply({"public": imported.public, "kept": str(imported.kept) if imported.kept else None}, [prose(text)])
