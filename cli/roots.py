"""Which first event is this campaign's, in a log that has been given another.

The lines alone cannot say, since an intruder's campaign can be as well formed as ours.
"""

from contextlib import suppress
from pathlib import Path

from cli import home
from cli.git import LOG_FILES, Git
from ledger.refusal import Refusal
from projections.sources import Damaged

COMPARED = 8


class Roots:
    def __init__(self, home_folder: Path, campaign: Path) -> None:
        # Not beside the cache, which may be deleted.
        self.file = home_folder / "roots" / home.folder_name(campaign)
        self.git = Git(campaign)
        self.chosen = ""

    def remember(self, root: str) -> None:
        with suppress(OSError):
            home.private_folder(self.file.parent)
            self.file.write_text(root)

    def choose(self, repaired: dict[str, bool]) -> str:
        """The one named to `repair`, or known to this clone, or committed before the others."""
        known = self.chosen or (self.file.read_text("ascii", "replace") if self.file.exists() else "")
        found = [root for root in repaired if known and root.startswith(known)]
        if self.chosen and len(found) != 1:
            raise Refusal(f"'{self.chosen}' is not one of the log's first events.", self.cure(repaired))
        if not found and self.git.reach() == "full" and len(repaired) <= COMPARED:
            found = self.committed_first(list(repaired))
        elif not found:
            found = [root for root, has_repair in repaired.items() if has_repair]
        if len(found) != 1:
            raise Damaged(
                "The log holds more than one campaign, and nothing here says which is yours.", self.cure(repaired)
            )
        return found[0]

    def cure(self, roots: dict[str, bool]) -> str:
        commands = (f"  rollbook repair --root {root[:10]}" for root in sorted(roots)[:COMPARED])
        return "\n".join(["Ask your GM for the id of `rollbook log --type init`, and name it:", *commands])

    def committed_first(self, roots: list[str]) -> list[str]:
        search = ("log", "--no-show-signature", "--full-history", "--format=%H")
        commits = {root: (self.git.ask(*search, f'-S"id":"{root}"', "--", LOG_FILES) or "").split() for root in roots}

        def precedes(root: str) -> bool:
            others = [commit for other in roots if other != root for commit in commits[other]]
            return any(
                all(mine != theirs and self.git.is_ancestor(mine, theirs) for theirs in others)
                for mine in commits[root]
            )

        return list(filter(precedes, roots))
