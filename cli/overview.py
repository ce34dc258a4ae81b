"""The front page of the help."""

from collections.abc import Iterator

from cli.parsing.declare import declaration_of
from cli.parsing.registry import GROUPS
from cli.render.reply import BLANK, Line, heading, prose

NAME_WIDTH = 15


def overview(family: str = "") -> Iterator[Line]:
    """Every command, or only those of a family such as `session`."""
    yield heading("Usage: rollbook [-C DIR] COMMAND [OPTIONS]")
    yield prose("A campaign ledger for tabletop role-playing games. New here? Try: rollbook demo")
    for title, commands in GROUPS.items():
        if shown := [name for name in commands if name.startswith(family)]:
            yield from (BLANK, heading(title))
            for name in shown:
                summary = (declaration_of(name).function.__doc__ or "").partition("\n")[0]
                yield Line(["  ", (name.ljust(NAME_WIDTH), "id"), summary], NAME_WIDTH + 2)
    yield from (BLANK, prose("Every command takes --json, and has examples under: rollbook COMMAND --help"))
