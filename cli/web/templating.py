"""Filling in templates. What people typed is escaped, and cannot change how the text around it is drawn."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from cli.render.reply import spans_of
from cli.web import charts
from ledger.facts import SHORT_ID
from ledger.log.envelope import digest
from ledger.refusal import counted
from ledger.systems.protocol import Figure
from ledger.text import plain

_RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
_RIGHT_TO_LEFT_WORDS = re.compile(rf"{_RIGHT_TO_LEFT}+(?:[ '\u200c\u200d-]+{_RIGHT_TO_LEFT}+)*")


def anchor(figure: Figure) -> str:
    """An id for a number on a sheet that is safe in a URL and a file name, whatever the number is called."""
    return "n" + digest("\n".join(figure.path).encode())[:8]


def _as_shown(value: object) -> object:
    """Arabic or Hebrew words are isolated, or a browser would draw the arithmetic beside them out of order."""
    if type(value) is not str:
        return value
    text = plain(value)
    return text if text.isascii() else _RIGHT_TO_LEFT_WORDS.sub("\u2068\\g<0>\u2069", text)


def _with_signs_attached(text: str) -> str:
    """Keep a line from breaking between a sign and its number."""
    return text.replace(" + ", " +\xa0").replace(" - ", " -\xa0").replace(" = ", " =\xa0")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("cli.web"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        finalize=_as_shown,
    )
    templates.globals.update(anchor=anchor, short=SHORT_ID, chart=charts, counted=counted, spans_of=spans_of)
    templates.filters["signs_attached"] = _with_signs_attached
    return templates


def render(template: str, **values: object) -> str:
    return _templates().get_template(template).render(**values)
