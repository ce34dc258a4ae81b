"""What git's history knows about the log. A version is one committed state of one log file."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from cli.app.git.client import LOG_FILES, REGULAR_FILE, Blob, Git
from ledger.log import files as log_files
from ledger.log.envelope import Envelope, read, signature_holds, stated_id
from ledger.refusal import Refusal

# The name of each version's file, by the id of its blob.
type Versions = dict[str, str]

# These options make git list every change to every file, whatever the user's own settings are.
_RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-ext-diff")
_SETTINGS = ("-c", "log.showRoot=true", "-c", "log.follow=false", "-c", "log.diffMerges=separate")
_EVERY_COMMIT = ("--no-show-signature", "--format=", "--full-history", "-m", "--topo-order", "--reverse")


class CommittedLine(NamedTuple):
    file: str
    number: int
    text: bytes
    envelope: Envelope


def versions_in(git: Git, *commits: str) -> Versions:
    """The versions that some commits added, changed or removed. `commits` is a range, as `git log` takes it."""
    diffs = git.run(*_SETTINGS, "log", *_EVERY_COMMIT, *_RAW_DIFF, *commits, "--", LOG_FILES)
    versions = {}
    # An entry is ":OLD_MODE NEW_MODE OLD_BLOB NEW_BLOB STATUS", then the path. A side that is absent is all zeros.
    for modes, old, new, path in re.findall(rb":(\d+ \d+) (\w+) (\w+) \w+\0([^\0]*)\0", diffs):
        for mode, blob in zip(modes.decode().split(), (old, new), strict=True):
            if mode.startswith(REGULAR_FILE) and blob.strip(b"0"):
                versions[blob.decode()] = os.fsdecode(path.rpartition(b"/")[2])
    return versions


def committed_versions(git: Git) -> Versions:
    """Every version in HEAD's history."""
    return versions_in(git, "HEAD") if git.has_repository() and git.head() else {}


def departed_versions(folder: Path, may_fetch: bool = True) -> Versions:
    """The committed versions that are not simply the start of today's file. Usually there are none."""
    git = Git(folder)
    return departed_among(git, committed_versions(git), may_fetch)


def departed_among(git: Git, versions: Versions, may_fetch: bool) -> Versions:
    """Those of some versions that have departed.

    A partial clone has to fetch old versions. Unless it may, those that it lacks are passed over.
    """
    if versions and not may_fetch:
        absent = _not_fetched(git)
        versions = {id: name for id, name in versions.items() if id not in absent}
    by_file = defaultdict(list)
    for id, size in _sizes(git, versions).items():
        by_file[versions[id]].append(Blob(id, size))
    log_folder = git.folder / log_files.FOLDER
    return {id: name for name, blobs in by_file.items() for id in _non_prefix_blobs(log_folder / name, blobs)}


def is_partial(git: Git) -> bool:
    """Whether the clone was made with `--filter`, and so fetches objects only when they are needed."""
    return git.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$") is not None


def _not_fetched(git: Git) -> set[str]:
    """Git marks each object that it lacks with a question mark."""
    listing = git.run("rev-list", "--objects", "--missing=print", "HEAD").decode(errors="replace")
    return set(re.findall(r"^\?(\w+)", listing, re.MULTILINE))


def _sizes(git: Git, versions: Versions) -> dict[str, int]:
    try:
        return git.sizes(versions) if versions else {}
    except Refusal as refusal:
        if not is_partial(git):
            raise
        cause = ("This is a partial clone, and git could not fetch the log's earlier versions.\n", *refusal.cause)
        raise Refusal(cause, "Try again when the remote can be reached, or clone without --filter.") from None


def _non_prefix_blobs(path: Path, blobs: list[Blob]) -> Iterator[str]:
    """The blobs that are not some of a file's first whole lines. Hashing the file as git would saves fetching them."""
    content = b""
    if os.path.isfile(path) and not path.is_symlink():
        with path.open("rb") as file:
            content = file.read(max(blob.size for blob in blobs))
    for id, size in blobs:
        hash = hashlib.new("sha1" if len(id) == 40 else "sha256", b"blob %d\0" % size)
        hash.update(memoryview(content)[:size])
        if hash.hexdigest() != id or content[size - 1 : size] != b"\n":
            yield id


def texts_in(git: Git, versions: Versions) -> Iterator[tuple[str, list[bytes]]]:
    """The name of each version's file, and its lines."""
    if versions:
        for name, content in zip(versions.values(), git.contents(versions), strict=True):
            yield name, list(map(log_files.clean, content.split(b"\n")))


def lines_in(folder: Path, versions: Versions) -> Iterator[CommittedLine]:
    """The well-formed lines of some versions."""
    for name, texts in texts_in(Git(folder), versions):
        for number, text in enumerate(texts, 1):
            if text and isinstance(envelope := read(text), Envelope):
                yield CommittedLine(name, number, text, envelope)


def lines_of_commit(folder: Path, commit: str) -> Iterator[CommittedLine]:
    return lines_in(folder, {blob: name for name, blob in Git(folder).log_files(commit).items()})


def lost_lines(folder: Path, versions: Versions, is_known: Callable[[str], object]) -> dict[str, CommittedLine]:
    """The signed events that were once committed and are now gone, by id.

    A repair's word excuses none of them, since anyone can write one.
    """
    lost: dict[str, CommittedLine] = {}
    for line in lines_in(folder, versions):
        id = line.envelope.id
        if id not in lost and not is_known(id) and signature_holds(line.text, line.envelope.by):
            lost[id] = line
    if not lost:
        return lost
    # A line that replay rejects is damage, not a loss, for as long as it is there.
    for text in log_files.all_lines(folder / log_files.FOLDER):
        id = stated_id(text)
        if id in lost and lost[id].text == text:
            del lost[id]
    return lost


def had_a_campaign(folder: Path) -> bool:
    return any(lines_in(folder, committed_versions(Git(folder))))


def heads_at(folder: Path, revision: str) -> list[str]:
    """The ids of the latest events in a commit."""
    git = Git(folder)
    commit = git.commit_named(revision) if git.has_repository() else None
    if commit is None:
        raise Refusal(f"Git has no commit '{revision}'.", "See what it has: git log --oneline")
    ids, parents = set[str](), set[str]()
    for line in lines_of_commit(folder, commit):
        ids.add(line.envelope.id)
        parents.update(line.envelope.parents)
    if not ids:
        raise Refusal(f"The commit '{revision}' has no log.", "Name a later one: git log --oneline -- log")
    return sorted(ids - parents)
