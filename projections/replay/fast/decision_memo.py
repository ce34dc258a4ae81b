"""Validating a plain roll once, for as long as nothing that it can depend on has changed.

The rule code runs on a `Scene`, which holds only what the memo compares, and on a roll whose left-out fields cannot
be read. A rule that reaches for anything else raises. The memo only ever says that a roll is legal: after any error,
the plain judge has the last word. So a new rule can make this slow, but it cannot make it wrong.
"""

from collections.abc import Callable
from operator import attrgetter
from sys import intern
from typing import Any, NoReturn, cast

from msgspec import Struct
from msgspec.structs import replace

from ledger.events import registry
from ledger.events.rolls import Roll
from ledger.events.validation import INVALID_EVENT_ERRORS, validate_facts
from ledger.facts import World
from ledger.packs.schema import Pack
from ledger.state import TABLE, Condition, Member
from projections.replay.fast.outcome_memo import REMEMBERED, OutcomeMemo, ProvedRoll, left_out
from projections.replay.judge import Judge, Verdict, is_plain_roll
from projections.replay.lines import LogLine, line_of
from projections.replay.records import EventMetadata
from projections.replay.view import View


class Roller(Struct, gc=False):
    """All of a character that a roll may read. Counters and experience change far more often, and are left out."""

    id: str
    name: str
    conditions: tuple[Condition, ...]
    owner: str
    grant: str
    retired: bool
    sheet: object


class SceneTable(Struct, gc=False):
    """All of the table that a roll may read."""

    rules: str
    members: dict[str, Member]


class Scene(Struct, gc=False):
    """What the rule code is given in place of the author's view."""

    table: SceneTable
    rules: Pack
    character: Callable[[str], Roller]


_table_fields = attrgetter(*SceneTable.__struct_fields__)
_roller_fields = attrgetter(*Roller.__struct_fields__)


class _Unreadable:
    """Stands in for a value that the memo does not compare."""

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError("a rule read a value that the memo leaves out")

    __bool__ = __eq__ = __hash__ = __str__ = __format__ = _refuse


UNREADABLE = cast(Any, _Unreadable())


class _Decision(Struct, gc=False):
    """A roll, and the fields of the table and of each character under which it was last found legal."""

    roll: Roll
    who: tuple[str, ...]
    fields: list[tuple[Any, ...]] = []
    metadata: EventMetadata | None = None


class MemoJudge(Judge):
    def __init__(self) -> None:
        super().__init__()
        self._outcomes: OutcomeMemo | None = None
        # By the roll's facts, type and author.
        self._decisions: dict[tuple[bytes, str, str], _Decision] = {}

    def judge(self, view: View, line: LogLine) -> Verdict:
        table = view.cells[TABLE].value
        if line.rolled:
            line = self._outcomes_for(view).prove(line)
        if not isinstance(line, ProvedRoll):
            return super().judge(view, line)
        if line.rules != table.rules:
            return self.judge(view, _as_written(view, line))
        try:
            decision = self._decisions.get((line.facts, line.type, line.by)) or self._new_decision(view, line)
            fields = [_table_fields(table)]
            for who in decision.who:
                fields.append(_roller_fields(view.cells[who].value))
            metadata = decision.metadata
            if metadata is None or fields != decision.fields:
                metadata = decision.metadata = self._decide(view, line.by, decision, fields)
                decision.fields = fields
        except INVALID_EVENT_ERRORS:
            return super().judge(view, _as_written(view, line))
        return metadata, intern(line.result), None, ()

    def _outcomes_for(self, view: View) -> OutcomeMemo:
        if self._outcomes is None or self._outcomes.rules_id != view.table.rules:
            self._outcomes = OutcomeMemo(view.table.rules, view.rules)
        return self._outcomes

    def _new_decision(self, view: View, line: ProvedRoll) -> _Decision:
        roll = registry.decoder(view.graph.system, line.type)(line.facts)
        if not isinstance(roll, Roll) or not is_plain_roll(roll, UNREADABLE):
            raise TypeError("only plain rolls are remembered")
        if len(self._decisions) == REMEMBERED:
            self._decisions.clear()
        blind = replace(roll, **dict.fromkeys(left_out(roll), UNREADABLE))
        decision = self._decisions[line.facts, line.type, line.by] = _Decision(blind, tuple(roll.reads()))
        return decision

    def _decide(self, view: View, by: str, decision: _Decision, fields: list[tuple[Any, ...]]) -> EventMetadata:
        """Check a roll's skill and conditions against its author's sheets, and return its metadata."""
        table, rollers = SceneTable(*fields[0]), {}
        for roller_fields in fields[1:]:
            roller = Roller(*roller_fields)
            rollers[roller.id] = roller
        scene = cast(World, Scene(table, view.graph.packs[table.rules], rollers.__getitem__))
        grants = validate_facts(scene, by, decision.roll)
        last = decision.metadata
        if last and last.grants == grants and last.rules == table.rules:
            return last
        return self.metadata(scene, by, UNREADABLE, decision.roll, grants)


def _as_written(view: View, line: ProvedRoll) -> LogLine:
    return line_of(view.graph.index.envelope(line.place, line.id), line.place)
