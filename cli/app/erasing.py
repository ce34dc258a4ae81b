"""Dropping a note for good, as when a secret was typed in the open. It is the one change to a log that is no append."""

import re
import shutil
from pathlib import Path

from cli.app import home
from cli.app.access import Writer
from cli.app.git import history
from cli.app.git.client import Git
from ledger.events.campaign import Note
from ledger.events.undo import Undo
from ledger.facts import short_id
from ledger.log import files as log_files
from ledger.log.envelope import stated_id
from ledger.refusal import Input, Message, Refusal, action
from projections.replay.records import Record


def erase(writer: Writer, ref: str | None = None) -> str:
    """Returns the id of the note."""
    campaign = writer.campaign
    record, undo = _own_latest_note(writer, ref)
    assert isinstance(record.facts, Note)
    git = Git(campaign.folder) if campaign.safekeeper().has_repository else None
    if git and _was_committed(git, record.id):
        cure = ("Erasing it here would not erase it there.", *([] if undo else _strike_instead(record)))
        raise Refusal(f"{short_id(record.id)} has been committed or stashed, so git has it.", cure)
    if writer.dry_run:
        return record.id
    # The journal goes first. Were this cut short the other way round, the note would come back.
    ids = {record.id, undo.id} if undo else {record.id}
    for name in set(campaign.journal(campaign.cache.head.root).drop(ids)) - {campaign.private.name}:
        shutil.rmtree(campaign.private.with_name(name), ignore_errors=True)
    campaign.close_cache()
    campaign.cache_file.discard()
    _drop_from_history(campaign.private / home.PROMPT_HISTORY, record.facts.text)
    for name in _drop_from_files(writer, ids):
        path = f":(literal){log_files.FOLDER}/{name}"
        # A staged copy would go into the next commit.
        if git and git.ask("grep", "--cached", "--quiet", "--fixed-strings", "\n".join(ids), "--", path) is not None:
            git.run("add", "--all", "--force", "--", path)
    return record.id


def _own_latest_note(writer: Writer, ref: str | None) -> tuple[Record, Record | None]:
    """The note, and its undo, if that was the first thing that its author tried."""
    view = writer.view
    _, latest_id = writer.campaign.cache.head.latest.get(writer.author, (0, ""))
    if not latest_id:
        raise Refusal("You have written nothing to erase.", ("See what there is: ", action("log")))
    last = latest = view.event(latest_id)
    facts, parents = view.facts(latest_id), tuple(view.graph.envelope(last).parents)
    undo = last if isinstance(facts, Undo) and len(parents) == 1 and facts.strikes == parents else None
    if undo:
        latest = view.event(parents[0])
    record = writer.event(ref) if ref else latest
    if record is undo:
        record = latest
    if record.type == "hidden":
        raise Refusal("That is hidden, so only you can read it.", "Leave it unrevealed.")
    if record.type != Note.type:
        cause = (Input("erase"), f" takes only a note, and {short_id(record.id)} is not one.")
        raise Refusal(cause, "Anything else stays on the record, even when it is undone.")
    if record is not latest or record.by != writer.author or last not in view.graph.ancestry.heads():
        cause = (Input("erase"), " takes only your own latest event, while nothing follows it.")
        raise Refusal(cause, ("It stays on the record.", *([] if view.undone(record.id) else _strike_instead(record))))
    return record, undo


def _strike_instead(note: Record) -> Message:
    return " Strike it with: ", action("undo", short_id(note.id))


def _was_committed(git: Git, id: str) -> bool:
    """Whether HEAD has the event, or any commit outside its history does, such as a stash."""
    has_head = git.head() is not None
    versions = history.versions_in(git, "--all", "--reflog", *(["^HEAD"] if has_head else []))
    if any(id == stated_id(text) for _, texts in history.texts_in(git, versions) for text in texts):
        return True
    search = ("grep", "--quiet", "--fixed-strings", id, "HEAD", "--", log_files.FOLDER)
    return has_head and git.ask(*search) is not None


def _drop_from_files(writer: Writer, ids: set[str]) -> list[str]:
    """Returns the names of the files that held the events. Every other byte of them stays as it was."""
    folder, changed = writer.campaign.log_folder, []
    for name, stamp in log_files.listing(folder).items():
        if not ids.isdisjoint(map(stated_id, log_files.lines_of(folder / name, stamp))):
            lines = (folder / name).read_bytes().split(b"\n")
            kept = b"\n".join(line for line in lines if stated_id(log_files.clean(line)) not in ids)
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
