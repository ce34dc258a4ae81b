"""The line on the GM's page, which runs the commands of play."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import override

from cli import dispatch
from cli.app.campaign import Campaign
from cli.environment import Environment
from cli.parsing.command import HELP_OPTIONS
from cli.parsing.registry import GROUPS
from cli.render.reply import Block, Grid, Line, hint, prose
from cli.render.wording import worded
from ledger.refusal import Message, Refusal

# The most lines of one reply that are shown.
LINES = 300
_OF_PLAY = ("Characters", "Rolling", "Fights", "Advancement", "History and disputes")
_COMMANDS = {name for group in _OF_PLAY for name in GROUPS[group]} - {"verify", "repair"}
_COMMANDS |= {"status", "session start", "session end", "session list", "rules show", "reveal"}
_NOT_HERE = (*HELP_OPTIONS, "--erase", "--sync", "--json", "--toml", "--post")
_USE_A_TERMINAL = "Use a terminal for that."


class Console(Environment):
    """Where the GM's page runs a command. It has no files, and runs nothing that touches keys or members."""

    def __init__(self, campaign: Campaign) -> None:
        super().__init__(campaign.folder, campaign.clock)
        self._campaign = campaign
        self.interactive = False

    @override
    def path(self, typed: str) -> Path:
        raise Refusal("This page reads and writes no files.", _USE_A_TERMINAL)

    @override
    def require_allowed(self, command: str, options: Iterable[str]) -> None:
        if command not in _COMMANDS:
            raise Refusal(f"This page runs the commands of play, and `{command}` is not one.", _USE_A_TERMINAL)
        for option in options:
            if option in _NOT_HERE:
                raise Refusal(f"This page does not take {option}.", _USE_A_TERMINAL)

    @override
    def tell(self, news: Message) -> None:
        self.told.add(news)

    def run(self, words: list[str]) -> list[Line | Grid]:
        if words[0].lower() in dispatch.HELP:
            return [prose(", ".join(sorted(_COMMANDS)))]
        self.told.clear()
        blocks: list[Block] = dispatch.perform(self, words, lambda reply, _: list(islice(reply.blocks, LINES + 1)))
        if len(blocks) > LINES:
            blocks[LINES:] = [hint("and more, which a terminal shows")]
        blocks += (prose((worded(news), "warn")) for news in self.told)
        return [block for block in blocks if isinstance(block, Line | Grid)]
