"""Making a repository fit to hold a campaign."""

import os
import re
from pathlib import Path

from cli.app.git.client import Git
from ledger.log import files as log_files

# The attributes that stop git from changing a file's bytes.
_UNCONVERTED = "-text -ident -filter -working-tree-encoding merge=union"


def guard_log_bytes(git: Git) -> None:
    """Set this clone's own attributes. They outrank any that are pushed, which could have git rewrite the log."""
    log_files.ensure_line(*_attributes(git))


def is_guarded(git: Git) -> bool:
    """Whether this very repository has had a campaign in the folder. A new one at the same path has not."""
    path, line = _attributes(git)
    return path.is_file() and line.encode() in path.read_bytes()


def _attributes(git: Git) -> tuple[Path, str]:
    output = git.run("rev-parse", "--git-path", "info/attributes", "--show-prefix")
    attributes, subfolder = os.fsdecode(output).split("\n")[:2]
    # A ? stands for any one byte, which saves quoting the folder's name.
    pattern = re.sub(rb"[^\w/.-]", b"?", os.fsencode(subfolder)).decode()
    return git.folder / attributes, f"/{pattern}{log_files.FOLDER}/*{log_files.SUFFIX} {_UNCONVERTED}"


def top_of(git: Git) -> Path:
    return Path(os.path.realpath(git.ask("rev-parse", "--show-toplevel") or ""))


def is_unwanted(git: Git, campaign: Path) -> bool:
    """Whether a larger repository ignores the campaign's log. `git` is at the campaign, or at a folder above it."""
    if top_of(git) == campaign:
        return False
    any_file = campaign.relative_to(git.folder) / log_files.FOLDER / f"any{log_files.SUFFIX}"
    return git.ask("check-ignore", "--quiet", "--no-index", "--", f"./{any_file.as_posix()}") is not None
