"""What a command works with: the options that all commands share, the campaign, and the usual ways to reply."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cli.app.access import Reader, Recorded, Writer
from cli.app.campaign import Campaign
from cli.app.drafts import Draft
from cli.app.rolls import Rolled
from cli.environment import Environment
from cli.parsing.command import Parsed
from cli.parsing.labels import require_plain_label
from cli.render.changes import effect_blocks
from cli.render.events import event_json, event_lines, new_id, real_dice_mark
from cli.render.reply import Block, Json, Reply, Span, Verbatim, as_json, hint, line
from cli.render.terminal import TextRenderer
from ledger import names
from ledger.facts import short_id
from ledger.refusal import Input, Refusal, Unanswered
lazy from cli.export.files import draft_for, outside_own_files


class CommandContext:
    def __init__(self, environment: Environment, parsed: Parsed) -> None:
        self.environment = environment
        self.command = parsed.command
        self.line = parsed.line
        self.declaration = parsed.command.declaration
        # The options that belong to the game system, for the use case to check.
        self.options = parsed.system_options
        self.json = parsed.shared.json
        self.at = parsed.shared.at
        # Only what --note gave. `note` adds the labels, and falls back on a script's own note.
        self.typed_note = parsed.shared.note
        self._notes = [parsed.shared.note] if parsed.shared.note else []
        self.force = parsed.shared.force
        self.dry_run = parsed.shared.dry_run
        if self.line.label and self.declaration.writes:
            self.check_and_add_labels([" ".join(self.line.label)])

    @property
    def note(self) -> str:
        return "; ".join(self._notes) or self.environment.script_note

    def add_labels(self, labels: list[str]) -> None:
        """Put some labels at the start of the event's note."""
        self._notes[:0] = [label for label in dict.fromkeys(labels) if label not in self._notes]

    def check_and_add_labels(self, labels: list[str]) -> None:
        """Add labels that came from brackets or after a #. Refuse one that looks meant to change what is done."""
        rules = None
        if labels and self.declaration.locked:
            rules = self.campaign.run_locked(lambda: self.campaign.present.rules)
        for text in labels:
            require_plain_label(self.command, rules, text, is_marked=True)
        self.add_labels(labels)

    @property
    def campaign(self) -> Campaign:
        return self.environment.campaign

    @property
    def reader(self) -> Reader:
        """The campaign now, or at --at."""
        return Reader(self.campaign, self.at)

    @property
    def writer(self) -> Writer:
        return Writer(self.campaign, self.note, self.dry_run)

    @property
    def may_ask(self) -> bool:
        """Whether a person is there to answer questions before something is written."""
        return self.environment.interactive and not (self.json or self.dry_run or self.environment.in_script)

    def confirm(self, agreed: str | None, blocks: Iterable[Block], question: str) -> None:
        """Where a person is there to ask, show what is about to be done, and go on only if they agree."""
        unchanged = "Nothing was changed.", "Answer yes to go ahead."
        if self.may_ask and agreed is None:
            self.environment.show(blocks)
            raise Unanswered(*unchanged, f"{question} (yes/no)", Input("agree"))
        if agreed is not None and agreed.lower() not in ("y", "yes"):
            raise Refusal(*unchanged)

    def reply_to(
        self, recorded: Recorded, data: Json | None = None, more: Iterable[Block] = (), with_effects: bool = True
    ) -> Reply:
        """The reply of a command that wrote one event: the event, what it did to each character, and anything more."""
        if self.environment.in_script and not self.dry_run:
            # A script shows nothing of its events but their number.
            return Reply({"id": recorded.event.id})
        effect_data, effects = effect_blocks(recorded) if with_effects else ({}, [])
        event = recorded.event
        # The note is shown, so that nothing becomes one unnoticed.
        note: list[Span] = [(f" ({event.note})", "dim")] if event.note else []
        blocks = [*event_lines(event, [*note, *real_dice_mark(event), *new_id(recorded)]), *effects, *more]
        if event.is_own_secret and not self.dry_run:
            others = f"all but {names.listed(event.listeners)}" if event.listeners else "the others"
            blocks.append(hint(f"Hidden from {others} until: rollbook reveal {short_id(event.id)}"))
        return self.written(event_json(event) | effect_data | (data or {}), blocks)

    def ids_written(self, reply: Reply) -> list[str]:
        """The ids of the events that this command wrote. Its reply has `ids` for several, and `id` for one."""
        if not self.declaration.writes:
            return []
        several, one = reply.data.get("ids"), reply.data.get("id")
        if isinstance(several, list):
            return several
        return [one] if isinstance(one, str) else []

    def reply_to_roll(self, rolled: Rolled, data: Json | None = None, more: Iterable[Block] = ()) -> Reply:
        if rolled.recorded is None:
            return self.reply_without_dice(rolled.roll.intent())
        remarks: Json = {"remarks": rolled.remarks} if rolled.remarks else {}
        return self.reply_to(rolled.recorded, remarks | (data or {}), [*map(hint, rolled.remarks), *more])

    def reply_without_dice(self, intent: str) -> Reply:
        """The reply of a dry run that would have rolled dice."""
        return self.written({"text": intent}, [line(intent)])

    def written(self, data: Json, blocks: Iterable[Block]) -> Reply:
        """The reply of any command that writes. On a dry run it says that nothing was written."""
        if not self.dry_run:
            return Reply(data, blocks)
        warning = line(("Dry run, so nothing is written. It would be:", "warn"))
        return Reply(data | {"id": None, "dry_run": True}, [warning, *blocks])

    def document(self, chunks: Iterable[str], output: str | None, encoding: str = "utf-8") -> Reply:
        """The reply of a command that gives text for another program, which is printed or else saved with -o."""
        if output is None:
            return Reply({"text": "".join(chunks)}) if self.json else Reply({}, [Verbatim(chunks)])
        path = self.destination(output)
        with (
            self.drafting(draft_for(self.campaign, path, self.force)) as draft,
            draft.open("w", encoding=encoding, newline="") as file,
        ):
            file.writelines(chunks)
        return self.saved(path)

    @contextmanager
    def drafting(self, draft: Draft) -> Iterator[Path]:
        """Build a draft, and put it in place. In a script that waits until the script's events are written."""
        if self.environment.in_script:
            self.environment.drafts.append(draft)
            yield draft.path
            return
        try:
            yield draft.path
            draft.put_in_place()
        finally:
            draft.discard()

    def destination(self, typed: str) -> Path:
        return outside_own_files(self.campaign, self.environment.path(typed), typed)

    def saved(self, path: Path) -> Reply:
        return Reply({"file": str(path)}, [line(f"Wrote {path}")])

    def render(self, reply: Reply) -> Iterator[str]:
        return as_json(reply.data) if self.json else TextRenderer(sys.stdout).draw(reply.blocks)
