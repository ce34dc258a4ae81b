"""The one way in which Rollbook says no."""


class Refusal(Exception):
    """A request that cannot be met: why not, and what to do instead."""

    def __init__(self, cause: str, cure: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.cure = cure


class Unanswered(Refusal):
    """A refusal that one more answer would lift. On a terminal it is asked for, and given as `option`."""

    def __init__(self, cause: str, cure: str, question: str, option: str = "") -> None:
        super().__init__(cause, cure)
        self.question = question
        self.option = option


def command(*words: object) -> str:
    """A command for a cure, quoted so that pasting it into a shell runs nothing else."""
    import shlex

    plain = [str(word) for word in words]
    return " ".join(["rollbook", *(word if word.isalnum() else shlex.quote(word) for word in plain)])


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if abs(number) == 1 else plural or noun + 's'}"
