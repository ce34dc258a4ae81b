"""Dropping a note for good, as when a secret was typed in the open. It is the one change to a log that is no append."""

import re
from pathlib import Path

from cli.app import home
from cli.app.access import Writer
from cli.app.git import history
from cli.app.git.client import Git
from ledger.events.campaign import Note
from ledger.facts import short_id
from ledger.log import files as log_files
from ledger.log.envelope import stated_id
from ledger.refusal import Input, Refusal, action
from projections.replay.records import Record


def erase(writer: Writer, ref: str | None = None) -> str:
    """Returns the id of the note."""
    campaign = writer.campaign
    record = _own_latest_event(writer, ref)
    if not isinstance(record.facts, Note):
        cause = (Input("erase"), f" takes only a note, and your latest event is a {record.type}.")
        raise Refusal(cause, ("Strike it instead: ", action("undo", short_id(record.id))))
    git = Git(campaign.folder) if campaign.safekeeper().has_repository else None
    if git and _was_committed(git, record.id):
        cure = ("Erasing it here would not erase it there. Strike it with: ", action("undo", short_id(record.id)))
        raise Refusal(f"{short_id(record.id)} has been committed or stashed, so git has it.", cure)
    if writer.dry_run:
        return record.id
    # The journal goes first. Were this cut short the other way round, the note would come back.
    campaign.journal(campaign.cache.head.root).drop(record.id)
    campaign.close_cache()
    campaign.cache_file.discard()
    _drop_from_history(campaign.private / home.PROMPT_HISTORY, record.facts.text)
    for name in _drop_from_files(writer, record.id):
        path = f":(literal){log_files.FOLDER}/{name}"
        # A staged copy would go into the next commit.
        if git and git.ask("grep", "--cached", "--quiet", "--fixed-strings", record.id, "--", path) is not None:
            git.run("add", "--all", "--force", "--", path)
    return record.id


def _own_latest_event(writer: Writer, ref: str | None) -> Record:
    view = writer.view
    _, latest_id = writer.campaign.cache.head.latest.get(writer.author, (0, ""))
    if not latest_id:
        raise Refusal("You have written nothing to erase.", ("See what there is: ", action("log")))
    latest = view.event(latest_id)
    record = writer.event(ref) if ref else latest
    instead = ("Strike it instead: ", action("undo", short_id(record.id)))
    if record is not latest or record not in view.graph.ancestry.heads():
        raise Refusal((Input("erase"), " takes only your own latest event, while nothing follows it."), instead)
    return record


def _was_committed(git: Git, id: str) -> bool:
    """Whether HEAD has the event, or any commit outside its history does, such as a stash."""
    has_head = git.head() is not None
    versions = history.versions_in(git, "--all", "--reflog", *(["^HEAD"] if has_head else []))
    if any(id == stated_id(text) for _, texts in history.texts_in(git, versions) for text in texts):
        return True
    search = ("grep", "--quiet", "--fixed-strings", id, "HEAD", "--", log_files.FOLDER)
    return has_head and git.ask(*search) is not None


def _drop_from_files(writer: Writer, id: str) -> list[str]:
    """Returns the names of the files that held the event. Every other byte of them stays as it was."""
    folder, changed = writer.campaign.log_folder, []
    for name, stamp in log_files.listing(folder).items():
        if id in map(stated_id, log_files.lines_of(folder / name, stamp)):
            lines = (folder / name).read_bytes().split(b"\n")
            kept = b"\n".join(line for line in lines if stated_id(log_files.clean(line)) != id)
            if kept.strip():
                log_files.create(folder / name, kept)
            else:
                (folder / name).unlink()
            changed.append(name)
    return changed


def _drop_from_history(path: Path, text: str) -> None:
    """The prompt kept the note as it was typed, with quotes and options, so a line goes if it has all its words."""
    words = set(re.findall(r"\w+", text))
    if words and path.exists():
        lines = path.read_text("utf-8", "replace").splitlines(keepends=True)
        log_files.create(path, [line.encode() for line in lines if not words <= set(re.findall(r"\w+", line))])
