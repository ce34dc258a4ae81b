"""Building the static site. Its pages hold nothing that is hidden in the log."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from cli.app.access import Reader
from cli.render.gm_screen import GmScreen
from cli.web.campaign_pages import dice_page, dispute_pages, index_page, shown_characters
from cli.web.character_pages import character_pages
from cli.web.last_report import DISPUTES, Files, remember, stamp_of, still_right
from cli.web.session_pages import session_list_pages, session_pages
from cli.web.site import Page, Site
from cli.web.templating import render


def build_site(reader: Reader, draft: Path, folder: Path, with_npcs: bool, kept: set[str]) -> int:
    """Write a site that is meant for `folder` into `draft`, and say how many pages it has.

    A page that is right as it is in `folder` is not made again, and its name is added to `kept`.
    """
    site = Site(reader, GmScreen(reader.view, is_up=not with_npcs))
    (draft / "style.css").write_bytes(render("style.css").encode())
    up_to_date = still_right(site, folder)
    parts = dict(_parts(site))
    files: dict[str, Files] = {}
    for done, (part, pages) in enumerate(parts.items()):
        if part in up_to_date:
            files[part] = up_to_date[part]
            kept.update(up_to_date[part])
        else:
            reader.campaign.progress(done, len(parts))
            files[part] = _write(draft, pages())
    remember(site, folder, files)
    overviews = _write(draft, (*session_list_pages(site), index_page(site), dice_page(site)))
    return len(overviews) + sum(map(len, files.values()))


def _parts(site: Site) -> Iterator[tuple[str, Callable[[], Iterable[Page]]]]:
    """The pages that are made together. A session's part is named by its number, and a character's by their id."""
    for number in site.extents:
        yield str(number), partial(session_pages, site, number)
    for character in shown_characters(site):
        yield character.id, partial(character_pages, site, character)
    yield DISPUTES, partial(dispute_pages, site)


def _write(folder: Path, pages: Iterable[Page]) -> Files:
    files = {}
    for page in pages:
        (folder / page.file).write_bytes(page.html().encode())
        files[page.file] = stamp_of(folder / page.file)
    return files
