"""Running one command line, whether it comes from the shell, from `play` or from a script."""

import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import takewhile
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO

import typer
from msgspec import Struct

from cli.context import CommandContext
from cli.environment import Environment
from cli.parsing import slips
from cli.parsing.command import HELP_OPTIONS, Command, CommandLine, MissingArgument, command_named
from cli.parsing.line import long_option, read_line
from cli.parsing.registry import FAMILIES, MODULES, Misuse, split_command
from cli.render.reply import Reply, as_json
from cli.render.wording import spelled, worded
from ledger import limits
from ledger.events.validation import RuleFailure
from ledger.refusal import Refusal, Unanswered
from ledger.systems.protocol import NAMES
from projections.cache.file import CACHE_ERRORS
from projections.reports import characters
lazy from cli.overview import overview

HELP = (*HELP_OPTIONS, "help", "?")
# What can stop a command, and is reported with a cause and a cure.
FAILURES = (Refusal, RuleFailure, OSError, *CACHE_ERRORS)
# Output longer than this many bytes waits in a temporary file.
OUTPUT_IN_MEMORY = 1024 * 1024


class _Typed(Struct):
    """The words after a command's name, and the answers to what has been asked since."""

    words: list[str]
    answers: list[str] = []  # those that are arguments
    faces: dict[str, str] = {}  # real dice, by option. They replace that option's value in the words

    def add_answer(self, question: Unanswered, answer: str) -> None:
        if question.answers is None:
            self.answers.append(answer)
        elif question.so_far is None:
            self.words = [f"{spelled(question.answers)}={answer}", *self.words]
        else:
            self.faces[spelled(question.answers)] = question.so_far + answer


def run(environment: Environment, words: list[str]) -> int:
    """Run a command line, print what it says, and return the exit code."""
    if words and (long_option(words[0]) or words[0].lower()) in HELP:
        words = [*words[1:], "--help"]
    family, rest = (words[0], words[1:]) if words[1:] and words[0] in FAMILIES else ("", words)
    if not rest or rest[0] in HELP:
        environment.show(overview(family))
        # `fight` is also a command, with help of its own.
        if family not in MODULES:
            return 0
        words = [family, "--help"]
    environment.told.clear()
    try:
        output, code = perform(environment, words, _hold_output)
    except typer.Exit as done:
        return done.exit_code
    except BrokenPipeError:
        raise
    except FAILURES as error:
        return _report_failure(environment, words, explained(environment, error))
    finally:
        environment.progress.close()
    with output:
        _print(output)
    return code


def perform[T](environment: Environment, words: list[str], use: Callable[[Reply, CommandContext], T]) -> T:
    """Run a command, asking for what it lacks, and hand its reply to `use` while the campaign is still locked."""
    if len(words) > limits.WORDS:
        raise Refusal(f"A command takes at most {limits.WORDS:,} words, not {len(words):,}.", "Shorten it.")
    for word in words:
        _require_text(word)
    name, rest = split_command(words)
    command = command_named(name)
    if environment.in_script and not command.declaration.in_scripts:
        raise Refusal(f"`{name}` cannot be part of a script, which is written all at once.", "Run it on its own.")
    typed = _Typed(rest)
    # The latest question, if it asked for real dice. A face that is then refused is asked for again.
    dice_question: Unanswered | None = None
    while True:
        line = _read(environment, command, typed)
        try:
            return _invoke(environment, command, typed, line, use)
        except Unanswered as unanswered:
            missing = unanswered
        except Refusal as refusal:
            if dice_question is None:
                raise
            environment.tell(refusal.cause)
            missing = dice_question
        may_ask = environment.interactive and not environment.in_script and not line.has("--json")
        answer = environment.ask(missing.question) if may_ask else ""
        if not answer:
            raise missing
        dice_question = None if missing.so_far is None else missing
        typed.add_answer(missing, answer)


def explained(environment: Environment, error: Exception) -> Refusal:
    """Turn one of `FAILURES` into a refusal, with a cause and a cure."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, RuleFailure):
        return Refusal(str(error), "The log is unharmed. Upgrade Rollbook, and if this remains, report it as a bug.")
    if isinstance(error, OSError):
        where = f": {error.filename}" if error.filename else ""
        return Refusal(f"{error.strerror or error}{where}.", "Check the path, its permissions and the free space.")
    cause = f"The cache cannot be used: {str(error) or 'the log keeps changing'}."
    return Refusal(cause, f"Check the permissions and the free space of {environment.home}.")


def _require_text(word: str) -> None:
    if len(word) > limits.TEXT:
        raise Refusal(f"One argument is {len(word):,} characters, and the limit is {limits.TEXT:,}.", "Shorten it.")
    if not word.isascii() and word.encode(errors="replace").decode() != word:
        raise Refusal("The command line holds bytes that are not text.", "Set your terminal to UTF-8.")


def _read(environment: Environment, command: Command, typed: _Typed) -> CommandLine:
    """Sort the words into options and arguments, and answer --help.

    An unknown option is looked for in the campaign's game system, and then in the others, so that the use case can
    say which game it belongs to.
    """
    line = read_line(command, typed.words, typed.answers)
    environment.require_allowed(command.name or "", [spelling for spelling, _ in line.options])
    if line.has(*HELP_OPTIONS):
        _for_this_campaign(environment, command).show_help()
    if command.unknown_option(line):
        command.learn_options(_systems_in_play(environment, command))
        line = read_line(command, typed.words, typed.answers)
    if command.unknown_option(line):
        command.learn_options()
        line = read_line(command, typed.words, typed.answers)
    if unknown := command.unknown_option(line):
        raise slips.unknown_option(_for_this_campaign(environment, command), unknown)
    return line


def _for_this_campaign(environment: Environment, command: Command) -> Command:
    """The command afresh, without any options that it has learned from other game systems."""
    afresh = Command(command.name or "")
    afresh.learn_options(_systems_in_play(environment, command))
    return afresh


def _systems_in_play(environment: Environment, command: Command) -> Sequence[str]:
    """The campaign's game system or, where there is no campaign to ask, all of them."""
    with suppress(Refusal):
        return (environment.system_in_play(),) if command.declaration.events else ()
    return NAMES


def _invoke[T](
    environment: Environment,
    command: Command,
    typed: _Typed,
    line: CommandLine,
    use: Callable[[Reply, CommandContext], T],
) -> T:
    """Call the command. `line` was read without the campaign, so it is read again if a name may have several words."""

    def finish_name(start: str, following: Sequence[str]) -> int:
        campaign = environment.campaign
        return campaign.run_locked(lambda: characters.rest_of_name(campaign.present, start, following))

    def work() -> T:
        whole = read_line(command, typed.words, typed.answers, finish_name) if line.may_have_long_name else line
        slips.require_no_slip(command, whole)
        try:
            parsed = command.parse(command.with_options(whole, typed.faces) if typed.faces else whole)
        except MissingArgument as missing:
            if not environment.interactive:
                raise
            raise Unanswered(missing.cause, missing.cure, missing.question) from None
        context = CommandContext(environment, parsed)
        return use(command.declaration.function(context, **parsed.arguments), context)

    return environment.campaign.run_locked(work) if command.needs_lock(line) else work()


def _hold_output(reply: Reply, context: CommandContext) -> tuple[IO[str], int]:
    """A reply's text, to be printed after the lock is let go, so that a pager holds nobody up."""
    output = SpooledTemporaryFile(OUTPUT_IN_MEMORY, "w+", encoding="utf-8", errors="replace", newline="")  # noqa: SIM115
    for chunk in context.render(reply):
        output.write(chunk)
    output.seek(0)
    if context.environment.in_prompt:
        # The prompt has no pager, so its answer need not wait for the cache to reach the disk.
        context.environment.progress.close()
        _print(output)
    return output, reply.code


def _print(output: IO[str]) -> None:
    copyfileobj(output, sys.stdout)
    sys.stdout.flush()


def _report_failure(environment: Environment, words: list[str], refusal: Refusal) -> int:
    environment.complain(refusal)
    if "--json" in map(long_option, takewhile(lambda word: word != "--", words)):
        sys.stdout.writelines(as_json({"error": worded(refusal.cause), "cure": worded(refusal.cure)}))
        sys.stdout.flush()
    return 2 if isinstance(refusal, Misuse) else 1
