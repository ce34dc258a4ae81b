"""Starting a campaign. It takes its own lock."""

from datetime import datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from cli.app import home, identity
from cli.app.appender import LogAppender, compose
from cli.app.discovery import is_campaign
from cli.app.git import history
from cli.app.git.client import Git
from cli.app.git.roots import Roots
from cli.app.requests import require_in_bounds
from ledger import limits, names
from ledger.events.campaign import Begin, member_name, require_sound
from ledger.log import files as log_files
from ledger.log.envelope import FORMAT, id_of
from ledger.packs.schema import Pack
from ledger.refusal import Input, Refusal, action


class Started(Struct, frozen=True):
    id: str
    name: str
    gm: str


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
    git = Git(next(existing for existing in (folder, *folder.parents) if existing.is_dir()))
    facts = Begin(
        format=FORMAT,
        name=names.new_name(name or folder.name[: limits.NAME].lstrip("-") or "Campaign", "campaign", ""),
        gm=member_name(gm or git.ask("config", "user.name") or "GM"),
        pack=msgspec.Raw(msgspec.json.encode(pack)),
    )
    require_in_bounds(facts)
    require_sound(facts.pack)
    home.require_outside(home_folder, folder)
    private = home.campaign_folder(home_folder, folder)
    with home.lock(home_folder, private.name):
        _require_vacant(folder)
        text = compose(identity.own_key(home_folder), facts, note, at, 1, [], "")
        if not dry_run:
            log_folder = folder / log_files.FOLDER
            log_folder.mkdir(parents=True, exist_ok=True)
            LogAppender(private, log_folder).write(log_files.file_name(facts.gm), 0, [text])
            Roots(home_folder, folder).remember(id_of(text))
            log_files.declare_attributes(folder)
            if Git(folder).ask("rev-parse", "--git-dir") is None:
                Git(folder).call("init", "--quiet")
    return Started(id_of(text), facts.name, facts.gm)


def _require_vacant(folder: Path) -> None:
    log_folder = folder / log_files.FOLDER
    if log_folder.is_symlink() or (log_folder.exists() and log_files.listing(log_folder)):
        occupant = "a campaign" if is_campaign(folder) else f"a {log_files.FOLDER} folder in use"
        elsewhere = ("Name another folder: ", action("init", "DIR", Input("system"), "S"))
        raise Refusal(f"{folder} already has {occupant}.", elsewhere)
    if folder.is_dir() and history.had_a_campaign(folder):
        cure = ("Bring it back with `", action("repair"), "`, or name another folder.")
        raise Refusal(f"Git's history already has a campaign at {folder}.", cure)
