"""How a function is declared to be a command, and its parameters to be arguments and options."""

from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Literal

import typer
from msgspec import Struct

from cli.parsing.completers import Completer
from cli.parsing.registry import MODULES
from cli.render.reply import Reply

# A command that reads takes --at. One that writes takes --note and --dry-run.
type Kind = Literal["reads", "writes", "reads or writes", "other"]


class Declaration(Struct, frozen=True):
    function: Callable[..., Reply]
    kind: Kind
    examples: tuple[str, ...]
    events: tuple[str, ...]
    locked: bool
    unlocked_by: str
    in_scripts: bool
    takes_characters: bool

    @property
    def reads(self) -> bool:
        return self.kind in ("reads", "reads or writes")

    @property
    def writes(self) -> bool:
        return self.kind in ("writes", "reads or writes")


_declarations: dict[str, Declaration] = {}


def command[F: Callable[..., Reply]](
    name: str,
    kind: Kind,
    *examples: str,
    events: Iterable[str] = (),
    locked: bool = True,
    unlocked_by: str = "",
    in_scripts: bool = True,
    takes_characters: bool = True,
) -> Callable[[F], F]:
    """Declare a command. Its docstring is its help, and its first parameter is a `CommandContext`.

    It also takes the options that game systems declare on these types of `events`. It runs under the campaign's lock,
    unless it is not `locked` or is given the option `unlocked_by`, and must then take the lock itself.

    A NAME is looked up in the campaign, in case it is a character's name of several words. A command that can run
    before there is a campaign turns that off with `takes_characters`.
    """

    def register(function: F) -> F:
        _declarations[name] = Declaration(
            function, kind, examples, tuple(events), locked, unlocked_by, in_scripts, takes_characters
        )
        return function

    return register


def declaration_of(name: str) -> Declaration:
    import_module(f"cli.commands.{MODULES[name]}")
    return _declarations[name]


def argument(help: str, name: str, complete: Completer | None = None) -> object:
    return typer.Argument(help=help, metavar=name, show_default=False, autocompletion=completion_hook(complete))


def option(help: str, *spellings: str, value: str | None = None, complete: Completer | None = None) -> object:
    hook = completion_hook(complete)
    return typer.Option(*spellings, help=help, metavar=value, show_default=False, autocompletion=hook)


def completion_hook(complete: Completer | None) -> Callable[..., list[str]] | None:
    """Wrap a completer for typer. `interactive/completion.py` puts the unfinished line in the context's `obj`."""
    return (lambda ctx: list(complete(ctx.obj))) if complete else None
