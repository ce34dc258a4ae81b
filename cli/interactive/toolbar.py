"""The foot of the screen in `play`."""

from shutil import get_terminal_size

from cli.render.fights import POINTER, turn_text
from ledger.events.health import health
from ledger.text import plain
from projections.replay.view import View
from projections.reports import characters
from projections.reports.fights import fight_view, gauges_of
from projections.reports.sheet import reading_text

# The most rows that the toolbar takes: for the party, and for a fight.
PARTY_ROWS, FIGHT_ROWS = 4, 7
DIVIDER = " │ "


def status_rows(view: View) -> str:
    """The turn and the fighters, or else the session and the party."""
    fight = fight_view(view)
    if fight is None:
        session = f"Session {view.table.session}" if view.table.playing else "Between sessions"
        party = [_at_a_glance(view, character) for character in characters.party(view)]
        return _in_rows([session, *party], PARTY_ROWS, "party")
    texts = [turn_text(fight)]
    for one in fight.order:
        text = _at_a_glance(view, one.character)
        texts.append(f"{POINTER} {text}" if one.character.id == fight.who else text)
    return _in_rows(texts, FIGHT_ROWS, "fight")


def _in_rows(texts: list[str], most: int, command: str) -> str:
    """Pack texts into rows. After `most` rows, one more names the `command` that shows the rest."""
    rows: list[str] = []
    for text in map(plain, texts):
        if rows and len(rows[-1] + DIVIDER + text) < get_terminal_size().columns:
            rows[-1] += DIVIDER + text
        else:
            rows.append(text)
    if len(rows) > most:
        rows[most:] = [f"and more: {command}"]
    return "\n".join(rows)


def _at_a_glance(view: View, character: characters.AnyCharacter) -> str:
    """A name, the counters that have a maximum, the conditions, and the state of health."""
    parts = [character.name]
    parts += (f"{thing} {reading_text(*reading)}" for thing, reading in gauges_of(view, character).items())
    parts += (condition.text for condition in character.conditions)
    return " ".join([*parts, health(view.rules, character)]).strip()
