"""Which first event is this campaign's, in a log that has been given another.

The lines alone cannot say, since an intruder's campaign can be as well formed as ours.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from cli.app import home
from cli.app.git.client import LOG_FILES, Git
from ledger.refusal import Input, Message, Refusal, action
from projections.cache.file import Damaged

# With more first events than this, git's history is not searched for each.
MOST_COMPARED = 8


class Roots:
    def __init__(self, home_folder: Path, campaign: Path) -> None:
        # It is not kept beside the cache, which may be deleted.
        self._remembered = home_folder / "roots" / home.name_for(campaign)
        self._git = Git(campaign)
        # The start of the id that a person has named, if any.
        self.chosen = ""

    def remember(self, root: str) -> None:
        with suppress(OSError):
            home.private_folder(self._remembered.parent)
            self._remembered.write_text(root)

    def remembered(self) -> str:
        """The first event of the campaign that was last read in this folder, if any was."""
        return self._remembered.read_text("ascii", "replace") if self._remembered.exists() else ""

    def choose(self, roots: dict[str, bool]) -> str:
        """The one that was named, or that this clone knew, or that was committed before the others.

        `roots` says of each whether a repair descends from it, which is the last resort.
        """
        known = self.chosen or self.remembered()
        found = [root for root in roots if known and root.startswith(known)]
        if self.chosen and len(found) != 1:
            raise Refusal(f"'{self.chosen}' is not one of the log's first events.", _cure(roots))
        if not found and self._git.reach() == "full" and len(roots) <= MOST_COMPARED:
            found = self._committed_first(roots)
        elif not found:
            found = [root for root, has_repair in roots.items() if has_repair]
        if len(found) != 1:
            raise Damaged("The log holds more than one campaign, and nothing here says which is yours.", _cure(roots))
        return found[0]

    def _committed_first(self, roots: Collection[str]) -> list[str]:
        """The roots that have a commit which comes before every commit of any other."""
        search = ("log", "--no-show-signature", "--full-history", "--format=%H")
        commits = {root: (self._git.ask(*search, f'-S"id":"{root}"', "--", LOG_FILES) or "").split() for root in roots}
        first = []
        for root in roots:
            others = [commit for other in roots if other != root for commit in commits[other]]
            if any(self._precedes_all(commit, others) for commit in commits[root]):
                first.append(root)
        return first

    def _precedes_all(self, commit: str, others: list[str]) -> bool:
        return all(commit != other and self._git.is_ancestor(commit, other) for other in others)


def _cure(roots: Collection[str]) -> Message:
    cure: Message = ("Ask your GM for the id of `", action("log", Input("type"), "init"), "`, and name it:")
    for root in sorted(roots)[:MOST_COMPARED]:
        cure += ("\n  ", action("repair", Input("root"), root[:10]))
    return cure
