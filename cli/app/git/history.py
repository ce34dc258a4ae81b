"""What git's history knows about the log. A version is one committed state of one log file."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, TypeAlias

from cli.app.git.client import LOG_FILES, REGULAR_FILE, Blob, Git
from ledger.log import files as log_files
from ledger.log.envelope import ID, Envelope, read, signature_holds
from ledger.refusal import Refusal

# The name of each version's file, by the id of its blob.
Versions: TypeAlias = dict[str, str]

# These options make git list every change to every file, whatever the user's own settings are.
_RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_SETTINGS = ("-c", "log.showRoot=true", "-c", "log.follow=false")
_EVERY_COMMIT = ("--no-show-signature", "--format=", "--full-history", "--diff-merges=separate", "--topo-order")


class CommittedLine(NamedTuple):
    file: str
    number: int
    text: bytes
    envelope: Envelope


def committed_versions(git: Git, since: str = "") -> Versions:
    """Every version in HEAD's history, or those that matter after a commit whose log is known to be whole."""
    if not git.commit_named("HEAD"):
        return {}
    commits = ["HEAD", f"^{since}"] if since else ["HEAD"]
    diffs = git.run(*_SETTINGS, "log", *_EVERY_COMMIT, "--reverse", *_RAW_DIFF, *commits, "--", LOG_FILES)
    if since:
        diffs += git.run("diff-index", *_RAW_DIFF, "HEAD", "--", LOG_FILES)
    versions = {}
    # An entry is ":OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS", then the path. A side that is absent is all zeros.
    for modes, old, new, path in re.findall(rb":(\d+ \d+) (\w+) (\w+) \w+\0([^\0]*)\0", diffs):
        for mode, blob in zip(modes.decode().split(), (old, new), strict=True):
            if mode.startswith(REGULAR_FILE) and blob.strip(b"0"):
                versions[blob.decode()] = os.fsdecode(path.rpartition(b"/")[2])
    return versions


def departed_versions(folder: Path, since: str = "") -> Versions:
    """The committed versions that are not simply the start of today's file. Usually there are none."""
    git = Git(folder)
    versions = committed_versions(git, since)
    sizes = git.sizes(versions) if versions else {}
    by_file = defaultdict(list)
    for id, name in versions.items():
        by_file[name].append(Blob(id, sizes.get(id, 0)))
    log_folder = folder / log_files.FOLDER
    return {id: name for name, blobs in by_file.items() for id in _non_prefix_blobs(log_folder / name, blobs)}


def _non_prefix_blobs(path: Path, blobs: list[Blob]) -> Iterator[str]:
    """The blobs that are not some of a file's first whole lines. Hashing the file as git would saves fetching them."""
    content = b""
    if path.is_file() and not path.is_symlink():
        with path.open("rb") as file:
            content = file.read(max(blob.size for blob in blobs))
    for id, size in blobs:
        hash = hashlib.new("sha1" if len(id) == 40 else "sha256", b"blob %d\0" % size)
        hash.update(memoryview(content)[:size])
        if hash.hexdigest() != id or content[size - 1 : size] != b"\n":
            yield id


def lines_in(folder: Path, versions: Versions) -> Iterator[CommittedLine]:
    """The well-formed lines of some versions."""
    if not versions:
        return
    for name, content in zip(versions.values(), Git(folder).contents(versions), strict=False):
        for number, text in enumerate(map(log_files.clean, content.split(b"\n")), 1):
            if text and isinstance(envelope := read(text), Envelope):
                yield CommittedLine(name, number, text, envelope)


def lines_of_commit(folder: Path, commit: str) -> Iterator[CommittedLine]:
    return lines_in(folder, {blob.id: name for name, blob in Git(folder).log_files(commit).items()})


def lost_lines(folder: Path, versions: Versions, is_known: Callable[[str], object]) -> dict[str, CommittedLine]:
    """The signed events that were once committed and are now gone, by id.

    A repair's word excuses none of them, since anyone can write one.
    """
    lost: dict[str, CommittedLine] = {}
    for line in lines_in(folder, versions):
        id = line.envelope.id
        if id not in lost and not is_known(id) and signature_holds(line.text, line.envelope.by):
            lost[id] = line
    if not lost or not (folder / log_files.FOLDER).is_dir():
        return lost
    # A line that replay rejects is damage, not a loss, for as long as it is there.
    for text in _lines_on_disk(folder / log_files.FOLDER):
        id = text[ID].decode(errors="replace")
        if id in lost and lost[id].text == text:
            del lost[id]
    return lost


def _lines_on_disk(log_folder: Path) -> Iterator[bytes]:
    for name, stamp in log_files.listing(log_folder).items():
        if stamp.regular:
            for texts, _ in log_files.batches(log_folder / name, 0, stamp.size):
                yield from map(log_files.clean, texts)


def had_a_campaign(folder: Path) -> bool:
    return any(lines_in(folder, committed_versions(Git(folder))))


def heads_at(folder: Path, revision: str) -> list[str]:
    """The ids of the latest events in a commit."""
    commit = Git(folder).commit_named(revision)
    if commit is None:
        raise Refusal(f"Git has no commit '{revision}'.", "See what it has: git log --oneline")
    ids, parents = set[str](), set[str]()
    for line in lines_of_commit(folder, commit):
        ids.add(line.envelope.id)
        parents.update(line.envelope.parents)
    if not ids:
        raise Refusal(f"The commit '{revision}' has no log.", "Name a later one: git log --oneline -- log")
    return sorted(ids - parents)
