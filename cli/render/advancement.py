"""What is earned, and what a session suggests should be."""

from collections.abc import Iterator

from msgspec.structs import asdict

from cli.app.advancement import CharacterProgress, Suggestions
from cli.render.reply import BLANK, Block, Json, Line, Reply, Verbatim, heading, hint, prose
from cli.render.wording import command_line, typed_as, worded
from ledger import names
from ledger.refusal import counted
from ledger.systems.protocol import Prospect, SkillUse
from ledger.text import plain


def suggestions_reply(found: Suggestions, as_script: bool) -> Reply:
    rows = [
        {"character": row.character, **asdict(row.use), "command": worded((row.award,)) if row.award else None}
        for row in found.rows
    ]
    blocks = [Verbatim(_script_lines(found))] if as_script else _suggestion_blocks(found)
    return Reply({"session": found.session, "suggestions": rows}, blocks)


def _suggestion_blocks(found: Suggestions) -> Iterator[Block]:
    yield heading(f"Session {found.session}" if found.session else "Before any session")
    labels = [f"{row.character} {row.use.skill}" for row in found.rows]
    width = max(map(len, labels), default=0)
    for label, row in zip(labels, found.rows, strict=True):
        yield Line(["  ", (label.ljust(width), "strong"), "  ", _use_text(row.use)], width + 4)
        if row.award:
            yield hint(worded((row.award,)), indent=4)
    if not found.rows:
        yield prose("No player character has rolled a check.", indent=2)


def _use_text(use: SkillUse) -> str:
    text = counted(use.rolls, "roll")
    if results := [f"{count} {result}" for result, count in use.results.items() if result]:
        text += f": {', '.join(results)}"
    return f"{text}; has had {use.awarded}" if use.awarded else text


def _script_lines(found: Suggestions) -> Iterator[str]:
    yield "# Edit these lines, then: rollbook run FILE\n"
    for row in found.rows:
        comment = plain(f"# {row.character} {row.use.skill}: {row.use.successes} of {row.use.rolls} made")
        yield f"{command_line(row.award)}  {comment}\n" if row.award else f"{comment}\n"


def progress_reply(party: list[CharacterProgress]) -> Reply:
    rows = [
        {"name": one.name, "finished": one.finished, "progress": list(map(_prospect_json, one.prospects))}
        for one in party
    ]
    return Reply({"characters": rows}, _progress_blocks(party))


def _prospect_json(prospect: Prospect) -> Json:
    data = asdict(prospect)
    action = data.pop("action")
    return data | {"command": worded((action,)) if action else ""}


def _progress_blocks(party: list[CharacterProgress]) -> Iterator[Block]:
    for index, character in enumerate(party):
        if index:
            yield BLANK
        name, prospects = character.name, character.prospects
        yield heading(name, ("" if character.finished else f"  not finished: {typed_as('finish', name)}", "warn"))
        shown = prospects
        # For the whole party, a long list is cut to what can be acted on.
        if len(party) > 1 and len(prospects) > names.SHOWN:
            shown = [prospect for prospect in prospects if prospect.ready]
        yield from _prospect_lines(shown)
        if len(shown) < len(prospects):
            yield hint(f"{len(prospects) - len(shown)} more: {typed_as('progress', name)}")
    if not party:
        yield prose("Nobody is in play. Make someone: rollbook new NAME")


def _prospect_lines(prospects: list[Prospect]) -> Iterator[Line]:
    width = max((len(prospect.name) + len(prospect.progress_text()) for prospect in prospects), default=0) + 2
    for prospect in prospects:
        label = prospect.name + prospect.progress_text().rjust(width - len(prospect.name))
        yield Line(["  ", label, "  ", (prospect.text, "good" if prospect.ready else "dim")], width + 4)
        if prospect.action:
            yield hint(worded((prospect.action,)), indent=4)
