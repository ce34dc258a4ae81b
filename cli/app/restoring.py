"""Putting back the events that this clone wrote, after git has erased them."""

from collections.abc import Iterator

from msgspec import Struct

from cli.app.git import history, setup
from cli.app.git.client import Git
from cli.app.git.upstream import known_upstream
from cli.app.journal import Journal
from ledger.log import files as log_files
from ledger.log.envelope import Envelope, read, stated_id


class Restored(Struct, frozen=True):
    """How many of the events that the log lacked came back, wait for an ancestor, or belong to another branch."""

    back: int = 0
    waiting: int = 0
    elsewhere: int = 0


def restore(git: Git, journal: Journal) -> Restored:
    """They go into a new file, so that it does no harm if a stash brings them back too."""
    log_folder = git.folder / log_files.FOLDER
    absent = {hash(text) for text in journal.lines()}
    if absent:
        absent.difference_update(map(hash, log_files.all_lines(log_folder)))
    if not absent:
        return Restored()
    branch = git.branch()
    if branch is None:
        return Restored(elsewhere=len(absent))
    held, ids_on_branches = set[int](), set[str]()
    for text in _lines_on_branches(git, branch):
        held.add(hash(text))
        ids_on_branches.add(stated_id(text))
    erased = absent - held
    lines = {text: read(text) for text in journal.lines() if hash(text) in erased}
    events = {text: envelope for text, envelope in lines.items() if isinstance(envelope, Envelope)}
    present = set(map(stated_id, log_files.all_lines(log_folder))) if events else set()
    # A first event has no ancestors to show that this is still its campaign, and not a new start in the same folder.
    if not events or not (present or setup.is_guarded(git)):
        return Restored(elsewhere=len(absent & held) + len(events))
    ready, waiting, elsewhere = [], 0, len(absent & held)
    for text, envelope in sorted(events.items(), key=lambda event: event[1].clock):
        missing = set(envelope.parents) - present
        if not missing and (envelope.parents or not present):
            present.add(envelope.id)
            ready.append(text + b"\n")
        elif missing & ids_on_branches:
            ids_on_branches.add(envelope.id)
            elsewhere += 1
        else:
            waiting += 1
    if ready:
        log_folder.mkdir(exist_ok=True)
        log_files.create(log_folder / log_files.file_name("restored"), ready)
    return Restored(len(ready), waiting, elsewhere)


def _lines_on_branches(git: Git, branch: str) -> Iterator[bytes]:
    """The lines that some branch's history holds and the log may not.

    The remote's twin of this branch does not count, or a hard reset would hide what had been pushed.
    """
    upstream = known_upstream(git, branch)
    twin = [f"--exclude={upstream.remote}/{upstream.name}", f"--exclude={upstream.remote}/HEAD"] if upstream else []
    is_born = git.head() is not None
    versions = history.versions_in(git, "--branches", *twin, "--remotes", *(["^HEAD"] if is_born else []))
    versions |= history.departed_versions(git.folder, may_fetch=not history.is_partial(git))
    return (text for _, texts in history.texts_in(git, versions) for text in texts)
