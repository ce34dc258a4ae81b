"""How a plain function becomes a typer command, with the options that its kind shares."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

import typer
from msgspec import Struct
from typer.core import TyperCommand, TyperOption
from typer.main import get_click_param
from typer.utils import get_params_from_function

from cli.catalogue import MODULES
from cli.reply import Reply
from ledger.events.registry import event_class
from ledger.refusal import Refusal
from ledger.systems.protocol import NAMES, Flag

F = TypeVar("F", bound=Callable[..., Reply])
Kind = Literal["reads", "writes", "reads or writes", "other"]

SYSTEM_OPTION = "system_"
TYPED = "rollbook.typed"


class Declared(Struct, frozen=True):
    """`events` are the event types whose options it takes. One that is not `locked` takes the lock itself."""

    function: Callable[..., Reply]
    kind: Kind
    examples: tuple[str, ...]
    events: tuple[str, ...]
    locked: bool
    in_scripts: bool


_declared: dict[str, Declared] = {}


def command(
    name: str, kind: Kind, *examples: str, events: Iterable[str] = (), locked: bool = True, in_scripts: bool = True
) -> Callable[[F], F]:
    def register(function: F) -> F:
        _declared[name] = Declared(function, kind, examples, tuple(events), locked, in_scripts)
        return function

    return register


def declared(name: str) -> Declared:
    import_module(f"cli.commands.{MODULES[name]}")
    return _declared[name]


def argument(help: str, name: str | None = None) -> Any:
    return typer.Argument(help=help, metavar=name, show_default=False)


def option(help: str, *spellings: str, value: str | None = None) -> Any:
    return typer.Option(*spellings, help=help, metavar=value, show_default=False)


class SystemOption(Struct, frozen=True):
    field: str
    flag: Flag
    kind: type
    repeats: bool


@cache
def system_options(system: str, type: str) -> dict[str, SystemOption]:
    """The options that a system declares on an event, by their first spelling."""
    found = {}
    with suppress(Refusal):
        for kind in event_class(system, type).__mro__:
            for field, hint in getattr(kind, "__annotations__", {}).items():
                if get_origin(hint) is Annotated and isinstance(flag := get_args(hint)[-1], Flag):
                    inner = get_args(hint)[0]
                    basic = next(one for one in _types_in(inner) if one in (bool, int, str))
                    spelling = f"--{flag.names[0]}" if flag.names else f"--{field.replace('_', '-')}"
                    found[spelling] = SystemOption(field, flag, basic, get_origin(inner) is tuple)
    return found


def _types_in(hint: Any) -> Iterator[Any]:
    yield hint
    for inner in get_args(hint):
        yield from _types_in(inner)


def _flag(name: str, help: str, *spellings: str) -> TyperOption:
    return TyperOption(param_decls=[name, *spellings], is_flag=True, default=False, help=help, show_default=False)


def _valued(name: str, value: str, help: str, *spellings: str, repeats: bool = False) -> TyperOption:
    return TyperOption(param_decls=[name, *spellings], metavar=value, help=help, multiple=repeats, show_default=False)


class Command(TyperCommand):
    def __init__(self, name: str) -> None:
        self.declared = spec = declared(name)
        own = list(get_params_from_function(spec.function).values())[1:]
        params: list[Any] = [get_click_param(param)[0] for param in own]
        self.lists = {param.name for param in params if param.multiple or param.nargs == -1}
        if "reads" in spec.kind:
            params.append(_valued("at", "REF", "The campaign as it stood just after this point.", "--at"))
        if "writes" in spec.kind:
            params.append(_valued("note", "TEXT", "A note to keep with the event.", "--note", "-m"))
            params.append(_flag("dry_run", "Check it, but write nothing and roll no dice.", "--dry-run"))
        if any(param.name == "output" for param in params) and spec.kind == "reads":
            params.append(_flag("force", "Replace a file that is in the way.", "--force"))
        params.append(_flag("json", "Print one JSON object.", "--json"))
        examples = "\n".join(f"  rollbook {example}" for example in spec.examples)
        help = f"{spec.function.__doc__}\n\n\b\nFor example:\n{examples}"
        settings = {"help_option_names": ["--help", "-h"]}
        super().__init__(name, params=params, help=help, rich_markup_mode=None, context_settings=settings)
        self.takes_value = {one: not getattr(param, "is_flag", False) for param in params for one in param.opts}
        self.spellings: dict[str, str] = {}
        self.systems: set[str] = set()

    def learn_options(self, systems: Iterable[str] = NAMES) -> None:
        """Add these systems' options. That imports them, so it waits until one is typed or asked about."""
        for system in (one for one in systems if one not in self.systems):
            self.systems.add(system)
            for type in self.declared.events:
                for spelling, found in system_options(system, type).items():
                    if spelling in self.takes_value:
                        continue
                    flag, name = found.flag, f"{SYSTEM_OPTION}{len(self.spellings)}"
                    help, spellings = (
                        f"{system.upper()}: {flag.help}",
                        [f"--{one}" for one in flag.names] or (spelling,),
                    )
                    self.params.append(
                        _flag(name, help, *spellings)
                        if found.kind is bool
                        else _valued(name, flag.value, help, *spellings, repeats=found.repeats)
                    )
                    self.spellings[name] = spelling
                    self.takes_value |= dict.fromkeys(spellings, found.kind is not bool)

    def unknown_options(self, words: list[str]) -> bool:
        return any(word.startswith("--") and word.partition("=")[0] not in self.takes_value for word in words)

    def require_once(self, spelling: str, seen: set[str]) -> None:
        """Left alone, the parser would keep the last value and drop the rest."""
        if self.takes_value.get(spelling):
            param = next(one for one in self.params if spelling in one.opts)
            if param.name in seen and not param.multiple:
                raise typer.BadParameter(f"{spelling} is given twice. Give it once, as {param.metavar}.")
            seen.add(param.name or "")

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Move the arguments behind a `--`, so that a negative number is not read as an option."""
        options, arguments, words = list[str](), list[str](), iter(args)
        seen, spellings = set[str](), set[str]()
        for word in words:
            if word == "--":
                arguments += words
            elif re.match(r"-[^\d(]", word) and " " not in word.partition("=")[0]:
                options.append(word)
                if self.takes_value.get(word):
                    if (value := next(words, None)) is None:
                        return super().parse_args(ctx, options)
                    options.append(value)
                spellings.add(spelling := word.partition("=")[0])
                self.require_once(spelling, seen)
            else:
                arguments.append(word)
        if spellings <= self.takes_value.keys():
            ctx.meta[TYPED] = [
                one for one in self.params if one.param_type_name == "argument" or not spellings.isdisjoint(one.opts)
            ]
        rest = super().parse_args(ctx, [*options, "--", *arguments])
        ctx.params = {one.name: one.default for one in self.params} | ctx.params
        return rest

    def get_params(self, ctx: Any) -> Any:
        """Only those that were typed. Working through the others would be most of a script's time."""
        return ctx.meta[TYPED] if TYPED in ctx.meta else super().get_params(ctx)


@cache
def built(name: str) -> Command:
    return Command(name)
