"""The front page of the help."""

from collections.abc import Iterator

from cli.catalogue import GROUPS
from cli.declare import declared
from cli.reply import BLANK, Line, heading, prose

WIDTH = 15


def overview(family: str) -> Iterator[Line]:
    yield heading("Usage: rollbook [-C DIR] COMMAND [OPTIONS]")
    yield prose("A campaign ledger for tabletop role-playing games. New here? Try: rollbook demo")
    for title, commands in GROUPS.items():
        if shown := [name for name in commands if name.startswith(family)]:
            yield from (BLANK, heading(title))
            for name in shown:
                summary = (declared(name).function.__doc__ or "").partition("\n")[0]
                yield Line(["  ", (name.ljust(WIDTH), "id"), summary], WIDTH + 2)
    yield from (BLANK, prose("Every command takes --json, and has examples under: rollbook COMMAND --help"))
