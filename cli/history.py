"""What git's history knows about the log."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from cli import prefixes
from cli.git import LOG_FILES, Git
from ledger.log import files as log
from ledger.log.envelope import ID, Envelope, read, signature_holds
from ledger.refusal import Refusal

# `verify` hashes while it replays, and a thread would spend its time waiting for the interpreter.
WORTH_A_PROCESS = 32 * 1024 * 1024
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_LOG = (
    "-c",
    "log.showRoot=true",
    "-c",
    "log.follow=false",
    "log",
    "--no-show-signature",
    "--format=",
    "--full-history",
)


def _versions(listing: bytes) -> dict[str, str]:
    """The blobs on both sides of git's raw diffs, each with its file's name."""
    found = {}
    for modes, old, new, path in re.findall(rb":(\d+ \d+) (\w+) (\w+) \w+\0([^\0]*)\0", listing):
        for mode, blob in zip(modes.split(), (old, new), strict=True):
            if mode.startswith(b"100") and blob.strip(b"0"):
                found[blob.decode()] = os.fsdecode(path.rpartition(b"/")[2])
    return found


def committed_versions(git: Git, since: str = "") -> dict[str, str]:
    """Every version of a log file in HEAD's history, or those that matter after a commit known to be whole."""
    if not git.commit_named("HEAD"):
        return {}
    commits = ["HEAD", f"^{since}"] if since else ["HEAD"]
    listing = git.run(*_LOG, "--diff-merges=separate", "--topo-order", "--reverse", *_RAW, *commits, "--", LOG_FILES)
    return _versions(listing + (git.run("diff-index", *_RAW, "HEAD", "--", LOG_FILES) if since else b""))


def departed_versions(folder: Path, since: str = "") -> dict[str, str]:
    """The committed versions that are not simply the start of today's file. Usually there are none."""
    git = Git(folder)
    versions = committed_versions(git, since)
    sizes = git.sizes(versions) if versions else {}
    files: dict[str, list[tuple[str, int]]] = {}
    for blob, name in versions.items():
        files.setdefault(os.path.join(folder, log.FOLDER, name), []).append((blob, sizes.get(blob, 0)))
    if sum(sizes.values()) > WORTH_A_PROCESS:
        program = [sys.executable, "-I", "-S", prefixes.__file__]
        if not (done := subprocess.run(program, input=json.dumps(files).encode(), capture_output=True)).returncode:
            return {blob: versions[blob] for blob in json.loads(done.stdout)}
    return {blob: versions[blob] for blob in prefixes.strangers(files)}


def lines_in(folder: Path, versions: dict[str, str]) -> Iterator[tuple[str, int, bytes, Envelope]]:
    """The well-formed lines of those versions, each with its file and line number."""
    if versions:
        for name, content in zip(versions.values(), Git(folder).contents(versions), strict=False):
            for number, text in enumerate(map(log.clean, content.split(b"\n")), 1):
                if text and not isinstance(line := read(text), str):
                    yield name, number, text, line


def lost_lines(
    folder: Path, versions: dict[str, str], is_known: Callable[[str], object]
) -> dict[str, tuple[str, int, bytes]]:
    """The signed events that were once committed and are now gone, by id.

    A repair's word excuses none of them, since anyone can write one.
    """
    found: dict[str, tuple[str, int, bytes]] = {}
    for name, number, text, line in lines_in(folder, versions):
        if line.id not in found and not is_known(line.id) and signature_holds(text, line.by):
            found[line.id] = name, number, text
    # A line that replay rejects is damage, not a loss, for as long as it is there.
    files = folder / log.FOLDER
    for name, stamp in log.listing(files).items() if found and files.is_dir() else ():
        for texts, _ in log.batches(files / name, 0, stamp.size * stamp.regular):
            for text in map(log.clean, texts):
                if (id := text[ID].decode(errors="replace")) in found and found[id][2] == text:
                    del found[id]
    return found


def had_a_campaign(folder: Path) -> bool:
    return any(lines_in(folder, committed_versions(Git(folder))))


def heads_at(folder: Path, revision: str) -> list[str]:
    """The latest events in a commit."""
    git = Git(folder)
    commit = git.commit_named(revision)
    if commit is None:
        raise Refusal(f"Git has no commit '{revision}'.", "See what it has: git log --oneline")
    ids, parents = set[str](), set[str]()
    for _, _, _, line in lines_in(folder, {blob: name for name, (blob, _) in git.log_files(commit).items()}):
        ids.add(line.id)
        parents.update(line.parents)
    if not ids:
        raise Refusal(f"The commit '{revision}' has no log.", "Name a later one: git log --oneline -- log")
    return sorted(ids - parents)
