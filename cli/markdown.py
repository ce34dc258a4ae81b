"""A campaign as Markdown, for a wiki."""

import re
from collections.abc import Iterator

from cli.reply import plain
from ledger.events.characters import condition_text
from projections import audit, cast
from projections.sheet import sheet
from projections.story import SHORT_ID
from projections.view import View


def escaped(text: str) -> str:
    """Text that no Markdown reader takes for markup, HTML or a mention."""
    return re.sub(
        r"[\\`*_\[\]#|~!$@{}]",
        r"\\\g<0>",
        plain(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"),
    )


def campaign_markdown(view: View) -> Iterator[str]:
    yield f"# {escaped(view.table.name)}\n"
    for character in cast.in_play(view):
        drawn = sheet(view, character)
        yield f"\n## {escaped(character.name)}\n\n*{escaped(', '.join([*drawn.headline, *drawn.states()]) or 'in play')}*\n\n"
        for section, figures in drawn.sections().items():
            yield f"- **{escaped(section)}:** {', '.join(f'{escaped(one.caption)} {value}' for one, value in figures)}\n"
        if drawn.conditions:
            yield f"- **Conditions:** {escaped(', '.join(map(condition_text, drawn.conditions)))}\n"
    session = None
    for told in audit.search(view, audit.Filter()):
        if session is None or told.record.session > session:
            session = told.record.session
            yield f"\n## {f'Session {session}' if session else 'Before the first session'}\n\n"
        extras = "".join(f" *({escaped(one)})*" for one in filter(None, (told.note.strip(), *told.marks)))
        yield f"- `{told.id[:SHORT_ID]}` {escaped(told.text)}{extras}\n"
