"""Play that is hard to merge. Ten times as much of it should take about ten times as long."""

import os
import shutil
import subprocess

from tests.benchmarks.campaigns import Table
from tests.support.table import ROLLBOOK


def one_character(table, size, undo_every=None):
    """The GM and a player each change the player's character."""
    for writer in table.writers:
        for count in range(1, size + 1):
            record = table.act(writer, "track", who=[table.party[1]], amount=1, thing="gold")
            if undo_every and count % undo_every == 0:
                table.act(writer, "undo", strikes=(record.id,))


def with_undos(table, size):
    one_character(table, size, undo_every=20)


def party_awards(table, size):
    """The player changes their character offline, while a tenth of the GM's events are awards to the party."""
    gm, player = table.writers
    for count in range(size):
        table.act(player, "track", who=[table.party[1]], amount=1, thing="gold")
        if count % 10:
            table.act(gm, "track", who=[table.party[0]], amount=1, thing="gold")
        else:
            table.act(gm, "award", who=table.party, amount=1)


def conflicts(table, size):
    """Both spend every coin of the same purse, so half of the spending cannot stand."""
    table.act(table.gm, "track", who=[table.party[1]], to=size, thing="gold")
    table.sync_all()
    for writer in table.writers:
        for _ in range(size):
            table.act(writer, "track", who=[table.party[1]], amount=-1, thing="gold")


APART = {
    "two clones change one character": one_character,
    "the same with 5% undos": with_undos,
    "awards to the party while a player is offline": party_awards,
    "conflicts on one counter": conflicts,
}


class Apart:
    """A log with both clones' play, which can also be split again between the GM's clone and a remote."""

    def __init__(self, scratch, play, size, seed):
        shutil.rmtree(scratch, ignore_errors=True)
        self.scratch, self.folder = scratch, scratch / "table"
        table = Table(self.folder, "plain", 2, seed)
        shared = set(table.files)
        table.writers[1].file = None
        play(table, size)
        table.save(scratch / "home")
        self.players_files = [name for name in table.files.keys() - shared if name.startswith("player")]

    def command(self, *words, folder=None):
        os.environ["ROLLBOOK_HOME"] = str(self.scratch / "home")
        return [ROLLBOOK, "-C", str(folder or self.folder), *words]

    def ready_to_sync(self):
        """A new clone with the GM's play and a warm cache, whose remote has the player's."""
        clone = self.scratch / os.urandom(4).hex()
        shutil.copytree(self.folder, clone, ignore=shutil.ignore_patterns(".git", *self.players_files))

        def git(line):
            subprocess.run(["git", *line.split()], cwd=clone, check=True, capture_output=True)

        for line in ("init -b main", "add .", "commit -m Before", "switch -c player"):
            git(line)
        for name in self.players_files:
            shutil.copy(self.folder / "log" / name, clone / "log")
        remote = f"../{clone.name}.git"
        for line in ("add .", "commit -m Apart", f"init --bare -b main {remote}", f"remote add origin {remote}"):
            git(line)
        for line in ("push origin player:main", "switch main"):
            git(line)
        subprocess.run(self.command("party", folder=clone), check=True, capture_output=True)
        return clone
