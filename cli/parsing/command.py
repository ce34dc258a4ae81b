"""A declared command as typer's parser takes it, with the options that its kind and the game systems add."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any, cast

import typer
from msgspec import Struct
from msgspec.structs import replace
from typer.core import TyperCommand, TyperOption
from typer.main import _get_param
from typer.models import OptionInfo, ParamMeta
from typer.utils import get_params_from_function

from cli.app.requests import Options, SystemOption, system_options
from cli.parsing import completers
from cli.parsing.declare import Declaration, completion_hook, declaration_of
from cli.parsing.registry import Misuse
from ledger.systems.protocol import NAMES

HELP_OPTIONS = ("--help", "-h")
# The placeholders of the game systems' options that take the name of a skill.
_SKILL_PLACEHOLDERS = ("SKILL", "G", "CLASS")
_PLAIN_LEGEND = "PLAIN is every game but ARG and FANGS, such as 5e, d100 and forged."


class CommandLine(Struct):
    """A command's words, sorted into options, arguments and a label."""

    options: list[tuple[str, str | None]] = []  # each one's spelling, and its value if it was given one
    arguments: list[str] = []
    label: list[str] = []  # the words after a #
    # The values that `slips` searches for a mistyped option. Text that `--` or --note= marked as literal is left out.
    sentence: list[str] = []  # the words of a TEXT argument
    note: str | None = None
    plain_values: list[str] = []  # the other values, apart from paths and SQL
    may_have_long_name: bool = False  # whether a character's name has a word after it that could be part of it

    def has(self, *spellings: str) -> bool:
        return any(spelling in spellings for spelling, _ in self.options)

    def option_words(self) -> list[str]:
        return [word for option in self.options for word in option if word is not None]


class SharedOptions(Struct, frozen=True):
    json: bool = False
    at: str | None = None
    note: str | None = None
    dry_run: bool = False
    force: bool = False


class Parsed(Struct, frozen=True):
    command: Command
    line: CommandLine
    arguments: dict[str, object]  # for the command's function, by the names of its parameters
    shared: SharedOptions
    system_options: Options


class MissingArgument(Misuse):
    def __init__(self, cause: str, cure: str, question: str) -> None:
        super().__init__(cause, cure)
        self.question = question


class Command(TyperCommand):
    def __init__(self, name: str) -> None:
        self.declaration = declaration_of(name)
        _, *own = get_params_from_function(self.declaration.function).values()
        params = [_get_param(param) for param in own]
        if bare := [param.name for param in params if not param.help]:
            raise TypeError(f"`{name}` must declare {bare} with `argument` or `option`")
        params += _shared_options(self.declaration, has_output=any(param.name == "output" for param in own))
        settings = {"help_option_names": list(HELP_OPTIONS)}
        super().__init__(name, params=list(params), rich_markup_mode=None, context_settings=settings)
        self.options = {one: param for param in params if isinstance(param, TyperOption) for one in param.opts}
        self.placeholders = [param.metavar or "" for param in params if not isinstance(param, TyperOption)]
        # The names of its long options, without the game systems', and of those among them that take no value.
        self.option_names = {spelling[2:] for spelling in self.options if spelling.startswith("--")}
        self.switch_names = {name for name in self.option_names if not self.takes_value(f"--{name}")}
        # The name of each option that came from a game system, by the name of its parameter.
        self._system_options: dict[str, str] = {}

    def learn_options(self, systems: Iterable[str] = NAMES) -> None:
        """Add these systems' options. That imports them, so it waits until one is typed or asked about."""
        for system in systems:
            for type in self.declaration.events:
                for name, found in system_options(system, type).items():
                    if f"--{name}" not in self.options:
                        self._add_system_option(system, name, found)

    def show_help(self) -> None:
        """Print the help, with the examples whose options the command has learned, and raise `typer.Exit`."""
        examples = [one for one in self.declaration.examples if set(re.findall(r"--\S+", one)) <= self.options.keys()]
        self.help = self.declaration.function.__doc__
        if examples:
            # The \b keeps typer from wrapping the paragraph after it.
            self.help = f"{self.help}\n\n\b\nFor example:\n" + "\n".join(f"  rollbook {one}" for one in examples)
        self.make_context(f"rollbook {self.name}", ["--help"])

    def unknown_option(self, line: CommandLine) -> str | None:
        return next((spelling for spelling, _ in line.options if spelling not in self.options), None)

    def placeholder_at(self, position: int) -> str:
        """The placeholder of the argument at a position. The last one also stands for any that follow it."""
        return self.placeholders[min(position, len(self.placeholders) - 1)] if self.placeholders else ""

    def needs_lock(self, line: CommandLine) -> bool:
        return self.declaration.locked and not line.has(self.declaration.unlocked_by)

    def takes_value(self, word: str) -> bool:
        return word in self.options and not self.options[word].is_flag

    def with_options(self, line: CommandLine, values: dict[str, str]) -> CommandLine:
        """The line with these options, in place of any values that it has for them."""
        replaced = [self.options[spelling] for spelling in values]
        kept = [option for option in line.options if self.options[option[0]] not in replaced]
        return replace(line, options=[*kept, *values.items()])

    def parse(self, line: CommandLine) -> Parsed:
        """Every option in the line must be one of the command's."""
        words: list[str] = []
        for spelling, value in line.options:
            if value is None:
                words.append(spelling)
            else:
                words += (spelling, value) if self.takes_value(spelling) else (f"{spelling}={value}",)
        self._require_each_once([spelling for spelling, _ in line.options])
        values = self._values(words, line)
        arguments, shared, options = {}, {}, {}
        for name, value in values.items():
            if name in self._system_options:
                options[self._system_options[name]] = value
            elif name in SharedOptions.__struct_fields__:
                shared[name] = value
            else:
                arguments[name] = list(value) if isinstance(value, tuple) else value
        return Parsed(self, line, arguments, SharedOptions(**shared), options)

    def get_params(self, ctx: Any) -> Any:
        """Show typer's parser only the parameters that `_values` chose. The others would be most of a script's time."""
        return ctx.obj if isinstance(ctx.obj, list) else super().get_params(ctx)

    def _values(self, option_words: list[str], line: CommandLine) -> dict[str, Any]:
        """The parser's values, as text. Typer would next load pydantic to convert them, and double a roll's time."""
        given = [self.options[spelling] for spelling, _ in line.options]
        typed = [one for one in self.params if not isinstance(one, TyperOption) or one in given]
        parser = self.make_parser(self.context_class(self, obj=typed))
        try:
            found, extra, _ = parser.parse_args([*option_words, "--", *line.arguments])
        except typer.TyperException as error:
            raise Misuse(error.format_message(), self._example()) from None
        values = {name: value for name, value in found.items() if value not in (None, ())}
        for param in self.params:
            if param.required and param.name not in values:
                name = param.opts[0] if isinstance(param, TyperOption) else param.metavar
                cause = f"Missing {param.param_type_name} '{name}'."
                raise MissingArgument(cause, self._example(), _question(getattr(param, "help", ""), line))
        if extra:
            advice = "Several characters take commas, and a new name that has spaces takes quotes. "
            cause = f"Got unexpected extra argument(s) ({' '.join(extra)})"
            raise Misuse(cause, (advice if self.placeholders else "") + self._example())
        return values

    def _example(self) -> str:
        return f"For example: rollbook {self.declaration.examples[0]}"

    def _require_each_once(self, spellings: list[str]) -> None:
        """Left alone, the parser would keep an option's last value and drop the rest."""
        seen = set()
        for spelling in filter(self.takes_value, spellings):
            option = self.options[spelling]
            if option in seen and not option.multiple:
                raise Misuse(f"{spelling} is given twice. Give it once, as {option.metavar}.", self._example())
            seen.add(option)

    def _add_system_option(self, system: str, name: str, found: SystemOption) -> None:
        parameter, help = f"system_{len(self._system_options)}", found.flag.help
        if not found.flag.in_every_system:
            help = f"{system.upper()}: {help}"
            if system == "plain":
                self.epilog = _PLAIN_LEGEND
        spellings = [f"--{one}" for one in found.flag.names or (name,)]
        if found.kind is bool:
            option = _switch(parameter, help, *spellings)
        else:
            complete = completers.skills if found.flag.value in _SKILL_PLACEHOLDERS else None
            option = _valued(parameter, found.flag.value, help, *spellings, repeats=found.repeats, complete=complete)
        self.params.append(option)
        self.options |= dict.fromkeys(spellings, option)
        self._system_options[parameter] = name


def _question(help: str, line: CommandLine) -> str:
    """What to ask for a missing argument. To remove a thing takes only its name, and not what follows "and"."""
    question = help.removesuffix(".")
    return question.partition(", and ")[0] if line.has("--clear", "--drop") else question


def is_prose(placeholder: str) -> bool:
    """Whether a value is a person's own sentence, which is kept as it was typed."""
    return placeholder in ("TEXT", "[TITLE]")


@cache
def command_named(name: str) -> Command:
    return Command(name)


def _shared_options(declaration: Declaration, has_output: bool) -> list[TyperOption]:
    options = []
    if declaration.reads:
        help = "The campaign as it stood just after this point."
        options.append(_valued("at", "REF", help, "--at", complete=completers.refs))
    if declaration.writes:
        options.append(_valued("note", "TEXT", "A note to keep with the event.", "--note", "-m"))
        options.append(_switch("dry_run", "Check it, but write nothing and roll no dice.", "--dry-run"))
    if has_output and declaration.kind == "reads":
        options.append(_switch("force", "Replace a file that is in the way.", "--force"))
    return [*options, _switch("json", "Print one JSON object.", "--json")]


def _switch(name: str, help: str, *spellings: str) -> TyperOption:
    return _option(name, bool, OptionInfo(default=False, param_decls=spellings, help=help, show_default=False))


def _valued(
    name: str,
    value: str,
    help: str,
    *spellings: str,
    repeats: bool = False,
    complete: completers.Completer | None = None,
) -> TyperOption:
    hook = completion_hook(complete)
    info = OptionInfo(param_decls=spellings, metavar=value, help=help, show_default=False, autocompletion=hook)
    return _option(name, list[str] if repeats else str, info)


def _option(name: str, kind: object, info: OptionInfo) -> TyperOption:
    return cast(TyperOption, _get_param(ParamMeta(name=name, default=info, annotation=kind)))
