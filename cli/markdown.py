"""A campaign as Markdown, for a wiki."""

from collections.abc import Iterator

from cli.reply import plain
from ledger.events.conditions import condition_text
from projections import audit, cast
from projections.records import Progress
from projections.sheet import sheet
from projections.story import SHORT_ID
from projections.view import View

_ESCAPES = str.maketrans({mark: f"\\{mark}" for mark in "\\`*_[]#|~!$@{}"} | {"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def escaped(text: str) -> str:
    """Text that no Markdown reader takes for markup, HTML or a mention."""
    return plain(text).translate(_ESCAPES)


def campaign_markdown(view: View, progress: Progress) -> Iterator[str]:
    yield f"# {escaped(view.table.name)}\n"
    for character in cast.in_play(view):
        drawn = sheet(view, character)
        about = ", ".join([*drawn.headline, *drawn.states()]) or "in play"
        yield f"\n## {escaped(character.name)}\n\n*{escaped(about)}*\n\n"
        for section, figures in drawn.sections().items():
            numbers = ", ".join(f"{one.caption} {value}" for one, value in figures)
            yield f"- **{escaped(section)}:** {escaped(numbers)}\n"
        if drawn.conditions:
            yield f"- **Conditions:** {escaped(', '.join(map(condition_text, drawn.conditions)))}\n"
    session = None
    for told in audit.search(view, audit.Filter(), progress=progress):
        if session is None or told.record.session > session:
            session = told.record.session
            yield f"\n## {f'Session {session}' if session else 'Before the first session'}\n\n"
        extras = "".join(f" *({escaped(one)})*" for one in filter(None, (told.note.strip(), *told.marks)))
        yield f"- `{told.id[:SHORT_ID]}` {escaped(told.text)}{extras}\n"
