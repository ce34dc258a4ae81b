"""Starting a campaign. It takes its own lock."""

import re
from datetime import datetime
from pathlib import Path

from msgspec import Struct

from cli.app import home, identity
from cli.app.appender import LogAppender, compose
from cli.app.discovery import is_campaign
from cli.app.git import history, setup
from cli.app.git.client import Git, git_program
from cli.app.git.roots import Roots
from cli.app.git.upstream import known_upstream
from cli.app.journal import Journal
from cli.app.requests import require_in_bounds
from ledger import limits, names
from ledger.events.campaign import Begin, member_name
from ledger.log import files as log_files
from ledger.log.envelope import FORMAT, id_of
from ledger.packs.recording import as_recorded, require_sound
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action


class Started(Struct, frozen=True):
    id: str
    name: str
    gm: str
    # The repository that the folder was already in, if any, and the address to which `sync` will push it.
    repository: Path | None = None
    remote: str | None = None


def start_campaign(
    folder: Path,
    home_folder: Path,
    pack: Pack,
    at: datetime,
    *,
    name: str = "",
    gm: str = "",
    note: str = "",
    dry_run: bool = False,
) -> Started:
    """Write a campaign's first event. Its name is the folder's and its GM's is the one that git has, unless given."""
    above = Git(next(existing for existing in (folder, *folder.parents) if existing.is_dir()))
    has_git = git_program() is not None
    facts = Begin(
        format=FORMAT,
        name=names.new_name(name or folder.name[: limits.NAME].lstrip("-") or "Campaign", "campaign", ""),
        gm=member_name(gm or (above.ask("config", "user.name") if has_git else "") or "GM"),
        pack=as_recorded(pack),
    )
    require_in_bounds(facts)
    require_sound(facts.pack)
    home.require_outside(home_folder, folder)
    private = home.campaign_folder(home_folder, folder)
    with home.lock(home_folder, private.name):
        # A repository that ignores the folder does not want the campaign, which then gets one of its own.
        is_enclosed = has_git and above.has_repository() and not setup.is_unwanted(above, folder)
        _require_vacant(folder, is_enclosed)
        text = compose(identity.own_key(home_folder), facts, note, at, 1, [], "")
        if not dry_run:
            (folder / log_files.FOLDER).mkdir(parents=True, exist_ok=True)
            if has_git and not is_enclosed:
                Git(folder).run("init", "--quiet")
            if has_git:
                setup.guard_log_bytes(Git(folder))
            LogAppender(private, folder / log_files.FOLDER).write(log_files.file_name(facts.gm), 0, [text])
            log_files.declare_attributes(folder)
            Roots(home_folder, folder).remember(id_of(text))
            Journal(home_folder, folder, id_of(text)).start(text)
    if not is_enclosed:
        return Started(id_of(text), facts.name, facts.gm)
    upstream = known_upstream(above, above.branch())
    remote = above.ask("remote", "get-url", "--push", "--", upstream.remote) if upstream else None
    return Started(id_of(text), facts.name, facts.gm, setup.top_of(above), _without_password(remote))


def _without_password(url: str | None) -> str | None:
    return url and re.sub(r"(?<=://)[^/]*@", "", url)


def _require_vacant(folder: Path, is_in_repository: bool) -> None:
    log_folder = folder / log_files.FOLDER
    if log_folder.is_symlink() or (log_folder.exists() and log_files.listing(log_folder)):
        occupant = "a campaign" if is_campaign(folder) else f"a {log_files.FOLDER} folder in use"
        elsewhere = ("Name another folder: ", action("init", "DIR", Input("system"), "S"))
        raise Refusal(f"{folder} already has {occupant}.", elsewhere)
    if is_in_repository and folder.is_dir() and history.had_a_campaign(folder):
        cure = ("Bring it back with `", action("repair"), "`, or name another folder.")
        raise Refusal(f"Git's history already has a campaign at {folder}.", cure)
