"""Messages in the terms of the command line: an action is a command, and an input is an option."""

import re
import shlex
from collections.abc import Sequence

from ledger.refusal import Action, ActionName, Input, Message, Part


def worded(message: Message) -> str:
    return "".join(map(_worded_part, message))


def _worded_part(part: Part) -> str:
    if isinstance(part, Action):
        return f"rollbook {command_line(part)}"
    if isinstance(part, ActionName):
        return f"`{part.name}`"
    return spelled(part) if isinstance(part, Input) else part


def in_plain_words(message: Message) -> str:
    """A message for a web page, where an action or an input is only named, as there is no command line."""
    return "".join(part if isinstance(part, str) else part.name for part in message).replace("`", "")


def is_plain_advice(cure: Message) -> bool:
    """Whether a cure makes sense to someone who has no command line."""
    return bool(cure) and all(isinstance(part, str) and not re.search("--|`|rollbook|=", part) for part in cure)


def spelled(option: Input) -> str:
    return f"--{option.name}"


def command_line(action: Action) -> str:
    """An action as it is typed in `play` or a script."""
    words = [spelled(one) if isinstance(one, Input) else quoted(str(one)) for one in action.arguments]
    return " ".join(["--help" if action.name == "help" else action.name, *words])


def typed_as(name: str, *arguments: str) -> str:
    """A whole command line, quoted so that it can be pasted into a shell."""
    return worded((Action(name, arguments),))


def any_one_of(actions: Sequence[Action]) -> str:
    """Actions that take the same arguments, on one line."""
    return worded((Action("|".join(action.name for action in actions), actions[0].arguments),))


def quoted(word: str) -> str:
    """A word that a shell takes as it stands, so that pasting a cure runs nothing else."""
    return word if word.isalnum() else shlex.quote(word)
