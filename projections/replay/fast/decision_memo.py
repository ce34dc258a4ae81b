"""Validating a plain roll once, for as long as nothing that it can depend on has changed.

The rule code runs on a `Scene`, which holds only what the memo compares, and on a roll whose left-out fields cannot
be read. A rule that reaches for anything else raises. The memo only ever says that a roll is legal: after any error,
the plain judge has the last word. So a new rule can make this slow, but it cannot make it wrong.
"""

from collections.abc import Callable
from functools import lru_cache
from operator import attrgetter
from sys import intern
from typing import Any, NoReturn, cast

from msgspec import Struct
from msgspec.structs import replace

from ledger.events import registry
from ledger.events.rolls import Roll
from ledger.events.validation import UNCHECKED_FACTS_ERRORS, validate_facts
from ledger.facts import World
from ledger.packs.schema import Pack
from ledger.state import Condition, Member, Table
from projections.replay.fast.outcome_memo import REMEMBERED, OutcomeMemo, ProvedDice, ProvedRoll, left_out
from projections.replay.judge import Judge, is_plain_roll
from projections.replay.lines import LogLine, line_of
from projections.replay.records import EventMetadata, Record
from projections.replay.view import View


class Roller(Struct, gc=False):
    """All of a character that a roll may read. Counters and experience change far more often, and are left out."""

    id: str
    name: str
    conditions: tuple[Condition, ...]
    owner: str
    grant: str
    retired: bool
    npc: bool
    marks: tuple[str, ...]
    sheet: object


class SceneTable(Struct, gc=False):
    """All of the table that a roll may read."""

    rules: str
    format: int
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
    """A roll, and the table and the characters with which it was last found legal."""

    roll: Roll
    rules: str  # the id of the pack under which its dice were proved
    who: tuple[str, ...]
    inputs: list[tuple[Any, ...]] | None = None
    metadata: EventMetadata = EventMetadata("", "", "", "")


class MemoJudge(Judge):
    def __init__(self) -> None:
        super().__init__()
        self.facts_of = lru_cache(REMEMBERED)(self.facts_of)
        self._outcomes: OutcomeMemo | None = None
        # By the roll's question and its author.
        self._decisions: dict[tuple[bytes, str], _Decision] = {}

    def judge(self, view: View, table: Table, by: str, line: LogLine, record: Record) -> None:
        if line.rolled and not isinstance(line, ProvedDice):
            line = self._outcomes_for(view).prove(line)
        if not isinstance(line, ProvedRoll):
            are_dice_proved = isinstance(line, ProvedDice) and line.rules == table.rules
            self.judge_in_full(view, table, by, line, record, are_dice_proved)
            return
        try:
            decision = self._decisions.get((line.facts, by)) or self._new_decision(view, by, line)
            inputs = [_table_fields(table)]
            for who in decision.who:
                inputs.append(_roller_fields(view.cells[who].value))
            if inputs != decision.inputs:
                self._decide(view, by, decision, inputs)
            record.metadata, record.result = decision.metadata, intern(line.result)
        except UNCHECKED_FACTS_ERRORS:
            self.judge_in_full(view, table, by, _as_written(view, line), record)

    def _outcomes_for(self, view: View) -> OutcomeMemo:
        if self._outcomes is None or self._outcomes.rules_id != view.table.rules:
            self._outcomes = OutcomeMemo(view.table.rules, view.rules)
        return self._outcomes

    def _new_decision(self, view: View, by: str, line: ProvedRoll) -> _Decision:
        rules, type, facts = line.facts.split(b" ", 2)
        roll = registry.decoder(view.graph.system, type.decode())(facts)
        assert isinstance(roll, Roll)
        blind = replace(roll, **dict.fromkeys(left_out(roll), UNREADABLE))
        if not is_plain_roll(blind, UNREADABLE):
            raise TypeError("only plain rolls are remembered")
        if len(self._decisions) == REMEMBERED:
            self._decisions.clear()
        decision = self._decisions[line.facts, by] = _Decision(blind, rules.decode(), tuple(roll.reads()))
        return decision

    def _decide(self, view: View, by: str, decision: _Decision, inputs: list[tuple[Any, ...]]) -> None:
        """Check a roll's skill and conditions against its author's sheets, and note that it is legal with these."""
        table_fields, *characters_fields = inputs
        table, rollers = SceneTable(*table_fields), {}
        if table.rules != decision.rules:
            raise LookupError("its dice were proved under another pack than its author's")
        for fields in characters_fields:
            roller = Roller(*fields)
            rollers[roller.id] = roller
        scene = cast(World, Scene(table, view.graph.packs[table.rules], rollers.__getitem__))
        grants = validate_facts(scene, by, decision.roll)
        if decision.inputs is None or grants != decision.metadata.grants or table.format != decision.metadata.format:
            mentions = decision.roll.mentions(UNREADABLE, UNREADABLE)
            author = table.members[by].name
            decision.metadata = self.metadata(decision.roll.type, by, author, scene.table, grants, mentions)
        decision.inputs = inputs


def _as_written(view: View, line: ProvedRoll) -> LogLine:
    return line_of(view.graph.index.envelope(line.place, line.id), line.place)
